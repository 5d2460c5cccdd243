import fs from 'node:fs'
import {dirname} from 'node:path'
import {expect} from 'chai'
import fc from 'fast-check'
import {withEnvironment} from '../../src/lib/base/environment.js'
import {Repository} from '../../src/lib/git/repository.js'
import {checkoutTarget} from '../../src/lib/transaction/checkout-journal.js'
import {newTransactionId, transact} from '../../src/lib/transaction/transaction.js'
import {filesIn} from '../landing/support.js'
import {box, useSandbox} from '../support/sandbox.js'

// With so few names, files often take the place of folders, and links that of files.
const path = fc.array(fc.constantFrom('a', 'b', 'c'), {minLength: 1, maxLength: 3}).map((parts) => parts.join('/'))
const layout = fc.dictionary(path, fc.constantFrom('one', 'two', '', '-> elsewhere'), {maxKeys: 8}).map((files) => {
  const isFolder = (name) => Object.keys(files).some((other) => other.startsWith(`${name}/`))
  return Object.fromEntries(Object.entries(files).filter(([name]) => !isFolder(name)))
})
const pairs = fc.sample(fc.tuple(layout, layout), {seed: 20270102, numRuns: 40})

/** Gives the checkout these files, and returns their tree. */
function lay(files) {
  for (const name of ['a', 'b', 'c']) fs.rmSync(box.path(name), {recursive: true, force: true})
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(box.path(name)), {recursive: true})
    if (content.startsWith('-> ')) fs.symlinkSync(content.slice(3), box.path(name))
    else fs.writeFileSync(box.path(name), content)
  }
  box.git('add', '-A')
  return box.git('write-tree').trim()
}

const change = (from, to, more = {}) =>
  withEnvironment({cwd: box.root, env: box.env}, async () => {
    const repository = await Repository.open(box.root)
    return transact(checkoutTarget(box.root), {repository, id: newTransactionId(), from, to, ...more})
  })

describe('a transaction', () => {
  useSandbox()
  beforeEach(() => box.commitAll())

  it('takes any layout of files, links and folders to any other', async () => {
    for (const [before, after] of pairs) {
      const [to, from] = [lay(after), lay(before)]
      expect((await change(from, to)).obstacle, JSON.stringify({before, after})).to.equal(undefined)
      expect(filesIn(), JSON.stringify(before)).to.eql(after)
    }
  })

  it('puts any layout back when the user changes branch during the swap', async () => {
    const head = {branch: box.git('branch', '--show-current').trim(), operation: null}
    for (const [before, after] of pairs) {
      const [to, from] = [lay(after), lay(before)]
      // The branch is looked at before the swap and after it.
      let looks = 0
      const leaving = {operation: null, toJSON: () => head}
      Object.defineProperty(leaving, 'branch', {get: () => (++looks > 1 ? 'left' : head.branch)})
      expect((await change(from, to, {head: leaving})).obstacle).to.include('from the branch left')
      expect(filesIn(), JSON.stringify(after)).to.eql(before)
      expect(fs.readdirSync(box.path('.git/oma/landed')), 'the journal').to.eql([])
    }
  })

  for (const name of ['.git', '.GIT', '..', '.g\u200cit']) {
    it(`refuses a tree that leads into ${JSON.stringify(name)}`, async () => {
      const [inner, from] = [lay({a: 'one'}), lay({})]
      const {stdout} = await box.start('git', ['mktree'], {stdin: `040000 tree ${inner}\t${name}\n`})
      expect((await change(from, stdout.trim())).obstacle).to.include('git allows no path such as')
      expect(box.exists(`${name}/a`)).to.equal(false)
    })
  }
})
