import {execa} from 'execa'

export interface GitOptions {
  env?: Record<string, string>
  input?: string
}

/** Runs git and returns its output. Throws when it fails. */
export async function git(cwd: string, args: string[], {env = {}, input = ''}: GitOptions = {}): Promise<string> {
  // A split index would put files of ours in the repository, and quoting would garble names that are not ASCII.
  const settings = ['-c', 'core.splitIndex=false', '-c', 'core.quotePath=false']
  return (await execa('git', [...settings, ...args], {cwd, env, input})).stdout
}

/** Undefined when git says no. */
export function tryGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return git(cwd, args, options).catch(() => undefined)
}

/** Pathspecs that leave out oma's own files, which are never a part of anyone's work. */
export const WITHOUT_OWN_FILES = [':(exclude,glob)**/.serena/**', ':(exclude,glob)**/.agents/results/**']
