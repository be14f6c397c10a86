"""A short slice of each campaign, with a fixed seed."""
import random
import re
from collections import Counter

from campaign import crossing, differential, mutation, opinion, programs
from campaign.bench import Bench
from campaign.vocabulary import Vocabulary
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


def test_the_generator_uses_every_feature_in_long_programs(_):
    rng, features = random.Random(1), Counter()
    samples = [programs.generate(rng, features, Vocabulary(rng), is_kernel=i % 10 == 0) for i in range(60)]
    expect(min(sample.count('\n') for sample in samples) >= 200, 'a program is short')
    families = 'statement_', 'nested_', 'mode_', 'thread_', 'value_', 'integer_', 'truth_', 'real_'
    unused = [name for name in dir(programs.Generator) if name.startswith(families)
              and not features[name.replace('_', ' ')]]
    expect(not unused, f'never generated: {unused}')


def test_the_cases_that_pin_each_rule_exist(_):
    names = re.findall(r'`(\w+/[\w-]+\.nova)`', (ROOT / 'docs/safety.md').read_text())
    expect(names, 'docs/safety.md names no case')
    for name in names:
        expect((ROOT / 'tests/cases' / name).exists(), f'docs/safety.md names {name}, which is missing')
