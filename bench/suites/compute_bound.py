"""Programs that spend their time computing, beside twins in C, which checks nothing, and in Rust."""
from measure import Bench, Measurement, Word, print_table, verdict
from twins import (COMPILERS, PROGRAMS, build_c, build_nova, build_rust, geometric_mean, race, stripped_kilobytes,
                   write_chart)

PACKAGES = [*COMPILERS, 'rustc', 'binutils']
SUPPORT = PROGRAMS / 'memory/support/support.nova'
# The C twins get the options that make a difference among those that novac passes.
C_OPTIONS = ('-ftree-vectorize', '-falign-loops=64', '-fno-math-errno', '-ffp-contract=off')
PAIRS = [*((compiler, f'C, {compiler}') for compiler in COMPILERS),
         *((compiler, 'checked Rust') for compiler in COMPILERS), (COMPILERS[-1], 'Rust')]


def run(bench: Bench) -> None:
    results: dict[str, dict[str, Measurement]] = {}
    footprints = []
    for source in sorted((PROGRAMS / 'compute').glob('*.nova')):
        programs = {name: build_nova(bench, [source, SUPPORT], name) for name in COMPILERS}
        programs |= {f'C, {name}': build_c(bench, source.with_suffix('.c'), name, *C_OPTIONS) for name in COMPILERS}
        programs |= {'Rust': build_rust(bench, source.with_suffix('.rs')),
                     'checked Rust': build_rust(bench, source.with_suffix('.rs'), overflow_checks=True)}
        commands: dict[str, list[Word]] = {name: [program] for name, program in programs.items()}
        taken = results[source.stem] = race(bench, commands)
        footprints.append([source.stem, *(f'{taken[who].peak_megabytes:.1f}' for who in ('gcc', 'Rust')),
                           *(f'{stripped_kilobytes(bench, programs[who]):.0f}' for who in ('gcc', 'Rust'))])
    ratios = {name: [taken[ours].seconds / taken[peer].seconds for ours, peer in PAIRS]
              for name, taken in results.items()}
    show_ratios(ratios)
    print_table(['peak MB', 'Nova', 'Rust', 'stripped KB: Nova', 'Rust'], footprints)
    write_chart('compute-bound', 'Time as a share of unchecked C under the same compiler (less is faster)', COMPILERS,
                {name: row[:len(COMPILERS)] for name, row in ratios.items()})


def show_ratios(ratios: dict[str, list[float]]) -> None:
    columns = list(zip(*ratios.values()))
    means = [geometric_mean(column) for column in columns]
    print_table(['', *(f'{ours} / {peer}' for ours, peer in PAIRS)],
                [[name, *(f'{ratio:.2f}' for ratio in row)]
                 for name, row in [*ratios.items(), ('geometric mean', means)]])
    for (ours, peer), mean, column in zip(PAIRS, means, columns):
        if peer.startswith('C,'):
            print(f'{ours} / {peer}: mean {verdict(mean, 1.05)}; worst {verdict(max(column), 1.2)}')
        elif peer == 'checked Rust':
            print(f'{ours} / {peer}: mean {verdict(mean, 1)}')
    print(flush=True)
