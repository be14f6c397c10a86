"""`novac doc`, with its page opened in a browser."""
import re

from harness import expect, expect_equal

PACKAGES = ['chromium']

SOURCE = '''/// A place on the `Grid`. <script>document.title = "taken"</script>
/// <img src=x onerror="document.title = 1"> &amp;
///
/// ```
/// let p = Point { x: 1 }; // </pre><h1>
/// ```
@derive(Equal)
public struct Point {
    /// Columns from the left.
    public x: i32;
    secretField: i32;

    /// Prints the point.
    public fn show(borrow this) { Console.writeLine(this.x); }
    fn secretMethod() {}
}

public struct Grid<T> { cells: Vector<T>; }

impl<T> Grid<T> {
    /// Appends a cell.
    public fn add(borrow mut this, cell: T) { this.cells.push(cell)!; }
}

/// Reads a byte.
/// Safety: `p` is readable.
public unsafe fn peek(p: *u8) -> u8 => p.read();

fn secretFunction() {}
'''


def document(t, *arguments):
    t.write('nova.toml', '[package]\nname = "plane"\nkind = "library"\n')
    t.write('src/lib.nova', SOURCE)
    return t.folder / t.output_of(t.novac_path, 'doc', *arguments).strip()


def browse(t, page, query=''):
    """The page once its script has run."""
    return t.output_of('chromium', '--headless', '--no-sandbox', '--disable-gpu', '--disable-background-networking',
                       '--host-resolver-rules=MAP * ~NOTFOUND', f'--user-data-dir={t.folder}/profile', '--dump-dom',
                       f'{page.as_uri()}{query}')


def entry(html, anchor):
    return re.sub(r'<[^>]*>', '', re.search(rf'id="{re.escape(anchor)}">(.*?)</div>', html, re.DOTALL)[1])


def results(dom):
    return re.findall(r'<a class="result" href="#([^"]*)"', dom)


def test_contents(t):
    html = document(t).read_text()
    expect('secret' not in html and 'secretMethod' in document(t, '--private').read_text(), 'wrong visibility')
    expect('Effects: sleep' in entry(html, 'Point.show'), entry(html, 'Point.show'))
    expect('Effects: alloc with T = i32' in entry(html, 'Grid.add'), entry(html, 'Grid.add'))
    expect('Effects: none' in entry(html, 'peek') and '<p class=safety>Safety: ' in html, entry(html, 'peek'))
    expect('<code><a href="#Grid">Grid</a></code>' in html and 'Equal <b>for</b>' in html, 'no link or no impl')


def test_search_works_and_markup_stays_text(t):
    dom = browse(t, document(t), '?search=columns')
    expect_equal(results(dom), ['Point.x'])
    expect('<title>plane</title>' in dom and '&lt;script&gt;document.title' in dom and '&amp;amp;' in dom, dom)
    expect_equal((dom.count('<script'), dom.count('<img'), dom.count('<h1')), (1, 0, 1), 'the number of elements')


def test_the_library(t):
    page = t.folder / t.output_of(t.novac_path, 'doc', '--library', '-o', 'reference').strip()
    html = page.read_text()
    expect('Effects: alloc' in entry(html, 'Vector.push'), entry(html, 'Vector.push'))
    expect('Effects: none' in entry(html, 'SliceMut.sort'), entry(html, 'SliceMut.sort'))
    dead = set(re.findall(r'href="#([^"]+)"', html)) - set(re.findall(r'id="([^"]+)"', html))
    expect_equal(dead, set(), 'the set of dead links')
    expect_equal(results(browse(t, page, '?search=vector+push'))[0], 'Vector.push')


def test_an_invalid_package_gets_no_page(t):
    t.novac('doc', t.write('main.nova', 'fn f(x: Missing) {}')).expect_status(1)
    expect(not (t.folder / 'doc').exists(), 'wrote a page')
