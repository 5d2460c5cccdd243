import {shellWord} from '../../base/text.js'
import {findProgram} from '../../process/find-program.js'
import {findGitTop} from '../../project/root.js'
import type {Prober} from './probe.js'
import type {Checked} from './problem.js'
import type {Versions} from './versions.js'

export interface GitStatus {
  installed: boolean
  version: string | null
  repository: boolean
}

const LOSS = "oma cannot count or review agents' changes"

/** Agents run without git, so all of these are warnings. */
export async function checkGit(root: string, prober: Prober, versions: Versions): Promise<Checked<{git: GitStatus}>> {
  const program = findProgram('git', root)
  const top = findGitTop(root)
  const git: GitStatus = {installed: program !== undefined, version: null, repository: top !== undefined}
  const warning = (cause: string, fix: string): Checked<{git: GitStatus}> => ({
    git,
    problems: [{area: 'git', severity: 'warning', message: `${cause}, so ${LOSS}.`, fix}],
  })
  if (!program) return warning('git is not installed', "Install git with your system's package manager.")
  if (prober.isFromProject(program)) return {git, problems: []}

  const [{version, failure}, opened] = await Promise.all([
    versions.of(program),
    top ? prober.ask(program, ['-C', top, 'rev-parse', '--git-dir']) : undefined,
  ])
  git.version = version
  if (failure) return warning(`"git --version" ${failure}`, 'Run it to see why, or install git again.')
  if (!top) return warning('This is no git repository', 'git init')
  if (opened?.exitCode === 0) return {git, problems: []}
  return opened?.stderr.includes('safe.directory')
    ? warning(
        'The repository belongs to another user',
        `If you trust it: git config --global --add safe.directory ${shellWord(top)}`,
      )
    : warning('git cannot open this repository', 'Run "git status" to see why.')
}
