"""Two other large programs: two million lines in 40 packages, and one full of generics, beside its Rust twin."""
import math
import re
import shutil
import sys
from pathlib import Path

from generator import generate
from measure import Bench, count_lines, print_table, verdict
from rich import generate_rich

PACKAGES = ['gcc', 'tcc', 'rustc']
PACKAGE_COUNT = 40
DISTINCT_PACKAGES = 4
RICH_MODULES = 400
COMMANDS = {'check': ['check'], '--emit c': ['build', '--emit', 'c', '-o', 'c-out'],
            'debug build': ['build', '--debug', '-o', 'program']}


def run(bench: Bench) -> None:
    show_scaling(bench)
    show_rich(bench)


def write_package(folder: Path, kind: str, dependencies: list[str]) -> None:
    lines = ''.join(f'{name} = {{ path = "../{name}" }}\n' for name in dependencies)
    (folder / 'nova.toml').write_text(f'[package]\nname = "{folder.name}"\nkind = "{kind}"\n[dependencies]\n{lines}')


def generate_packages(folder: Path) -> None:
    """A chain of packages. Each is a program of scale 1 whose `main` has become an entry that calls the one before."""
    for seed in range(DISTINCT_PACKAGES):
        generate(folder / f'seed{seed}', 1, ['nova'], seed + 1)
    for index in range(PACKAGE_COUNT):
        package, is_last = folder / f'all/p{index}', index == PACKAGE_COUNT - 1
        shutil.copytree(folder / f'seed{index % DISTINCT_PACKAGES}/nova', package / 'src')
        main = package / 'src/main.nova'
        steps = ''.join(re.findall(r' +h = .*run.*\n', main.read_text()))
        text = f'public fn entry() -> i64 {{\n    var h: i64 = {f"p{index - 1}.entry()" if index else 1};\n{steps}'
        main.write_text(text + '    return h;\n}\n' + 'fn main() { Console.writeLine(entry()); }\n' * is_last)
        write_package(package, 'executable' if is_last else 'library', [f'p{index - 1}'] if index else [])


def show_scaling(bench: Bench) -> None:
    generate(bench.folder, 4, ['nova'])
    generate_packages(bench.folder)
    small_lines, large_lines = (count_lines((bench.folder / name).rglob('*.nova')) for name in ('nova', 'all'))
    growth, rows = large_lines / small_lines, []
    for name, command in COMMANDS.items():
        small, large = (bench.measure(bench.novac, *command, '--no-cache', program, runs=3, long_seconds=math.inf)
                        for program in ('nova', f'all/p{PACKAGE_COUNT - 1}'))
        time, memory = large.seconds / small.seconds / growth, large.peak_megabytes / small.peak_megabytes / growth
        rows.append([name, f'{large.seconds:.2f}', f'{time:.2f}', verdict(time, 1.3), f'{large.peak_megabytes:.0f}',
                     f'{memory:.2f}', verdict(memory, 1.3)])
    print(f'{large_lines:,} lines in {PACKAGE_COUNT} packages, with no cache. '
          f'Ratios are per line, to {small_lines:,} lines in one package.\n')
    print_table(['', 'seconds', 'ratio', 'target', 'peak MB', 'ratio', 'target'], rows)


def show_rich(bench: Bench) -> None:
    generate_rich(bench.folder / 'rich', RICH_MODULES)
    rustc = ('rustc', '--edition=2021', 'rich/rust/main.rs')
    rows = []
    for name, nova, rust in ('check', COMMANDS['check'], ['--emit=metadata']), \
                            ('debug build', COMMANDS['debug build'], ['-o', 'twin']):
        ours, theirs = bench.measure(bench.novac, *nova, '--no-cache', 'rich/nova'), bench.measure(*rustc, *rust)
        speedup = theirs.seconds / ours.seconds
        target = f'at least 30: {"met" if speedup >= 30 else "MISSED"}' if name == 'check' else ''
        rows.append([name, f'{ours.seconds:.3f}', f'{theirs.seconds:.2f}', f'{speedup:.1f}', target])
    checksums = {bench.run(bench.folder / name).stdout for name in ('program', 'twin')}
    if len(checksums) != 1:
        sys.exit(f'The program and its Rust twin print different checksums: {checksums}')
    lines = count_lines((bench.folder / 'rich/nova').glob('*.nova'))
    print(f'{lines:,} lines heavy in generics, interfaces, closures, strings and borrows.\n')
    print_table(['', 'novac seconds', 'rustc seconds', 'times faster', 'target'], rows)
