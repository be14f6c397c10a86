#!/usr/bin/env python3
"""Writes one seeded synthetic program in several languages. All print the same checksum; run one as `program [REPS]`.

The environment variable SEED picks another program of the same kind.
"""
import argparse
import os
from pathlib import Path

from generator import WRITERS, generate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('folder', type=Path, help='gets a folder for each language')
    parser.add_argument('scale', type=int, help='1 gives 50 modules, about 50,000 lines of Nova')
    parser.add_argument('languages', nargs='*', metavar='language', help=f'any of {", ".join(WRITERS)} (default: all)')
    arguments = parser.parse_args()
    for language in set(arguments.languages) - set(WRITERS):
        parser.error(f'unknown language {language}')
    generate(arguments.folder, arguments.scale, arguments.languages or WRITERS, int(os.environ.get('SEED', 1)))


if __name__ == '__main__':
    main()
