import {box} from './sandbox.js'

/**
 * Installs a claude whose prompt's first line is JavaScript to run. A repair runs the file `repair.js` of the notes
 * folder instead. `put(file, text)` writes a file and `get(file)` reads one.
 */
export function useScriptedVendor() {
  beforeEach(() =>
    box.vendor(
      'claude',
      `const put = (file, text) => { fs.mkdirSync(require('path').dirname(file), {recursive: true}); fs.writeFileSync(file, text) }
       const get = (file) => fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : null
       const sh = (command) => require('child_process').execSync(command, {encoding: 'utf8'})
       const line = stdin.split('\\n').findLast((text) => text.startsWith('js ')) ?? 'js '
       const source = stdin.startsWith('Your work does not pass') ? get(${JSON.stringify(`${box.notes}/repair.js`)}) : line.slice(3)
       await answer(String(await eval('(async () => {' + source + '})()') ?? 'done'))`,
    ),
  )
}

export const onRepair = (source) => box.write({'../notes/repair.js': source})
export const spawnJs = (source, ...flags) => box.json(['agent:spawn', 'qa', `js ${source}`, 's', ...flags])

export function planJs(tasks, ...flags) {
  box.write({
    '../notes/tasks.yaml': JSON.stringify({
      tasks: tasks.map(({js, ...task}) => ({agent: 'qa', task: `js ${js}`, ...task})),
    }),
  })
  return box.json(['agent:parallel', `${box.notes}/tasks.yaml`, '--session', 's', ...flags])
}
