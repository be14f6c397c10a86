"""Generated programs must print the same, and panic at the same place, however they are built."""
from collections import Counter

from . import programs
from .bench import ABORTED, Batch, split_output
from .reduce import reduce
from .vocabulary import Vocabulary


def sanitized(compiler, sanitizer, mode):
    """At -O0 in either mode, so that with `--release` it watches the C that novac's optimiser wrote."""
    flags = '-O0', f'-fsanitize={sanitizer}', '-fno-sanitize-recover=all'
    return mode, '--cc', compiler, *(word for flag in flags for word in ('--cflag', flag))


INTERPRETER = 'interpreter'
PASSES_OFF = '--no-bce', '--no-oce', '--no-reserve', '--no-placement', '--no-inline'
SANITIZERS = {'ASan': 'address', 'UBSan': 'undefined', 'MSan': 'memory'}
# Every program gets one build from each of these, taken in rotation.
ROTATIONS = (
    {'tcc': ('--debug', '--cc', 'tcc')},
    {'gcc -O0': ('--debug', '--cc', 'gcc')},
    {'clang -O0': ('--debug', '--cc', 'clang'),
     'clang -O0, --release without its passes': ('--release', '--cc', 'clang', '--cflag', '-O0', *PASSES_OFF)},
    {f'clang {name}, {mode}': sanitized('clang', sanitizer, mode)
     for mode in ('--debug', '--release') for name, sanitizer in SANITIZERS.items()},
    {'gcc -O2': ('--release', '--cc', 'gcc')},
    {'clang -O2': ('--release', '--cc', 'clang')},
)
BUILDS = {'gcc ASan': sanitized('gcc', 'address', '--debug'),
          **{name: flags for rotation in ROTATIONS for name, flags in rotation.items()}}

KERNEL_LOCKS = '''\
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
    small = batch.only([reduce(samples[0], lambda text: bench.accepts(batch.only([text])) and fails([text]))])
    results = [behaviour(bench, small, way)[0] for way in ways]
    sound = next((result for result in results if not result[1].startswith('failed')), results[0])
    bench.fault(f'{ways} disagree: {[ending or "ends well" for _, ending in results]}', as_case(small, *sound))


def as_case(batch, printed, ending):
    """A program of one sample with what it should do, in the format of tests/cases."""
    expected = [f'// expect-stdout: {line}\n' for line in ['#0', *printed.splitlines()]]
    return batch.program() + ''.join(expected) + f'// expect-exit: {ABORTED}\n' * ending.startswith('nova panic')


def freestanding_difference(bench, batch):
    """How a kernel's program differs, as freestanding C, from its hosted twin in the interpreter; or None."""
    calls = ' '.join(f'case{i}();' for i in range(len(batch.samples)))
    source = batch.source(f'@export fn run_samples() {{ {calls} }}\n')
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
    if hosted.status == 0 and outcome == hosted:
        return None
    return hosted.status, outcome.status, (hosted.stderr[-200:], outcome.stderr[-200:])


def compare_freestanding(bench, types, samples):
    prelude = programs.prelude(types, is_kernel=True).replace('Console.writeLine', 'Log.info') + KERNEL_LOCKS
    bench.counts['programs compared with a freestanding twin'] += len(samples)
    difference = freestanding_difference(bench, Batch(prelude, samples))
    if not difference:
        return

    def fails_alike(text):
        return (freestanding_difference(bench, Batch(prelude, [text])) or ())[:2] == difference[:2]

    culprit = next(filter(fails_alike, samples), None)
    freestanding_difference(bench, Batch(prelude, [reduce(culprit, fails_alike)] if culprit else samples))
    bench.fault(f'hosted and freestanding gave {difference}', (bench.folder / 'kernel.nova').read_text())


def campaign(bench, random, count):
    """Programs that may panic come first, since a panic hides the leaks before it."""
    features, types = Counter(), Vocabulary(random)
    samples = [programs.generate(random, features, types, may_panic=i < count / 8) for i in range(count)]
    batch = Batch(programs.prelude(types), samples)
    verdicts = bench.check(batch)
    for sample, codes in [pair for pair in zip(batch.samples, verdicts) if pair[1]][:2]:
        bench.fault(f'a valid program got {codes}', batch.only([sample]).program())
    batch = batch.only(sample for sample, codes in zip(batch.samples, verdicts) if not codes)
    reference = INTERPRETER if bench.interpret else 'gcc ASan'
    expected = behaviour(bench, batch, reference)
    for way in (list(rotation)[bench.turn % len(rotation)] for rotation in ROTATIONS):
        bench.counts[f'programs built with {way}'] += len(batch.samples)
        if any(map(disagree, expected, behaviour(bench, batch, way))):
            investigate(bench, batch, (reference, way))
            break
    kernels = [programs.generate(random, features, types, is_kernel=True) for _ in range(count // 25 + 1)]
    compare_freestanding(bench, types, kernels)
    bench.lengths += [sample.count('\n') for sample in samples + kernels]
    bench.counts['generated programs'] += count
    bench.counts['generated programs that panic'] += sum(ending.startswith('nova panic') for _, ending in expected)
    bench.counts.update({f'feature: {name}': uses for name, uses in features.items()})
