"""`novac inspect`."""
import json
import re

from harness import ROOT, expect, expect_equal

SOURCE = '''struct Pair { left: Box<u32>; right: Box<u32>; }
fn consume<T>(value: T) { }
fn work(early: bool, pair: Pair) {
    var items = Vector<u32>.create();
    items.push(1)!;
    let first = borrow items[0];
    let count = items.length;
    consume(first);
    if (early) { consume(items); }
    let left = move pair.left;
    var later: Box<u32>;
    { let inner = 1; }
    later = left;
    let edit = borrow mut *later;
    let twice = (n: u32) => {
        let boxed = Box.create(n);
        consume(boxed);
    };
    edit += 1;
}
fn pick(names: borrow mut Vector<StringView>) -> borrow mut StringView {
    let name = borrow mut names[0];
    return name;
}
'''


def facts(t, name, line, source=SOURCE):
    t.write('a.nova', source)
    [binding] = json.loads(t.output_of(t.novac_path, 'inspect', name, '--at', f'a.nova:{line}', '--json'))['bindings']
    return binding


def test_what_is_known_of_a_variable(t):
    expect_equal(facts(t, 'items', 7), {
        'name': 'items', 'type': 'Vector<u32>', 'line': 4, 'parameter': False, 'copy': False, 'storage': 'heap',
        'state': 'valid', 'moves': [],
        'borrows': [{'place': 'items', 'mutable': False, 'holders': ['first'], 'line': 6, 'until': 8}],
        'drops': [{'place': 'items', 'conditional': True, 'overwritten': False, 'line': 20}]})
    for name, line, wanted in [
        ('items', 9, {'state': 'valid', 'borrows': []}),
        ('items', 10, {'state': 'maybe moved',
                       'moves': [{'place': 'items', 'to': 'the call of `consume`', 'line': 9}]}),
        ('count', 8, {'copy': True, 'storage': 'stack', 'drops': []}),
        ('first', 8, {'type': 'borrow u32', 'storage': 'borrowed'}),
        ('pair', 11, {'state': 'partly moved', 'parameter': True,
                      'moves': [{'place': 'pair.left', 'to': 'left', 'line': 10}],
                      'drops': [{'place': 'pair.right', 'conditional': False, 'overwritten': False, 'line': 20}]}),
        ('later', 12, {'state': 'unassigned'}),
        ('left', 14, {'state': 'moved', 'drops': []}),
        ('later', 19, {'borrows': [{'place': '*later', 'mutable': True, 'holders': ['edit'], 'line': 14,
                                    'until': 19}]}),
        ('boxed', 17, {'state': 'valid', 'line': 16}),
    ]:
        found = facts(t, name, line)
        expect_equal({key: found[key] for key in wanted}, wanted, f'{name} at line {line}')
    expect_equal([borrow['until'] for borrow in facts(t, 'names', 23)['borrows']], [None])


def test_a_function_with_a_move_error_can_be_inspected(t):
    source = 'fn f(a: Box<u8>) -> Box<u8> {\n    let b = a;\n    return a;\n}\n'
    expect_equal(facts(t, 'a', 3, source)['moves'], [{'place': 'a', 'to': 'b', 'line': 2}])


def test_the_manual_shows_the_real_output(t):
    manual = (ROOT / 'docs/editors.md').read_text()
    t.write('names.nova', re.search(r'```nova\n(.*?)```', manual, re.DOTALL)[1])
    examples = re.findall(r'^\$ novac (inspect .*?)\n(.*?)```', manual, re.DOTALL | re.MULTILINE)
    expect(len(examples) >= 2, 'the examples are gone')
    for command, output in examples:
        expect_equal(t.output_of(t.novac_path, *command.split()), output, command)


def test_bad_questions_get_clear_answers(t):
    t.write('a.nova', SOURCE)
    t.write('broken.nova', 'fn f() {\n    let a: u8 = true;\n}\n')
    for arguments, status, message in [
        ('items', 2, '--at FILE:LINE'), ('items --at a.nova:0', 2, '--at FILE:LINE'),
        ('x --at none.nova:1', 2, 'none.nova'),
        ('items --at a.nova:99', 2, 'fewer lines'), ('items --at a.nova:1', 1, 'not in the body'),
        ('itmes --at a.nova:7', 1, 'did you mean `items`'), ('inner --at a.nova:13', 1, 'no variable `inner`'),
        ('pair.left --at a.nova:7', 2, 'name the variable'), ('a --at broken.nova:2', 1, 'N0205'),
    ]:
        outcome = t.novac('inspect', *arguments.split()).expect_status(status)
        expect(message in outcome.stderr, outcome)


def test_every_exit_of_a_function_with_many_owners_has_its_drops(t):
    owners = ''.join(f'    let {name} = Box.create(1)?;\n' for name in 'abcdefgh')
    source = f'fn f() -> Result<void, AllocError> {{\n{owners}    return Ok();\n}}\n'
    expect_equal([drop['line'] for drop in facts(t, 'a', 3, source)['drops']], list(range(3, 11)))


def test_the_program_is_found_from_the_file(t):
    t.write('package/nova.toml', '[package]\nname = "package"\n')
    for folder in 'package/src', 'loose':
        t.write(f'{folder}/main.nova', 'fn main() {\n    let made = make();\n}\n')
        t.write(f'{folder}/make.nova', 'fn make() -> u16 => 1;\n')
    t.write('package/script.nova', 'fn main() {\n    let made = 1u16;\n}\n')
    for place in 'package/src/main.nova:2', 'loose/main.nova:2:9', 'package/script.nova:2':
        expect(t.output_of(t.novac_path, 'inspect', 'made', '--at', place).startswith('made: u16\n'), place)


def test_variables_of_patterns_and_of_the_compiler(t):
    source = """enum Parcel { Full(String), Empty }
        fn open(parcel: Parcel) {
            match (parcel) {
                Parcel.Full(text) => dalloc(text),
                Parcel.Empty => { }
            }
        }"""
    expect_equal(facts(t, 'text', 4, source)['state'], 'valid')
    expect_equal(len(facts(t, 'parcel', 7, source)['moves']), 1)
    expect_equal(t.output_of(t.novac_path, 'inspect', '--at', 'a.nova:4').split('\n')[0], 'parcel text')
