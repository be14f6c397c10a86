"""Runs the campaigns in rounds, each with its own seed, until the time or the rounds are spent. Run it in tests/."""
import argparse
import itertools
import math
import os
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from . import crossing, differential, mutation, opinion
from .bench import Bench, Crash

ROOT = Path(__file__).resolve().parents[2]
LARGEST_FILE = 128 << 20  # ends a miscompiled program that prints for ever
ROUNDS = {'crossing': (crossing, 2000), 'opinion': (opinion, 400), 'mutation': (mutation, 2000),
          'differential': (differential, 100)}


def parse_arguments():
    parser = argparse.ArgumentParser(prog='python3 -m campaign', description=__doc__)
    parser.add_argument('names', nargs='*', metavar='CAMPAIGN', help=f'any of {", ".join(ROUNDS)} (default: all)')
    parser.add_argument('--novac', type=Path, default=ROOT / 'build/dev/novac', help='the compiler to test')
    parser.add_argument('--seconds', type=float,
                        help='start no round after this long (default: 60, or no limit with --rounds)')
    parser.add_argument('--rounds', type=int, help='stop after this many rounds')
    parser.add_argument('--seed', type=int, default=int(time.time()), help='of the first round (default: the time)')
    parser.add_argument('--size', type=int, help='the samples in a round')
    parser.add_argument('--sanitize', action='store_true', help='use AddressSanitizer in place of the interpreter')
    parser.add_argument('--keep', type=Path, default=ROOT / 'build/campaign', help='the folder for failing programs')
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(ROUNDS):
        parser.error(f'there is no campaign called {name}')
    if arguments.seconds is None:
        arguments.seconds = math.inf if arguments.rounds else 60
    return arguments


def run_round(arguments, name, seed):
    module, size = ROUNDS[name]
    with tempfile.TemporaryDirectory(prefix='nova-campaign-') as folder:
        bench = Bench(arguments.novac.resolve(), Path(folder), not arguments.sanitize, turn=seed)
        try:
            module.campaign(bench, random.Random(seed), arguments.size or size)
        except Crash as crash:
            bench.fault(str(crash), '')
    for number, fault in enumerate(bench.faults[:20]):
        arguments.keep.mkdir(parents=True, exist_ok=True)
        path = arguments.keep / f'{name}-{seed}-{number}.nova'
        path.write_text(''.join(f'// {line}\n' for line in fault.summary.splitlines()) + fault.source)
        print(f'FAULT {path}: {fault.summary}', flush=True)
    return bench


def main():
    arguments = parse_arguments()
    resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
    counts, lengths, deadline = Counter(faults=0), [], time.monotonic() + arguments.seconds
    for seed in itertools.count(arguments.seed):
        for name in arguments.names or ROUNDS:
            bench = run_round(arguments, name, seed)
            counts.update(bench.counts, faults=len(bench.faults))
            lengths += bench.lengths
        if time.monotonic() >= deadline or counts['faults'] or seed - arguments.seed + 1 == arguments.rounds:
            break
    print(f'seeds {arguments.seed} to {seed}, {sum(os.times()[:4]):.0f} s of processor time')
    if lengths:
        counts['lines in the shortest program'] = min(lengths)
        counts['lines in all programs'] = sum(lengths)
    for name in sorted(counts, key=lambda name: (not name.startswith('feature'), name == 'faults', name)):
        print(f'{counts[name]:>9}  {name}')
    return int(counts['faults'] > 0)


if __name__ == '__main__':
    sys.exit(main())
