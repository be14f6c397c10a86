"""The command line: statuses, streams, messages about the environment, and awkward files."""
import json
import re
import shutil

from harness import each, expect, expect_equal

HELLO = 'fn main() { Console.writeLine("hello"); }\n'
USE_AFTER_MOVE = '''struct Token { drop { } }
fn take(token: Token) { }
fn main() {
    let token = Token { };
    take(token);
    take(token);
}
'''
AWKWARD_PATH = 'déjà vu/it\'s "$HOME" %s??/naïve;.nova'


def expect_complaint(outcome, cause):
    outcome.expect_status(1, 2)
    expect(cause in outcome.stderr and not outcome.stdout, f'wanted a message that names {cause}, but {outcome}')


def test_help(t):
    text = t.output_of(t.novac_path, '--help')
    for word in ('check', 'build', 'run', '--emit', '--release', '--cc'):
        expect(word in text, f'--help does not mention {word}')


def test_version(t):
    text = t.output_of(t.novac_path, '--version')
    expect(re.fullmatch(r'novac \d+\.\d+\.\d+\n', text), f'--version printed {text!r}')


@each({
    'no command': ([], 'novac'),
    'unknown command': (['biuld', 'a.nova'], 'biuld'),
    'unknown option': (['check', '--frobnicate', 'a.nova'], '--frobnicate'),
    'missing value': (['build', 'a.nova', '-o'], '-o'),
    'bad --emit': (['build', '--emit', 'pascal', 'a.nova'], 'pascal'),
    'bad --profile': (['check', '--profile', 'cosy', 'a.nova'], 'cosy'),
    'bad -j': (['check', '-j', 'many', 'a.nova'], 'many'),
    'bad format': (['check', '--diagnostics-format=xml', 'a.nova'], 'xml'),
})
def test_misuse(t, misuse):
    arguments, cause = misuse
    t.write('a.nova', HELLO)
    expect_complaint(t.novac(*arguments).expect_status(2), cause)


def test_missing_file(t):
    outcome = t.novac('check', 'absent.nova')
    expect_complaint(outcome, 'absent.nova')
    expect_complaint(outcome, 'No such file')


def test_unreadable_file(t):
    (t.folder / 'loop.nova').symlink_to('loop.nova')  # permissions would not stop root
    outcome = t.novac('check', 'loop.nova')
    expect_complaint(outcome, 'loop.nova')
    expect_complaint(outcome, 'symbolic links')


def test_unwritable_output(t):
    t.write('a.nova', HELLO)
    expect_complaint(t.novac('build', '--emit', 'c', 'a.nova', '-o', 'a.nova/out'), 'a.nova/out')


def test_no_c_compiler(t):
    t.write('a.nova', HELLO)
    expect_complaint(t.novac('build', '--cc', 'absent-cc', 'a.nova', '-o', 'a'), 'absent-cc')
    bare = {'PATH': str(t.folder), 'CC': 'cc'}
    expect_complaint(t.novac('build', 'a.nova', '-o', 'a', env=bare), 'C compiler')
    t.novac('check', 'a.nova', env=bare).expect_status(0)
    t.novac('build', '--emit', 'c', 'a.nova', '-o', 'c', env=bare).expect_status(0)


def test_run_passes_arguments_and_status(t):
    t.write('a.nova', 'fn main() -> i32 { Console.writeLine(Process.argument(2) ?? "none"); return 42; }\n')
    outcome = t.novac('run', 'a.nova', '--', '--help', 'two words').expect_status(42)
    expect_equal(outcome.stdout, 'two words\n')


def test_files_form_one_package(t):
    t.write('a.nova', 'fn main() { Console.writeLine(answer()); }\n')
    t.write('b.nova', 'fn answer() -> i32 => 42;\n')
    expect_equal(t.output_of(t.novac_path, 'run', 'a.nova', 'b.nova'), '42\n')


def test_emitted_c_builds_alone(t):
    folder = t.emit_c(t.write('a.nova', HELLO))
    t.run('cc', '-I', folder, *folder.glob('*.c'), '-lm', '-pthread', '-o', 'a').expect_status(0)
    expect_equal(t.output_of('./a'), 'hello\n')


def test_failed_build_keeps_the_old_output(t):
    old = t.write('a', 'old')
    t.novac('build', t.write('a.nova', USE_AFTER_MOVE), '-o', old).expect_status(1)
    expect_equal(old.read_text(), 'old')


def test_text_diagnostics(t):
    t.write('a.nova', USE_AFTER_MOVE)
    outcome = t.novac('check', 'a.nova').expect_status(1)
    expect(outcome.stderr.startswith('a.nova:6:10: error[N0250]: ') and 'take(token);' in outcome.stderr, outcome)
    expect('\x1b' not in outcome.stderr, 'colour went to a file')
    expect_equal(outcome.stdout, '')


def test_json_diagnostics(t):
    t.write('a.nova', USE_AFTER_MOVE)
    outcome = t.novac('check', '--diagnostics-format=json', 'a.nova').expect_status(1)
    expect_equal(outcome.stderr, '')
    [error] = json.loads(outcome.stdout)['diagnostics']
    expect_equal(set(error), {'code', 'severity', 'message', 'file', 'start', 'end', 'labels', 'notes', 'fixes'})
    expect_equal([error[key] for key in ('code', 'severity', 'file', 'start', 'end')],
                 ['N0250', 'error', 'a.nova', {'line': 6, 'column': 10}, {'line': 6, 'column': 15}])
    for label in error['labels']:
        expect_equal(set(label), {'message', 'file', 'start', 'end'})
    expect(any(label['start']['line'] == 5 for label in error['labels']), 'no label shows the move')


def test_json_fix_mends_the_program(t):
    line = 'fn main() { let mut n = 1; n += 1; Console.writeLine(n); }'
    [error] = t.check(t.write('a.nova', line))
    expect(error['fixes'], f'no fix for `let mut`: {error}')
    for edit in sorted(error['fixes'][0]['edits'], key=lambda edit: -edit['start']['column']):
        line = line[:edit['start']['column'] - 1] + edit['text'] + line[edit['end']['column'] - 1:]
    expect_equal(t.check(t.write('a.nova', line)), [])


def test_dump_nir(t):
    t.write('a.nova', 'fn triple(n: i32) -> i32 => n * 3;\nfn main() { let _ = triple(2); }\n')
    expect('triple' in t.output_of(t.novac_path, 'check', '--dump-nir', 'a.nova'), 'the dump lacks `triple`')


def test_lint(t):
    path = t.write('a.nova', 'fn main() { var n = 1; Console.writeLine(n); }\n')
    expect_equal(t.check(path), [])
    expect_equal([(found['code'], found['severity']) for found in t.check('--lint', path)], [('N0362', 'warning')])


def test_timings(t):
    lines = t.novac('check', '--timings', t.write('a.nova', HELLO)).expect_status(0).stderr.splitlines()
    expect(lines and all(re.fullmatch(r'phase .+ [\d.]+', line) for line in lines), f'--timings printed {lines}')


@each({'hosted': [], 'freestanding': ['--profile', 'freestanding'],
       'kernel': ['--profile', 'freestanding', '--kernel', 'host']})
def test_library_bodies(t, flags):
    expect_equal(t.check('--check-library', *flags, t.write('a.nova', '' if flags else HELLO)), [])


@each({'LF': '\n', 'CRLF': '\r\n', 'CR': '\r'})
def test_bom_and_line_ends(t, line_end):
    def write(text):
        return t.write('a.nova', '\ufeff' + text.replace('\n', line_end))

    [error] = t.check(write(USE_AFTER_MOVE))
    expect_equal(error['start'], {'line': 6, 'column': 10})
    program = write('// A comment.\nfn main() {\n\tConsole.writeLine("""\n\t\tone\n\t\ttwo\n\t\t""");\n}\n')
    expect_equal(t.output_of(t.novac_path, 'run', program), 'one\ntwo\n')


def test_awkward_paths(t):
    t.write(AWKWARD_PATH, USE_AFTER_MOVE)
    expect_equal(t.check(AWKWARD_PATH)[0]['file'], AWKWARD_PATH)
    t.write(AWKWARD_PATH, 'fn main() { panic("stop"); }\n')
    outcome = t.run(t.build(AWKWARD_PATH, output='déjà vu/mon été')).expect_status(134)
    expect(f'nova panic: stop at {AWKWARD_PATH}:1:' in outcome.stderr, outcome)


def test_an_argument_without_dashes_gets_a_hint(t):
    outcome = t.novac('run', t.write('a.nova', 'fn main() { }'), '3').expect_status(2)
    expect('go after `--`' in outcome.stderr, outcome)


@each({'lsp': ('lsp', 'libjansson-dev'), 'bind': ('bind zlib.h', 'libclang-dev')})
def test_a_missing_companion_names_its_package(t, case):
    command, package = case
    alone = shutil.copy(t.novac_path, t.folder / 'novac')
    outcome = t.run(alone, *command.split(), env={'PATH': str(t.folder)}).expect_status(1)
    expect(package in outcome.stderr, outcome)
