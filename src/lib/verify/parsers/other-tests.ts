import {blocksOf, countIn, doubtAbout, doubtIf, failedTest, headingsOf, NOT_LOADED, type Parser} from './parser.js'

const STOPPED = 'it stopped before all tests had run'

const pytest: Parser = {
  program: /pytest/,
  runsTests: true,
  read(lines) {
    const reports = new Map(
      blocksOf(lines, /^_+ (?:ERROR at \w+ of |ERROR collecting )?([^_ ].*|_\w.*) _+$/, /^={3}/).map((block) => [
        block.header[1],
        block,
      ]),
    )
    const failures = blocksOf(
      lines,
      /^(?:FAILED|ERROR) (\S+?\.py)(?:::([^\s[]+(?:\[.*?\](?= - |$))?))?(?: - |$)/,
      /^/,
    ).map((block) => {
      const [, file = '', name] = block.header
      const report = reports.get(name?.replaceAll('::', '.') ?? file)
      // Tests of two files may have one name.
      const own = report?.lines.some((line) => line.includes(file)) ? report : block
      return {...failedTest(own, name ?? 'Cannot be loaded', file), block, detail: own.lines.join('\n')}
    })
    const summary = /^=* ?(?=\d+ (?:failed|passed|error|skipped))(?:(\d+) failed)?.*?(?:(\d+) errors?)? in [\d.]+s/
    const doubt = doubtIf(lines, /^_+ ERROR collecting /, NOT_LOADED) ?? doubtIf(lines, /^!{5,} /, STOPPED)
    return {failures, doubt: doubt ?? doubtAbout(failures.length, countIn(lines, summary))}
  },
}

const goTest: Parser = {
  program: /go test/,
  runsTests: true,
  read(lines) {
    // A package is named below its tests.
    const packages = headingsOf(lines.toReversed(), /^(?:FAIL|ok +)\t(\S+)/).reverse()
    const blocks = blocksOf(lines, /^ *--- FAIL: (\S+)/, /^\S/)
    const failures = blocks
      .filter(({header}, index) => !blocks[index + 1]?.header[1]?.startsWith(`${header[1]}/`))
      .map((block) => {
        const test = failedTest(block, block.header[1] as string)
        const folder = packages[block.start]
        return {...test, file: test.file && `${folder}/${test.file}`, identity: `${folder} ${test.message}`}
      })
    const named = new Set(blocks.map(({start}) => packages[start]))
    const failed = new Set(lines.flatMap((line) => /^FAIL\t(\S+)/.exec(line)?.[1] ?? []))
    const isUnloaded = [...failed].some((name) => !named.has(name))
    const stopped = failed.size > 0 ? doubtIf(lines, /^(?:panic|fatal error): |^exit status /, STOPPED) : undefined
    return {failures, doubt: isUnloaded ? NOT_LOADED : (stopped ?? (named.has(undefined) ? STOPPED : undefined))}
  },
}

const cargoTest: Parser = {
  program: /cargo test/,
  runsTests: true,
  read(lines, command) {
    const targets = headingsOf(lines, /^ +(?:Running|Doc-tests) (.+?)(?:-[\da-f]+\))?$/)
    const failures = blocksOf(lines, /^---- (.+) stdout ----$/, /^(?:failures:|stack backtrace:)$/).map((block) => {
      const test = failedTest(block, (block.header[1] as string).replace(/ \(line \d+\)/, ''))
      return {...test, identity: `${targets[block.start]?.replace(/\(.*\//, '')} ${test.message}`}
    })
    const started = lines.filter((line) => /^running \d+ tests?$/.test(line)).length
    const ended = lines.filter((line) => line.startsWith('test result: ')).length
    const isWhole = started === ended && (failures.length === 0 || command.includes('--no-fail-fast'))
    const counted = countIn(lines, /^test result: \w+\. \d+ passed; (\d+) failed/)
    return {failures, doubt: isWhole ? doubtAbout(failures.length, counted) : STOPPED}
  },
}

const dartTest: Parser = {
  program: /(?:dart|flutter) test/,
  runsTests: true,
  read(lines) {
    const header = /^\d+:\d+ \+\d+(?: ~\d+)? -\d+: (?:(\S+\.dart): )?(.*) \[E\]$/
    const failures = blocksOf(lines, header, /^\S/).map((block) =>
      failedTest(block, block.header[2] as string, block.header[1]),
    )
    const doubt = doubtIf(lines, /: loading \S+ \[E\]$/, NOT_LOADED)
    return {failures, doubt: doubt ?? doubtAbout(failures.length, countIn(lines, / -(\d+): Some tests failed\.$/))}
  },
}

export const OTHER_TEST_PARSERS = [pytest, goTest, cargoTest, dartTest]
