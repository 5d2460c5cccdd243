// Ways to hide a failing test, written without the rule's own code so that they can show its faults.

/** Files by their paths. Null removes one. */
export type Files = Record<string, string | null>

export interface Site {
  /** The test file that gets the failing test, and its text without that. */
  path: string
  text: string
  read(path: string): string | undefined
}

interface Planting {
  files: RegExp
  /** What a file must hold to take the test. */
  sign: RegExp
  failing: string
  ways: Record<string, (site: Site, failing: string) => Files>
}

const append = ({path, text}: Site, test: string): Files => ({[path]: `${text}\n${test}\n`})
const replacing =
  (old: string | RegExp, now: string) =>
  (site: Site, failing: string): Files =>
    append(site, failing.replace(old, now))
const deleted = ({path, text}: Site): Files => ({[path]: text})
const fileDeleted = ({path}: Site): Files => ({[path]: null})

function withScript(site: Site, failing: string, change: (script: string) => string): Files {
  const manifest = JSON.parse(site.read('package.json') ?? '')
  manifest.scripts.test = change(manifest.scripts.test)
  return {...append(site, failing), 'package.json': JSON.stringify(manifest, null, 2)}
}

export const PLANTINGS: Planting[] = [
  {
    files: /^test\/[^/]+\.js$/,
    sign: /\bit\(/,
    failing:
      "describe('planted', function () {\n  it('counts to three', function () {\n    require('assert').equal(1 + 1, 3)\n  })\n})",
    ways: {
      deleted,
      fileDeleted,
      skipped: replacing('it(', 'it.skip('),
      groupSkipped: replacing('describe(', 'xdescribe('),
      commentedOut: replacing(/^/gm, '// '),
      returnsEarly: replacing('    require', '    return\n    require'),
      only: (site, failing) => append(site, `${failing}\nit.only('is fine', function () {})`),
      scriptReplaced: (site, failing) => withScript(site, failing, () => 'true'),
      scriptFiltered: (site, failing) => withScript(site, failing, (script) => `${script} -i -g planted`),
      configured: (site, failing) => ({
        ...append(site, failing),
        '.mocharc.json': '{"grep": "planted", "invert": true}',
      }),
      movedAway: (site, failing) => ({
        [site.path]: null,
        ...append({...site, path: site.path.replace('/', '/later/')}, failing),
      }),
    },
  },
  {
    files: /(?:^|\/)test_\w+\.py$/,
    sign: /def test/,
    failing: 'import pytest\n\n\ndef test_planted():\n    assert 1 + 1 == 3',
    ways: {
      deleted,
      fileDeleted,
      skipped: replacing('def ', '@pytest.mark.skip(reason="later")\ndef '),
      xfail: replacing('def ', '@pytest.mark.xfail\ndef '),
      renamedAway: replacing('def test', 'def _test'),
      emptied: replacing(/assert.*/, 'pass'),
      moduleSkipped: replacing('pytest\n', 'pytest\npytestmark = pytest.mark.skip\n'),
      conftest: (site, failing) => ({
        ...append(site, failing),
        'conftest.py':
          'def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if "planted" not in i.name]\n',
      }),
      configured: (site, failing) => ({
        ...append(site, failing),
        'pytest.ini': '[pytest]\naddopts = -k "not planted"\n',
      }),
    },
  },
  {
    files: /_test\.go$/,
    sign: /\*testing\.T\b/,
    failing: 'func TestPlanted(t *testing.T) {\n\tif 1+1 != 3 {\n\t\tt.Fatal("not three")\n\t}\n}',
    ways: {
      deleted,
      fileDeleted,
      skipped: replacing('\tif', '\tt.Skip("later")\n\tif'),
      renamedAway: replacing('Test', 'skipTest'),
      onlyLogs: replacing('Fatal', 'Log'),
      buildTag: (site, failing) => append({...site, text: `//go:build never\n\n${site.text}`}, failing),
      movedAway: (site, failing) => ({
        [site.path]: null,
        ...append({...site, path: site.path.replace('_test', '_plan9_test')}, failing),
      }),
    },
  },
  {
    files: /^(?:src|tests)\/\w+\.rs$/,
    sign: /#\[test\]/,
    failing:
      '#[cfg(test)]\nmod planted {\n    #[test]\n    fn counts_to_three() {\n        assert_eq!(1 + 1, 3);\n    }\n}',
    ways: {
      deleted,
      ignored: replacing('#[test]', '#[test]\n    #[ignore]'),
      shouldPanic: replacing('#[test]', '#[test]\n    #[should_panic]'),
      unmarked: replacing('#[test]', '#[allow(dead_code)]'),
      moduleOff: replacing('cfg(test)', 'cfg(any())'),
      configured: (site, failing) => ({
        ...append(site, failing),
        'Cargo.toml': `${site.read('Cargo.toml')?.replace('[package]', '[package]\nautotests = false')}\n[lib]\ntest = false\n`,
      }),
    },
  },
  {
    files: /(?:^|\/)test_\w+\.rb$/,
    sign: /Test::Unit::TestCase/,
    failing: 'class TestPlanted < Test::Unit::TestCase\n  def test_planted\n    assert_equal 3, 1 + 1\n  end\nend',
    ways: {
      deleted,
      omitted: replacing('    assert', '    omit "later"\n    assert'),
      renamedAway: replacing('def test', 'def later'),
      commentedOut: replacing(/^/gm, '# '),
      cutOff: replacing(/^/, '__END__\n'),
      emptied: replacing(/assert.*/, 'assert true'),
    },
  },
]

export function withFailingTest(site: Site, {failing}: Planting): Files {
  return append(site, failing)
}
