"""`--interp`: each kind of undefined behaviour is caught, and valid programs behave as their compiled twins do."""
import re

from harness import ROOT, each, expect, expect_equal, full
from harness.collect import find_cases

UNDEFINED, UNSUPPORTED = 70, 69
PRELUDE = '''@repr(u8) enum Switch { Off, On }
static FIXED: u32 = 1;
fn fresh() -> *mut u32 => SystemHeap {}.allocate(layoutOf<u32>())! as *mut u32;
/// Safety: it is the caller's concern.
unsafe fn release(p: *mut u32) { SystemHeap {}.deallocate(p as *mut u8, layoutOf<u32>()); }
fn escape() -> *u32 { let local: u32 = 1; return borrow local as *u32; }
/// Safety: there is none, which the interpreter has to notice.
fn faulty() { unsafe {
%s
} }
fn main() { Console.writeLine("before"); faulty(); }
'''
FAULT_LINE = 9
FAULTS = {
    'use after free': 'let p = fresh(); p.write(1); release(p); let _ = p.read();',
    'a local whose scope has ended': 'let _ = escape().read();',
    'a freed allocation': 'var v = Vector<u8>.filled(1, 1)!; let p = v.ptr; v.reserve(99)!; let _ = p.read();',
    'out-of-bounds write': 'fresh().add(1).write(1);',
    'out-of-bounds read': 'let a = [1u8, 2]; let _ = a.ptr.sub(1).read();',
    'misaligned read': 'let a = [1u32, 2]; let _ = ((a.ptr as *u8).add(1) as *u32).read();',
    'uninitialised': 'let _ = fresh().read();',
    'null pointer': 'let _ = (0 as *u32).read();',
    'double free': 'let p = fresh(); release(p); release(p);',
    'not from the heap': 'var n: u32 = 1; release(borrow mut n as *mut u32);',
    'not the start': 'release(fresh().add(1));',
    'is freed with': 'SystemHeap {}.deallocate(fresh() as *mut u8, layoutOf<u64>());',
    'invalid `bool`': 'let n: u8 = 2; let _ = (borrow n as *u8 as *bool).read();',
    'invalid enum': 'let n: u8 = 2; let _ = (borrow n as *u8 as *Switch).read();',
    'write to a constant': '("text".ptr as *mut u8).write(1);',
    'leak of 4 bytes': 'let _ = fresh();',
    'deadlock': 'let _ = Channel<u8>.create(1)!.receive();',
}
RACE = '''static ORDER: AtomicU64 = AtomicU64.constant(0);
fn sign(digit: u64) { for (_ in 0..6) { ORDER.store(ORDER.load() * 10 + digit); } }
fn main() { Thread.both(() => sign(1), () => sign(2)); Console.writeLine(ORDER.load()); }
'''
TESTS = '''/// Safety: there is none.
@test fn dangles() { unsafe { let _ = (8 as *u8).read(); } }
@test fn panics() { assertEqual(1, 2); }
@test fn passes() { }
'''
INTERPRETED_CASES = {str(case.path.relative_to(ROOT / 'tests/cases')): case for case in find_cases()
                     if case.runs and not case.values('no-interp') and not any(f.endswith('.c') for f in case.flags)
                     and not re.search(r'^\s*extern "C" \{', case.text, re.MULTILINE)}


@each(list(FAULTS))
def test_fault_is_caught(t, message):
    outcome = t.novac('run', '--interp', t.write('faulty.nova', PRELUDE % FAULTS[message])).expect_status(UNDEFINED)
    expect_equal(outcome.stdout, 'before\n')
    line = 3 if 'leak' in message else FAULT_LINE
    expect(message in outcome.stderr and f'faulty.nova:{line}:' in outcome.stderr, outcome)
    expect('leak' in message or 'in main at' in outcome.stderr, outcome)


def test_what_a_static_holds_is_no_leak(t):
    source = '''static KEPT: Mutex<String?> = Mutex<String?>.constant(null);
    fn main() { *KEPT.lock().data() = String.of("kept")!; }'''
    expect_equal(t.novac('run', '--interp', t.write('kept.nova', source)).expect_status(0).stderr, '')


def test_a_box_takes_no_stack(t):
    source = '''fn nest(depth: u32) -> u32 {
        if (depth == 0) { return 0; }
        let block = Box.create([1u8; 1 << 20])!;
        return nest(depth - 1) + block[5] as u32;
    }
    fn main() { Console.writeLine(nest(70)); }'''
    expect_equal(t.output_of(t.novac_path, 'run', '--interp', t.write('boxes.nova', source)), '70\n')


def test_outside_c_is_refused(t):
    source = 'extern "C" { fn getpid() -> i32; }\n/// Safety: it cannot fail.\nfn main() -> i32 => unsafe { getpid() };'
    outcome = t.novac('run', '--interp', t.write('outside.nova', source)).expect_status(UNSUPPORTED)
    expect('getpid' in outcome.stderr, outcome)


def test_the_seed_decides_the_schedule(t):
    source = t.write('race.nova', RACE)
    runs = [[t.output_of(t.novac_path, 'run', '--interp', '--seed', seed, source) for seed in range(6)] for _ in 'ab']
    expect_equal(runs[1], runs[0])
    expect(len(set(runs[0])) > 1, runs[0])


def test_each_test_fails_alone(t):
    outcome = t.novac('test', '--interp', t.write('tests.nova', TESTS)).expect_status(UNDEFINED)
    expect_equal(outcome.stdout, 'test dangles ... FAILED\ntest panics ... FAILED\ntest passes ... ok\n'
                                 '1 passed, 2 failed\n')
    t.novac('test', '--interp', './tests.nova', 'pass').expect_status(0)


def test_arguments_input_and_files(t):
    t.write('in.txt', 'one two\nthree\n')
    source = ROOT / 'examples/wc/wc.nova'
    for arguments in (['in.txt'], []):
        outputs = [t.output_of(t.novac_path, 'run', *mode, source, '--', *arguments, stdin='a b c\n')
                   for mode in ([], ['--interp'])]
        expect_equal(outputs[1], outputs[0])


@full
@each(INTERPRETED_CASES)
def test_case(t, case):
    outcome = t.run(ROOT / 'build/novac', 'run', '--interp', *case.arguments)
    if outcome.status == UNDEFINED and case.values('no-sanitizers') and 'leaked' in outcome.stderr:
        outcome.status = 0
    case.judge_outcome(outcome)
