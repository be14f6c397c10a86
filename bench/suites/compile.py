"""How fast novac checks and writes C. Times are also given in G, the time of `gcc -fsyntax-only` on the C twin."""
import re
import sys
from pathlib import Path

from generator import generate
from measure import Bench, Measurement, Word, count_lines, print_table, verdict
from shapes import BIG_SHAPES

PACKAGES = ['gcc', 'rustc']
SCALE = 4
CHECK = ('check', '--no-cache')
EMIT = ('build', '--emit', 'c', '--no-cache')


def run(bench: Bench) -> None:
    generate(bench.folder, SCALE, ['nova', 'rust', 'c'])
    sources = sorted(path.relative_to(bench.folder) for path in (bench.folder / 'nova').glob('*.nova'))
    lines = count_lines(bench.folder / source for source in sources)
    print(f'A generated program of {lines:,} lines of Nova.\n', flush=True)
    unit = compare_with_peers(bench, sources)
    show_phases(bench, sources, unit)
    show_output(bench, sources, lines)
    show_formatting(bench, sources)
    show_hello(bench)
    show_scaling(bench)


def compare_with_peers(bench: Bench, sources: list[Path]) -> float:
    """Returns G."""
    gcc = bench.measure('gcc', '-fsyntax-only', 'c/all.c')

    def row(name: str, taken: Measurement, limit: float | None = None) -> list[str]:
        ratio = taken.seconds / gcc.seconds
        return [name, f'{taken.seconds:.3f}', f'{ratio:.2f}', verdict(ratio, limit) if limit else '',
                f'{taken.peak_megabytes:.0f}', verdict(taken.peak_megabytes, 200) if limit else '']

    rustc = ' '.join(bench.run('rustc', '--version').stdout.split()[:2])
    print_table(['', 'seconds', 'G', 'target', 'peak MB', 'target'], [
        row('gcc -fsyntax-only', gcc),
        row('novac check', bench.measure(bench.novac, *CHECK, *sources), 0.5),
        row('novac check -j1', bench.measure(bench.novac, *CHECK, '-j1', *sources)),
        row('novac build --emit c', bench.measure(bench.novac, *EMIT, *sources, '-o', 'out'), 1),
        row('novac build --emit c --debug', bench.measure(bench.novac, *EMIT, '--debug', *sources, '-o', 'debug')),
        row(f'{rustc} --emit=metadata', bench.measure('rustc', '--edition=2021', '--emit=metadata', 'rust/main.rs')),
    ])
    return gcc.seconds


def show_phases(bench: Bench, sources: list[Path], unit: float) -> None:
    report = bench.run(bench.novac, *EMIT, '--timings', *sources, '-o', 'out').stderr
    phases = [(name, float(taken)) for name, taken in re.findall(r'^phase (.+?) +([\d.]+)$', report, re.MULTILINE)]
    print_table(['phase of --emit c', 'ms', 'G'],
                [[name, f'{taken:.1f}', f'{taken / 1000 / unit:.3f}'] for name, taken in phases])


def show_output(bench: Bench, sources: list[Path], nova_lines: int) -> None:
    for jobs in ('-j1', '-j2'):
        bench.run(bench.novac, *EMIT, jobs, *sources, '-o', f'out{jobs}')
    bench.run('diff', '-rq', 'out-j1', 'out-j2')
    out = bench.folder / 'out'
    bench.run('gcc', '-fno-strict-aliasing', '-I', out, *out.glob('*.c'), '-lm', '-pthread', '-o', 'from-nova')
    bench.run('gcc', 'c/all.c', '-o', 'twin')
    checksum, wanted = (bench.run(bench.folder / name).stdout.strip() for name in ('from-nova', 'twin'))
    if checksum != wanted:
        sys.exit(f'The program prints {checksum}, but its C twin prints {wanted}.')
    c_lines = count_lines([out / 'main.c'])
    ratio = c_lines / nova_lines
    print(f'{c_lines:,} lines of C, {ratio:.2f} for each line of Nova ({verdict(ratio, 2.5)}).')
    print(f'The C is the same at -j1 and -j2, and prints the checksum of the twin, {checksum}.\n', flush=True)


def show_formatting(bench: Bench, sources: list[Path]) -> None:
    bench.run('cp', '-R', 'nova', 'formatted')
    seconds = bench.measure(bench.novac, 'fmt', 'formatted').seconds
    ratio = seconds / bench.measure(bench.novac, *CHECK, *sources).seconds
    print(f'`novac fmt` takes {seconds:.3f} s, {ratio:.2f} times `novac check` ({verdict(ratio, 2)}).\n', flush=True)


def show_hello(bench: Bench) -> None:
    (bench.folder / 'hello.nova').write_text('fn main() { Console.writeLine("Hello, world!"); }\n')
    check = bench.measure(bench.novac, *CHECK, 'hello.nova', runs=51).seconds * 1000
    emit = bench.measure(bench.novac, *EMIT, 'hello.nova', '-o', 'hello', runs=51).seconds * 1000
    print_table(['hello-world', 'ms', 'target'], [['novac check', f'{check:.1f}', verdict(check, 10)],
                                                  ['novac build --emit c', f'{emit:.1f}', '']])


def show_scaling(bench: Bench) -> None:
    commands: dict[str, list[Word]] = {'check': [*CHECK], '--emit c': [*EMIT, '-o', 'shape']}
    rows = []
    for name, shape in BIG_SHAPES.items():
        (bench.folder / 'small.nova').write_text(shape.make(shape.size).source)
        (bench.folder / 'large.nova').write_text(shape.make(shape.size * 10).source)
        for label, command in commands.items():
            small, large = (bench.measure(bench.novac, *command, file, runs=3) for file in ('small.nova', 'large.nova'))
            rows.append([f'{name} ({shape.size:,}), {label}', f'{small.seconds:.3f}', f'{large.seconds:.3f}',
                         f'{large.seconds / small.seconds:.1f}', f'{small.peak_megabytes:.0f}',
                         f'{large.peak_megabytes:.0f}'])
    print_table(['shape', 'seconds at 1×', 'at 10×', 'ratio (10 is linear)', 'MB at 1×', 'at 10×'], rows)
