"""Properties of the generated C that no single case shows."""
import re

from harness import ROOT, each, expect, expect_equal
from harness.matrix import CONFIGURATIONS, build_program

PACKAGES = ['gcc', 'clang', 'gdb']
GCC, CLANG = CONFIGURATIONS[0], CONFIGURATIONS[2]


def nested(depth):
    """Branches and loops inside one another, each left in every way."""
    opened = ''.join(f'if (n > {i}) {{ total += 1; ' if i % 3 else
                     f'l{i}: for (i{i} in 0..2) {{ if (i{i} == 0) {{ continue; }} ' for i in range(depth))
    closed = ''.join('} else { total += 1000; }' if i % 3 else f'break l{i}; }}' for i in reversed(range(depth)))
    return f'var total = 0; {opened}{closed} return total;'


SHAPES = {
    'nesting': (nested(330), 200, 1133),
    'else-if': (''.join(f'if (n == {i}) {{ return {i * 2}; }} else ' for i in range(1000)) + '{ return -1; }',
                999, 1998),
    'parentheses': ('return ' + '(n ^ ' * 400 + '1' + ')' * 400 + ';', 6, 1),
    'operators': ('return n' + ' + n' * 2000 + ';', 2, 4002),
}


@each(SHAPES)
def test_deep_source_gives_shallow_c(t, shape):
    body, argument, result = shape
    source = t.write('deep.nova', f'@noinline fn f(n: i32) -> i32 {{ {body} }}\n'
                     f'fn main() {{ Console.writeLine(f({argument})); }}')
    expect_equal(t.output_of(build_program(t, CLANG, t.emit_c('--debug', source))), f'{result}\n')


def test_warning_free_with_line_directives(t):
    folder = t.emit_c('--debug', '-g', ROOT / 'tests/cases/c-output/statics.nova')
    for configuration in GCC, CLANG:
        t.run(build_program(t, configuration, folder)).expect_status(0)


def test_odd_logic_draws_no_warning(t):
    folder = t.emit_c('--debug', ROOT / 'tests/cases/c-output/odd-logic.nova')
    for configuration in GCC, CLANG:
        t.run(build_program(t, configuration, folder)).expect_status(0)


def test_runtime_words_every_panic_as_the_compiler_does(_):
    kinds = re.findall(r'X\((\w+), +"(.*)"\)', (ROOT / 'src/types/builtin.h').read_text().partition('PANIC_KINDS')[2])
    runtime = (ROOT / 'runtime/nova_rt_core.c').read_text()
    expect_equal(re.findall(r'case NV_PANIC_(\w+): return "(.*)"', runtime), kinds)
    expect_equal(re.findall(r'^    NV_PANIC_(\w+)', (ROOT / 'runtime/nova/rt.h').read_text(), re.MULTILINE),
                 [name for name, _ in kinds])


def test_a_failing_test_fails_alone(t):
    source = t.write('tests.nova', '''@test fn sums() { assertEqual(1 + 1, 2); }
        @test fn differs() { assertEqual(1 + 1, 3); }
        @test fn sumsAgain() { Console.writeLine("ran"); }''')
    outcome = t.novac('test', source).expect_status(1)
    expect_equal(outcome.stdout,
                 'test sums ... ok\ntest differs ... FAILED\nran\ntest sumsAgain ... ok\n2 passed, 1 failed\n')
    expect(f'2 != 3 at {source}:2:' in outcome.stderr, outcome)
    expect(t.output_of(t.novac_path, 'test', source, 'sums').endswith('\n2 passed, 0 failed\n'), 'the filter failed')


def test_lost_output_is_no_success(t):
    program = t.build('--debug', t.write('hello.nova', 'fn main() { Console.writeLine("hello"); }'))
    outcome = t.run('sh', '-c', '"$0" >/dev/full', program).expect_status(1)
    expect('cannot write to standard output' in outcome.stderr, outcome)


DEBUGGED = '''enum Shape { Dot, Line(i32), Box(i32, i32) } enum Color { Red, Green }
struct Scene<region r> {
    shape: Shape; title: StringView<r>;
    fn area(borrow this, scale: i32) -> i32 {
        let doubled = scale * 2;
        return doubled + 1;
    }
}
fn survey(limit: i32) -> i32 {
    var numbers = Vector<i32>.create();
    for (i in 0..limit) { numbers.push(i * 10)!; }
    let name = String.of("nova")!;
    let (some, none): (i32?, i32?) = (5, null);
    let boxed: Box<Color>? = Box.create(Color.Green)!;
    let part = numbers[1..];
    let scene = Scene { shape: Shape.Box(2, 3), title: "plan" };
    let area = scene.area(limit);
    return area - 7;
}
fn main() -> i32 => survey(3);
'''
SESSION = [
    ('break survey', r'scene.nova, line (9|10)\.'), ('break scene.nova:17', ''), ('run', r'limit=3'),
    ('continue', r'17\s+let area = scene.area\(limit\);'),
    ('print numbers', r'Vector<i32> of length 3 = \{0, 10, 20\}'), ('print name', r'= "nova"'),
    ('print some', r'= Some\(5\)'), ('print none', r'= null'), ('print boxed', r'= Some\(Box\(Green\)\)'),
    ('print part', r'of length 2 = \{10, 20\}'), ('print scene', r'Scene = \{shape = Box\(2, 3\), title = "plan"\}'),
    ('step', r'5\s+let doubled'), ('next', r'6\s+return doubled \+ 1;'), ('print doubled', r'= 6'),
    ('backtrace', r'(?s)#0 +Scene\.area \(.*scale=3\) at \S*scene.nova:6'
                  r'.*in survey \(limit=3\) at \S*scene.nova:17.*in main \(\) at \S*scene.nova:20'),
]


@each({'gcc': 'gcc', 'clang': 'clang'})
def test_gdb_speaks_nova(t, compiler):
    debug(t, compiler, DEBUGGED, SESSION)


@each({'gcc': 'gcc', 'clang': 'clang'})
def test_gdb_finds_main_and_generics_and_prints_collections(t, compiler):
    debug(t, compiler, '''struct Stack<T> { items: Deque<T>; }
        impl<T> Stack<T> {
            fn push(borrow mut this, item: T) {
                this.items.pushFront(item)!;
            }
        }
        fn main() {
            var ages = HashMap<StringView, u32>.create();
            let _ = ages.insert("Ada", 36)!;
            var seen = HashSet<i32>.create();
            let _ = seen.insert(7)!;
            let shared = Rc.create((1, "one"))!;
            var (numbers, words) = (Stack { items: Deque<i32>.create() }, Stack { items: Deque<StringView>.create() });
            for (i in 1..4) { numbers.push(i); }
            words.push("a");
        }''', [
        ('start', r'scene.nova:[78]\n'), ('backtrace', r'^#0 +main \(\) at \S*scene.nova:[78]\n$'),
        ('break Stack.push', '2 locations'), ('ignore $bpnum 3', ''), ('continue', r'item="a"'), ('up', ''),
        ('print ages', r'of length 1 = \{\["Ada"\] = 36\}'), ('print seen', r'HashSet<i32> of length 1 = \{7\}'),
        ('print shared', r'= Rc\(\(1, "one"\)\)'), ('print numbers', r'Deque<i32> of length 3 = \{3, 2, 1\}'),
    ])


def debug(t, compiler, source, session):
    t.write('scene.nova', source)
    program = t.build('--debug', '-g', '--cc', compiler, 'scene.nova')
    commands = [word for command, _ in session for word in ('-ex', command, '-ex', 'echo @@')]
    outcome = t.novac('gdb', program, '--', '-nx', '-batch', *commands).expect_status(0)
    for (command, pattern), answer in zip(session, outcome.stdout.split('@@')[:-1], strict=True):
        expect(re.search(pattern, answer), f'`{command}` gave {answer!r}\n{outcome.stderr}')
