import {expect} from 'chai'
import {expectLanded, LINES, offer} from '../landing/support.js'
import {box, useSandbox} from '../support/sandbox.js'
import {spawnJs, useScriptedVendor} from '../support/scripted.js'
import {REMOTE, useExecutor} from './support.js'

const put = (file, text) => `put('${file}', ${JSON.stringify(text)})`
const append = (file, text) => `fs.appendFileSync('${file}', ${JSON.stringify(text)})`
const hasBytes = (file, text) => ['--check', `test $(wc -c < ${file}) = ${text.length}`]

function commit(files) {
  box.write(files)
  box.commitAll()
}

/** The worker shares the home folder, so a global setting holds there too, and a local one does not. */
function withLfs(test, ...flags) {
  if (!offer('git-lfs')) test.skip()
  box.git('lfs', 'install', ...flags)
  commit({'.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n'})
}

function withNotebook(text) {
  offer('sed')
  box.git('config', '--global', 'filter.strip.clean', 'sed /^OUT/d')
  commit({'.gitattributes': '*.nb filter=strip\n', 'old.nb': text})
}

async function expectArrival(js, file, text) {
  expectLanded(await spawnJs(js, ...REMOTE))
  expect(box.read(file), file).to.equal(text)
}

describe("a worker's files that git converts", () => {
  useSandbox()
  useScriptedVendor()
  useExecutor()
  beforeEach(() => {
    offer('wc')
    box.git('init', '-q')
  })

  it('land as content, not as a pointer, when they are new in LFS', async function () {
    withLfs(this)
    await expectArrival(put('new.bin', 'CONTENT'), 'new.bin', 'CONTENT')
  })

  it('are held as an LFS pointer', async function () {
    withLfs(this)
    const {branch} = await spawnJs(put('new.bin', 'CONTENT'), ...REMOTE, '--no-merge')
    expect(box.git('show', `${branch}:new.bin`), 'the file on the branch').to.match(/^version https:\/\/git-lfs/)
  })

  it('keep their content through a resume on a worker without LFS', async function () {
    withLfs(this, '--local')
    await spawnJs(put('new.bin', 'CONTENT'), ...REMOTE, '--no-merge')
    const {id} = await box.json(['run:resume', 's', `js ${put('b.txt', 'b')}`])
    expectLanded(await box.json(['run:merge', id]))
    expect([box.read('new.bin'), box.read('b.txt')], 'the files').to.eql(['CONTENT', 'b'])
  })

  for (const text of ['one\r\n', 'one\n']) {
    it(`land as they were checked when they are new under eol=crlf: ${JSON.stringify(text)}`, async () => {
      commit({'.gitattributes': '*.bat text eol=crlf\n'})
      expectLanded(await spawnJs(put('new.bat', text), ...REMOTE, ...hasBytes('new.bat', text)))
      expect(box.read('new.bat'), 'new.bat').to.equal(text)
    })
  }

  it('keep CRLF after an edit under eol=crlf', async () => {
    commit({'.gitattributes': '*.bat text eol=crlf\n', 'old.bat': 'one\r\n'})
    await expectArrival(append('old.bat', 'two\r\n'), 'old.bat', 'one\r\ntwo\r\n')
  })

  it('land as the worker had them after an edit of a CRLF file under text=auto', async () => {
    commit({'.gitattributes': '* text=auto\n', 'dos.txt': 'one\r\n'})
    await expectArrival(append('dos.txt', 'two\n'), 'dos.txt', 'one\ntwo\n')
  })

  it("keep what a clean filter drops, both the user's and the worker's", async () => {
    withNotebook(`OUT user\n${LINES}`)
    await expectArrival(append('old.nb', '9\nOUT agent\n'), 'old.nb', `OUT user\n${LINES}9\nOUT agent\n`)
  })

  it('take a second edit in a resume', async () => {
    commit({'.gitattributes': '*.bat text eol=crlf\n'})
    await spawnJs(put('new.bat', 'one\r\n'), ...REMOTE, '--no-merge')
    const {id} = await box.json(['run:resume', 's', `js ${append('new.bat', 'two\r\n')}`])
    expectLanded(await box.json(['run:merge', id]))
    expect(box.read('new.bat'), 'new.bat').to.equal('one\r\ntwo\r\n')
  })

  it('keep what a clean filter drops through a resume', async () => {
    withNotebook(LINES)
    await spawnJs(put('new.nb', 'cell\nOUT agent\n'), ...REMOTE, '--no-merge')
    const {id} = await box.json(['run:resume', 's', `js ${put('b.txt', 'b')}`])
    expectLanded(await box.json(['run:merge', id]))
    expect(box.read('new.nb'), 'new.nb').to.equal('cell\nOUT agent\n')
  })
})
