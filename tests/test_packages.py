"""Packages at work: `new`, dependencies from folders and from git, C files, and `dist`."""
import shutil

from harness import each, expect, expect_equal
from harness.packages import commit, package

PACKAGES = ['git', 'make']
PRINT_NUMBER = 'fn main() { Console.writeLine(base.number()); }\n'


def number(value):
    return f'public fn number() -> i32 => {value};\n'


def run(t, folder, *arguments, **options):
    return t.output_of(t.novac_path, 'run', *arguments, cwd=folder, **options)


def test_new(t):
    t.novac('new', 'déjà vu/my-app/').expect_status(0)
    folder = t.folder / 'déjà vu/my-app'
    t.novac('build', cwd=folder / 'src').expect_status(0)
    expect_equal(t.output_of(folder / 'out/my-app'), 'Hello, world!\n')
    expect_equal(run(t, t.folder, folder), 'Hello, world!\n')
    expect('already exists' in t.novac('new', folder).expect_status(2).stderr, 'a package was overwritten')
    t.novac('new', '1st').expect_status(2)


def test_new_library(t):
    t.novac('new', '--lib', 'sums').expect_status(0)
    for command, status in ('test', 0), ('build', 0), ('run', 2):
        t.novac(command, cwd=t.folder / 'sums').expect_status(status)
    expect((t.folder / 'sums/out/sums.o').is_file(), 'no object was written')


def test_no_package(t):
    expect('nova.toml' in t.novac('build').expect_status(2).stderr, 'the message does not name nova.toml')


def test_diamond(t):
    package(t, 'base', 'public struct Pair<T> { public a: T; public b: T; }\n'
                       'public fn first<T>(pair: borrow Pair<T>) -> borrow T => borrow pair.a;\n' + number(1))
    package(t, 'left-side', 'import base.Pair;\npublic fn make() -> Pair<i32> => Pair { a: 40, b: 0 };\n' + number(2),
            'base = { path = "../base" }')
    app = package(t, 'app', 'import left_side;\nfn main() {\n    let pair = make();\n'
                            '    Console.writeLine(base.first(pair) + number() * base.number());\n}\n',
                  'left-side = { path = "../left-side" }', 'base = { path = "../base" }')
    for arguments in [], ['--release']:
        expect_equal(run(t, app, *arguments), '42\n')


BASE = '''public struct Local { public p: *i32; }
public fn pick<region r>(a: borrow(r) i32, b: borrow i32) -> borrow(r) i32 => a;
public fn wait() { Thread.sleep(1); }
public fn send<T: Send>(value: T) { }
fn secret() { }
'''


@each({code: (code, source) for code, source in {
    'N0310': 'import absent;',
    'N0311': 'import base.absent;',
    'N0312': 'fn f() { base.secret(); }',
    'N0315': 'struct base { }',
    'N0334': 'fn f(local: base.Local) { base.send(local); }',
    'N0240': 'fn f() -> i32 { var a = 1; var b = 2; let r = base.pick(a, b); b = 3; a = 4; return r; }',
    'N0295': '@effects() fn f() { base.wait(); }',
}.items()})
def test_rules_hold_across_packages(t, rule):
    code, source = rule
    package(t, 'base', BASE)
    [error] = t.check(package(t, 'app', source + '\nfn main() { }\n', 'base = { path = "../base" }'))
    expect_equal(error['code'], code)


def test_only_direct_dependencies_are_visible(t):
    package(t, 'base', number(1))
    package(t, 'middle', '', 'base = { path = "../base" }')
    [error] = t.check(package(t, 'app', 'import base;\nfn main() { }\n', 'middle = { path = "../middle" }'))
    expect_equal(error['code'], 'N0310')


def package_with_c(t):
    package(t, 'base', '@header("scale.h")\nextern "C" { fn scaled(x: i32) -> i32; }\n'
                       '/// Safety: any number will do.\npublic fn number() -> i32 { unsafe { return scaled(6); } }\n',
            keys='c = ["c code/it\'s.c"]\ninclude = ["include"]\ncflags = ["-DFACTOR=(3 + 4)"]\nlibraries = ["m"]')
    t.write('base/include/scale.h', 'int scaled(int x);\n')
    t.write("base/c code/it's.c", '#include <scale.h>\nint scaled(int x) { return x * FACTOR; }\n')
    return package(t, 'app', PRINT_NUMBER, 'base = { path = "../base" }')


def test_c_files(t):
    expect_equal(run(t, package_with_c(t)), '42\n')


def test_dist_builds_without_novac(t):
    t.novac('dist', cwd=package_with_c(t)).expect_status(0)
    shutil.move(t.folder / 'app/out/app-1.2.3', t.folder / 'release')
    for name in 'app', 'base':
        shutil.rmtree(t.folder / name)
    t.run('make', '-C', 'release', 'install', f'PREFIX={t.folder}/a prefix').expect_status(0)
    expect_equal(t.output_of(t.folder / 'a prefix/bin/app'), '42\n')


def git_app(t, selector):
    return package(t, 'app', PRINT_NUMBER, f'base = {{ git = "file://{t.folder}/base"{selector} }}')


@each({'default': '', 'branch': ', branch = "main"', 'tag': ', tag = "v1"'})
def test_lock_pins_the_commit(t, selector):
    first = commit(t, package(t, 'base', number(1)), 'v1')
    app = git_app(t, selector)
    expect_equal(run(t, app), '1\n')
    expect(first in (app / 'nova.lock').read_text(), 'the lock lacks the commit')
    second = commit(t, package(t, 'base', number(2)), 'v1')
    shutil.rmtree(app / 'out')
    expect_equal(run(t, app, env={'NOVAC_CACHE': str(t.folder / 'another machine')}), '1\n')
    t.novac('fetch', '--update', cwd=app).expect_status(0)
    expect(second in (app / 'nova.lock').read_text(), 'the pin did not move')
    expect_equal(run(t, app), '2\n')


def test_changed_selector_moves_the_pin(t):
    commits = [commit(t, package(t, 'base', number(value))) for value in (0, 1)]
    for value, name in enumerate(commits):
        expect_equal(run(t, git_app(t, f', rev = "{name[:10]}"')), f'{value}\n')
    expect('no tag `v9`' in t.novac('fetch', cwd=git_app(t, ', tag = "v9"')).expect_status(1).stderr, 'unclear')


def test_offline(t):
    commit(t, package(t, 'base', number(1)))
    app = git_app(t, '')
    expect('--offline' in t.novac('check', '--offline', cwd=app).expect_status(1).stderr, 'unclear')
    t.novac('fetch', cwd=app).expect_status(0)
    for name in 'base', 'app/out':
        shutil.rmtree(t.folder / name)
    expect_equal(run(t, app, '--offline'), '1\n')


def test_damaged_mirror_is_replaced(t):
    commit(t, package(t, 'base', number(1)))
    app, env = git_app(t, ''), {'NOVAC_CACHE': str(t.folder / 'cache')}
    t.novac('fetch', cwd=app, env=env).expect_status(0)
    shutil.rmtree(app / 'out')
    for path in (t.folder / 'cache/git').rglob('*'):
        if path.is_file():
            path.unlink()
            path.write_text('damage')
    expect_equal(run(t, app, env=env), '1\n')


def test_git_package_stays_in_its_repository(t):
    package(t, 'base/inner', number(7))
    commit(t, package(t, 'base', 'public fn number() -> i32 => inner.number();\n', 'inner = { path = "inner" }'))
    app = git_app(t, '')
    expect_equal(run(t, app), '7\n')
    commit(t, package(t, 'base', '', f'inner = {{ path = "{t.folder}/base/inner" }}'))
    expect('inside its repository' in t.novac('fetch', '--update', cwd=app).expect_status(1).stderr, 'it got out')


def test_damaged_lock(t):
    commit(t, package(t, 'base', number(1)))
    app = git_app(t, '')
    t.write('app/nova.lock', '<<<<<<< HEAD\n')
    expect('nova.lock:1:1: error[N0320]' in t.novac('fetch', cwd=app).expect_status(1).stderr, 'not located')
    t.novac('fetch', '--update', cwd=app).expect_status(0)
