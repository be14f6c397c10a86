#!/usr/bin/env python3
"""Reports what share of the lines in the folders that safety rests on have run, and fails if one has too few."""
import argparse
import json
import subprocess
import sys
from pathlib import Path

FOLDERS = ('src/safety', 'src/effects', 'src/lower', 'src/cgen')
LEAST_PERCENT = 95


def read_lines(objects):
    """Whether each (file, line) has run. A line of a header has if it has in any object."""
    output = subprocess.run(['gcov', '--json-format', '--stdout', *objects], capture_output=True, check=True).stdout
    has_run = {}
    for report in output.splitlines():
        for file in json.loads(report)['files']:
            for line in file['lines']:
                key = file['file'], line['line_number']
                has_run[key] = has_run.get(key, False) or line['count'] > 0
    return has_run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('build', type=Path, help='the folder of objects that gcc compiled with --coverage')
    parser.add_argument('--missed', action='store_true', help='list the lines that have not run')
    arguments = parser.parse_args()
    has_run = read_lines(sorted((arguments.build / 'src').rglob('*.o')))
    percents = []
    for folder in FOLDERS:
        lines = sorted(key for key in has_run if key[0].startswith(folder + '/'))
        missed = [key for key in lines if not has_run[key]]
        for file, number in missed if arguments.missed else ():
            print(f'{file}:{number}: {Path(file).read_text().splitlines()[number - 1].strip()}')
        percents.append(100 * (len(lines) - len(missed)) / max(len(lines), 1))
        print(f'{folder:<12} {percents[-1]:6.2f}% of {len(lines)} lines')
    return f'A folder is under {LEAST_PERCENT}%.' if min(percents) < LEAST_PERCENT else 0


if __name__ == '__main__':
    sys.exit(main())
