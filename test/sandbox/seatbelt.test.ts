import {expect} from 'chai'
import {withEnvironment} from '../../src/lib/base/environment.js'
import {arrange, rulesFor} from '../../src/lib/sandbox/rules.js'
import {Sandbox} from '../../src/lib/sandbox/sandbox.js'
import {profileFor, seatbelt} from '../../src/lib/sandbox/seatbelt.js'
import {BUILT_IN_VENDORS} from '../../src/lib/vendors/built-in.js'
import {box, useSandbox} from '../support/sandbox.js'

describe('Seatbelt', () => {
  useSandbox()

  it('gets a profile that denies all writes, and then has the deeper rule after the outer one', () => {
    const rules = arrange([
      ...rulesFor('write', ['/t/checkout/data', '/t', '/t/already']),
      ...rulesFor('read', ['/t/checkout']),
      ...rulesFor('hide', ['/h/.ssh']),
      ...rulesFor('replace', ['/h/.state.json']),
    ])
    expect(profileFor(rules).split('\n').slice(0, -1)).to.eql([
      '(version 1)',
      '(allow default)',
      '(deny file-write*)',
      '(allow file-write* (subpath "/dev"))',
      '(allow file-read* file-write* (subpath "/t"))',
      '(deny file-read* file-write* (subpath "/h/.ssh"))',
      '(allow file-read* (subpath "/t/checkout"))',
      '(deny file-write* (subpath "/t/checkout"))',
      '(allow file-read* file-write* (prefix "/h/.state.json"))',
      '(allow file-read* file-write* (subpath "/t/checkout/data"))',
    ])
  })

  it('gets quotes and backslashes in a path escaped', () => {
    expect(profileFor(rulesFor('write', ['/a "b"\\c']))).to.include('(subpath "/a \\"b\\"\\\\c")')
  })

  it('leaves a vendor with its own sandbox to that, and still confines other vendors and checks', () => {
    const vendors = BUILT_IN_VENDORS.map((adapter) => ({
      name: adapter.name,
      adapter,
      program: adapter.name,
      overrides: {},
    }))
    const sandbox = new Sandbox({
      ...{backend: seatbelt, program: 'sandbox-exec', mode: 'auto', checkout: box.root, scratch: box.tmp},
      ...{worktrees: [], writable: [], variables: {}, vendors, ownVendors: ['codex', 'claude'], onRefusal() {}},
    })
    const started = (program, role) =>
      withEnvironment({cwd: box.root, env: box.env}, () =>
        sandbox.confine({program, args: [], cwd: box.root, env: {}, stdin: '', onOutput() {}}, role),
      ).program
    expect([started('codex', 'vendor'), started('claude', 'vendor'), started('/bin/sh', 'shell')]).to.eql([
      'codex',
      'sandbox-exec',
      'sandbox-exec',
    ])
  })
})
