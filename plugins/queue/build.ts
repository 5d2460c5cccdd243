import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {Plugin, settings} from '@oclif/core'
import {build} from 'rolldown'

const root = import.meta.dirname
const ENTRIES = ['hook', 'commands/worker/list', 'commands/worker/start']

await build({
  input: Object.fromEntries(ENTRIES.map((entry) => [entry, join(root, 'src', `${entry}.ts`)])),
  platform: 'node',
  // It leads to `oma/plugin`, whose few functions are bundled so that the plugin needs no copy of oma.
  tsconfig: join(root, '../../tsconfig.json'),
  external: ['@oclif/core', 'bullmq', 'ioredis'],
  output: {dir: join(root, 'dist'), cleanDir: true, chunkFileNames: 'chunks/[name].js'},
})

settings.enableAutoTranspile = false
const plugin = new Plugin({root, type: 'core', ignoreManifest: true, errorOnManifestCreate: true})
await plugin.load()
const commands = Object.fromEntries(Object.entries(plugin.manifest.commands).sort(([a], [b]) => (a < b ? -1 : 1)))
writeFileSync(join(root, 'oclif.manifest.json'), `${JSON.stringify({...plugin.manifest, commands}, null, 2)}\n`)
