import fs from 'node:fs'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {expectLanded, filesIn, LINES, offer, pausedRun, removeWorktreeOf, spawnApart} from './support.js'

const NOTEBOOK = 'cell 1\nOUT 1\n'
const LFS_POINTER = /^version https:\/\/git-lfs/

const utf16 = (text) => Buffer.from(text, 'utf16le').toString('latin1')
const append = (file, text) => `fs.appendFileSync('${file}', ${JSON.stringify(text)}, 'latin1');`
const modeOf = (file) => (fs.statSync(box.path(file)).mode & 0o777).toString(8)

function commitWith(settings, files) {
  for (const setting of Object.entries(settings)) box.git('config', ...setting)
  box.write(files)
  box.commitAll()
}

function withNotebook() {
  offer('sed')
  commitWith({'filter.strip.clean': 'sed /^OUT/d'}, {'.gitattributes': '*.nb filter=strip\n', 'old.nb': NOTEBOOK})
}

function withLfs(test, ...flags) {
  if (!offer('git-lfs')) test.skip()
  box.git('lfs', 'install', '--local', ...flags)
  commitWith({}, {'.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'old.bin': 'DATA\0'})
}

function withHiddenEdit(flag) {
  commitWith({}, {'local.txt': LINES, 'untouched.txt': LINES})
  box.git('update-index', flag, 'local.txt', 'untouched.txt')
  box.write({'local.txt': `USER\n${LINES}`, 'untouched.txt': 'USER\n'})
}

const LFS_WORK = {
  work: append('old.bin', 'MORE') + append('new.bin', 'NEW\0'),
  arrives: {'old.bin': 'DATA\0MORE', 'new.bin': 'NEW\0'},
  stored: {'old.bin': LFS_POINTER, 'new.bin': LFS_POINTER},
}
const HIDDEN_EDIT_WORK = {work: append('local.txt', 'AGENT\n'), arrives: {'local.txt': `USER\n${LINES}AGENT\n`}}
const MIXED_ENDINGS_WORK = {
  work:
    append('dos.txt', 'b\r\n') + append('unix.txt', 'b\n') + append('run.sh', 'true\n') + append('run.bat', 'rem\r\n'),
  arrives: {'dos.txt': 'a\r\nb\r\n', 'unix.txt': 'a\nb\n', 'run.sh': 'true\n', 'run.bat': 'rem\r\n'},
  stored: {'dos.txt': 'a\nb\n', 'unix.txt': 'a\nb\n', 'run.sh': 'true\n', 'run.bat': 'rem\n'},
}
const MIXED_ENDINGS = {'dos.txt': 'a\r\n', 'unix.txt': 'a\n'}

/** `arrives` are the files that differ afterwards, and `stored` is what `git add` makes of them. */
const CASES = {
  'a clean filter that drops outputs': {
    arrange: withNotebook,
    work: append('old.nb', 'cell 2\nOUT 2\n') + append('new.nb', NOTEBOOK),
    arrives: {'old.nb': `${NOTEBOOK}cell 2\nOUT 2\n`, 'new.nb': NOTEBOOK},
    stored: {'old.nb': 'cell 1\ncell 2\n', 'new.nb': 'cell 1\n'},
  },
  'a change only to what a clean filter drops': {
    arrange: withNotebook,
    work: append('old.nb', 'OUT 2\n'),
    arrives: {'old.nb': `${NOTEBOOK}OUT 2\n`},
    stored: {'old.nb': 'cell 1\n'},
    mayHaveNoPatch: true,
  },
  'merge=ours': {
    arrange: () => commitWith({'merge.ours.driver': 'exit 0'}, {'.gitattributes': '* merge=ours\n', 'a.txt': LINES}),
    work: append('a.txt', 'AGENT\n'),
    meanwhile: {'a.txt': `USER\n${LINES}`},
    arrives: {'a.txt': `USER\n${LINES}AGENT\n`},
  },
  'core.autocrlf=true': {arrange: () => commitWith({'core.autocrlf': 'true'}, MIXED_ENDINGS), ...MIXED_ENDINGS_WORK},
  'core.autocrlf=input': {arrange: () => commitWith({'core.autocrlf': 'input'}, MIXED_ENDINGS), ...MIXED_ENDINGS_WORK},
  'core.safecrlf': {
    arrange() {
      commitWith({'core.autocrlf': 'input'}, MIXED_ENDINGS)
      box.git('config', 'core.safecrlf', 'true')
    },
    ...MIXED_ENDINGS_WORK,
  },
  'eol=crlf': {
    arrange: () => commitWith({}, {'.gitattributes': '* text eol=crlf\n', ...MIXED_ENDINGS}),
    ...MIXED_ENDINGS_WORK,
  },
  ident: {
    arrange: () => commitWith({}, {'.gitattributes': '*.c ident\n', 'old.c': '$Id: kept $\n'}),
    work: append('old.c', 'more\n') + append('new.c', '$Id$\n'),
    arrives: {'old.c': '$Id: kept $\nmore\n', 'new.c': '$Id$\n'},
    stored: {'old.c': '$Id$\nmore\n'},
  },
  'working-tree-encoding': {
    arrange() {
      // Big-endian with a mark, which git reads but writes back in the machine's own order.
      const bigEndian = Buffer.from('\ufeffa\n', 'utf16le').swap16()
      commitWith({}, {'.gitattributes': '*.rc working-tree-encoding=UTF-16\n', 'old.rc': bigEndian})
    },
    work: append('old.rc', '\0b\0\n') + append('new.rc', utf16('\ufeffc\n')),
    arrives: {'old.rc': '\xfe\xff\0a\0\n\0b\0\n', 'new.rc': utf16('\ufeffc\n')},
    stored: {'old.rc': 'a\nb\n', 'new.rc': 'c\n'},
  },
  LFS: {arrange: (test) => withLfs(test), ...LFS_WORK},
  'LFS with --skip-smudge': {arrange: (test) => withLfs(test, '--skip-smudge'), ...LFS_WORK},
  'core.ignoreStat': {
    arrange() {
      commitWith({'core.ignoreStat': 'true'}, {'local.txt': LINES, 'clean.txt': LINES})
      box.write({'local.txt': `USER\n${LINES}`})
    },
    work: HIDDEN_EDIT_WORK.work + append('clean.txt', 'AGENT\n'),
    arrives: {...HIDDEN_EDIT_WORK.arrives, 'clean.txt': `${LINES}AGENT\n`},
    stored: {'clean.txt': `${LINES}AGENT\n`},
  },
  'local edits under assume-unchanged': {arrange: () => withHiddenEdit('--assume-unchanged'), ...HIDDEN_EDIT_WORK},
  'local edits under skip-worktree': {arrange: () => withHiddenEdit('--skip-worktree'), ...HIDDEN_EDIT_WORK},
  'a private file that is edited': {
    arrange() {
      commitWith({}, {'key.txt': 'a\n'})
      fs.chmodSync(box.path('key.txt'), 0o600)
    },
    work: append('key.txt', 'b\n'),
    arrives: {'key.txt': 'a\nb\n'},
    modes: {'key.txt': '600'},
  },
  'new private files': {
    arrange: () => commitWith({}, {}),
    work: `fs.writeFileSync('key.txt', 'a', {mode: 0o600}); fs.writeFileSync('run.sh', 'b', {mode: 0o700})`,
    arrives: {'key.txt': 'a', 'run.sh': 'b'},
    modes: {'key.txt': '600', 'run.sh': '700'},
  },
  'a chmod alone, that git sees': {
    arrange: () => commitWith({}, {'run.sh': 'true\n'}),
    work: `fs.chmodSync('run.sh', 0o755)`,
    modes: {'run.sh': '755'},
  },
  'a chmod alone, that git does not see': {
    arrange: () => commitWith({}, {'key.txt': 'a\n'}),
    work: `fs.chmodSync('key.txt', 0o600)`,
    modes: {'key.txt': '600'},
    mayHaveNoPatch: true,
  },
  'an absolute link into the worktree': {
    arrange: () => commitWith({}, {'lib/a.txt': 'a\n'}),
    work: `fs.symlinkSync(cwd + '/lib/a.txt', 'link'); fs.symlinkSync(cwd + '-beside/a.txt', 'outward')`,
    get arrives() {
      return {link: `-> ${box.path('lib/a.txt')}`, outward: `-> ${box.calls()[0].cwd}-beside/a.txt`}
    },
  },
}

async function runCase(test, {arrange, work, meanwhile = {}}, ...flags) {
  arrange(test)
  const before = filesIn()
  const finish = await pausedRun(work, ...flags)
  box.write(meanwhile)
  return {before, run: await finish()}
}

function expectArrived(before, {arrives = {}, modes = {}}) {
  expect(filesIn(), 'the checkout').to.eql({...before, ...arrives})
  for (const [file, mode] of Object.entries(modes)) expect(modeOf(file), `the mode of ${file}`).to.equal(mode)
}

function expectStored(branch, {stored = {}}) {
  for (const [file, form] of Object.entries(stored)) {
    const onBranch = expect(box.git('cat-file', 'blob', `${branch}:${file}`), `${file} on the branch`)
    if (form instanceof RegExp) onBranch.to.match(form)
    else onBranch.to.equal(form)
  }
}

describe('exact bytes and modes', () => {
  useSandbox()
  useScriptedVendor()
  beforeEach(() => box.git('init', '-q'))

  it("are what the agent sees of the user's files", async () => {
    withNotebook()
    commitWith({'core.autocrlf': 'true'}, MIXED_ENDINGS)
    withHiddenEdit('--skip-worktree')
    box.write({'untracked.nb': NOTEBOOK})
    const files = filesIn()
    const names = JSON.stringify(Object.keys(files))
    const {answer} = await spawnApart(`return JSON.stringify(Object.fromEntries(${names}.map((n) => [n, get(n)])))`)
    expect(JSON.parse(answer), 'the worktree').to.eql(files)
  })

  for (const [situation, example] of Object.entries(CASES)) {
    it(`land with ${situation}`, async function () {
      const {before, run} = await runCase(this, example)
      expectLanded(run)
      expectArrived(before, example)
    })

    it(`are held in git's own form, and land from the branch alone, with ${situation}`, async function () {
      const {before, run} = await runCase(this, example, '--no-merge')
      await removeWorktreeOf(run)
      expect(run.branch, 'the branch').to.be.a('string')
      expectStored(run.branch, example)
      const applied = await box.shell(
        `oma run:diff s | git apply --check ${example.mayHaveNoPatch ? '--allow-empty' : ''}`,
      )
      expect(applied.code, `git apply --check of run:diff (${applied.stderr})`).to.equal(0)
      expectLanded(await box.json(['run:merge', 's']))
      expectArrived(before, example)
    })
  }
})
