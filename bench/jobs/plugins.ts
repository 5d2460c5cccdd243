import type {Job} from '../job.js'

const DATA = '../home/.local/share/oma'
const PLUGIN = `${DATA}/node_modules/oma-plugin-acme`
const version = '1.0.0'

/** A plugin with a vendor hook and a command, laid out as `oma plugins install` leaves it. */
const INSTALLED_PLUGIN = {
  [`${DATA}/package.json`]: JSON.stringify({
    oclif: {schema: 1, plugins: [{name: 'oma-plugin-acme', type: 'user', tag: 'latest'}]},
  }),
  [`${PLUGIN}/package.json`]: JSON.stringify({
    name: 'oma-plugin-acme',
    version,
    type: 'module',
    main: 'hook.js',
    oclif: {commands: './commands', hooks: {'oma:vendors': './hook.js'}},
  }),
  [`${PLUGIN}/oclif.manifest.json`]: JSON.stringify({
    version,
    commands: {acme: {id: 'acme', aliases: [], hiddenAliases: [], args: {}, flags: {}}},
  }),
  [`${PLUGIN}/hook.js`]: 'export default () => ({contract: 1, vendors: []})\n',
}

const spawn = ['agent:spawn', 'backend', 'Do it', 's0', '-m', 'claude']

export const PLUGIN_JOBS: Job[] = [
  {
    name: 'agent:status, a plugin installed',
    rounds: 61,
    commands: {oma: () => ['agent:status', 's0', 'backend']},
    prepare(arena, run) {
      run(spawn)
      arena.write(INSTALLED_PLUGIN)
      if (!run(['plugins']).stdout.includes('oma-plugin-acme')) throw new Error('oma does not see the plugin.')
    },
    baseline: {name: 'no plugin', prepare: (_arena, run) => run(spawn)},
    didTheJob: ({stdout}) => stdout === 'backend:completed\n',
  },
]
