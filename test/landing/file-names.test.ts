import fs from 'node:fs'
import {expect} from 'chai'
import {box, useSandbox} from '../support/sandbox.js'
import {useScriptedVendor} from '../support/scripted.js'
import {onOwnDisk} from './disk.js'
import {expectLanded, filesIn, removeWorktreeOf, spawnApart, spawnArgs} from './support.js'

const bytes = (name) => `Buffer.from(${JSON.stringify([...Buffer.from(name, 'latin1')])})`

describe('file names that are not UTF-8', () => {
  // These two names read the same once they are decoded as UTF-8.
  const [ACUTE, GRAVE] = ['caf\xe9.txt', 'caf\xe8.txt']
  const CASES = {
    added: [
      `fs.mkdirSync(${bytes('d\xff')}); fs.writeFileSync(${bytes('d\xff/n\xfe')}, 'new')`,
      {[ACUTE]: 'old', [GRAVE]: 'old', 'd\xff/n\xfe': 'new'},
    ],
    changed: [`fs.appendFileSync(${bytes(ACUTE)}, ' and new')`, {[ACUTE]: 'old and new', [GRAVE]: 'old'}],
    deleted: [`fs.unlinkSync(${bytes(ACUTE)})`, {[GRAVE]: 'old'}],
  }

  useSandbox()
  useScriptedVendor()
  beforeEach(function () {
    // macOS refuses such names.
    if (process.platform !== 'linux') this.skip()
    for (const name of [ACUTE, GRAVE]) fs.writeFileSync(Buffer.from(box.path(name), 'latin1'), 'old')
    box.commitAll()
  })

  for (const [change, [work, files]] of Object.entries(CASES)) {
    it(`land when ${change}`, async () => {
      expectLanded(await spawnApart(work))
      expect(filesIn(), 'the checkout').to.eql(files)
    })
  }

  it('land from the branch alone', async () => {
    await removeWorktreeOf(await spawnApart(`${CASES.added[0]}; ${CASES.deleted[0]}`, '--no-merge'))
    expectLanded(await box.json(['run:merge', 's']))
    expect(filesIn(), 'the checkout').to.eql({[GRAVE]: 'old', 'd\xff/n\xfe': 'new'})
  })
})

describe('a rename of case only', () => {
  // exFAT keeps the case of a name and ignores it, as macOS does. It needs root, exfatprogs and exfat-fuse.
  const MOUNT_EXFAT = `truncate -s 32M "$DISK.img" && mkfs.exfat "$DISK.img" && mount -t exfat-fuse -o loop "$DISK.img" "$DISK"`
  const CASES = {
    'a file': [`fs.renameSync('Readme.md', 'README.md')`, {'README.md': 'a', 'Lib/b.txt': 'b'}],
    'a file that is also edited': [
      `fs.renameSync('Readme.md', 'README.md'); put('README.md', 'edited')`,
      {'README.md': 'edited', 'Lib/b.txt': 'b'},
    ],
    'a folder': [`fs.renameSync('Lib', 'lib')`, {'Readme.md': 'a', 'lib/b.txt': 'b'}],
  }

  useSandbox()
  useScriptedVendor()
  beforeEach(() => {
    box.write({'Readme.md': 'a', 'Lib/b.txt': 'b'})
    box.commitAll()
    box.git('config', 'core.ignorecase', 'true')
  })

  for (const [what, [work, files]] of Object.entries(CASES)) {
    it(`of ${what} lands with core.ignorecase`, async () => {
      expectLanded(await spawnApart(work))
      expect(filesIn(), 'the checkout').to.eql(files)
    })

    it(`of ${what} lands on a disk that ignores case`, function () {
      // What `git init` finds out by itself on such a disk.
      for (const setting of ['core.fileMode', 'core.symlinks']) box.git('config', setting, 'false')
      return onOwnDisk(this, MOUNT_EXFAT, async ({disk, json, fromOutside}) => {
        expectLanded(await json(spawnArgs(work), {OMA_WORKTREES: `${disk}/worktrees`}))
        expect(filesIn(fromOutside('project')), 'the checkout').to.eql(files)
      })
    })
  }
})
