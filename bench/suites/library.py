"""The library beside Rust's, on the workloads of bench/library. Both programs must print the same checksum."""
import sys
from pathlib import Path

from measure import Bench, print_table, verdict

PACKAGES = ['gcc', 'rustc']
SOURCES = Path(__file__).resolve().parents[1] / 'library'
SIZES = (32, 500_000)
RUNS = 5
LIMIT = 1.3

# How many millions of elements each workload goes through, over all of its rounds.
WORKLOADS = {
    'vector-push': 30, 'string-append': 10, 'string-split': 10, 'string-search': 30, 'string-decode': 10,
    'map-integers': 1, 'map-strings': 2, 'sort-integers': 8, 'sort-repeats': 15, 'sort-strings': 1,
    'iterator-chain': 50, 'iterator-collect': 30, 'format-integers': 2, 'format-floats': 1, 'parse-numbers': 4,
    'read-lines': 2,
}


def run(bench: Bench) -> None:
    bench.run(bench.novac, 'build', '--release', SOURCES / 'workloads.nova', '-o', 'nova')
    bench.run('rustc', '--edition=2021', '-Copt-level=3', '-Ccodegen-units=1', SOURCES / 'workloads.rs', '-o', 'rust')
    rustc = ' '.join(bench.run('rustc', '--version').stdout.split()[:2])
    print(f'The best of {RUNS} runs, taken in turns. {rustc} at opt-level 3, without overflow checks.\n', flush=True)
    print_table(['workload', 'elements', 'Nova ms', 'Rust ms', 'ratio', 'target'],
                [compare(bench, name, size) for name in WORKLOADS for size in SIZES])


def compare(bench: Bench, name: str, size: int) -> list[str]:
    arguments = [name, str(size), str(WORKLOADS[name] * 1_000_000 // size)]
    programs = [bench.folder / 'nova', bench.folder / 'rust']
    if len({bench.run(program, *arguments).stdout for program in programs}) != 1:
        sys.exit(f'Nova and Rust print different checksums for {" ".join(arguments)}.')
    turns = [[bench.seconds(program, *arguments) for program in programs] for _ in range(RUNS)]
    nova, rust = (min(turn[side] for turn in turns) for side in (0, 1))
    ratio = nova / rust
    return [name, f'{size:,}', f'{nova * 1000:.0f}', f'{rust * 1000:.0f}', f'{ratio:.2f}', verdict(ratio, LIMIT)]
