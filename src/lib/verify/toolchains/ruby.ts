import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {textOrNothing} from '../../base/read-text.js'
import {shellWord} from '../../base/text.js'
import {listFiles} from '../files.js'
import {findUpwards} from '../place.js'
import {type Detected, type Toolchain, when} from './toolchain.js'

/** A mobile app has a Gemfile too, for CocoaPods and fastlane. */
const OWN_CODE = /^(?:(?:app|lib|spec|test)\/.*|[^/]*)\.rb$/
const SPEC = /^spec\/.*_spec\.rb$/
const TEST = /^test\/(?:.*\/)?(?:test_(?!helper)[^/]*|[^/]*_test)\.rb$/

/** `ruby -c` takes one file at a time. A generator's templates are ERB, whatever their names. */
const COMPILE_ALL = `$VERBOSE = nil
failed = false
STDIN.binmode.read.split("\\0").each do |path|
  next unless path.end_with?(".rb") && !path.include?("templates/") && File.file?(path)
  RubyVM::InstructionSequence.compile(File.read(path, encoding: "BOM|UTF-8"), path)
rescue SyntaxError => error
  failed = true
  puts error.message
end
exit !failed`
const LOAD_TESTS = 'Dir["test/**/{test_*,*_test}.rb"].sort.each { |file| require "./#{file}" }'

export const ruby: Toolchain = {
  language: 'Ruby',
  manifests: ['Gemfile', 'Rakefile'],
  async commandsOf(found) {
    const files = await listFiles(found.workspace)
    if (!files.some((file) => OWN_CODE.test(file))) return []
    const gems = findUpwards(found, 'Gemfile', 'Gemfile.lock')
    const run = gems.length > 0 ? 'bundle exec ' : ''
    const hasRubocop =
      findUpwards(found, '.rubocop.yml').length > 0 && gems.some((path) => textOrNothing(path).includes('rubocop'))
    const hasSpecs = files.some((file) => SPEC.test(file))
    return [
      {
        name: 'Ruby Syntax',
        kind: 'typecheck',
        line: `ruby -e ${shellWord(COMPILE_ALL)}`,
        label: 'ruby -c',
        readsFileList: true,
      },
      ...when(hasRubocop, {
        name: 'Ruby Lint',
        kind: 'lint',
        line: `${run}rubocop --format emacs`,
        label: `${run}rubocop`,
      }),
      ...when(hasSpecs, {name: 'RSpec Tests', kind: 'test', line: `${run}rspec`}),
      ...when(
        files.some((file) => TEST.test(file)),
        {name: 'Ruby Tests', kind: 'test', ...testRunner(found.workspace, run)},
      ),
    ]
  },
}

function testRunner(folder: string, run: string): Pick<Detected, 'line' | 'label'> {
  if (existsSync(join(folder, 'bin/rails'))) return {line: 'ruby bin/rails test', label: 'bin/rails test'}
  if (/TestTask|\btask\W+test\b/.test(textOrNothing(join(folder, 'Rakefile')))) return {line: `${run}rake test`}
  return {line: `${run}ruby -Ilib -Itest -e ${shellWord(LOAD_TESTS)}`, label: `${run}ruby test/**/*.rb`}
}
