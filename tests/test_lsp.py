"""`novac lsp`, through the protocol and through Neovim, and the extension for VS Code."""
import re
import shutil
import zipfile

from harness import ROOT, expect, expect_equal, full
from language_client import Client, position

PACKAGES = ['neovim', 'npm']

SHAPES = '''/// A place on the plane.
struct Point {
    /// From the left.
    x: i32;
    y: i32;
    private secret: bool;

    fn origin() -> Point => Point { x: 0, y: 0, secret: false };

    /// Moves it.
    fn shift(borrow mut this, dx: i32, dy: i32) { this.x += dx; this.y += dy; }
}

enum Colour { Red, Grey(u8) }
interface Shape { fn area(borrow this) -> i32; }
impl Shape for Point { fn area(borrow this) -> i32 => 0; }
struct Size { width: i32; }
fn consume<T>(value: T) { }
fn gather() -> Vector<Point> { var all = Vector<Point>.create(); all.push(Point.origin())!; return all; }
'''
MAIN = '''fn main() {
    let label = "é😀"; var point = Point.origin(); point.shift(1, 2);
    let points = gather();
    let width = point.x + point.area();
    let size = Size { width };
    match (Colour.Grey(1)) { Colour.Grey(level) => { consume(level); } Colour.Red => { } }
    consume(points);
    let kept = gather();
}
'''


def start(t, *arguments):
    return Client(t.novac_path, *arguments, env=t.session.environment)


def open_program(t, client):
    """Two files of one folder, whose name needs escaping."""
    paths = t.write('a é/main.nova', MAIN), t.write('a é/shapes.nova', SHAPES)
    for path in paths:
        client.open(path)
    return paths


def offset_of(text, place):
    line = sum(len(each) + 1 for each in text.split('\n')[:place['line']])
    return line + len(text[line:].encode('utf-16-le')[:2 * place['character']].decode('utf-16-le'))


def text_of(text, span):
    return text[offset_of(text, span['start']):offset_of(text, span['end'])]


def edited(text, edits):
    for edit in sorted(edits, key=lambda each: -offset_of(text, each['range']['start'])):
        span = edit['range']
        text = text[:offset_of(text, span['start'])] + edit['newText'] + text[offset_of(text, span['end']):]
    return text


def replace(client, path, old, new):
    start = client.texts[path].index(old)
    client.edit(path, start, start + len(old), new)


def test_diagnostics_follow_the_typing(t):
    with start(t) as client:
        main, shapes = open_program(t, client)
        expect_equal(client.diagnostics(main), [])
        replace(client, main, 'point.shift', 'poimt.shift')
        [unknown] = client.diagnostics(main)
        expect_equal((unknown['code'], text_of(client.texts[main], unknown['range'])), ('N0200', 'poimt'))
        [action] = client.ask('codeAction', main, range=unknown['range'], context={'diagnostics': []})
        expect_equal(edited(client.texts[main], action['edit']['changes'][main.as_uri()]), MAIN)

        replace(client, main, 'poimt.shift(1, 2);', 'let x = borrow point.x; point.shift(1, 2); consume(x);')
        [conflict] = client.diagnostics(main)
        expect_equal(conflict['code'], 'N0241')
        expect(len(conflict['relatedInformation']) >= 2, conflict)

        client.open(main, MAIN)
        expect_equal(client.diagnostics(main), [])
        replace(client, shapes, 'fn gather()', 'fn collect()')
        expect_equal([each['code'] for each in client.diagnostics(main)], ['N0200', 'N0200'])
        client.notify('textDocument/didClose', textDocument={'uri': shapes.as_uri()})
        expect_equal(client.diagnostics(main), [])


def test_a_package_gives_the_options_and_dependencies(t):
    t.write('util/nova.toml', '[package]\nname = "util"\nkind = "library"\n')
    helper = t.write('util/src/util.nova', 'public fn helper() { }\nfn hidden() { }\n')
    t.write('driver/nova.toml', '[package]\nname = "driver"\nprofile = "freestanding"\nkernel = "cosmoos"\n'
            '[dependencies]\nutil = { path = "../util" }\n')
    source = 'fn nap() { using off = IrqGuard.enter(); util.helper(); Quiesce.synchronize(); }\n'
    path = t.write('driver/src/deep/nap.nova', source)
    with start(t) as client:
        client.open(path)
        expect_equal([each['code'] for each in client.diagnostics(path)], ['N0295'])
        expect_equal(client.ask('definition', path, source.index('helper'))['uri'], helper.as_uri())
        expect_equal([item['label'] for item in client.ask('completion', path, source.index('helper'))['items']],
                     ['helper'])
        expect('outside the package' in client.ask('rename', path, source.index('helper'), newName='aid'), 'renamed')


def test_a_large_program_gets_its_effects_checked_in_a_pause(t):
    t.write('big/filler.nova', ''.join(f'fn filler{i}() -> u32 => {i};\n' for i in range(12000)))
    path = t.write('big/main.nova', '@effects() fn quiet() { Console.flush(); }\nfn main() { }\n')
    with start(t) as client:
        client.open(path)
        expect_equal(client.diagnostics(path), [])
        expect_equal([each['code'] for each in client.diagnostics(path)], ['N0295'])


def test_hover_and_definition(t):
    with start(t) as client:
        main, shapes = open_program(t, client)
        for text, wanted, definition in [
            ('point.shift', ['point: Point'], (MAIN, 'point =')),
            ('shift', ['fn shift(borrow mut this, dx: i32, dy: i32)\n', 'Effects: none', 'Moves it.'],
             (SHAPES, 'shift')),
            ('gather', ['Effects: alloc'], (SHAPES, 'gather')),
            ('Point', ['struct Point\n', 'A place on the plane.'], (SHAPES, 'Point')),
            ('x + ', ['x: i32', 'From the left.'], (SHAPES, 'x: i32')),
            ('Grey(level', ['Colour.Grey(u8)'], (SHAPES, 'Grey')),
            ('level); }', ['level: u8'], (MAIN, 'level')),
        ]:
            hover = client.ask('hover', main, MAIN.index(text))
            expect(hover and all(part in hover['contents']['value'] for part in wanted), f'{text}: {hover}')
            location = client.ask('definition', main, MAIN.index(text))
            expect_equal((location['uri'], location['range']['start']),
                         ((main if definition[0] == MAIN else shapes).as_uri(),
                          position(definition[0], definition[0].index(definition[1]))), text)
        location = client.ask('definition', shapes, SHAPES.index('push'))
        library = t.folder / location['uri'].removeprefix('file://')
        expect_equal(text_of(library.read_text(), location['range']), 'push')
        expect_equal(client.ask('hover', main, MAIN.index('"é') + 1), None)


def test_references_and_rename(t):
    with start(t) as client:
        main, shapes = open_program(t, client)

        def count(path, text):
            return len(client.ask('references', path, client.texts[path].index(text),
                                  context={'includeDeclaration': True}))

        def renamed(path, text, name):
            result = client.ask('rename', path, client.texts[path].index(text), newName=name)
            return result if isinstance(result, str) else [
                edited(client.texts[each], result['changes'].get(each.as_uri(), [])) for each in (main, shapes)]

        expect_equal([count(main, 'point ='), count(main, 'x +'), count(main, 'area'), count(shapes, 'T>')],
                     [4, 4, 3, 2])
        expect_equal(len(client.ask('documentHighlight', main, MAIN.index('gather'))), 2)
        for old, new in [('Point', 'Spot'), ('area', 'extent'), ('Grey', 'Shade'), ('point', 'p')]:
            expect_equal(renamed(main, old, new), [re.sub(rf'\b{old}\b', new, text) for text in (MAIN, SHAPES)], old)
        expect('let w = point.x' in (text := renamed(main, 'width', 'w')[0]) and 'Size { width: w }' in text, text)
        expect('let width =' in (text := renamed(shapes, 'width', 'w')[0]) and 'Size { w: width }' in text, text)
        for path, old, new, refusal in [(main, 'point', 'fn', 'identifier'), (main, 'point', 'label', 'would break'),
                                        (main, 'gather', 'consume', 'would break'), (shapes, 'push', 'add', 'outside')]:
            expect(refusal in renamed(path, old, new), f'{old} was renamed to {new}')


def test_completion_in_broken_code(t):
    with start(t) as client:
        main, _ = open_program(t, client)
        for typed, wanted, unwanted in [
            ('point.|', 'x y shift area', 'origin secret main'),
            ('points.|\n    let next = 1;', 'push length sort', 'create x'),
            ('if (points[0].sh| ', 'shift', 'x'),
            ('consume($"{label} {point.|} and");', 'x', 'label'),
            ('let other = Point.|', 'origin', 'shift x'),
            ('match (Colour.Red) { Colour.| }', 'Red Grey', 'origin'),
            ('let other = Point { x: 1, | };', 'y', 'point'),
            ('{ let inner = 1; } for (each in points) { while (true) { consume((1, |', 'each point gather Vector if',
             'inner kept'),
            ('let twice = (n: i32) => n * po|', 'point points Point', 'label'),
            ('let text: Str|', 'String StringView', 'size'),
        ]:
            text = MAIN.replace('    consume(points);', f'    {typed}')
            client.open(main, text.replace('|', ''))
            labels = {item['label'] for item in client.ask('completion', main, text.index('|'))['items']}
            expect(labels >= set(wanted.split()) and not labels & set(unwanted.split()), f'{typed}: {sorted(labels)}')
        for text, wanted in [('fn main() { }\nfn f(p: Poi|', 'Point'), ('@cont|\nfn main() { }', 'context')]:
            client.open(main, text.replace('|', ''))
            expect(wanted in [item['label'] for item in client.ask('completion', main, text.index('|'))['items']], text)
        client.open(main, 'fn main() { } // poi')
        expect_equal(client.ask('completion', main, len(client.texts[main])), None)


def open_at_cursor(client, path, text):
    client.open(path, text.replace('|', ''))
    return text.index('|')


def test_completion_through_owners_and_in_unclosed_code(t):
    with start(t) as client:
        main, _ = open_program(t, client)
        for text, first in [
            ('fn f(shape: Box<dyn Shape>) { shape.| }', ['area']),
            ('fn f(text: StringView) { text[1..].starts| }', ['startsWith']),
            ('fn f(c: Colour) { match (c) { Colour.Grey(level) if (leve|', ['level']),
            ('impl Size {\n    fn double(borrow this) { this.|', ['width']),
            ('struct Word<region text> { letters: StringView<tex|>; }', ['text']),
            ('fn f(size: Size) { size.| }', ['width']),
            ('fn f(size: Size) { consume((1, 2; let same = size; same.| }', ['width']),
            ('fn f(size: Size) {\n    if (true) { }\n    consume(1,\n    let same = size;\n    same.|\n}', ['width']),
            ('fn f() { let c = Co| }', ['Colour']),
            ('fn f() { let si| }', []),
        ]:
            items = client.ask('completion', main, open_at_cursor(client, main, text))['items']
            items = [item for item in items if item['label'] != 'consume']
            expect_equal([item['label'] for item in sorted(items, key=lambda item: item['sortText'])][:1], first, text)


def test_hover_over_every_kind_of_name(t):
    with start(t) as client:
        main, _ = open_program(t, client)
        for text, wanted in [
            ('fn f<T: Shape + Clone>(shape: |T) { }', 'T: Shape + Clone\n'),
            ('struct Word<region text> { letters: StringView<|text>; }', 'region text\n'),
            ('fn f(text: String|View) { }', 'UTF-8'),
            ('struct Noisy { n: u8; drop { consume(|this.n); } }', '\nthis: borrow mut Noisy'),
            ('fn f(size: Size) {\n    let sum = size.wi|dth +\n}', 'width: i32'),
            ('fn f() {\n    if (true) { gat|her(\n}', 'Effects: alloc'),
            ('fn f() { var all = gather(); let _ = all.p|op(); }', 'Takes the last element.'),
        ]:
            hover = client.ask('hover', main, open_at_cursor(client, main, text))
            expect(hover and wanted in hover['contents']['value'] and 'Safety' not in str(hover), f'{text}: {hover}')
        cursor = open_at_cursor(client, main, 'fn f() {\n    consume(lat|er(), \n    let a = 1;\n}\nfn later() { }')
        expect_equal(client.ask('definition', main, cursor)['range']['start'], {'line': 4, 'character': 3})


def test_rename_reaches_regions(t):
    with start(t) as client:
        main, _ = open_program(t, client)
        for text in ['struct Word<region |old> { a: StringView<old>; fn get(this) -> StringView<old> => this.a; }',
                     'fn pick(|old: borrow u8, other: borrow u8) -> borrow(old) u8 => old;']:
            result = client.ask('rename', main, open_at_cursor(client, main, text), newName='fresh')
            expect_equal(edited(client.texts[main], result['changes'][main.as_uri()]),
                         text.replace('|', '').replace('old', 'fresh'))


def test_signature_help_inside_literals_and_for_variants(t):
    with start(t) as client:
        main, _ = open_program(t, client)
        for typed, wanted in [('Point.origin().shift(1, 23|', 'dy: i32'), ('consume("a, b|', 'value: T'),
                              ('let c = Colour.Grey(|', 'u8')]:
            found = client.ask('signatureHelp', main, open_at_cursor(client, main, f'fn f() {{\n    {typed}\n}}'))
            expect_equal(found['signatures'][0]['parameters'][found['activeParameter']]['label'], wanted)


def test_drop_hints_stand_at_the_returns(t):
    boxes = ''.join(f'    let {name} = Box.create(1)?;\n' for name in 'abcdef')
    text = f'fn f() -> Result<void, AllocError> {{\n{boxes}    return Ok();\n}}\n'
    path = t.write('a.nova', text)
    with start(t) as client:
        client.open(path)
        hints = client.ask('inlayHint', path, range={'start': position(text, 0), 'end': position(text, len(text))})
        expect_equal([(hint['position']['line'], hint['label']) for hint in hints if 'drop' in hint['label']],
                     [(7, 'drop f, e, d, c, b, a')])


def test_a_broken_manifest_is_the_only_diagnostic(t):
    t.write('app/nova.toml', '[package]\nname = "app"\n[dependencies]\nutil = { path = "../util" }\n')
    path = t.write('app/src/main.nova', 'fn main() { util.helper(); util.helper(); }\n')
    with start(t) as client:
        client.open(path)
        [cause] = client.diagnostics(path)
        expect('util/nova.toml' in cause['message'], cause)
        t.write('util/nova.toml', '[package]\nname = "util"\nkind = "library"\n')
        t.write('util/src/util.nova', 'public fn helper() { }\n')
        client.notify('workspace/didChangeWatchedFiles', changes=[])
        expect_equal(client.diagnostics(path), [])


def test_signatures_symbols_hints_and_layout(t):
    with start(t) as client:
        main, shapes = open_program(t, client)
        whole = {'start': position(MAIN, 0), 'end': position(MAIN, len(MAIN))}
        hints = [{'range': {'start': hint['position'], 'end': hint['position']}, 'newText': f'«{hint["label"]}»'}
                 for hint in client.ask('inlayHint', main, range=whole)]
        for part in ['label«: StringView»', 'var point«: Point»', 'level«: u8»',
                     'consume(«move»points)', '}«drop kept»']:
            expect(part in edited(MAIN, hints), edited(MAIN, hints))

        point, *_ = symbols = client.ask('documentSymbol', shapes)
        expect_equal([each['name'] for each in symbols[:4]], ['Point', 'Colour', 'Shape', 'impl Shape for Point'])
        expect_equal([each['name'] for each in point['children']], ['x', 'y', 'secret', 'origin', 'shift'])
        expect_equal([each['name'] for each in client.request('workspace/symbol', query='shft')['result']],
                     ['Point.shift'])

        client.open(main, 'fn main() {\n    Point.origin().shift(min(1, 2), \n}\n')
        signature = client.ask('signatureHelp', main, client.texts[main].index('\n}'))
        expect_equal(signature['signatures'][0]['parameters'][signature['activeParameter']]['label'], 'dy: i32')

        client.open(main, 'fn   main( ){\nconsume( 1 );\n}')
        expect_equal(edited(client.texts[main], client.ask('formatting', main)), 'fn main() {\n    consume(1);\n}\n')


def test_malformed_messages_leave_it_running(t):
    with start(t) as client:
        main, _ = open_program(t, client)
        for body in [b'', b'{', b'[1]', b'"\xff"', b'{"id": 1}', b'[' * 100000]:
            client.send_bytes(body)
            while 'error' not in client.receive():
                pass
        client.input.write(b'Content-Length: nonsense\r\n\r\n{"left": "over"}')
        expect_equal(client.request('no/such')['error']['code'], -32601)
        methods = 'hover definition references rename completion signatureHelp inlayHint codeAction formatting'.split()
        for place in [None, 'x', {'line': -1, 'character': 2**62}, {'line': 2**40, 'character': -5},
                      {'line': 1, 'character': 19}]:
            for document in [{'uri': main.as_uri()}, {'uri': 'file:///none'}, 7]:
                for method in methods:
                    client.request(f'textDocument/{method}', textDocument=document, position=place,
                                   range={'start': place, 'end': place})
                client.notify('textDocument/didChange', textDocument=document,
                              contentChanges=[None, {'range': {'start': place}, 'text': '\0'}])
        client.notify('textDocument/didOpen', textDocument={'uri': 'untitled:1', 'text': 'fn f() -> u8 => true;'})
        while 'untitled:1' not in client.published:
            client.receive()
        expect_equal([each['code'] for each in client.published['untitled:1']['diagnostics']], ['N0205'])


def ask_about_prefixes(t, texts, step):
    path = t.folder / 'prefix.nova'
    with start(t, '--kernel', 'host') as client:
        for index, text in enumerate(texts):
            for end in range(index * 397 % step, len(text) + 1, step):
                client.open(path, text[:end])
                try:
                    client.diagnostics(path)
                    client.ask('completion', path, end)
                    client.ask('inlayHint', path, range={'start': position(text, 0), 'end': position(text, end)})
                except RuntimeError as error:
                    raise RuntimeError(f'{error}, given:\n{text[:end]}') from None


def test_prefixes_of_a_program_leave_it_running(t):
    ask_about_prefixes(t, [SHAPES + MAIN], 7)


@full
def test_prefixes_of_every_case_leave_it_running(t):
    """A different sample of each file; `NOVA_PREFIX_STEP=1` takes them all."""
    texts = [path.read_text(errors='replace') for path in sorted((ROOT / 'tests').rglob('*.nova'))]
    ask_about_prefixes(t, texts, int(t.session.environment.get('NOVA_PREFIX_STEP', 1999)))


def test_neovim_as_the_client(t):
    t.write('project/shapes.nova', SHAPES)
    main = t.write('project/main.nova', MAIN)
    output = t.output_of('nvim', '--headless', '--clean', '-n', '--cmd', f'set runtimepath+={ROOT}/editors/neovim',
                         '--cmd', 'let g:nova_command = [$NOVAC, "lsp"]', main,
                         '-S', ROOT / 'tests/editors/session.lua',
                         env={'NOVAC': str(t.novac_path), 'XDG_STATE_HOME': str(t.folder)})
    expect_equal(output, 'syntax: novaKeyword\nerror: poimt\nfixed: 0\ncompletion: shift\ndefinition: shapes.nova:11\n'
                 'renamed: point.slide(1, 2);\n')


@full
def test_the_extension_is_packaged(t):
    folder = shutil.copytree(ROOT / 'editors/vscode', t.folder / 'vscode',
                             ignore=shutil.ignore_patterns('node_modules'))
    for command in (['ci', '--no-audit', '--no-fund'], ['test'], ['run', 'package']):
        t.output_of('npm', *command, cwd=folder, timeout=600)
    names = set(zipfile.ZipFile(folder / 'nova.vsix').namelist())
    expect(names >= {'extension/dist/extension.js', 'extension/nova.tmLanguage.json'}, names)
