"""Generated programs must print the same, and panic at the same place, however they are built."""
from collections import Counter

from . import programs
from .bench import Batch, split_output
from .expressions import PRELUDE
from .reduce import reduce


def sanitized(sanitizers):
    return '--cflag', f'-fsanitize={sanitizers}', '--cflag', '-fno-sanitize-recover=all'


INTERPRETER = 'interpreter'
BUILDS = {
    'tcc': ('--debug', '--cc', 'tcc'),
    'gcc -O0': ('--debug', '--cc', 'gcc'),
    'clang -O0': ('--debug', '--cc', 'clang'),
    'gcc -O2': ('--release', '--cc', 'gcc'),
    'clang -O2': ('--release', '--cc', 'clang'),
    'gcc ASan': ('--debug', '--cc', 'gcc', *sanitized('address')),
    'clang UBSan': ('--release', '--cc', 'clang', *sanitized('undefined')),
    'clang MSan': ('--debug', '--cc', 'clang', *sanitized('memory')),
}
ROTATION = [name for name in BUILDS if name != 'tcc']

KERNEL_PRELUDE = PRELUDE.replace('Console.writeLine', 'Log.info') + '''\
static PLAIN_LOCK: SpinLock<u32> = SpinLock<u32>.constant(c"plain", 0);
static IRQ_LOCK: IrqSpinLock<u32> = IrqSpinLock<u32>.constant(c"irq", 0);
'''
KERNEL_START = '''\
#include "nova/rt.h"
#include <stdlib.h>
void run_samples(void);
_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) { abort(); }
int main(void) { run_samples(); }
'''


def behaviour(bench, batch, way):
    """For each sample, what it prints and how it ends. All of them fail if the program cannot be built."""
    path = bench.write('sample.nova', batch.program())
    command = (bench.novac, 'run', '-j1', '--interp', path, '--') if way == INTERPRETER else (bench.folder / 'sample',)
    if way != INTERPRETER:
        built = bench.run(bench.novac, 'build', '-j1', *BUILDS[way], path, '-o', 'sample', timeout=900)
        if built.status != 0:
            return [('', f'failed: cannot be built: {built.stderr[:300]}')] * len(batch.samples)
    results = []
    while len(results) < len(batch.samples):
        outcome = bench.run(*command, len(results))
        printed = split_output(outcome.stdout) or ['']
        ending = outcome.panic or (f'failed: {outcome.status} {outcome.stderr[-300:]}' if outcome.status else '')
        results += [*((text, '') for text in printed[:-1]), (printed[-1], ending)]
    return results


def disagree(first, second):
    return first != second or first[1].startswith('failed')


def investigate(bench, batch, ways):
    """Finds one sample on which two ways of running disagree, and reports it reduced."""
    def fails(samples):
        part = batch.only(samples)
        return any(map(disagree, *(behaviour(bench, part, way) for way in ways)))

    samples = batch.samples
    while len(samples) > 1:
        halves = samples[:len(samples) // 2], samples[len(samples) // 2:]
        samples = next((half for half in halves if fails(half)), None)
        if not samples:
            bench.fault(f'{ways} disagree, but on no half of the programs', batch.program())
            return
    small = batch.only([reduce(samples[0], lambda text: is_valid(bench, batch.only([text])) and fails([text]))])
    endings = [behaviour(bench, small, way)[0][1] or 'ends well' for way in ways]
    bench.fault(f'{ways} disagree: {endings}', small.program())


def is_valid(bench, batch):
    return bench.run(bench.novac, 'check', '-j1', bench.write('sample.nova', batch.program())).status == 0


def compare_freestanding(bench, samples):
    """A kernel's program logs the same when it is freestanding C as its hosted twin does in the interpreter."""
    calls = ' '.join(f'case{i}();' for i in range(len(samples)))
    source = Batch(KERNEL_PRELUDE, samples).source(f'@export fn run_samples() {{ {calls} }}\n')
    source = source.replace('Process.exit(3)', 'panic("operands out of order")')
    path = bench.write('kernel.nova', source + '@when(hosted) fn main() { run_samples(); }\n')
    hosted = bench.run(bench.novac, 'run', '-j1', '--kernel', 'host', *['--interp'] * bench.interpret, path)
    steps = ((bench.novac, 'build', '--kernel', 'host', '--profile', 'freestanding', '--emit', 'c', '-o', 'c', path),
             ('gcc', '-pthread', '-Ic', 'c/main.c', 'c/nova_rt_core.c', bench.write('start.c', KERNEL_START), '-lm'),
             ('./a.out',))
    for step in steps:
        outcome = bench.run(*step)
        if outcome.status != 0:
            break
    if hosted.status != 0 or outcome != hosted:
        bench.fault(f'freestanding gave {outcome.status} {outcome.stderr[-200:]}, and hosted {hosted.status} '
                    f'{hosted.stderr[-200:]}', path.read_text())
    bench.counts['programs compared with a freestanding twin'] += len(samples)


def campaign(bench, random, count):
    """Every program runs under the interpreter and TinyCC; a few of them also under one slower build. Those that
    may panic come first, since a panic hides the leaks before it."""
    features = Counter()
    batch = Batch(PRELUDE, [programs.generate(random, features, may_panic=i < count / 8) for i in range(count)])
    verdicts = bench.check(batch)
    for sample, codes in [pair for pair in zip(batch.samples, verdicts) if pair[1]][:2]:
        bench.fault(f'a valid program got {codes}', batch.only([sample]).program())
    batch = batch.only(sample for sample, codes in zip(batch.samples, verdicts) if not codes)
    reference = INTERPRETER if bench.interpret else 'gcc ASan'
    expected = behaviour(bench, batch, reference)
    for way, share in (('tcc', count), (random.choice(ROTATION), max(count // 4, 2))):
        part = batch.only(batch.samples[:share])
        bench.counts[f'programs built with {way}'] += len(part.samples)
        if any(map(disagree, expected, behaviour(bench, part, way))):
            investigate(bench, part, (reference, way))
    compare_freestanding(bench, [programs.generate(random, features, is_kernel=True) for _ in range(count // 25 + 1)])
    bench.counts['generated programs'] += count
    bench.counts['generated programs that panic'] += sum(ending.startswith('nova panic') for _, ending in expected)
    bench.counts.update({f'feature: {name}': uses for name, uses in features.items()})
