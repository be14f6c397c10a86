"""novac among other tools: make, ninja, ccache, distcc, TinyCC, a terminal and a shell."""
import os
import pty
import re
import select
import shlex
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

from generator import generate
from harness import each, expect, expect_equal, read_tree
from harness.packages import compiled_units, package

PACKAGES = ['make', 'ninja-build', 'ccache', 'distcc', 'tcc', 'bash']
USES_HEADER = ('@header("a $#1.h") extern "C" { fn number() -> i32; }\n'
               '/// Safety: it only gives a number.\nfn main() { unsafe { Console.writeLine(number()); } }\n')
HELLO = 'fn main() { Console.writeLine("hello"); }\n'


def write_header(t, value):
    t.write('my code/a $#1.h', f'static inline int number(void) {{ return {value}; }}\n')


@each({
    'make': ('Makefile', 'program:\n\t{command}\n-include program.d\n'),
    'ninja': ('build.ninja', 'rule nova\n  command = {command}\n  depfile = program.d\nbuild program: nova\n'),
})
def test_depfile(t, tool):
    name, text = tool
    command = f'echo ran >>runs && {shlex.quote(str(t.novac_path))} build --debug "my code" -o program'
    t.write(name, text.format(command=command + ' --depfile program.d'))
    t.write('my code/main.nova', USES_HEADER)
    for value, runs in (1, 1), (1, 1), (2, 2):
        if runs == 2:
            time.sleep(0.02)
        if runs == 2 or not (t.folder / 'runs').exists():
            write_header(t, value)
        t.run('make' if name == 'Makefile' else 'ninja').expect_status(0)
        expect_equal((t.output_of('./program'), (t.folder / 'runs').read_text()), (f'{value}\n', 'ran\n' * runs))


def test_emitted_files_change_only_when_they_must(t):
    for name in 'a', 'b':
        t.write(f'src/{name}.nova', f'@export fn {name}() -> i32 => 1;\n')
    folder = t.emit_c('--split', 'src')
    stamps = {name: (folder / name).stat().st_mtime_ns for name in read_tree(folder)}
    t.write('src/a.nova', '@export fn a() -> i32 => 2;\n')
    t.emit_c('--split', 'src')
    expect_equal([name for name, stamp in stamps.items() if (folder / name).stat().st_mtime_ns != stamp], ['a.c'])
    (t.folder / 'src/b.nova').unlink()
    t.emit_c('--split', 'src')
    expect(not (folder / 'b.c').exists(), 'the unit of a removed file stayed')


def test_output_may_not_replace_a_source(t):
    source = t.write('a.nova', HELLO)
    t.novac('build', source, '-o', './a.nova').expect_status(2)
    expect_equal(source.read_text(), HELLO)


@each({'exe': ['--debug', '-o', 'pipe'], 'obj': ['--emit', 'obj', '-o', 'pipe'], 'depfile': ['--depfile', 'pipe'],
       'C file': ['--emit', 'c', '-o', '.']})
def test_output_goes_through_a_pipe(t, flags):
    """A rename onto a pipe or a device would replace it with a plain file."""
    pipe = t.folder / ('main.c' if 'c' in flags else 'pipe')
    os.mkfifo(pipe)
    with running(t, 'wc', '-c', pipe, stdout=subprocess.PIPE) as reader:
        t.novac('build', t.write('a.nova', HELLO), *flags).expect_status(0)
        expect(pipe.is_fifo(), 'the pipe was replaced')
        expect(int(reader.communicate(timeout=30)[0].split()[0]) > 0, 'nothing came through')


def test_ccache(t):
    env = {'CCACHE_DIR': str(t.folder / 'ccache')}
    t.write('a.nova', HELLO)
    for _ in range(2):
        t.output_of(t.novac_path, 'run', '--no-cache', '--cc', 'ccache gcc', 'a.nova', env=env)
    counts = dict(line.split('\t') for line in t.output_of('ccache', '--print-stats', env=env).splitlines())
    hits = int(counts['direct_cache_hit']) + int(counts['preprocessed_cache_hit'])
    expect(hits > 0 and hits == int(counts['cache_miss']), f'the second build did not come from ccache: {counts}')
    expect_equal(list(t.folder.glob('.novac*')), [])


@contextmanager
def running(t, *command, **options):
    with subprocess.Popen([str(word) for word in command], cwd=t.folder, env=t.session.environment,
                          stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        expect(time.monotonic() < deadline, f'{what} did not happen')
        time.sleep(0.02)


def test_distcc(t):
    with socket.create_server(('127.0.0.1', 0)) as probe:
        port = probe.getsockname()[1]
    log = t.write('distccd.log', '')
    with log.open('w') as output, running(t, 'distccd', '--daemon', '--no-detach', '--log-stderr', '--verbose',
                                          '--listen', '127.0.0.1', '--allow', '127.0.0.1', '--port', port,
                                          '--jobs', 2, stderr=output):
        wait_until(lambda: 'listening on' in log.read_text(), 'the start of distccd')
        env = {'DISTCC_HOSTS': f'127.0.0.1:{port}/2', 'DISTCC_FALLBACK': '0', 'DISTCC_DIR': str(t.folder)}
        t.write('my code/main.nova', USES_HEADER)
        for value in 1, 2:
            write_header(t, value)
            expect_equal(t.output_of(t.novac_path, 'run', '--cc', 'distcc gcc', 'my code', env=env), f'{value}\n')
        expect('COMPILE_OK' in log.read_text(), 'distccd compiled nothing')


def test_tinycc_serves_only_plain_debug_builds(t):
    t.write('a.nova', HELLO)
    for flags, is_tiny in ([], True), (['-g'], False), (['--release'], False), (['--cc', 'gcc'], False):
        outcome = t.novac('run', '--verbose', 'a.nova', *flags, env={'NOVAC_CACHE': 'cache', 'CC': ''})
        expect('main.c' in compiled_units(outcome) and outcome.stdout == 'hello\n', outcome)
        expect_equal(bool(re.search(r'^tcc .*main\.c', outcome.stderr, re.MULTILINE)), is_tiny, f'TinyCC for {flags}')


def test_tinycc_takes_the_c_librarys_plain_headers_only(t):
    t.write('a.nova', '@header("stdlib.h") extern "C" { fn abs(x: i32) -> i32; }\n'
                      '/// Safety: it takes any number.\nfn main() { Console.writeLine(unsafe { abs(-4) }); }\n')
    for is_tiny, printed in (True, '4\n'), (False, '7\n'):
        outcome = t.novac('run', '--verbose', 'a.nova', env={'NOVAC_CACHE': 'cache', 'CC': ''})
        expect_equal((outcome.stdout, bool(re.search(r'^tcc .*main\.c', outcome.stderr, re.MULTILINE))),
                     (printed, is_tiny))
        t.write('stdlib.h', '#define abs(x) 7\n')


def test_watch(t):
    app = package(t, 'app', 'fn main() { Console.writeLine(text()); }\n')
    log = t.write('log', '')
    with log.open('w') as output, running(t, t.novac_path, 'build', '--debug', '--watch', app, stderr=output):
        for round, text in enumerate(['one', 'two'], 1):
            wait_until(lambda: log.read_text().count('waiting for changes') == round, f'build {round}')
            t.write('app/src/.draft', f'fn text() -> StringView => "{text}";\n').rename(app / 'src/text.nova')
            wait_until(lambda: log.read_text().count('novac: done') == round, f'the build after edit {round}')
            expect_equal(t.output_of(app / 'out/app'), text + '\n')


def test_interrupt_leaves_nothing_behind(t):
    t.write('a.nova', HELLO)
    t.write('slow-cc', '#!/bin/sh\n: >started\nexec sleep 60\n').chmod(0o755)
    (t.folder / 'tmp').mkdir()
    with running(t, 'env', 'TMPDIR=tmp', t.novac_path, 'build', '-j1', '--cc', './slow-cc', 'a.nova',
                 start_new_session=True) as build:
        wait_until((t.folder / 'started').exists, 'the start of the C compiler')
        os.killpg(build.pid, signal.SIGTERM)
        expect_equal((build.wait(30), list((t.folder / 'tmp').iterdir())), (-signal.SIGTERM, []))


def test_run_names_a_fatal_signal(t):
    t.write('a.nova', 'extern "C" { fn raise(signal: i32) -> i32; }\n'
                      '/// Safety: it takes any number.\nfn main() { unsafe { raise(9); } }\n')
    expect('signal 9' in t.novac('run', 'a.nova').expect_status(137).stderr, 'the signal is not named')


def test_progress_line_on_a_terminal(t):
    generate(t.folder, 0.06, ['nova'])
    t.write('slow-cc', '#!/bin/sh\nsleep 0.2\nexec cc "$@"\n').chmod(0o755)
    leader, follower = pty.openpty()
    shown = b''
    with running(t, 'env', 'TERM=xterm', t.novac_path, 'build', '--debug', '-j1', '--cc', './slow-cc', 'nova',
                 stderr=follower) as build:
        while build.poll() is None:
            shown += os.read(leader, 4096) if select.select([leader], [], [], 0.05)[0] else b''
    os.close(leader)
    os.close(follower)
    expect(build.returncode == 0 and re.search(rb'compiling \d+/\d+', shown), shown)


@each({'command': ('bu', 'build'), 'option': ('build --rel', '--release'), 'choice': ('build --emit o', 'obj')})
def test_bash_completion(t, sample):
    line, wanted = sample
    script = t.output_of(t.novac_path, 'completion', 'bash')
    script += f'COMP_WORDS=(novac {line}); COMP_CWORD={len(line.split())}; _novac; echo "${{COMPREPLY[@]}}"'
    expect_equal(t.output_of('bash', '-c', script), wanted + '\n')
