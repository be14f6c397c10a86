"""A short slice of each campaign, with a fixed seed."""
import random
import re

from campaign import crossing, differential, mutation, opinion
from campaign.bench import Bench
from harness import ROOT, each, expect

PACKAGES = ['rustc', 'tcc', 'clang']
SLICES = {'crossing': (crossing, 400), 'opinion': (opinion, 64), 'mutation': (mutation, 200),
          'differential': (differential, 2)}


@each(SLICES)
def test_slice(t, part):
    module, size = part
    bench = Bench(t.novac_path, t.folder)
    module.campaign(bench, random.Random(1), size)
    expect(not bench.faults, '\n'.join(fault.summary for fault in bench.faults[:5]))
    expect(bench.counts, 'the campaign did nothing')


def test_the_cases_that_pin_each_rule_exist(_):
    names = re.findall(r'`(\w+/[\w-]+\.nova)`', (ROOT / 'docs/safety.md').read_text())
    expect(names, 'docs/safety.md names no case')
    for name in names:
        expect((ROOT / 'tests/cases' / name).exists(), f'docs/safety.md names {name}, which is missing')
