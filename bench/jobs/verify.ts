import type {Job} from '../job.js'

const FILES = 5000

function component(index: number): string {
  const handlers = Array.from(
    {length: 12},
    (_, step) =>
      `export async function load${step}(id: string, token: string): Promise<Order> {\n  // Asks the server for one order.\n  const response = await fetch(\`/orders/${index}/\${id}\`, {headers: {authorization: token}})\n  return response.json()\n}\n`,
  )
  return `import type {Order} from '../order'\n\n${handlers.join('\n')}`
}

export const VERIFY_JOBS: Job[] = [
  {
    name: 'verify, static checks of 5,000 files',
    rounds: 11,
    commands: {
      oma: () => ['verify', 'frontend', '--json'],
      'oh-my-agent': () => ['verify', 'agent', 'frontend', '--json'],
    },
    prepare(arena) {
      const files = Array.from({length: FILES - 1}, (_, index) => [
        `src/area-${index % 50}/part-${index}.${index % 2 ? 'ts' : 'tsx'}`,
        component(index),
      ])
      // A form that both tools know, in the last file of all.
      const leak = `const ${'password'} = "${['h7Kq', '92Lm', 'Xw4z'].join('')}"\n`
      arena.write({...Object.fromEntries(files), 'src/zone/settings.ts': leak})
    },
    didTheJob: ({stdout}) =>
      JSON.parse(stdout).checks.some(
        ({name, status}: {name: string; status: string}) => name === 'Hardcoded Secrets' && status === 'fail',
      ),
  },
]
