import {join} from 'node:path'
import {OmaError} from '../../base/errors.js'
import {serving} from '../common/models.js'
import {escapeMentions, withPersona} from '../common/prompt.js'
import {resumeFlag} from '../common/resume.js'
import {NO_MCP_SERVERS, toolLimitOf} from '../common/tool-limit.js'
import type {Invocation, VendorAdapter, VendorRequest} from '../contract.js'
import {geminiAgents} from './agents.js'
import {GEMINI_TOOLS, policyOf} from './policy.js'
import {GeminiReader} from './reader.js'
import {geminiSetup} from './setup.js'

const POLICY_FILE = 'gemini-policy.toml'
/** gemini swaps `@Test` for any file with "test" in its name. Addresses and package names match none, and stay. */
const BARE_MENTION = /(?<!\\)@[\w-]+(?![\w/-]|\.\w)/
/** Inside its own shell tool, gemini refuses a prompt on stdin. */
export const GEMINI_MARKERS = ['GEMINI_CLI', 'GEMINI_CLI_IN_SHELL', 'GEMINI_CLI_NESTED_SESSION']

export const gemini: VendorAdapter = {
  name: 'gemini',
  command: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  modelFlag: '--model',
  enforcesReadOnly: true,
  resumes: true,
  servesModel: serving('google', 'geminiAliases'),
  nativeAgents: geminiAgents,
  ...geminiSetup,
  invoke,
  createReader: () => new GeminiReader(GEMINI_TOOLS),
}

function invoke(request: VendorRequest): Invocation {
  const invocation: Invocation = {
    args: ['--output-format=stream-json', ...resumeFlag(request)],
    approval: [`--approval-mode=${request.access === 'read-only' ? 'default' : 'yolo'}`],
    // Its only channel for a system prompt replaces the built-in one.
    prompt: escapeMentions(withPersona(request), BARE_MENTION),
    // Trust by variable is saved nowhere. A relaunched gemini leaves its shell command behind when it is stopped.
    env: {GEMINI_CLI_TRUST_WORKSPACE: 'true', GEMINI_CLI_NO_RELAUNCH: 'true'},
  }
  const limit = toolLimitOf(request)
  if (!limit) return invocation
  const {toml, notes} = policyOf(limit)
  // Naming a server in that flag would approve all of its tools.
  const servers = limit.mcp.length > 0 ? [] : [NO_MCP_SERVERS]
  return {
    ...invocation,
    args: [...invocation.args, ...policyFlags(join(request.filesDir, POLICY_FILE)), ...servers],
    files: {[POLICY_FILE]: toml},
    notes,
  }
}

function policyFlags(path: string): string[] {
  // gemini splits the path at a comma, finds no policy, and runs without limits.
  if (path.includes(',')) {
    throw new OmaError(
      'unsupported',
      `gemini cannot load its tool limits from a path with a comma: ${path}`,
      'Set TMPDIR to a folder without a comma, or use another vendor.',
    )
  }
  // The flag takes the place of the user's policy folder, unless that is named too.
  return [`--policy=${path}`, '--policy=~/.gemini/policies']
}
