#!/usr/bin/env python3
"""Runs benchmark suites.

A suite is a module in bench/suites with `run(bench: Bench) -> None` and PACKAGES, the Debian packages that it needs.
"""
import argparse
import importlib
import os
import subprocess
import tempfile
from pathlib import Path

from measure import Bench

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    known = sorted(path.stem for path in (ROOT / 'bench/suites').glob('[!_]*.py'))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('suites', nargs='*', metavar='SUITE', help=f'any of {", ".join(known)} (default: all)')
    parser.add_argument('--novac', type=Path, default=os.environ.get('NOVAC', ROOT / 'build/novac'))
    arguments = parser.parse_args()
    for name in set(arguments.suites) - set(known):
        parser.error(f'unknown suite {name}; choose from {", ".join(known)}')
    if not arguments.novac.is_file():
        parser.error(f'{arguments.novac} does not exist; `make bench` builds it')
    for name in arguments.suites or known:
        suite = importlib.import_module(f'suites.{name}')
        subprocess.run([ROOT / 'tools/need-packages', 'time', *suite.PACKAGES], check=True)
        print(f'# {name}\n', flush=True)
        with tempfile.TemporaryDirectory(prefix='novac-bench-') as folder:
            os.environ['XDG_CACHE_HOME'] = str(Path(folder, 'cache'))
            suite.run(Bench(arguments.novac.resolve(), Path(folder)))


if __name__ == '__main__':
    main()
