// What a round is about: the tasks, the user's project, and what its files must hold once some tasks have landed.
import type {Sandbox} from '../support/sandbox.js'

export const SHARED = 'common/shared.txt'
export const CONTESTED = 'common/contested.txt'
export const DIARY = 'user/diary.txt'

/**
 * A task's `fate` is `fine`, `daemon` (it leaves one), `error` (its vendor fails), `check` (its check fails) or
 * `contest` (it rewrites a file that others may rewrite too). `changed`, `added` and `deleted` count its own files.
 */
export const SIMPLE_TASK = {
  id: 't0',
  needs: [],
  fate: 'fine',
  hasCheck: true,
  editsShared: true,
  changed: 0,
  added: 1,
  deleted: 1,
}

/** `lineEndings` is `plain`, `autocrlf` or `attributes`. With `isHeld`, the work waits for `run:merge`. */
export const SIMPLE_SCENARIO = {
  tasks: [SIMPLE_TASK],
  lineEndings: 'plain',
  hasWorkInProgress: true,
  savesWhileAgentWorks: true,
  isDetached: false,
  isHeld: false,
}

const numbered = (count, name) => Array.from({length: count}, (_, index) => `${name}-${index}.txt`)
const endOfLine = ({lineEndings}) => (lineEndings === 'autocrlf' ? '\r\n' : '\n')
export const textOf = (scenario, ...lines) => lines.map((line) => line + endOfLine(scenario)).join('')

/** The files that only this task touches. Undefined stands for no file. */
export function ownChanges(scenario, {id, changed, added, deleted}) {
  const change = (path, isBefore, isAfter) => ({
    path,
    before: isBefore ? textOf(scenario, `old ${path}`) : undefined,
    after: isAfter ? textOf(scenario, `new ${path}`) : undefined,
  })
  return [
    ...numbered(changed, `${id}/changed`).map((path) => change(path, true, true)),
    ...numbered(added, `${id}/new/added`).map((path) => change(path, false, true)),
    ...numbered(deleted, `${id}/deleted`).map((path) => change(path, true, false)),
  ]
}

/** The user owns the first line, and each task a place further down. */
export function sharedText(scenario, usersLine, landed = []) {
  const places = scenario.tasks.flatMap((task) => [
    ...numbered(3, `before-${task.id}`),
    `place of ${task.id}`,
    ...(task.editsShared && landed.includes(task) ? [`line of ${task.id}`] : []),
  ])
  return textOf(scenario, usersLine, ...places, 'end')
}

/** All of one length, so that a save can overwrite the line and leave the rest of the file alone. */
export const usersLine = (version) => `user's line, version ${version}`

function committedFiles(scenario) {
  const own = scenario.tasks.flatMap((task) => ownChanges(scenario, task)).filter(({before}) => before)
  return {
    ...Object.fromEntries(own.map(({path, before}) => [path, before])),
    ...(scenario.lineEndings === 'attributes' && {'.gitattributes': '* text=auto\n'}),
    [SHARED]: sharedText(scenario, usersLine(0)),
    [CONTESTED]: textOf(scenario, 'nobody'),
    [DIARY]: textOf(scenario, usersLine(0)),
    'user/staged.txt': textOf(scenario, 'committed'),
  }
}

/** The checkout before any task has landed. */
export function startingFiles(scenario) {
  if (!scenario.hasWorkInProgress) return committedFiles(scenario)
  return {
    ...committedFiles(scenario),
    [SHARED]: sharedText(scenario, usersLine(1)),
    'user/staged.txt': textOf(scenario, 'staged', 'and edited since'),
    'user/untracked.txt': 'mixed\r\nendings\n',
  }
}

export function buildProject(box: Sandbox, scenario) {
  box.write(committedFiles(scenario))
  // Without git's sample hooks, which would be most of what a round copies and removes.
  box.git('init', '-q', '--template=')
  if (scenario.lineEndings === 'autocrlf') box.git('config', 'core.autocrlf', 'true')
  box.git('add', '-A')
  box.git('-c', 'maintenance.auto=false', 'commit', '-qm', 'Start')
  if (!scenario.hasWorkInProgress) return
  box.write({[DIARY]: textOf(scenario, 'stashed')})
  box.git('stash', '-q')
  box.write({'user/staged.txt': textOf(scenario, 'staged')})
  box.git('add', 'user/staged.txt')
  box.write(startingFiles(scenario))
}

/** The lines that stand-in.sh carries out. */
export function actionsOf(scenario, task) {
  const write = (path, text) => `write ${path} ${text.slice(0, -1)}`
  const [first, ...rest] = ownChanges(scenario, task).map(({path, after}) =>
    after ? write(path, after) : `delete ${path}`,
  )
  const actions = [
    first,
    task.fate === 'daemon' && 'daemon',
    scenario.savesWhileAgentWorks && `save-as-user ${DIARY}`,
    'pause',
    ...rest,
    task.editsShared && `insert ${SHARED}`,
    task.fate === 'contest' && write(CONTESTED, textOf(scenario, `won by ${task.id}`)),
    task.fate === 'error' && 'fail',
  ]
  return `${actions.filter(Boolean).join('\n')}\n`
}

export function planOf({tasks}) {
  const checkOf = ({id, fate}) => `pause-if-asked check-${id} && test -e ${fate === 'check' ? 'mended' : `${id}/new`}`
  return {
    tasks: tasks.map((task) => ({
      agent: 'qa',
      id: task.id,
      task: `Do <task ${task.id}>.`,
      needs: task.needs,
      ...((task.hasCheck || task.fate === 'check') && {check: checkOf(task), repairs: 0}),
    })),
  }
}

/** Whether nothing but a kill can keep the task from completing. */
export function mustComplete(scenario, task) {
  const needed = scenario.tasks.filter(({id}) => task.needs.includes(id))
  return ['fine', 'daemon'].includes(task.fate) && needed.every((other) => mustComplete(scenario, other))
}
