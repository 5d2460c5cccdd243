import * as Flags from '@oclif/core/flags'
import {shellWord} from '../lib/base/text.js'
import {OmaCommand, type Reply} from '../lib/cli/base-command.js'
import {optionalArg} from '../lib/cli/inputs.js'
import {projectGraph} from '../lib/project-commands/visualize/project-graph.js'
import {tasksGraph} from '../lib/project-commands/visualize/tasks-graph.js'
import {renderMermaid} from '../lib/views/graph-mermaid.js'
import {renderGraphProblems, renderGraphTree} from '../lib/views/graph-tree.js'
import {nextLine, paragraphs} from '../lib/views/layout.js'
import type {Paint} from '../lib/views/style.js'

export default class Visualize extends OmaCommand {
  static override aliases = ['viz']
  static override summary = "Draw the project's agents and skills, or a tasks file."
  static override description =
    'It shows workflows, vendors and workspaces too. Broken references are marked with ✗ and explained; the exit code stays 0.'
  static override args = {file: optionalArg('A tasks file. Without one, the project is drawn.')}
  static override flags = {mermaid: Flags.boolean({description: 'Print a Mermaid flowchart instead of a tree.'})}
  static override examples = ['oma visualize', 'oma viz tasks.yaml', 'oma viz tasks.yaml --mermaid > tasks.mmd']

  protected async reply(): Promise<Reply> {
    const {args, flags} = await this.parse(Visualize)
    const {file} = args
    const graph = await (file === undefined ? projectGraph(this.project) : tasksGraph(this.project, file))
    const problems = graph.problems.length > 0 ? (paint: Paint) => renderGraphProblems(graph, paint) : undefined
    if (flags.mermaid) {
      const mermaid = renderMermaid(graph)
      return {data: {...graph, mermaid}, text: () => mermaid, aside: problems}
    }
    const next = file ? `oma agent:parallel ${shellWord(file)}` : 'oma agent:show <name>, or add --mermaid'
    return {
      data: graph,
      text: (paint, width) =>
        paragraphs(renderGraphTree(graph, paint, width), problems?.(paint) ?? nextLine(next, paint)),
    }
  }
}
