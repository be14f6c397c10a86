"""Every case that runs does the same as split units, and nine tenths really go through TinyCC."""
import re

from harness import ROOT, each, expect, full
from harness.collect import find_cases

PACKAGES = ['tcc']
CASES = {str(case.path.relative_to(ROOT / 'tests/cases')): case for case in find_cases() if case.runs}


@full
@each(CASES)
def test_split(t, case):
    for mode in case.modes:
        case.judge_program(t, t.build('--split', mode, *case.arguments))


@full
def test_tinycc_compiles_nine_tenths(t):
    """The debug runs of the cases show that it is right."""
    cases = [case for case in CASES.values() if '--debug' in case.modes]
    others = []
    for case in cases:
        log = t.novac('build', '--debug', '--verbose', *case.arguments, '-o', 'program',
                      env={'NOVAC_CACHE': 'cache', 'CC': ''}).expect_status(0).stderr
        if re.findall(r'^(\S+) .* -c \S*/main\.c ', log, re.MULTILINE) != ['tcc']:
            others.append(case.path.name)
    expect(len(others) * 10 <= len(cases), f'of {len(cases)} cases, these went to another compiler: {others}')
