"""`novac fix` applies what is certain, and nothing else."""
from harness import each, expect, expect_equal

RUSTY = '''pub struct Token { text: &str, line: int }

fn length(token: &Token) -> usize {
    token.text.length
}

fn weight(line: i32) -> usize {
    match line {
        1 => 0,
        _ => 5,
    }
}

fn main() {
    let mut total: usize = 0;
    let tokens = [Token { text: "né", line: 1 }];
    for token in tokens {
        if let Some(n) = Some(length(&token)) { total += n; }
    }
    total++;
    total += weight(1);
    Console::writeLine(total)
}
'''


@each({'LF': '\n', 'CRLF': '\r\n'})
def test_habits_become_a_program(t, newline):
    path = t.write('main.nova', RUSTY.replace('\n', newline))
    t.novac('fix', path).expect_status(0)
    expect_equal(path.read_bytes().count(newline.encode()), RUSTY.count('\n'), 'the number of lines')
    expect_equal(t.output_of(t.build('--debug', path)), '4\n')


def test_a_guess_is_reported_and_not_applied(t):
    source = 'fn main() { let total = 1; Console.writeLine(totl); }\n'
    path = t.write('main.nova', source)
    expect('did you mean `total`?' in t.novac('fix', path).expect_status(1).stderr, 'no diagnostic')
    expect_equal(path.read_text(), source)


def test_a_valid_file_is_untouched(t):
    path = t.write('main.nova', 'fn  main( ) { }')
    before = path.stat().st_mtime_ns
    expect('applied 0 fixes' in t.novac('fix', path).expect_status(0).stderr, 'no summary')
    expect_equal(path.stat().st_mtime_ns, before)


def test_a_dependency_is_untouched(t):
    t.write('app/nova.toml', '[package]\nname = "app"\n[dependencies]\nparts = { path = "../parts" }\n')
    t.write('parts/nova.toml', '[package]\nname = "parts"\nkind = "library"\n')
    main, part = t.write('app/src/main.nova', 'pub fn main() {}'), t.write('parts/src/lib.nova', 'pub fn f() {}')
    t.novac('fix', 'app').expect_status(1)
    expect_equal((main.read_text(), part.read_text()), ('public fn main() {}', 'pub fn f() {}'))
