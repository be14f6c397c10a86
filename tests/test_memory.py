"""The allocation modes as a process shows them: mappings, faults, peak memory and failing allocations."""
import platform
import random
import re

from harness import ROOT, expect, expect_equal, full

PACKAGES = ['clang', 'libclang-rt-dev', 'binutils', 'libc6-dev-arm64-cross', 'time', 'valgrind']
PROGRAMS = ROOT / 'tests/programs'
SEGMENTATION_FAULT = 139


def test_every_heap_allocation_may_fail(t):
    program = t.build('--debug', PROGRAMS / 'heap_users.nova')

    def attempts(status, failing=0, rounds=1):
        outcome = t.run(program, rounds, env={'NOVA_ALLOC_REPORT': '1', 'NOVA_FAIL_ALLOC_AT': str(failing)})
        report = re.fullmatch(r'nova alloc: attempts=(\d+) live=0\n', outcome.expect_status(*status).stderr)
        expect(report, f'with allocation {failing} failing, {outcome}')
        return int(report[1]), outcome.status

    total, _ = attempts([0])
    expect_equal(attempts([0], rounds=50)[0], total, 'the number of allocations with 49 more warm scratch frames')
    failures = sum(attempts([0, 3], failing)[1] == 3 for failing in range(1, total + 1))
    # A `Gc` that finds no memory collects and tries again, so a few failures go unseen.
    expect(total > 20 and failures >= total - 4, f'{failures} of {total} failing allocations were reported')


def test_the_collector_scales(t):
    program = t.build(PROGRAMS / 'gc_scale.nova')
    expect_equal(t.output_of('sh', '-c', 'ulimit -s 128 && exec "$0" deep 1000000', program), '0\n')

    kilobytes = int(t.run('time', '-f', '%M', program, 'forever', 3_000_000).expect_status(0).stderr)
    expect(kilobytes < 8000, f'making cycles took {kilobytes} KB')

    def instructions(size):
        outcome = t.run('valgrind', '--tool=cachegrind', '--cache-sim=no', program, 'beside', size).expect_status(0)
        return int(re.search(r'I +refs: +([\d,]+)', outcome.stderr)[1].replace(',', ''))

    growth = instructions(200_000) / instructions(20_000)
    expect(growth < 14, f'ten times the live graph and the garbage took {growth:.1f} times the work')


@full
def test_a_slot_is_retired_when_its_generations_are_used_up(t):
    t.write('slots.nova', '''fn main() {
        var slots = SlotMap<u8>.create();
        let first = slots.insert(0)!;
        let _ = slots.remove(first);
        var uses: u64 = 1;
        while (slots.insert(0) is Ok(handle) && handle.index == 0) {
            let _ = slots.remove(handle);
            uses += 1;
        }
        Console.writeLine($"{uses} {slots.contains(first)}");
    }''')
    expect_equal(t.output_of(t.build('slots.nova')), f'{2 ** 31} false\n')


def test_a_program_without_gc_links_no_collector(t):
    t.write('plain.nova', 'fn main() { Console.writeLine(Rc.create(1)!); }\n')
    for source, wanted in (('plain.nova', False), (PROGRAMS / 'gc_scale.nova', True)):
        folder = t.emit_c(source, output=f'c-{wanted}')
        expect_equal(any('nv_gc_' in path.read_text() for path in folder.rglob('*.[ch]')), wanted, source)


def test_free_parts_of_arenas_and_pools_are_poisoned(t):
    program = t.build('--debug', '--cc', 'clang', '--cflag=-fsanitize=address', PROGRAMS / 'poisoned.nova')
    expect_equal(t.output_of(program, 'nothing'), '1\n2\n')
    for mode in ('past-arena-block', 'after-reset', 'unused-slot', 'returned-slot'):
        t.run(program, mode, env={'ASAN_OPTIONS': f'log_path={mode}'}).expect_status(1)
        expect('use-after-poison' in next(t.folder.glob(f'{mode}.*')).read_text(), mode)


def permissions_at(mappings, address):
    return next((flags for start, end, flags in mappings if int(start, 16) <= address < int(end, 16)), None)


def test_code_is_never_writable_and_executable(t):
    program = t.build('--debug', PROGRAMS / 'code_pages.nova')
    seen = {}
    for report in t.output_of(program, 'show').split('stage ')[1:]:
        stage, start = report.split()[:2]
        mappings = re.findall(r'^(\w+)-(\w+) (...)', report, re.MULTILINE)
        expect(all(flags[1:] != 'wx' for _, _, flags in mappings), report)
        seen[stage] = [permissions_at(mappings, int(start, 16) + offset) for offset in (-1, 0, 65535, 65536)]
    expect_equal(seen, {'written': ['---', 'rw-', 'rw-', '---'], 'sealed': ['---', 'r-x', 'r-x', '---'],
                        'unsealed': ['---', 'rw-', 'rw-', '---'], 'freed': [None] * 4})
    for mode in ('after', 'before', 'sealed'):
        t.run(program, mode).expect_status(SEGMENTATION_FAULT)


def test_sealing_flushes_the_instruction_cache_on_aarch64(t):
    source = t.emit_c('--target', 'aarch64-linux-gnu', PROGRAMS / 'code_pages.nova') / 'nova_rt_pages.c'
    t.output_of('clang', '--target=aarch64-linux-gnu', '-isystem', '/usr/aarch64-linux-gnu/include', '-O2',
                '-ffunction-sections', '-c', source, '-o', 'pages.o')
    calls = re.search(r"\.text\.nv_code_protect'.*?\n\n", t.output_of('readelf', '-rW', 'pages.o'), re.DOTALL)[0]
    expect(re.search(r'R_AARCH64_CALL26 .* __clear_cache.* mprotect', calls, re.DOTALL), calls)


def test_the_benchmark_programs_are_valid(t):
    folder = ROOT / 'bench/programs'
    for source in (*folder.glob('memory/*.nova'), *folder.glob('modes/*.nova')):
        t.novac('check', source, *source.parent.glob('support/*.nova')).expect_status(0)


def wrapped(value):
    return (value + 2 ** 63) % 2 ** 64 - 2 ** 63


def invent_expression(rng, x, depth):
    """Its text and its value."""
    if depth == 0 or rng.random() < 0.1:
        number = rng.choice([0, 1, 2, rng.randrange(100), rng.randrange(2 ** 63), 2 ** 63 - 1])
        return rng.choice([('x', x), (str(number), number), (f'-{number}', -number)])
    (left, a), (right, b) = invent_expression(rng, x, depth - 1), invent_expression(rng, x, depth - 1)
    quotient = 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    sign, value = rng.choice([('+', a + b), ('-', a - b), ('*', a * b), ('/', quotient)])
    return f'({left} {sign} {right})', wrapped(value)


def test_the_jit_agrees_with_its_interpreter(t):
    sources = sorted((ROOT / 'examples/jit').glob('*.nova'))
    if platform.machine() != 'x86_64':
        t.novac('check', '--target', 'x86_64-linux-gnu', *sources).expect_status(0)
        return
    jit = t.build('--debug', *sources)
    rng = random.Random(4)
    for x in (0, 7, -1, -2 ** 63, 2 ** 40 + 1):
        cases = [('1 + 2 * 3 - 8 / 2 / 2', 5), ('x / -1', wrapped(-x))]
        cases += [invent_expression(rng, x, rng.randrange(7)) for _ in range(300)]
        output = t.output_of(jit, x, *(text for text, _ in cases))
        expect_equal(re.findall(r'compiled (\S+), interpreted (\S+),', output), [(str(v), str(v)) for _, v in cases])
    for text, message in {'(1': 'expected `)` at column 3', '1 é': 'expected an operator', '9' * 20: '64-bit number',
                          '(' * 50_000: 'too large'}.items():
        expect(message in t.run(jit, 1, text).expect_status(1).stderr, text[:20])
