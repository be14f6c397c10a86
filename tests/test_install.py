"""Getting novac onto a machine: with a bare C compiler, from git, and from a release."""
import re
import shutil

from harness import ROOT, each, expect, expect_equal, full
from harness.packages import commit, package

PACKAGES = ['gcc', 'clang', 'musl-tools', 'make', 'git', 'man-db', 'zsh', 'fish']
BUILD_SECONDS = 900


def copy_sources(t):
    for name in 'src', 'lib', 'runtime', 'tools', 'docs':
        shutil.copytree(ROOT / name, t.folder / 'novac' / name)
    shutil.copy(ROOT / 'Makefile', t.folder / 'novac')
    return t.folder / 'novac'


@full
@each({'gcc': 'gcc', 'clang': 'clang', 'musl': 'musl-gcc -static', 'no threads': 'gcc -DNOVAC_NO_THREADS'})
def test_bootstrap(t, compiler):
    """Runs the commands of the manual, unoptimised to save time."""
    [script] = re.findall(r'```sh\n(cc .*?)```', (ROOT / 'docs/installing.md').read_text(), re.DOTALL)
    script = re.sub(r'^cc ', compiler + ' ', script, flags=re.MULTILINE).replace('-O2', '-O0')
    if 'NO_THREADS' in compiler:
        script = script.replace('-pthread', '')
    folder = copy_sources(t)
    t.run('sh', '-ec', script, cwd=folder, timeout=BUILD_SECONDS).expect_status(0)
    t.write('a.nova', 'fn main() { Console.writeLine(String.of($"{6 * 7}")!); }\n')
    expect_equal(t.output_of(folder / 'novac', 'run', '--cc', compiler, 'a.nova'), '42\n')


@full
@each({'clone': False, 'tarball': True})
def test_install(t, from_tarball):
    origin, source = copy_sources(t), t.folder / 'source'
    commit(t, origin)
    if from_tarball:
        t.run('make', '-C', origin, 'dist').expect_status(0)
        name = t.output_of(t.novac_path, '--version').strip().replace(' ', '-')
        t.run('tar', '-xzf', origin / f'build/{name}.tar.gz').expect_status(0)
        (t.folder / name).rename(source)
    else:
        t.run('git', 'clone', '-q', f'file://{origin}', source).expect_status(0)
    prefix = t.folder / 'a prefix'
    t.run('make', '-C', source, 'install', 'CFLAGS=-O0', f'PREFIX={prefix}', timeout=BUILD_SECONDS).expect_status(0)
    for folder in origin, source:
        shutil.rmtree(folder)
    installed = t.using(prefix / 'bin/novac')
    installed.novac('new', '--lib', 'sums').expect_status(0)
    commit(t, t.folder / 'sums', 'v1')
    app = package(t, 'app', 'fn main() { Console.writeLine(sums.add(40, 2)); }\n',
                  f'sums = {{ git = "file://{t.folder}/sums", tag = "v1" }}')
    expect_equal(t.output_of(installed.novac_path, 'run', cwd=app), '42\n')
    page = t.run('man', '--warnings', '-l', prefix / 'share/man/man1/novac.1').expect_status(0)
    expect('--release' in page.stdout and not page.stderr, page)
    t.run('zsh', '-n', prefix / 'share/zsh/site-functions/_novac').expect_status(0)
    offered = t.output_of('fish', '--no-config', '-c', 'source $argv[1]; complete -C "novac build --rel"',
                          prefix / 'share/fish/vendor_completions.d/novac.fish')
    expect(offered.startswith('--release'), offered)
