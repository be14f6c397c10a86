"""Clean and incremental builds. G is the time of `gcc -fsyntax-only` on the C twin."""
import itertools
import os
import re
import statistics
import sys
from pathlib import Path

from generator import generate
from measure import Bench, Word, count_lines, print_table, verdict

PACKAGES = ['gcc', 'tcc', 'make']
SCALE = 4
EDITED = 'm20'
EDIT_NUMBERS = itertools.count(1)
TWIN_MAKEFILE = '''program: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) -o $@ $^
CFLAGS = -O2
'''


def run(bench: Bench) -> None:
    os.environ.pop('CC', None)
    generate(bench.folder, SCALE, ['nova', 'c'])
    lines = count_lines((bench.folder / 'nova').glob('*.nova'))
    print(f'A generated program of {lines:,} lines of Nova.\n', flush=True)
    unit = bench.measure('gcc', '-fsyntax-only', 'c/all.c').seconds
    rows = [['gcc -fsyntax-only on the C twin', f'{unit:.3f}', '1.00 G', '']]

    def add(name: str, seconds: float, limit: float | None, peer: float = unit, label: str = ' G') -> None:
        ratio = seconds / peer
        rows.append([name, f'{seconds:.3f}', f'{ratio:.2f}{label}', verdict(ratio, limit) if limit else ''])

    check = bench.measure(bench.novac, 'check', '--no-cache', 'nova')
    add('check, no cache', check.seconds, 0.2)
    add('check, filling an empty cache', with_empty_cache(bench, 'check', 'nova'), 0.2)
    add('check after editing one body', after_edits(bench, 'check', 'nova'), None)
    emit = ('build', '--emit', 'c', '--no-cache', 'nova', '-o', 'c-out')
    add('--emit c, optimised, no cache', bench.measure(bench.novac, *emit).seconds, 0.8)
    debug = ('build', '--debug', 'nova', '-o', 'debug')
    add('debug build, filling an empty cache', with_empty_cache(bench, *debug), 0.75)
    add('debug rebuild after that edit', after_edits(bench, *debug), 0.15)
    twin_build, twin_rebuild = measure_twin(bench)
    release = ('build', 'nova', '-o', 'release')
    add('optimised build, filling an empty cache', with_empty_cache(bench, *release, runs=1), 1, twin_build, ' twin')
    add('optimised rebuild after that edit', after_edits(bench, *release), 1.5, twin_rebuild, ' twin')
    add('the twin: cc -O2, a unit for each module', twin_build, None)
    add('the twin: one unit and the link', twin_rebuild, None)
    print_table(['', 'seconds', 'ratio', 'target'], rows)
    checksums = {bench.run(bench.folder / name).stdout for name in ('debug', 'release', 'c/u1/program')}
    if len(checksums) != 1:
        sys.exit(f'The builds print different checksums: {checksums}')
    c_ratio = count_lines([bench.folder / 'c-out/main.c']) / lines
    print(f'`check` peaks at {check.peak_megabytes:.0f} MB ({verdict(check.peak_megabytes, 120)}).')
    print(f'{c_ratio:.2f} lines of C for each line of Nova ({verdict(c_ratio, 2)}).\n', flush=True)


def with_empty_cache(bench: Bench, *arguments: Word, runs: int = 5) -> float:
    def once() -> float:
        bench.run('rm', '-rf', Path(os.environ['XDG_CACHE_HOME']))
        return bench.seconds(bench.novac, *arguments)
    return statistics.median(once() for _ in range(runs))


def edit_a_body(bench: Bench) -> None:
    """Gives a function a body that it has not had, and that computes the same."""
    path = bench.folder / f'nova/{EDITED}.nova'
    head, tail = re.sub(r'    // Edit\n.*\n', '', path.read_text()).rsplit('    return acc;', 1)
    path.write_text(f'{head}    // Edit\n    if (a == -{next(EDIT_NUMBERS)}) {{ return 0; }}\n    return acc;{tail}')


def after_edits(bench: Bench, *arguments: Word) -> float:
    times = []
    for _ in range(7):
        edit_a_body(bench)
        times.append(bench.seconds(bench.novac, *arguments))
    edit_a_body(bench)
    compiled = re.findall(r' -c .*/(.*\.c) ', bench.run(bench.novac, *arguments, '--verbose').stderr)
    if arguments[0] == 'build' and compiled != [f'{EDITED}.c']:
        sys.exit(f'An edit to one body compiled {compiled}')
    return statistics.median(times)


def measure_twin(bench: Bench) -> tuple[float, float]:
    """The seconds of a clean build and of a rebuild."""
    (bench.folder / 'c/u1/Makefile').write_text(TWIN_MAKEFILE)
    make = ('make', '-C', 'c/u1', f'-j{os.cpu_count()}')
    clean = bench.seconds(*make)
    return clean, statistics.median(bench.seconds(*make, '-W', f'{EDITED}.c') for _ in range(5))
