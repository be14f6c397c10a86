"""Random expressions, dense in calls that change what their neighbours read, give the interpreter's results as C.

gcc evaluates arguments from the right and clang from the left, so a wrongly folded temporary shows in one of them.
"""
import random
import re

from harness import each, expect_equal, full
from harness.matrix import CONFIGURATIONS, build_program

PACKAGES = ['gcc', 'clang']
PRELUDE = '''
struct Pair { a: i32; b: i32; }
struct Wide { cells: [i32; 80]; pair: Pair; }
struct Unit {}
enum Choice { None, One(i32), Two(i32, i32) }
interface Source { fn take(borrow mut this, n: i32) -> i32; }
impl Source for Pair { fn take(borrow mut this, n: i32) -> i32 { this.a = (this.a + n) % 97; return this.a; } }
static mut TICKS: i32 = 0;
/// Safety: one thread.
@noinline fn tick() -> i32 { unsafe { TICKS = (TICKS * 5 + 3) % 101; return TICKS; } }
@noinline fn bump(x: borrow mut i32) -> i32 { x = (x * 3 + tick()) % 89; return x; }
fn nudge(x: borrow mut i32) -> i32 { x = (x + 7) % 83; return x - 1; }
@noinline fn mix(a: i32, b: i32, c: i32) -> i32 => (a * 7 + b * 3 + c) % 103;
@noinline fn unit(x: borrow mut i32) -> Unit { bump(x); return Unit {}; }
@noinline fn beside(u: Unit, x: i32) -> i32 => x;
@noinline fn turn(p: borrow mut Pair) -> Pair { p.a = (p.b + tick()) % 79; return Pair { a: p.b, b: p.a }; }
@noinline fn widen(var w: Wide, n: i32) -> Wide { w.cells[1] = n; w.pair.b = w.cells[0]; return w; }
@noinline fn pick(p: borrow mut Pair) -> borrow mut i32 => if (tick() < 50) borrow mut p.a else borrow mut p.b;
@noinline fn weigh(c: Choice) -> i32 => match (c) { Choice.None => 0, Choice.One(a) => a, Choice.Two(a, b) => a - b };
fn slot(n: i32) -> usize => truncate<usize>(n & 3);
'''
PLACES = ['x', 'y', 'p.a', 'p.b', 'q.a', 'q.b', 'box.a', 'w.pair.b', 'w.cells[0]', 'w.cells[1]', 'row[2]']
# E is an integer, P a place of one, S a Pair and C a condition.
RULES = {
    'E': ['P', 'P', '3', 'tick()', 'bump(mut P)', 'bump(mut P)', 'nudge(mut P)', 'mix(E, E, E)', '((E + E) % 71)',
          '((E - E) % 73)', '((E * E) % 67)', '(E ^ E)', '(-E)', '(E / (E | 1))', 'row[slot(E)]', 'S.a', 'S.b',
          '(if (C) E else E)', 'beside(unit(mut P), E)', 'weigh(Choice.Two(E, E))', '(E, E).1', '[E, E, E, E][slot(E)]',
          'widen(w, E).cells[1]', '(*pick(mut p))', 'through(E, E, E)', 'source.take(E)',
          '(mix(E, 0, 0).wrappingMul(E) % 19)', '(borrow P as *i32).read()', '(Some(E) ?? E)',
          'row[1..][slot(E) / 2]', 'TICKS'],
    'S': ['p', 'q', 'turn(mut p)', 'turn(mut q)', '(Pair { a: E % 61, b: E % 59 })', '(Pair { b: E % 53, a: P })',
          'w.pair'],
    'C': ['E < E', 'E == E', '!(E >= E)', '(E > E && E != E)', '(E <= E || E > E)'],
    'T': ['P = E % 47;', 'P = E % 43;', 'P += E % 2;', 'p = S;', 'q = S;', '*box = S;', 'row[slot(E)] = E % 41;',
          'w = widen(w, E % 37);', 'w = Wide { cells: [E % 31; 80], pair: S };', 'if (C) { T } else { T }',
          'row = [row[1], E % 29, row[0], P];', '*pick(mut q) = tick();'],
}
LEAVES = {'E': 7, 'S': 4, 'C': 2, 'T': 9}  # how many of the first rules end the recursion soon


def expand(rng, symbol, depth):
    if symbol == 'P':
        return rng.choice(PLACES)
    rule = rng.choice(RULES[symbol][:LEAVES[symbol]] if depth <= 0 else RULES[symbol])
    return re.sub(r'\b[EPSCT]\b', lambda found: expand(rng, found[0], depth - 1), rule)


def program(seed):
    rng = random.Random(seed)
    text = PRELUDE
    for i in range(12):
        text += f'''/// Safety: one thread, and pointers to locals.
            unsafe fn f{i}() {{
            var (x, y, row) = (1, 2, [3, 4, 5, 6]);
            var (p, q, hidden) = (Pair {{ a: 7, b: 8 }}, Pair {{ a: 9, b: 10 }}, Pair {{ a: 1, b: 1 }});
            var (box, w) = (Box.create(p)!, Wide {{ cells: [11; 80], pair: q }});
            let through: fn(i32, i32, i32) -> i32 = mix;
            let source: borrow mut dyn Source = borrow mut hidden;\n'''
        text += ''.join(expand(rng, 'T', 3) + '\n' for _ in range(10))
        text += f'for (value in [{", ".join(PLACES)}, row[0], row[3]]) {{ Console.write($"{{value}} "); }}\n'
        text += 'Console.writeLine();\n}\n'
    return text + '/// Safety: as above.\nfn main() { unsafe { ' + ''.join(f'f{i}(); ' for i in range(12)) + '} }\n'


def compare(t, seed, configurations):
    source = t.write('order.nova', program(seed))
    wanted = t.output_of(t.novac_path, 'run', '--interp', source)
    expect_equal(t.output_of(t.build('--debug', source)), wanted, 'the default debug build')
    for configuration in configurations:
        folder = t.emit_c(configuration.mode, source, output=f'{configuration.name}-c')
        expect_equal(t.output_of(build_program(t, configuration, folder)), wanted, configuration.name)


def test_order(t):
    compare(t, 0, CONFIGURATIONS[:1])


@full
@each({seed: seed for seed in range(1, 9)})
def test_order_with_each_compiler(t, seed):
    compare(t, seed, CONFIGURATIONS[:6])
