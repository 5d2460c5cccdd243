import fs from 'node:fs'
import {dirname, join} from 'node:path'
import {gzipSync} from 'node:zlib'
import {Header} from 'tar'
import {agentFile, box} from './sandbox.js'

/** A small registry whose every file differs from version to version. */
export function packFiles(version, more = {}) {
  return {
    'package.json': JSON.stringify({name: 'team-pack', version}),
    'agents/backend.md': agentFile('backend', '', `Backend ${version}`),
    'skills/oma-backend/SKILL.md': `Skill ${version}`,
    'skills/oma-backend/variants/node/notes.md': `Node ${version}`,
    'skills/oma-orchestrator/config/cli-config.yaml': `# Vendors ${version}\n`,
    'oma-config.yaml': `# Config ${version}\n`,
    'mcp.json': `{"mcpServers": {}, "about": "${version}"}`,
    ...more,
  }
}

/** A folder beside the project. */
export function registry(name, files) {
  const folder = join(box.base, name)
  for (const [path, content] of Object.entries<string>(files)) {
    fs.mkdirSync(dirname(join(folder, path)), {recursive: true})
    fs.writeFileSync(join(folder, path), content)
  }
  return folder
}

/** Written header by header, so that it can hold what no archiver would put in. An object gives header fields. */
export function tarball(files, top = 'package/') {
  const blocks = Object.entries(files).flatMap(([name, value]) => {
    const body = Buffer.from(typeof value === 'string' ? value : '')
    const fields = typeof value === 'string' ? {} : value
    const header = new Header({path: top + name, type: 'File', mode: 0o644, size: body.length, ...fields})
    header.encode()
    return [header.block, body, Buffer.alloc(-body.length & 511)]
  })
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]))
}

/** The content of each file as a reader finds it: through links, and without those that lead nowhere. */
export function contents(folder, leaveOut = /^$/) {
  const paths = fs.readdirSync(folder, {recursive: true, encoding: 'utf8'}).filter((path) => !leaveOut.test(path))
  return Object.fromEntries(
    paths
      .filter((path) => fs.statSync(join(folder, path), {throwIfNoEntry: false})?.isFile())
      .map((path) => [path, fs.readFileSync(join(folder, path), 'utf8')]),
  )
}

export function actionsOf(report, action) {
  return report.files.filter((file) => file.action === action).map(({path}) => path.replace('.agents/', ''))
}

/** Arguments for node that make oma take its pipes for a terminal. */
export function asTerminal() {
  const script = `for (const name of ['stdin', 'stdout']) Object.assign(process[name], {isTTY: true, columns: 100, rows: 40, setRawMode() {}, getWindowSize: () => [100, 40]})`
  return ['-r', join(registry('terminal', {'terminal.cjs': script}), 'terminal.cjs')]
}
