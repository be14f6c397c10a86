"""The table of diagnostic codes and the tests keep step."""
import re

from harness import ROOT, Case, expect, expect_equal

CODES = re.findall(r'X\(\w+,[\s\\]*"(N\d{4})"', (ROOT / 'src/diag/codes.h').read_text())


def marks():
    cases = [Case(path) for path in (ROOT / 'tests/cases').rglob('*.nova')]
    cases += [Case(path) for path in (ROOT / 'docs/diagnostics').glob('*.md')]
    return [codes for case in cases for severity in ('error', 'warning') for _, codes in case.marked(severity)]


def test_every_code_has_a_test(_):
    """A mark that accepts several codes proves none of them. A Python test counts when it quotes the code."""
    tested = {codes[0] for codes in marks() if len(codes) == 1}
    for path in (ROOT / 'tests').glob('test_*.py'):
        tested.update(re.findall(r'''['"\[](N\d{4})['"\]]''', path.read_text()))
    untested = [code for code in CODES if code not in tested]
    expect(CODES and not untested, f'no test for {" ".join(untested)}')


def test_marks_name_real_codes(_):
    expect_equal({code for codes in marks() for code in codes} - set(CODES), set(), 'the set of unknown codes')


def test_codes_are_distinct(_):
    expect_equal({code for code in CODES if CODES.count(code) > 1}, set(), 'the set of repeated codes')
