import {diffOfRun} from '../../lib/api/diff-run.js'
import {findRun} from '../../lib/api/read.js'
import {printable} from '../../lib/base/text.js'
import {OmaCommand, type Reply} from '../../lib/cli/base-command.js'
import {RUN_ARG, requiredArg} from '../../lib/cli/inputs.js'
import {RunStore} from '../../lib/store/store.js'
import {renderPatch} from '../../lib/views/patch.js'

export default class RunDiff extends OmaCommand {
  static override summary = 'Show what a run changed, as a patch.'
  static override description =
    'Changes that were uncommitted before the run are not in it. Piped, it is fit for git apply.'
  static override args = {run: requiredArg(RUN_ARG)}
  static override examples = ['oma run:diff latest', 'oma run:diff sprint-12/backend | git apply --reverse']

  protected async reply(): Promise<Reply> {
    const {args} = await this.parse(RunDiff)
    const store = new RunStore(this.root)
    const run = await findRun(store, args.run)
    const {changes, patch} = await diffOfRun(store, run)
    const data = {id: run.id, branch: run.branch, merged: run.merged, changes, diff: patch.toString()}
    if (patch.length === 0) return {data, aside: () => printable(`${run.id} changed nothing.`)}
    if (process.stdout.isTTY) return {data, text: (paint) => renderPatch(data.diff, paint)}
    // Byte for byte, or it would not apply.
    if (!this.jsonEnabled()) process.stdout.write(patch)
    return {data}
  }
}
