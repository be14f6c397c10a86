"""`novac fmt`: one style, the same tokens and comments, and stable."""
import re
import shutil
from random import Random

from harness import ROOT, each, expect, expect_equal, read_tree

UNTIDY = (ROOT / 'tests/format/untidy.nova').read_text()
TIDY = (ROOT / 'tests/format/tidy.nova').read_text()
# Coarse enough to be independent of novac's lexer: strings and comments are whole, and the rest is single words.
PIECE = re.compile(r'''""".*?"""|\$"[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|//[^\n]*|/\*.*?\*/|\s+|[\w.]+|.''',
                   re.DOTALL)


def formatted(t, source):
    return t.output_of(t.novac_path, 'fmt', '-', stdin=source)


def substance(data):
    return b''.join(data.split())


def expect_stable_and_faithful(t, folder):
    before = read_tree(folder)
    t.novac('fmt', folder).expect_status(0)
    for name, data in read_tree(folder).items():
        expect(substance(data) == substance(before[name]), f'{name} changed in more than white space')
    t.novac('fmt', '--check', folder).expect_status(0)


def test_style(t):
    expect_equal(formatted(t, UNTIDY), TIDY)
    expect_equal(formatted(t, TIDY), TIDY)


@each({'CRLF': ('', '\r\n'), 'byte order mark': ('\ufeff', '\n')})
def test_encoding_is_kept(t, encoding):
    mark, newline = encoding
    expect_equal(formatted(t, mark + UNTIDY.replace('\n', newline)), mark + TIDY.replace('\n', newline))


@each({'empty': ('', ''), 'blank': ('\n\n', ''), 'only a comment': ('\n  // é  ', '// é\n')})
def test_files_without_items(t, case):
    expect_equal(formatted(t, case[0]), case[1])


def test_check_lists_files_and_writes_nothing(t):
    t.write('a.nova', UNTIDY)
    t.write('b.nova', TIDY)
    expect_equal(t.novac('fmt', '--check', 'a.nova', 'b.nova').expect_status(1).stdout, 'a.nova\n')
    expect_equal((t.folder / 'a.nova').read_text(), UNTIDY)


def test_a_broken_file_is_left_alone(t):
    source = 'fn  main( ) { let x = ; }'
    broken, whole = t.write('broken.nova', source), t.write('whole.nova', 'fn  f( ){ }')
    expect('broken.nova:1:23: error[N0102]' in t.novac('fmt', '.').expect_status(1).stderr, 'no diagnostic')
    expect_equal((broken.read_text(), whole.read_text()), (source, 'fn f() {}\n'))


def test_a_package_is_formatted_through_links_with_modes_kept(t):
    t.write('nova.toml', '[package]\nname = "app"\n')
    main = t.write('src/main.nova', 'fn  main( ){ }')
    main.chmod(0o640)
    t.novac('fmt').expect_status(0)
    expect_equal((main.read_text(), main.stat().st_mode & 0o777), ('fn main() {}\n', 0o640))
    link = t.folder / 'link.nova'
    link.symlink_to(t.write('target.txt', 'fn  f( ){ }'))
    t.novac('fmt', link).expect_status(0)
    expect(link.is_symlink() and link.read_text() == 'fn f() {}\n', 'the link was replaced')


@each({'library': 'lib', 'examples': 'examples'})
def test_the_project_is_formatted(t, folder):
    outcome = t.novac('fmt', '--check', *sorted((ROOT / folder).rglob('*.nova')))
    expect(outcome.status == 0, f'run `novac fmt` on:\n{outcome.stdout}{outcome.stderr}')


def parsable_sources():
    paths = [path for folder in ('tests', 'lib', 'bench') for path in sorted((ROOT / folder).rglob('*.nova'))]
    return [path for path in paths if not path.name.startswith('reject-') and b'// error[' not in path.read_bytes()]


def test_every_program_keeps_its_tokens(t):
    for number, path in enumerate(parsable_sources()):
        shutil.copy(path, t.folder / f'{number}-{path.name}')
    expect_stable_and_faithful(t, t.folder)


def scatter(source, random, fillers):
    """Puts fillers where the source has white space, and after opening brackets."""
    pieces = []
    for piece in PIECE.findall(source):
        is_gap = (piece.isspace() or piece in '([,') and pieces and pieces[-1] not in ('}', 'break', 'continue')
        pieces.append(piece + random.choice(fillers) if is_gap and random.random() < 0.15 else piece)
    return ''.join(pieces)


@each({
    'comments': [' /* odd */ ', ' // odd\n', '\n// odd\n', '\n\n/* odd */ ', '/* two\nlines */', '/* a */ /* b */\n'],
    'line breaks': ['\n', '\n\n\n', '\t'],
})
def test_odd_layouts(t, fillers):
    random = Random(1)
    for number, path in enumerate(parsable_sources()):
        t.write(f'{number}-{path.name}', scatter(path.read_text(), random, fillers))
    expect_stable_and_faithful(t, t.folder)


def test_long_lines_are_wrapped(t):
    terms = [f'value{n}' for n in range(20_000)]
    for number, value in enumerate([' + '.join(terms), ' && '.join(terms), f'[{", ".join(terms)}]',
                                    ' else '.join(f'if ({term}) {{ 1 }}' for term in terms) + ' else { 0 }']):
        t.write(f'{number}.nova', f'fn f() {{ let x = {value}; }}')
    expect_stable_and_faithful(t, t.folder)
    expect(all(len(line) <= 120 for data in read_tree(t.folder).values() for line in data.split(b'\n')), 'too long')
