#!/usr/bin/env python3
"""Runs the cases under tests/cases and the `test_*` functions of tests/test_*.py.

harness/case.py describes the format of a case, harness/context.py what a test function is given.
"""
import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from harness import ROOT, Context, Failure
from harness.collect import collect
from harness.context import Session

WORKERS = 2
SLOW_SECONDS = 30
LARGEST_FILE = 1 << 29  # stops a program that prints for ever


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('filters', nargs='*', metavar='FILTER', help='run the tests whose names hold any of these')
    parser.add_argument('--full', action='store_true',
                        help='use sanitizers and every C compiler, and add the slow tests (needs `make asan tsan`)')
    parser.add_argument('--novac', type=Path, default=os.environ.get('NOVAC', ROOT / 'build/dev/novac'),
                        help='the compiler to test (default: $NOVAC, else build/dev/novac)')
    parser.add_argument('--list', action='store_true', help='print the names of the tests and run none')
    return parser.parse_intermixed_args()


def attempt(test, session):
    """Runs one test in a folder of its own. Returns what went wrong, or None, and the seconds taken."""
    start = time.monotonic()
    fault = None
    with tempfile.TemporaryDirectory(dir=session.folder) as folder:
        try:
            test.action(Context(session, Path(folder), session.asan if test.under_asan else session.novac))
        except Failure as failure:
            fault = str(failure)
        except Exception as error:
            fault = ''.join(traceback.format_exception(error, limit=-2))
    return fault, time.monotonic() - start


def run_all(tests, session):
    """Prints each failure as it happens, and returns how many there were."""
    failed = 0
    pool = ThreadPoolExecutor(WORKERS)
    try:
        names = {pool.submit(attempt, test, session): test.name for test in tests}
        for future in as_completed(names):
            fault, seconds = future.result()
            if fault is not None:
                failed += 1
                print(f'FAIL {names[future]}\n    ' + fault.rstrip().replace('\n', '\n    '), flush=True)
            elif seconds > SLOW_SECONDS:
                print(f'slow {names[future]}: {seconds:.0f} s', flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return failed


def main():
    arguments = parse_arguments()
    tests = [test for test in collect(arguments.full)
             if not arguments.filters or any(word in test.name for word in arguments.filters)]
    if not tests:
        sys.exit('No test has such a name.')
    if arguments.list:
        print('\n'.join(test.name for test in tests))
        return 0
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
    with tempfile.TemporaryDirectory(prefix='novac-tests-') as folder:
        session = Session(arguments.novac.resolve(), Path(folder))
        for program in [session.novac, session.asan, session.tsan] if arguments.full else [session.novac]:
            if not program.is_file():
                sys.exit(f'{program} does not exist. `make test` and `make test-full` build what they need.')
        subprocess.run([ROOT / 'tools/need-packages', *sorted({name for test in tests for name in test.packages})],
                       check=True)
        failed = run_all(tests, session)
    print(f'{len(tests) - failed} passed, {failed} failed')
    return 1 if failed else 0


if __name__ == '__main__':
    sys.exit(main())
