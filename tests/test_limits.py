"""Each stated limit is refused with its own code, within a second and 1 GiB, and a stack overflow is reported."""
import json
import random

from harness import ROOT, each, expect, expect_equal, full

PACKAGES = ['gcc', 'clang', 'tcc']


def hard_match():
    """Arms that are the clauses of a random formula, so that checking them is as hard as satisfying it."""
    rng, width = random.Random(1), 60
    arms = []
    for _ in range(260):
        fixed = {index: rng.choice(['true', 'false']) for index in rng.sample(range(width), 3)}
        arms.append(f'({", ".join(fixed.get(index, "_") for index in range(width))}) => {{ }}')
    return f'fn f(x: ({", ".join(["bool"] * width)})) {{ match (x) {{ {" ".join(arms)} }} }}'


LIMITS = {
    'nesting': ('N0110', 'const X: i32 = ' + '(' * 100_000 + '1' + ')' * 100_000 + ';'),
    'type size': ('N0372', 'fn f() { let a = [[0u64; 1_000_000]; 1_000]; }'),
    'instantiation': ('N0266', 'fn deeper<T>(x: T) { deeper((x, 1)); }\nfn f() { deeper(1); }'),
    'constant steps': ('N0217', '@constant fn spin() -> i32 { loop { } }\nconst X: i32 = spin();'),
    'constant calls': ('N0217', '@constant fn down(n: u32) -> u32 => down(n + 1);\nconst X: u32 = down(0);'),
    'constant memory': ('N0217', '@constant fn big() -> u8 { var a = [0u8; 1 << 30]; a[1] = 1; return a[1]; }\n'
                                 'const X: u8 = big();'),
    'exhaustiveness': ('N0373', hard_match()),
    'file size': ('N0371', ''),
}
OVERFLOWS = '''@noinline fn deep(above: borrow u64) -> u64 { let here = above + 1; return deep(here) ^ here; }
@noinline fn fill(bytes: SliceMut<u8>, at: usize) -> u64 { bytes[at] = 1; return bytes[at * 7] as u64; }
@noinline fn huge(at: usize) -> u64 { var bytes = [0u8; 200 << 20]; return fill(mut bytes, at); }
fn overflow(how: StringView) -> u64 => if (how == "recursion") deep(0) else huge(how.length);
fn main() {
    Console.writeLine("before");
    let how = Process.argument(1)!;
    if (Process.argumentCount() == 2) { Console.writeLine(overflow(how)); }
    Thread.both(() => { Console.writeLine(overflow(how)); }, () => { });
}
'''


@each(['tcc --debug', 'gcc --debug', 'gcc --release', 'clang --debug', 'clang --release'])
def test_stack_overflow_is_reported(t, build):
    program = t.build('--cc', *build.split(), t.write('overflows.nova', OVERFLOWS))
    for arguments in (['recursion'], ['frame'], ['recursion', 'in a thread'], ['frame', 'in a thread']):
        outcome = t.run('sh', '-c', 'ulimit -s 8192 && exec "$@"', 'sh', program, *arguments).expect_status(134)
        expect(outcome.stdout == 'before\n' and outcome.stderr == 'nova panic: stack overflow\n', outcome)


@full
@each(list(LIMITS))
def test_limit(t, name):
    code, source = LIMITS[name]
    path = t.write('limit.nova', source + '\nfn main() { }\n')
    if not source:
        with path.open('ab') as file:
            file.truncate((256 << 20) + 1)
    capped = ('sh', '-c', 'ulimit -v 1048576 && ulimit -t 1 && exec "$@"', 'sh')
    outcome = t.run(*capped, ROOT / 'build/novac', 'check', '-j2', '--diagnostics-format=json', path).expect_status(1)
    expect_equal([diagnostic['code'] for diagnostic in json.loads(outcome.stdout)['diagnostics']], [code])
