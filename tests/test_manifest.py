"""nova.toml: its spellings, its mistakes, and what a dependency's manifest may not do."""
import json

from harness import each, expect, expect_equal
from harness.packages import package

HEAD = '[package]\nname = "app"\n'
PLAIN = HEAD + '[dependencies]\nbase = { path = "../base" }\n'


def fetch(t, manifest):
    package(t, 'base', '')
    package(t, 'app', '')
    t.write('app/nova.toml', manifest)
    return t.novac('fetch', '--diagnostics-format=json', cwd=t.folder / 'app')


def expect_error(outcome, file, line, text):
    [error] = json.loads(outcome.expect_status(1).stdout)['diagnostics']
    expect_equal((error['code'], error['file'], error['start']['line']), ('N0320', file, line))
    expect(text in error['message'], f'wanted "{text}" in "{error["message"]}"')


@each({
    'plain': PLAIN,
    'Windows': '\ufeff' + PLAIN.replace('\n', '\r\n'),
    'dotted': 'package.name="app"\ndependencies . base . path = "../base"',
    'inline': 'package = { name = "app", sources = ["src",] }\ndependencies = { base.path = "../base" }\n',
    'subtable first': '[dependencies.base]\npath = "../base"\n[dependencies]\n' + HEAD,
    'quoted keys': '''[ "package" ] # c\n'name' = 'app'\n[dependencies."b\\u0061se"]\n\t"path" = '../base'\n''',
    'long strings': HEAD + 'description = """a "b""""\n[dependencies.base]\npath = """\n../\\\n   base"""\n',
    'long list': HEAD + "sources = [ # c\n '''src''' # d\n ,\n]\n[dependencies]\nbase={path='./../base/'}",
})
def test_spelling(t, manifest):
    fetch(t, manifest).expect_status(0)
    expect('name = "base"' in (t.folder / 'app/nova.lock').read_text(), 'the dependency was not read')


@each({
    'empty': ('', 1, 'no `[package]`'),
    'no name': ('[package]\n', 1, 'no `name`'),
    'unknown key': (HEAD + 'verison = "1"\n', 3, 'verison'),
    'unknown table': (HEAD + '[build]\n', 3, 'build'),
    'unknown kind': (HEAD + 'kind = "binary"\n', 3, 'binary'),
    'number': (HEAD + 'version = 1.0\n', 3, 'must be a string'),
    'date': (HEAD + 'version = 1979-05-27 07:32:00\n', 3, 'must be a string'),
    'bare word': (HEAD + 'kind = library\n', 3, 'quotes'),
    'not a list': (HEAD + 'sources = "src"\n', 3, 'list of strings'),
    'not a bool': (HEAD + 'float = "no"\n', 3, '`true` or `false`'),
    'repeated key': (HEAD + '"name" = "b"\n', 3, 'twice'),
    'repeated table': (HEAD + '[package]\n', 3, 'twice'),
    'closed table': ('package = { name = "app" }\npackage.float = false\n', 2, 'twice'),
    'array of tables': ('[[package]]\nname = "app"\n', 1, 'must be a table'),
    'open string': (HEAD + 'version = "1\n', 3, 'not closed'),
    'backslash': (HEAD + 'sources = ["src\\main"]\n', 3, 'backslash'),
    'two pairs': (HEAD + 'float = true trusted = true\n', 3, 'end of the line'),
    'deep': (HEAD + 'c = ' + '[' * 100000, 3, 'nesting'),
    'UTF-16': (PLAIN.encode('utf-16'), 1, 'UTF-8'),
    'zero byte': (HEAD + '\0', 3, 'expected a key'),
    'bad name': ('[package]\nname = "../app"\n', 2, 'name'),
    'missing sources': (HEAD + 'sources = ["code"]\n', 3, '`code` does not exist'),
    'hosted kernel': (HEAD + 'kernel = "cosmoos"\n', 3, 'freestanding'),
    'version only': (HEAD + '[dependencies]\nbase = "1.0"\n', 4, 'path ='),
    'two refs': (HEAD + '[dependencies]\nbase = { git = "../base", tag = "a", rev = "b" }\n', 4, 'only one'),
    'tag on a path': (HEAD + '[dependencies]\nbase = { path = "../base", tag = "a" }\n', 4, 'only with `git`'),
    'missing package': (PLAIN.replace('../base', '../absent'), 4, '../absent/nova.toml'),
    'other name': (PLAIN.replace('base =', 'core ='), 4, 'is named `base`'),
    'itself': (HEAD + '[dependencies]\napp = { path = "." }\n', 4, 'app -> app'),
    'URL that is an option': (HEAD + '[dependencies]\nbase = { git = "--upload-pack=true" }\n', 4, 'not a path'),
    'URL that is a command': (HEAD + '[dependencies]\nbase = { git = "ext::true" }\n', 4, 'not a path'),
})
def test_mistake(t, mistake):
    manifest, line, text = mistake
    expect_error(fetch(t, manifest), 'nova.toml', line, text)


def test_cycle(t):
    package(t, 'b', '', 'c = { path = "../c" }')
    package(t, 'c', '', 'b = { path = "../b" }')
    expect_error(fetch(t, HEAD + '[dependencies]\nb.path = "../b"\n'), '../c/nova.toml', 7, 'b -> c -> b')


def test_conflict(t):
    package(t, 'other/base', '')
    package(t, 'b', '', 'base = { path = "../other/base" }')
    expect_error(fetch(t, PLAIN + 'b.path = "../b"\n'), '../b/nova.toml', 7, 'two different packages')


@each({
    'sources': ('sources = ["../app/src"]', 'outside'),
    'linked source': ('sources = ["linked"]', 'outside'),
    'C file': ('c = ["../stray.c"]', 'outside'),
    'include': ('include = [".."]', 'outside'),
    'library': ('libraries = [":../stray.c"]', 'not the name of a library'),
    **{flag: (f'cflags = ["{flag}"]', 'may not pass')
       for flag in ('-fplugin=a.so', '-Wl,-plugin,a.so', '-B.', '@flags', '-wrapper', '-include', '-I..', '-D')},
})
def test_dependency_is_confined(t, breach):
    keys, text = breach
    t.write('stray.c', '')
    folder = package(t, 'b', '', keys=keys)
    (folder / 'linked').mkdir()
    (folder / 'linked/a.nova').symlink_to('../../app/src/main.nova')
    expect_error(fetch(t, HEAD + '[dependencies]\nb.path = "../b"\n'), '../b/nova.toml', 5, text)


def test_own_manifest_is_not_confined(t):
    fetch(t, HEAD + 'sources = ["../base/src"]\ncflags = ["-Wl,-z,now"]\n').expect_status(0)
