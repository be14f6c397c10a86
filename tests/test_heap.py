"""The size-class heap behind SystemHeap, which debug and sanitizer builds of Nova programs bypass."""
from harness import ROOT, expect

PACKAGES = ['gcc', 'clang', 'libclang-rt-dev']


def build(t, *compiler):
    t.write('nova/heap.h', (ROOT / 'runtime/parts/heap.h').read_text())
    t.output_of(*compiler, '-std=c11', '-Wall', '-Wextra', '-Werror', '-pthread', '-DNV_HEAP_PLAIN=0', '-I.',
                ROOT / 'runtime/parts/heap.c', ROOT / 'tests/programs/heap_stress.c', '-o', 'stress')
    return t.folder / 'stress'


def test_blocks_cross_threads_without_a_race(t):
    t.output_of(build(t, 'clang', '-O1', '-g', '-fsanitize=thread'), 'exchange')


def test_memory_is_returned_and_bounded(t):
    program = build(t, 'gcc', '-O2')

    def megabytes(scenario):
        return [int(word) for word in t.output_of(program, scenario).split()]

    peak, after = megabytes('peak')
    expect(200 <= peak < 215 and after < 16, f'200 MB of blocks took {peak} MB, and {after} MB stayed')
    for scenario, limit in {'threads': 16, 'handover': 12, 'sizes': 60, 'exchange': 16}.items():
        seen = max(megabytes(scenario))
        expect(seen < limit, f'the scenario {scenario} grew to {seen} MB')
