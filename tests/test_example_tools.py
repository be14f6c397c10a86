"""The example tools give the same results as the programs that they imitate, on real files."""
import gzip
import json
import random
import shutil
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, expect, expect_equal, full

PACKAGES = ['curl', 'gzip', 'grep']
C_LOCALE = {'LC_ALL': 'C'}


def build(t, name, *flags):
    return t.build(*flags, ROOT / f'examples/{name}/{name}.nova', output=name)


def sample(folder, pattern, count):
    """Regular files below the folder, evenly spread over all that there are."""
    paths = sorted(path for path in Path(folder).rglob(pattern) if path.is_file() and not path.is_symlink())
    return paths[::max(1, len(paths) // count)]


def bytes_of(*command):
    return subprocess.run(command, capture_output=True, timeout=300, check=True).stdout


def test_wc(t):
    wc = build(t, 'wc')
    paths = sample('/usr/include', '*.h', 1000) + [t.write('empty', ''), t.write('odd', b'\xff a\x0bb\r\nlast')]
    ours = [line.split() for line in t.output_of(wc, *paths).splitlines()]
    theirs = [line.split() for line in t.output_of('wc', '-l', '-c', *paths, env=C_LOCALE).splitlines()]
    expect_equal([[lines, size, *name] for lines, _, size, *name in ours], theirs)
    expect_equal([int(row[1]) for row in ours[:-1]], [len(path.read_bytes().split()) for path in paths])
    expect_equal(t.output_of(wc, stdin='a b\n').split(), ['1', '2', '4', '-'])
    outcome = t.run(wc, 'missing', '.').expect_status(1)
    expect_equal(outcome.stderr, 'wc: missing: No such file or directory\nwc: .: Is a directory\n')


def test_json_format(t):
    formatter = build(t, 'json-format')
    paths = [ROOT / 'examples/json-format/sample.json', *sample('/usr/share/iso-codes', '*.json', 5)]
    if npm := shutil.which('npm'):
        paths += sample(Path(npm).resolve().parents[1], 'package.json', 100)
    for path in paths:
        expect_equal(json.loads(t.output_of(formatter, path)), json.loads(path.read_bytes()), str(path))
    document = {'a': [1, -2.5e-07, True, None, [], {}], 'é\n': {'b': '"\\'}}
    expect_equal(t.output_of(formatter, stdin='\ufeff' + json.dumps(document)), json.dumps(document, indent=2) + '\n')
    for text in ['', '[1,]', '{"a" 1}', '{"a":1,}', '01', '1.', '"\\x"', '"\\u12é"', '"\n', 'nul', '[] []', '[' * 9999]:
        expect('expected' in t.run(formatter, stdin=text).expect_status(1).stderr, text)
    expect('line 2, column 6: expected a value' in t.run(formatter, stdin='[\n"é", ?]').stderr, 'no position')


def test_grep(t):
    grep = build(t, 'grep')
    t.write('tree/a/binary', b'\xff\x00 size_t\n\nno end size_t')
    (t.folder / 'tree/link').symlink_to('a')
    for text, *paths in [('pthread_mutex', '/usr/include'), ('size_t', '/usr/include/linux/', 'tree'), ('', 'tree')]:
        theirs = t.output_of('grep', '-raHF', text, *paths, env=C_LOCALE)
        expect_equal(sorted(t.output_of(grep, text, *paths).split('\n')), sorted(theirs.split('\n')), text)
    t.run(grep, 'absent', 'tree').expect_status(1)
    expect('missing: No such file' in t.run(grep, 'x', 'missing').expect_status(2).stderr, 'no reason')


def check_gunzip(t, gunzip, count):
    noise = random.Random(1).randbytes(400_000)
    paths = sample('/usr/share', '*.gz', count) + [
        t.write('stored.gz', gzip.compress(noise, 0)), t.write('runs.gz', gzip.compress(noise[:999] * 3000)),
        t.write('members.gz', gzip.compress(b'') + gzip.compress(b'fixed codes') + bytes(5))]
    for start in range(0, len(paths), 500):
        batch = paths[start:start + 500]
        expect(bytes_of(gunzip, *batch) == bytes_of('gzip', '-dc', *batch), f'the bytes differ from {batch[0]} on')


def is_gzip(data):
    try:
        return bool(zlib.decompress(data, 31))
    except zlib.error:
        return False


def test_gunzip(t):
    gunzip = build(t, 'gunzip')
    check_gunzip(t, gunzip, 200)
    whole = gzip.compress((ROOT / 'examples/wc/wc.nova').read_bytes())
    damaged = [whole[:length] for length in range(0, len(whole), 5)]
    damaged += [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1:] for at in range(len(whole))]
    names = [t.write(f'{index}.gz', data).name for index, data in enumerate(damaged)]
    reported = [line.split(': ')[1] for line in t.run(gunzip, *names).expect_status(1).stderr.splitlines()]
    expect_equal(reported, [name for name, data in zip(names, damaged) if not is_gzip(data)])


@full
def test_gunzip_on_every_file(t):
    check_gunzip(t, build(t, 'gunzip'), 10 ** 9)


def test_http_server(t):
    large = random.Random(2).randbytes(1_000_000)
    t.write('site/index.html', '<p>home</p>')
    t.write('site/a é/large.bin', large)
    (t.folder / 'site/link').symlink_to(t.write('outside.txt', 'not served'))
    with subprocess.Popen([build(t, 'http-server'), t.folder / 'site'], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            expect(url.startswith('http://127.0.0.1:'), f'the server printed {url!r}')
            curl = ['curl', '-q', '-sS', '--noproxy', '*', '--path-as-is']
            expect_equal(t.output_of(*curl, url + '?query'), '<p>home</p>')
            head = t.output_of(*curl, '--head', url)
            expect('Content-Length: 11\r\n' in head and 'text/html' in head, head)
            with ThreadPoolExecutor(12) as pool:
                bodies = list(pool.map(lambda _: bytes_of(*curl, url + 'a%20%C3%A9/large.bin'), range(12)))
            expect(bodies == [large] * 12, 'a download differs')
            for status, path, *options in [
                    ('404', 'missing'), ('404', 'index.html/x'), ('403', '../outside.txt'),
                    ('403', '%2e%2e/outside.txt'), ('403', 'link'), ('400', '%zz'), ('400', '%00'),
                    ('405', '', '-d', 'x'), ('431', '', '-H', 'Long: ' + 'x' * 9000)]:
                expect_equal(t.output_of(*curl, '-w', '%{http_code}', *options, url + path), status, path)
        finally:
            server.kill()
