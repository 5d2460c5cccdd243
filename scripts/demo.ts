import {cpSync, mkdtempSync, realpathSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {execa} from 'execa'
import {demoScript} from './real-vendors/demo-script.js'
import {startModel} from './real-vendors/scripted-model.js'
import {sealedEnv, writeSettings} from './real-vendors/sealed-env.js'
import {VENDORS, type Vendor} from './real-vendors/turns.js'

const OMA = fileURLToPath(new URL('../bin/run.js', import.meta.url))
const EXAMPLE = fileURLToPath(new URL('../examples/bookshelf', import.meta.url))
const SESSION = 'search'
/** Slow enough to follow in the live table. */
const REPLY_DELAY_MS = 600
const TERMINAL_VARIABLES = ['TERM', 'COLORTERM', 'NO_COLOR', 'FORCE_COLOR', 'CI']

async function demo(vendor: Vendor): Promise<number> {
  console.log(`oma will run five agents on the real ${vendor} CLI, in a copy of examples/bookshelf.`)
  console.log('The model is scripted: a server on this machine plays back fixed replies and token counts.')
  console.log('No account is needed, and none of your own settings or keys is read.\n')

  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'oma-demo-')))
  const project = join(folder, 'bookshelf')
  cpSync(EXAMPLE, project, {recursive: true})
  writeSettings(join(project, '.agents/oma-config.yaml'), {default_cli: vendor, worktree: {dependencies: 'none'}})

  const model = await startModel(vendor, demoScript(project), REPLY_DELAY_MS)
  try {
    const terminal = Object.fromEntries(TERMINAL_VARIABLES.map((name) => [name, process.env[name]]))
    const env = {...(await sealedEnv({vendor, modelUrl: model.url, folder})), ...terminal}
    const run = execa({cwd: project, env, extendEnv: false, stdio: 'inherit'})
    await run`git -c init.defaultBranch=main init --quiet`
    await run`git add .`
    await run`git -c user.name=Demo -c user.email=demo@example.com commit --quiet --message ${'Start the bookshelf'}`

    console.log(`$ oma agent:parallel tasks.yaml --session ${SESSION}`)
    const {exitCode = 1} = await run({
      reject: false,
    })`${process.execPath} ${OMA} agent:parallel tasks.yaml --session ${SESSION}`

    console.log('\nThe api agent said that all tests pass. Its check disagreed, and sent it back for a repair:')
    console.log(`$ oma run:logs ${SESSION}/api`)
    await run`${process.execPath} ${OMA} run:logs ${SESSION}/api`

    console.log('\nThe merged result. Two agents changed routes.js, each in a worktree of its own:')
    await run`git add --intent-to-add apps`
    await run`git --no-pager diff --stat --patch --unified=1`
    console.log(`\nThe project and its runs are in ${project}. To look at them:`)
    console.log(`  cd ${project} && node ${OMA} run:list`)
    return exitCode
  } finally {
    await model.stop()
  }
}

const chosen = VENDORS.find((vendor) => vendor === (process.argv[2] ?? 'gemini'))
if (!chosen) console.error(`Usage: npm run demo [-- ${VENDORS.join('|')}]`)
process.exitCode = chosen ? await demo(chosen) : 2
