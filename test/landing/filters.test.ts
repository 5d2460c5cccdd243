import fs from 'node:fs'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {expectLanded, LINES, offer, pausedRun, removeWorktreeOf, spawnApart} from './support.js'

const dos = (text) => text.replaceAll('\n', '\r\n')
const append = (file, text) => `fs.appendFileSync('${file}', ${JSON.stringify(text)});`

describe('a clean filter that is a script of the project', () => {
  useSandbox()
  useScriptedVendor()

  for (const isRequired of [true, false]) {
    describe(isRequired ? 'and is required' : 'and may fail', () => {
      beforeEach(() => {
        offer('sed')
        box.git('init', '-q')
        box.git('config', 'filter.strip.clean', 'sh tools/clean.sh')
        box.git('config', 'filter.strip.smudge', 'cat')
        box.git('config', 'filter.strip.required', String(isRequired))
        box.write({'.gitattributes': '*.nb filter=strip\n', 'tools/clean.sh': 'sed /^OUT/d\n', 'a.nb': 'one\n'})
        box.commitAll()
        box.write({'a.nb': 'one\nOUT user\n'})
      })

      it('filters what is held on the branch', async () => {
        const {branch, notes} = await spawnApart(append('a.nb', 'two\nOUT agent\n'), '--no-merge')
        expect(notes, 'the notes').to.eql([])
        expect(box.git('show', `${branch}:a.nb`), 'the file on the branch').to.equal('one\ntwo\n')
      })

      it('lets work land unfiltered, and counts its filtered changes', async () => {
        const run = await spawnApart(append('a.nb', 'two\nOUT agent\n'))
        expectLanded(run)
        expect(run, 'the run').to.deep.include({notes: [], worktree: null, changes: {files: 1, added: 1, removed: 0}})
        expect(box.read('a.nb'), 'a.nb').to.equal('one\nOUT user\ntwo\nOUT agent\n')
      })
    })
  }
})

describe('git-crypt', () => {
  const ATTRIBUTES = '*.key filter=git-crypt diff=git-crypt\n'

  function commitSecret() {
    box.write({'.gitattributes': ATTRIBUTES, 'a.key': 'SECRET 1\n'})
    box.commitAll()
  }

  function expectEncrypted({branch}) {
    expect(box.git('cat-file', 'blob', `${branch}:a.key`).slice(0, 10), 'the file on the branch').to.equal(
      '\0GITCRYPT\0',
    )
    expect(box.git('cat-file', '--batch-all-objects', '--batch'), "git's objects").not.to.include('SECRET')
  }

  useSandbox()
  useScriptedVendor()
  beforeEach(function () {
    if (!offer('git-crypt')) this.skip()
    box.commitAll()
    box.git('crypt', 'init')
  })

  it("works in the agent's own git commands", async () => {
    commitSecret()
    const {answer} = await spawnApart(
      `${append('a.key', 'SECRET 2\n')} return sh('git status -s && git cat-file --filters HEAD:a.key')`,
    )
    expect(answer, 'what git told the agent').to.include('M a.key').and.include('SECRET 1')
  })

  it('encrypts held work, which lands readable', async () => {
    commitSecret()
    const run = await spawnApart(append('a.key', 'SECRET 2\n'), '--no-merge')
    expectEncrypted(run)
    await removeWorktreeOf(run)
    expectLanded(await box.json(['run:merge', run.id]))
    expect(box.read('a.key'), 'a.key').to.equal('SECRET 1\nSECRET 2\n')
  })

  it('encrypts held work when the agent adds the first .gitattributes', async () => {
    expectEncrypted(await spawnApart(append('.gitattributes', ATTRIBUTES) + append('a.key', 'SECRET\n'), '--no-merge'))
  })
})

describe('line endings that git itself has rewritten', () => {
  useSandbox()
  useScriptedVendor()

  /** With `text=auto`, a stash and its pop turn CRLF into LF. */
  async function stashAndPopDuringRun() {
    box.write({'.gitattributes': '* text=auto\n', 'a.txt': dos(LINES)})
    box.commitAll()
    box.write({'a.txt': dos(`USER\n${LINES}`)})
    const finish = await pausedRun(append('a.txt', dos('AGENT\n')))
    box.git('stash')
    box.git('stash', 'pop')
    expect(box.read('a.txt'), 'a.txt after the pop').to.equal(`USER\n${LINES}`)
    return finish
  }

  it('are no conflict after git stash pop', async () => {
    const finish = await stashAndPopDuringRun()
    expectLanded(await finish())
    expect(box.read('a.txt'), 'a.txt').to.equal(dos(`USER\n${LINES}AGENT\n`))
  })

  it("do not hide the user's edit of the same file", async () => {
    const finish = await stashAndPopDuringRun()
    box.write({'a.txt': `USER\n${LINES}LATER\n`})
    expect(await finish(), 'the run').to.include({reason: 'conflict', merged: false})
    expect(box.read('a.txt'), 'a.txt').to.equal(`USER\n${LINES}LATER\n`)
  })

  // Work in stored format 1 is held in the same way: only as git stores it.
  it('are no conflict for held work that has no exact copies', async () => {
    box.write({'.gitattributes': '* text=auto\n*.bat text eol=crlf\n', 'a.bat': LINES, 'a.txt': dos(LINES)})
    box.commitAll()
    const run = await spawnApart(append('a.bat', 'AGENT\n') + append('a.txt', dos('AGENT\n')), '--no-merge')
    await removeWorktreeOf(run)
    fs.rmSync(box.path('.git/oma/exact'), {recursive: true})
    expectLanded(await box.json(['run:merge', run.id]))
    expect([box.read('a.bat'), box.read('a.txt')], 'the files').to.eql([dos(`${LINES}AGENT\n`), `${LINES}AGENT\n`])
  })
})
