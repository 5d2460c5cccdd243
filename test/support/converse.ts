import {eventually} from './sandbox.js'

/** Types each answer once its question has been shown, then ends the input. */
export async function answerInTurn(running, dialogue: string[][]) {
  for (const [question, keys] of dialogue) {
    await eventually(() => running.soFar().includes(question))
    running.child.stdin.write(keys)
  }
  running.child.stdin.end()
  return running
}
