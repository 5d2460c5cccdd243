import {execFileSync} from 'node:child_process'
import {mkdtempSync, readdirSync, readFileSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join} from 'node:path'

const SPECIFIER = /(?:^(?:import|export)\b.* from |\bimport\()['"]([^'"]+)['"]/gm

/** The type declarations of the package's exports, by file name. Only those that an export leads to are kept. */
export function publicDeclarations(root: string): Map<string, string> {
  const emitted = mkdtempSync(join(tmpdir(), 'oma-types-'))
  try {
    const tsc = join(root, 'node_modules/typescript/bin/tsc')
    execFileSync(process.execPath, [tsc, '--project', 'tsconfig.types.json', '--outDir', emitted], {
      cwd: root,
      stdio: ['ignore', 2, 2],
    })
    const names = new Set(readdirSync(emitted).filter((name) => name.endsWith('.d.ts')))
    // They describe CommonJS files, which both kinds of module can import.
    const declarations = new Map([['package.json', '{"type": "commonjs"}\n']])
    for (const name of names) {
      const text = readFileSync(join(emitted, name), 'utf8')
      declarations.set(name, text)
      for (const imported of importsOf(name, text)) names.add(imported)
    }
    return declarations
  } finally {
    rmSync(emitted, {recursive: true, force: true})
  }
}

function importsOf(name: string, text: string): string[] {
  return [...text.matchAll(SPECIFIER)].map(([, specifier = '']) => {
    if (specifier.startsWith('.')) return join(dirname(name), specifier.replace(/\.js$/, '.d.ts'))
    throw new Error(`The public types need ${specifier} through ${name}, and users may not have it.`)
  })
}
