import {execFileSync} from 'node:child_process'
import {rmSync, symlinkSync} from 'node:fs'
import {join} from 'node:path'
import {writeSettings} from '../../scripts/real-vendors/sealed-env.js'
import {settingsFor} from '../../scripts/real-vendors/settings.js'
import type {Arena} from '../arena.js'
import type {Job} from '../job.js'

const VENDORS = ['gemini', 'claude', 'codex', 'qwen', 'codebuddy'] as const
const INSTALLER = new URL('../../scripts/pinned.ts', import.meta.url).href

/** In a process of its own, because a job's preparation cannot wait for a promise. */
function installedFolderOf(vendor: string): string {
  const script = `import('${INSTALLER}').then(({installPinned}) => installPinned('${vendor}')).then(console.log)`
  return execFileSync(process.execPath, ['--import', 'tsx', '--eval', script], {encoding: 'utf8'}).trim()
}

/** Puts the real CLIs on PATH, with telemetry off. They get no server, since no model is called. */
function installVendors(arena: Arena, hasKeys: boolean): void {
  for (const vendor of VENDORS) {
    const link = join(arena.env.PATH, vendor)
    rmSync(link, {force: true})
    symlinkSync(join(installedFolderOf(vendor), vendor), link)
    const {env, file, settings} = settingsFor(vendor, '')
    writeSettings(join(arena.env.HOME, file), settings)
    const variables = Object.entries(env).filter(([name]) => hasKeys || !name.endsWith('_KEY'))
    Object.assign(arena.env, Object.fromEntries(variables))
  }
}

function doctorJob(name: string, hasKeys: boolean): Job {
  return {
    name,
    rounds: 11,
    commands: {oma: () => ['doctor', '--json'], 'oh-my-agent': () => ['doctor', '--json']},
    prepare: (arena) => installVendors(arena, hasKeys),
    didTheJob({stdout}) {
      const {clis} = JSON.parse(stdout) as {clis: {name: string; version: string | null}[]}
      return ['claude', 'codex', 'qwen'].every((vendor) => clis.some((cli) => cli.name === vendor && cli.version))
    },
  }
}

export const DOCTOR_JOBS: Job[] = [
  doctorJob('doctor, repeated, five real CLIs with keys', true),
  doctorJob('doctor, repeated, five real CLIs logged out', false),
]
