import {blocksOf, countIn, doubtAbout, doubtIf, failedTest, NOT_LOADED, type Parser} from './parser.js'

const rspec: Parser = {
  program: /rspec/,
  runsTests: true,
  read(lines) {
    const reports = blocksOf(lines, /^ {2}\d+\) (.+)/, /^\S/)
    const failures = blocksOf(lines, /^rspec '?(?:\.\/)?(\S+?\.rb)(?::(\d+)|\[[\d:]+\]'?) # (.+)/, /^/).map((block) => {
      const [, file = '', line, name = ''] = block.header
      const report = reports.find(({header}) => header[1] === name) ?? block
      return {block: report, file, line: line ? Number(line) : null, message: name, identity: name}
    })
    const doubt = doubtIf(lines, /^\d+ examples?, .* occurred outside of examples$/, NOT_LOADED)
    return {failures, doubt: doubt ?? doubtAbout(failures.length, countIn(lines, /^\d+ examples?, (\d+) failures?/))}
  },
}

const minitest: Parser = {
  program: /rails|rake|ruby/,
  runsTests: true,
  read(lines) {
    const failures = blocksOf(lines, /^(?: +\d+\) )?(?:Failure|Error):$/, /^$/).flatMap((block) => {
      const [, name] = /^(\S.*?#.+?)(?: \[.+:\d+\])?:$/.exec(block.lines[1] ?? '') ?? []
      // The place is in brackets, where no frame is looked for.
      const unbracketed = {...block, lines: block.lines.map((line) => line.replace(/ \[(\S+:\d+)\]:$/, ' $1'))}
      return name ? [{...failedTest(unbracketed, name), block}] : []
    })
    const counted = countIn(lines, /^\d+ runs, \d+ assertions, (\d+) failures, (\d+) errors/)
    return {failures, doubt: doubtAbout(failures.length, counted)}
  },
}

export const RUBY_PARSERS = [rspec, minitest]
