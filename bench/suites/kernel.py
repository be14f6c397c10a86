"""The kernel library against C twins on the port `host`, and the share of effect checking in `novac check`."""
import re
import statistics
import sys
from pathlib import Path
from string import Template

from measure import Bench, print_table, verdict

PACKAGES = ['gcc', 'clang']
SOURCES = Path(__file__).resolve().parents[1] / 'kernel'
KERNEL = ('--profile', 'freestanding', '--kernel', 'host')
# Where a loop of ten instructions happens to lie changes its time by more than the twins differ.
ALIGNED = ('-falign-functions=64', '-falign-loops=64')
RUNS = 7
FILES, SUBSYSTEMS_PER_FILE = 100, 40

# Subsystem N calls into M, the one before it in its file, under its guards and outside them.
SUBSYSTEM = Template('''
struct State$N { total: u64; limit: u64; history: [u64; 8]; }
static LOCK$N: SpinLock<State$N> =
    SpinLock<State$N>.constant(c"lock", State$N { total: 0, limit: 9, history: [0; 8] });
static EVENTS$N: IrqSpinLock<u64> = IrqSpinLock<u64>.constant(c"events", 0);
static SLOW$N: Mutex<u64> = Mutex<u64>.constant(c"slow", 0);

fn record$N(state: borrow mut State$N, amount: u64) -> u64 {
    for (i in 1usize..8) { state.history[i - 1] = state.history[i]; }
    state.history[7] = amount;
    state.total += amount.min(state.limit);
    return state.total;
}

fn update$N(amount: u64) -> u64 {
    using state = LOCK$N.lock();
    if (amount > state.limit) { return update$M(amount / 2); }
    return record$N(state.data(), amount) + handle$N(amount);
}

@context(irq)
fn handle$N(amount: u64) -> u64 {
    using events = EVENTS$N.lock();
    *events.data() += amount;
    return if (amount == 0) handle$M(1) else 0;
}

fn flush$N(amount: u64) -> u64 {
    using slow = SLOW$N.lock();
    {
        using section = Quiesce.read();
        *slow.data() += update$N(amount);
    }
    Quiesce.synchronize();
    return if (amount == 0) flush$M(1) else 0;
}
''')


def run(bench: Bench) -> None:
    compare_with_twins(bench)
    show_effect_checking(bench)


def compare_with_twins(bench: Bench) -> None:
    bench.run(bench.novac, 'build', '--trusted', *KERNEL, '--emit', 'c', '-o', 'out', SOURCES / 'primitives.nova')
    rows = []
    for compiler in PACKAGES:
        command = [compiler, '-O2', *ALIGNED, '-fno-strict-aliasing', '-pthread', '-Iout', str(SOURCES / 'timer.c')]
        bench.run(*command, 'out/main.c', 'out/nova_rt_core.c', '-o', 'nova')
        bench.run(*command, SOURCES / 'primitives.c', '-o', 'twin')
        runs = [(read_times(bench, 'nova'), read_times(bench, 'twin')) for _ in range(RUNS)]
        for name in runs[0][0]:
            if any(nova[name][1] != twin[name][1] for nova, twin in runs):
                sys.exit(f'The checksum of "{name}" differs from that of its twin.')
            nova_time, twin_time = (min(pair[side][name][0] for pair in runs) for side in (0, 1))
            ratio = nova_time / twin_time
            rows.append([f'{name}, {compiler} -O2', f'{nova_time:.2f}', f'{twin_time:.2f}', f'{ratio:.2f}',
                         verdict(ratio, 1.05)])
    print_table(['', 'Nova, ns', 'C, ns', 'ratio', 'target'], rows)


def read_times(bench: Bench, program: str) -> dict[str, tuple[float, str]]:
    """The nanoseconds and the checksum of each benchmark."""
    lines = [line.split('\t') for line in bench.run(bench.folder / program).stdout.splitlines()]
    return {name: (float(nanos), checksum) for name, nanos, checksum in lines}


def write_guarded_program(folder: Path) -> list[Path]:
    paths = [folder / f'subsystems{file}.nova' for file in range(FILES)]
    for file, path in enumerate(paths):
        first = file * SUBSYSTEMS_PER_FILE
        path.write_text(''.join(SUBSYSTEM.substitute(N=number, M=max(first, number - 1))
                                for number in range(first, first + SUBSYSTEMS_PER_FILE)))
    return paths


def show_effect_checking(bench: Bench) -> None:
    sources = write_guarded_program(bench.folder)
    lines = sum(path.read_text().count('\n') for path in sources)
    effects, others = [], []
    for _ in range(RUNS):
        report = bench.run(bench.novac, 'check', '--timings', '--no-cache', *KERNEL, *sources).stderr
        phases = {name: float(taken) for name, taken in re.findall(r'^phase (.+?) +([\d.]+)$', report, re.MULTILINE)}
        effects.append(phases.pop('effects'))
        others.append(sum(phases.values()))
    effect_time, other_time = statistics.median(effects), statistics.median(others)
    share = effect_time / other_time
    print_table(['novac check', 'effects, ms', 'all else, ms', 'ratio', 'target'], [
        [f'{lines:,} lines full of guards', f'{effect_time:.1f}', f'{other_time:.1f}', f'{share:.3f}',
         verdict(share, 0.1)]])
