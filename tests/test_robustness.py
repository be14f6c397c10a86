"""No input crashes or hangs novac: what is broken gets a diagnostic, and what is merely huge compiles."""
from random import Random

from harness import ROOT, Failure, each, expect, expect_equal
from shapes import BIG_SHAPES, CHAINS

DEPTH = 100_000
PROGRAMS = {path.name: path for path in sorted((ROOT / 'tests/cases').rglob('program-*.nova'))}


def error_codes(t, source):
    """Checks the source with both renderers."""
    path = t.write('input.nova', source)
    codes = [found['code'] for found in t.check(path) if found['severity'] == 'error']
    t.novac('check', path).expect_status(1 if codes else 0)
    return codes


def survives(t, source, how):
    try:
        error_codes(t, source)
    except Failure as failure:
        raise Failure(f'{how}: {failure}') from None


@each(PROGRAMS)
def test_damaged_program(t, path):
    source, random = path.read_bytes(), Random(path.name)
    for _ in range(8):
        start = random.randrange(len(source))
        end = start + random.randint(1, 30)
        survives(t, source[:start], f'cut off after {start} bytes')
        survives(t, source[:start] + source[end:], f'without bytes {start}..{end}')


def test_every_prefix(t):
    source = ('@inline fn f<T: Format>(x: borrow T?, a: [u8; 0x2]) -> i32 { /* é */ let s = $"{a[0]:02x}\\u{e9}"; '
              'return match (x) { Some(_) => \'k\', null => -1_0 }; }').encode()
    for length in range(1, len(source)):
        path = t.write('input.nova', b'fn main() { }\n' + source[:length])
        expect(t.check(path), f'accepted {source[:length]}')


@each({
    'zeros': bytes(10_000),
    'random bytes': Random(1).randbytes(200_000),
    'random ASCII': bytes(Random(2).choices(range(9, 127), k=200_000)),
    'UTF-16': 'fn main() { }'.encode('utf-16'),
    'Latin-1 in a string': b'fn main() { Console.writeLine("caf\xe9"); }',
    'Latin-1 in a comment': b'// caf\xe9\nfn main() { }',
    'overlong encoding': b'fn main() { Console.writeLine("\xc0\xaf"); }',
    'surrogate': b'fn main() { Console.writeLine("\xed\xa0\x80"); }',
    'beyond Unicode': b'fn main() { Console.writeLine("\xf4\x90\x80\x80"); }',
    'cut character': b'fn main() { }\n// \xf0\x9f',
    'zero in code': b'fn main() { }\0fn other() { }',
    'huge number': b'fn main() { let n = ' + b'9' * DEPTH + b'; }',
    'huge unknown name': b'fn main() { ' + b'n' * DEPTH + b'(); }',
})
def test_garbage_is_refused(t, source):
    expect(error_codes(t, source), 'accepted')


STATEMENT = 'fn main() { # }'
VALUE = 'fn main() { let x = #; }'
TYPE = 'fn f(x: #) { } fn main() { }'
PATTERN = 'fn main() { match (1) { # => { } } }'

# (frame, opening, middle, closing)
NESTINGS = {
    'parentheses': (VALUE, '(', '1', ')'),
    'arrays': (VALUE, '[', '1', ']'),
    'tuples': (VALUE, '(1, ', '1', ')'),
    'minus': (VALUE, '- ', '1', ''),
    'not': (VALUE, '!', 'true', ''),
    'dereference': (VALUE, '*', 'p', ''),
    'borrow': (VALUE, 'borrow ', 'p', ''),
    'calls': (VALUE, 'f(', '1', ')'),
    'indexes': (VALUE, 'a[', '1', ']'),
    'struct literals': (VALUE, 'S { s: ', '1', ' }'),
    'closures': (VALUE, '() => ', '1', ''),
    'if values': (VALUE, 'if (true) ', '1', ' else 2'),
    'match values': (VALUE, 'match (1) { _ => ', '1', ' }'),
    'interpolation': (VALUE, '$"{', '1', '}"'),
    'blocks': (STATEMENT, '{', '', '}'),
    'if': (STATEMENT, 'if (true) {', '', '}'),
    'else': (STATEMENT, 'if (true) { } else {', '', '}'),
    'while': (STATEMENT, 'while (true) {', '', '}'),
    'for': (STATEMENT, 'for (_ in 0..1) {', '', '}'),
    'loop': (STATEMENT, 'loop {', '', '}'),
    'unsafe': (STATEMENT, 'unsafe {', '', '}'),
    'defer': (STATEMENT, 'defer ', 'main();', ''),
    'type arguments': (TYPE, 'Box<', 'i32', '>'),
    'array types': (TYPE, '[', 'i32', '; 1]'),
    'tuple types': (TYPE, '(i32, ', 'i32', ')'),
    'pointer types': (TYPE, '*', 'i32', ''),
    'reference types': (TYPE, 'borrow ', 'i32', ''),
    'function types': (TYPE, 'fn() -> ', 'i32', ''),
    'variant patterns': (PATTERN, 'Some(', '_', ')'),
    'tuple patterns': (PATTERN, '(_, ', '_', ')'),
    'struct patterns': (PATTERN, 'S { s: ', '_', ' }'),
    'attribute arguments': ('@align(#) struct S { } fn main() { }', '(', '8', ')'),
}


@each(NESTINGS)
def test_deep_nesting(t, nesting):
    frame, opening, middle, closing = nesting
    codes = error_codes(t, frame.replace('#', opening * DEPTH + middle + closing * DEPTH))
    expect('N0110' in codes, f'wanted N0110, got {codes[:5]}')
    expect(error_codes(t, frame.partition('#')[0] + opening * DEPTH), 'accepted it with nothing closed')


# These deepen a tree with no bracket, so any diagnostic will do. Each also has a mistake at its root.
@each({
    'fields': (VALUE, 'absent', '.a'),
    'methods': (VALUE, 'absent', '.f()'),
    'calls': (VALUE, 'absent', '()'),
    'indexes': (VALUE, 'absent', '[0]'),
    'unwraps': (VALUE, 'absent', '!'),
    'tries': (VALUE, 'absent', '? '),
    'casts': (VALUE, 'absent', ' as i64'),
    'fallbacks': (VALUE, 'absent', ' ?? 1'),
    'comparisons': (VALUE, 'absent', ' < a'),
    'ranges': (VALUE, 'absent', ' .. 1'),
    'optional types': (TYPE, 'Absent', '?'),
    'alternatives': (PATTERN, 'Absent.A', ' | 1'),
})
def test_deep_suffixes(t, suffixes):
    frame, root, suffix = suffixes
    expect(error_codes(t, frame.replace('#', root + suffix * DEPTH)), 'accepted')


@each({
    'structs': ('struct A{0} {{ a: A{1}; }}', 'struct A{0} {{ a: i32; }} fn f(a: A0) {{ }}'),
    'aliases': ('type A{0} = A{1};', 'type A{0} = i32; fn f(a: A0) {{ }}'),
    'type defaults': ('struct A{0}<T = A{1}> {{ }}', 'struct A{0} {{ }}'),
    'doubling aliases': ('type A{0}<T> = (A{1}<T>, u8, A{1}<T>);', 'type A{0}<T> = T; fn f(a: *A0<u8>) {{ }}'),
    'doubling structs': ('struct A{0}<T> {{ a: A{1}<A{1}<T>>; }}',
                         'struct A{0}<T> {{ a: T; }} fn f(a: A99960<u8>) {{ }}'),
    'constants': ('const A{0}: i32 = A{1};', 'const A{0}: i32 = 1; fn f() -> i32 => A0;'),
    'calls': ('fn a{0}() {{ a{1}(); }}', 'fn a{0}() {{ }} fn f() {{ a0(); }}'),
})
def test_deep_declarations(t, chain):
    """Either verdict is right, so long as there is one."""
    link, last = chain
    lines = [*(link.format(i, i + 1) for i in range(DEPTH)), last.format(DEPTH), 'fn main() { }']
    t.check(t.write('input.nova', '\n'.join(lines)))


def test_nesting_below_the_limit(t):
    source = 'fn main() { let n = 7; ' + 'if (n > 0) { ' * 200 + f'Console.writeLine({"(1 + " * 200}n{")" * 200});'
    expect_equal(t.output_of(t.build('--debug', t.write('input.nova', source + '}' * 201))), '207\n')


@each({**BIG_SHAPES, **CHAINS})
def test_huge_program_compiles(t, shape):
    t.emit_c('--release', t.write('input.nova', shape.make(shape.size).source))


@each({**BIG_SHAPES, **CHAINS})
def test_large_program_runs(t, shape):
    """At the full size the C compiler would take minutes."""
    source, result = shape.make(shape.size // 50)
    expect_equal(t.output_of(t.build('--debug', t.write('input.nova', source))), f'{result}\n')
