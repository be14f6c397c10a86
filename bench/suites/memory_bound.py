"""Programs that spend their time managing memory, beside their Rust twins with and without mimalloc."""
from pathlib import Path

from measure import Bench, Measurement, Word, print_table, verdict
from twins import (COMPILERS, PROGRAMS, build_nova, build_rust, geometric_mean, race, stripped_kilobytes,
                   write_chart)

PACKAGES = [*COMPILERS, 'rustc', 'binutils', 'libmimalloc-dev']
FOLDER = PROGRAMS / 'memory'
Results = dict[str, dict[str, Measurement]]


def run(bench: Bench) -> None:
    mimalloc = Path(bench.run('gcc', '-print-file-name=libmimalloc.so').stdout.strip()).resolve(strict=True)
    results: Results = {}
    sizes = []
    for source in sorted(FOLDER.glob('*.nova')):
        rust = build_rust(bench, source.with_suffix('.rs'))
        nova = {name: build_nova(bench, [source, FOLDER / 'support/support.nova'], name) for name in COMPILERS}
        commands: dict[str, list[Word]] = {name: [program] for name, program in nova.items()}
        commands |= {'Rust': [rust], 'mimalloc': ['env', f'LD_PRELOAD={mimalloc}', rust]}
        results[source.stem] = race(bench, commands)
        sizes.append([f'{stripped_kilobytes(bench, program):.0f}' for program in (nova['gcc'], rust)])
    show_times(results)
    print_table(['peak MB', 'Nova', 'Rust', 'Rust with mimalloc', 'stripped KB: Nova', 'Rust'],
                [[name, *(f'{taken[who].peak_megabytes:.1f}' for who in ('gcc', 'Rust', 'mimalloc')), *size]
                 for (name, taken), size in zip(results.items(), sizes)])
    peak = max(taken['gcc'].peak_megabytes / taken['Rust'].peak_megabytes for taken in results.values())
    print(f'The highest peak memory is {peak:.2f} times Rust\'s ({verdict(peak, 1)}).\n')
    series = [*COMPILERS, 'mimalloc']
    write_chart('memory-bound', 'Time as a share of rustc -O (less is faster)',
                [*(f'Nova, {name}' for name in COMPILERS), 'Rust with mimalloc'],
                {name: [taken[who].seconds / taken['Rust'].seconds for who in series]
                 for name, taken in results.items()})


def show_times(results: Results) -> None:
    pairs = [(compiler, peer) for peer in ('Rust', 'mimalloc') for compiler in COMPILERS]
    ratios = {name: [taken[ours].seconds / taken[peer].seconds for ours, peer in pairs]
              for name, taken in results.items()}
    means = [geometric_mean(column) for column in zip(*ratios.values())]
    rows = [[name, *(f'{taken[who].seconds:.3f}' for who in ('Rust', 'mimalloc')),
             *(f'{ratio:.2f}' for ratio in ratios[name])] for name, taken in results.items()]
    print_table(['', 'Rust, s', 'with mimalloc, s', *(f'{ours} / {peer}' for ours, peer in pairs)],
                [*rows, ['geometric mean', '', '', *(f'{mean:.2f}' for mean in means)]])
    for (ours, peer), mean in zip(pairs, means):
        print(f'{ours} / {peer}: {verdict(mean, 0.5 if peer == "Rust" else 0.85)}')
    print(flush=True)
