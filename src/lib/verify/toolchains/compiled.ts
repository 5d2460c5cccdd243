import {join} from 'node:path'
import {namesIn} from '../../base/files.js'
import {textOrNothing} from '../../base/read-text.js'
import {findUpwards} from '../place.js'
import {type Detected, type Toolchain, when} from './toolchain.js'

export const go: Toolchain = {
  language: 'Go',
  manifests: ['go.mod'],
  commandsOf(found) {
    const hasLinter = findUpwards(found, '.golangci.yml', '.golangci.yaml', '.golangci.toml').length > 0
    const showAll = '--max-issues-per-linter 0 --max-same-issues 0'
    return [
      {name: 'Go Vet', kind: 'typecheck', line: 'go vet ./...'},
      ...when(hasLinter, {
        name: 'Go Lint',
        kind: 'lint',
        line: `golangci-lint run ${showAll}`,
        label: 'golangci-lint run',
      }),
      // With vet on, an old complaint of its own would keep a package's tests from running.
      {name: 'Go Tests', kind: 'test', line: 'go test -vet=off ./...', label: 'go test ./...'},
    ]
  },
}

export const rust: Toolchain = {
  language: 'Rust',
  manifests: ['Cargo.toml'],
  commandsOf(found) {
    const hasClippy =
      findUpwards(found, 'clippy.toml', '.clippy.toml').length > 0 ||
      findUpwards(found, 'Cargo.toml').some((path) => textOrNothing(path).includes('lints.clippy'))
    const cargo = (verb: string): Pick<Detected, 'line' | 'label'> => ({
      line: `cargo ${verb} --all-targets --message-format short`,
      label: `cargo ${verb}`,
    })
    return [
      {name: 'Cargo Check', kind: 'typecheck', ...cargo('check')},
      ...when(hasClippy, {name: 'Clippy', kind: 'lint', ...cargo('clippy')}),
      {name: 'Rust Tests', kind: 'test', line: 'cargo test --no-fail-fast', label: 'cargo test'},
    ]
  },
}

export const dart: Toolchain = {
  language: 'Dart',
  manifests: ['pubspec.yaml'],
  commandsOf({workspace}) {
    const isFlutter = /^\s+sdk:\s*["']?flutter\b/m.test(textOrNothing(join(workspace, 'pubspec.yaml')))
    const [title, program] = isFlutter ? ['Flutter', 'flutter'] : ['Dart', 'dart']
    const tests = {name: `${title} Tests`, line: `${program} test --reporter expanded`, label: `${program} test`}
    return [
      {name: `${title} Analysis`, kind: 'typecheck', line: `${program} analyze`},
      ...when(namesIn(join(workspace, 'test')).length > 0, {...tests, kind: 'test'}),
    ]
  },
}
