"""Runs the campaigns in rounds, each with a seed of its own, until the time is spent. Run it in tests/."""
import argparse
import itertools
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from . import crossing, differential, mutation, opinion
from .bench import Bench, Crash

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = {'crossing': (crossing, 2000), 'opinion': (opinion, 400), 'mutation': (mutation, 2000),
          'differential': (differential, 25)}


def parse_arguments():
    parser = argparse.ArgumentParser(prog='python3 -m campaign', description=__doc__)
    parser.add_argument('names', nargs='*', metavar='CAMPAIGN', help=f'any of {", ".join(ROUNDS)} (default: all)')
    parser.add_argument('--novac', type=Path, default=ROOT / 'build/dev/novac', help='the compiler to test')
    parser.add_argument('--seconds', type=float, default=60, help='start no round after this long (default: 60)')
    parser.add_argument('--seed', type=int, default=int(time.time()), help='of the first round (default: the time)')
    parser.add_argument('--size', type=int, help='the samples in a round')
    parser.add_argument('--sanitize', action='store_true', help='use AddressSanitizer in place of the interpreter')
    parser.add_argument('--keep', type=Path, default=ROOT / 'build/campaign', help='the folder for failing programs')
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(ROUNDS):
        parser.error(f'there is no campaign called {name}')
    return arguments


def run_round(arguments, name, seed):
    module, size = ROUNDS[name]
    with tempfile.TemporaryDirectory(prefix='nova-campaign-') as folder:
        bench = Bench(arguments.novac.resolve(), Path(folder), not arguments.sanitize)
        try:
            module.campaign(bench, random.Random(seed), arguments.size or size)
        except Crash as crash:
            bench.fault(str(crash), '')
    for number, fault in enumerate(bench.faults[:20]):
        arguments.keep.mkdir(parents=True, exist_ok=True)
        path = arguments.keep / f'{name}-{seed}-{number}.nova'
        path.write_text(''.join(f'// {line}\n' for line in fault.summary.splitlines()) + fault.source)
        print(f'FAULT {path}: {fault.summary}', flush=True)
    return bench.counts + Counter(faults=len(bench.faults))


def main():
    arguments = parse_arguments()
    counts, deadline = Counter(faults=0), time.monotonic() + arguments.seconds
    for seed in itertools.count(arguments.seed):
        for name in arguments.names or ROUNDS:
            counts.update(run_round(arguments, name, seed))
        if time.monotonic() >= deadline or counts['faults']:
            break
    print(f'seeds {arguments.seed} to {seed}')
    for name in sorted(counts, key=lambda name: (not name.startswith('feature'), name == 'faults', name)):
        print(f'{counts[name]:>9}  {name}')
    return int(counts['faults'] > 0)


if __name__ == '__main__':
    sys.exit(main())
