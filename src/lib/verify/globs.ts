import {relative, resolve} from 'node:path'
import {isInside} from '../base/paths.js'

/** Tests absolute paths against globs that start at `base`. A folder stands for all in it, and `!` takes away. */
export async function matcherFor(base: string, globs: string[]): Promise<(path: string) => boolean> {
  const {default: picomatch} = await import('picomatch')
  const matching = (glob: string): ((path: string) => boolean) => {
    const literal = resolve(base, glob)
    // `app/(shop)` and `app/[id]` are real folders, so they also match as written.
    const pattern = relative(base, literal).replace(/(^|\/)\(([\w.-]+)\)/g, '$1\\($2\\)') || '**'
    const matches = picomatch([pattern, `${pattern}/**`], {dot: true})
    return (path) => isInside(path, literal) || matches(relative(base, path))
  }
  const wanted = globs.filter((glob) => !glob.startsWith('!'))
  const included = (wanted.length === 0 && globs.length > 0 ? ['.'] : wanted).map(matching)
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => matching(glob.slice(1)))
  return (path) => included.some((test) => test(path)) && !excluded.some((test) => test(path))
}
