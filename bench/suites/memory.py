"""What each allocation mode costs, and how arenas, pools, handles and `gc` compare with their twins in C."""
from measure import Bench, print_table, verdict
from twins import COMPILERS, PROGRAMS, build_c, build_nova, race

PACKAGES = [*COMPILERS, 'libgc-dev']
FOLDER = PROGRAMS / 'modes'
TIME_LIMITS = {'arena': 1.1, 'pool_lists': 1.2, 'pool_swap': 1.2, 'handles': 1.2, 'gc_trees': 1, 'gc_cycles': 1}
GC_MEMORY_LIMIT = 0.5


def run(bench: Bench) -> None:
    print_table(['', 'Nova, s', 'C, s', 'ratio', 'target', 'Nova, MB', 'C, MB', 'target'],
                [compare(bench, name, compiler) for name in TIME_LIMITS for compiler in COMPILERS])
    columns = [bench.run(build_nova(bench, [FOLDER / 'costs.nova'], compiler)).stdout.splitlines()
               for compiler in COMPILERS]
    print_table(['ns for each value', *COMPILERS],
                [[lines[0].split('\t')[0], *(line.split('\t')[1] for line in lines)] for lines in zip(*columns)])


def compare(bench: Bench, name: str, compiler: str) -> list[str]:
    is_collected = name.startswith('gc_')
    ours, twin = race(bench, {
        'Nova': [build_nova(bench, [FOLDER / f'{name}.nova'], compiler)],
        'C': [build_c(bench, FOLDER / f'{name}.c', compiler, *(['-lgc'] if is_collected else []))],
    }, rounds=9).values()
    ratio = ours.seconds / twin.seconds
    return [f'{name}, {compiler}', f'{ours.seconds:.3f}', f'{twin.seconds:.3f}', f'{ratio:.2f}',
            verdict(ratio, TIME_LIMITS[name]), f'{ours.peak_megabytes:.1f}', f'{twin.peak_megabytes:.1f}',
            verdict(ours.peak_megabytes / twin.peak_megabytes, GC_MEMORY_LIMIT) if is_collected else '']
