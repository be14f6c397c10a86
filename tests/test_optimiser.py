"""The optimiser does what its reports say, and changes nothing that a program can see."""
import itertools
import os
import re

from campaign import loops
from harness import ROOT, each, expect, expect_equal

SITES = ROOT / 'tests/programs/optimised_sites.nova'
REPORTS = ('--explain-bounds-checks', '--explain-overflow-checks', '--explain-allocations')
SEEDS = {str(seed): seed for seed in range(int(os.environ.get('NOVAC_LOOP_SEEDS', '1')))}


def outcomes(t, *options):
    """Each (line, outcome) that the reports give for SITES."""
    report = t.novac('build', SITES, '--emit', 'c', '-o', 'c', *REPORTS, *options).expect_status(0).stderr
    return {(int(line), outcome) for line, outcome in re.findall(r'\.nova:(\d+):\d+: ([a-z ]+):', report)}


def test_each_marked_line_has_exactly_its_outcomes(t):
    found = outcomes(t)
    for number, line in enumerate(SITES.read_text().split('\n'), 1):
        if '// => ' in line:
            expect_equal(sorted(outcome for at, outcome in found if at == number),
                         sorted(line.split('// => ')[1].split(', ')), f'line {number}')


@each({'bounds': ('--no-bce', 'bounds check'), 'overflow': ('--no-oce', 'overflow check'),
       'placement': ('--no-placement', 'allocation')})
def test_a_switch_turns_its_pass_off(t, switch_and_topic):
    switch, topic = switch_and_topic
    expect_equal({outcome for _, outcome in outcomes(t, switch) if outcome.startswith(topic)}, {f'{topic} kept'})


def test_room_is_reserved_only_where_the_capacity_is_never_read(t):
    expect('room reserved' not in {outcome for _, outcome in outcomes(t, '--no-reserve')}, 'the switch did nothing')
    maker = t.write('maker.nova', 'fn made() -> String {\n    var text = String.create();\n'
                    '    text.append("four")!;\n    text.append("!")!;\n    return text;\n}\n')
    for member, printed in ('length', '5\n'), ('capacity', '8\n'):
        main = t.write('main.nova', f'fn main() {{ Console.writeLine(made().{member}); }}\n')
        t.novac('build', main, maker, '--release', '--split', '-o', 'program', env={'NOVAC_CACHE': 'cache'})
        expect_equal(t.output_of(t.folder / 'program'), printed)


def test_the_marked_program_prints_the_same_in_both_builds(t):
    debug, release = (t.output_of(t.build(SITES, mode, output=mode[2:])) for mode in ('--debug', '--release'))
    expect(debug, 'it prints nothing')
    expect_equal(release, debug)


EDGES = """fn number(index: usize) -> i64 => i64.parse(Process.argument(index)!)!;
fn main() { if (number(1) < 0) { i32Edge(-1); } else { u32Edge(0x8000_0000); } }
""" + ''.join("""fn TEdge(middle: T) {
    var (items, term) = ([middle; 21], truncate<T>(number(4)));
    items[13] = truncate<T>(number(3));
    if (number(2) == 1) {
        for (i in 0..items.length) { items[i] = term + items[i]; }
    } else {
        for (i in 0..items.length) { items[i] -= term; }
    }
    Console.writeLine(items[13]);
}
""".replace('T', kind) for kind in ('i32', 'u32'))


def test_a_deferred_check_with_a_fixed_term_is_exact_at_the_edges(t):
    source = t.write('edges.nova', EDGES)
    report = t.novac('build', source, '--release', '--explain-overflow-checks', '-o', 'edges').expect_status(0).stderr
    expect_equal(report.count('overflow check deferred'), 4)
    signed, unsigned = (-2**31, 2**31 - 1, -1, (0, 5, -5, 2**31 - 1, -2**31)), (0, 2**32 - 1, 2**31, (0, 5))
    for low, high, middle, terms in signed, unsigned:
        for sign, term, item in itertools.product((1, -1), terms, (low, low + 4, low + 5, 0, high - 5, high - 4, high)):
            fits = all(low <= value + sign * term <= high for value in (item, middle))
            got = t.run(t.folder / 'edges', low, sign, item, term)
            expect_equal((got.status, got.stdout), (0, f'{item + sign * term}\n') if fits else (134, ''),
                         f'{item} + {sign} * {term}')


def test_an_element_is_read_after_the_check_that_proves_its_index(t):
    """C may evaluate the two sides of an operator, or a call's arguments, in either order."""
    source = t.write('order.nova', """
        @noinline fn pair(a: usize, b: usize) -> usize => a ^ b;
        @noinline fn byProduct(a: u8, items: borrow [usize; 3]) -> usize => (a * 100) as usize ^ items[a as usize];
        @noinline fn byDifference(items: Slice<usize>) -> usize => pair(items.length - 1, items[0]);
        fn main() { Console.writeLine(byProduct(2, [1, 2, 3]) + byDifference([4])); }""")
    report = t.novac('build', source, '--emit', 'c', '-o', 'c', '--explain-bounds-checks').expect_status(0).stderr
    expect_equal(report.count('bounds check removed'), 2)
    bodies = re.findall(r'nvf_by\w+\(.*\{\n((?: .*\n)+)', (t.folder / 'c/main.c').read_text())
    expect_equal([re.findall(r'nv_mul|nv_sub|;|\[', body)[:3] for body in bodies],
                 [['nv_mul', ';', '['], ['nv_sub', ';', '[']])


RECURRENCES = ['(x ^ y) % 13', 'y % 13', 'y & 12', 'x / 2', 'x >> 1', 'y / 2', '12', 'x + 1']


def test_bounds_from_loops_and_products_are_exact_at_the_edges(t):
    """Each constant is the first that can overflow, or the last that cannot, for some bound."""
    bodies = [f'var x = y % 3; for (_ in 0..3) {{ show(x {use}); x = {step}; }}'
              for step in RECURRENCES for use in ('+ 115', '+ 116', '- 116', '- 117', '- 1')]
    bodies += [f'show(y * {factor}); show(y {use});' for factor in (8, 9)
               for use in ('+ 112', '+ 113', '+ 114', '- 112', '- 113', '- 114', '- 115', '* 10')]
    functions = [(kind, body) for kind in ('i8', 'u8') for body in bodies]
    source = t.write('edges.nova', 'fn show<T: Format>(x: T) { Console.writeLine(x); }\n' + ''.join(
        f'fn f{i}(seed: i64) {{ let y = truncate<{kind}>(seed); {body} }}\n' for i, (kind, body) in enumerate(functions)
    ) + 'fn number(index: usize) -> i64 => i64.parse(Process.argument(index)!)!;\n'
        f'fn main() {{ let all: [fn(i64); {len(functions)}] = [{", ".join(f"f{i}" for i in range(len(functions)))}];\n'
        'all[truncate<usize>(number(1))](number(2)); }\n')
    plain, optimised = (t.build(source, mode, output=mode[2:]) for mode in ('--debug', '--release'))
    statuses = set()
    for arguments in itertools.product(range(len(functions)), (-128, -16, -14, -12, 12, 14, 15, 28, 127)):
        wanted, got = t.run(plain, *arguments), t.run(optimised, *arguments)
        expect_equal((got.status, got.stdout, got.stderr), (wanted.status, wanted.stdout, wanted.stderr),
                     f'the outcome of {functions[arguments[0]]} for {arguments[1]}')
        statuses.add(wanted.status)
    expect_equal(statuses, {0, 134})


@each(SEEDS)
def test_random_loops_end_the_same_way_with_the_passes_on_and_off(t, seed):
    count = 80
    source = t.write('loops.nova', loops.write_program(seed, count))
    plain = t.build(source, '--debug', '--no-inline', output='plain')
    optimised = t.build(source, '--release', output='optimised')
    statuses = set()
    for arguments in loops.inputs(seed, count, 6):
        wanted, got = t.run(plain, *arguments), t.run(optimised, *arguments)
        expect_equal((got.status, got.stdout, got.stderr), (wanted.status, wanted.stdout, wanted.stderr),
                     f'the outcome for {arguments}')
        statuses.add(wanted.status)
    expect_equal(statuses, {0, 134})


def test_split_units_share_only_the_long_functions_that_several_use(t):
    padding = '    n = n.wrappingMul(31) ^ 7;\n' * 40
    helpers = t.write('helpers.nova', 'fn short(n: u64) -> u64 => n ^ 1;\n'
                      f'fn inner(var n: u64) -> u64 {{\n{padding}    return n;\n}}\n'
                      'fn outer(n: u64) -> u64 => inner(short(n));\n')
    main = t.write('main.nova', 'fn main() { Console.writeLine(outer(short(4))); }\n')
    split = t.build(main, helpers, '--release', '--split', output='split')
    expect_equal(t.output_of(split), t.output_of(t.build(main, helpers, '--release', output='whole')))
    t.novac('build', main, helpers, '--release', '--split', '--emit', 'c', '-o', 'c').expect_status(0)
    text = ''.join((t.folder / 'c' / name).read_text() for name in ('helpers.c', 'main.c'))
    definitions = re.findall(r'^(static )?(?:NV_NOINLINE )?uint64_t \w*?_(short|inner|outer)\w*\(.*\{$', text, re.M)
    expect_equal(sorted(definitions), [('', 'outer'), ('static ', 'inner'), ('static ', 'short'), ('static ', 'short')])
