"""What a test works with: a folder of its own, and ways to run novac and other programs."""
import difflib
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 120
SANITIZER_REPORT = re.compile(r'(ERROR|WARNING|FATAL): \w+Sanitizer|:\d+: runtime error: ')


class Failure(Exception):
    """A test's verdict, shown without a traceback."""


def shorten(text, limit=1500):
    return text if len(text) <= limit else text[:limit] + '\n[cut]'


def expect(condition, message):
    if not condition:
        raise Failure(str(message))


def expect_equal(got, wanted, what='the result'):
    if got == wanted:
        return
    if isinstance(got, str) and isinstance(wanted, str):
        lines = difflib.unified_diff(wanted.split('\n')[:2000], got.split('\n')[:2000], 'wanted', 'got', lineterm='')
        raise Failure(shorten(f'{what} differs:\n' + '\n'.join(lines)))
    raise Failure(shorten(f'{what} is {got!r}, wanted {wanted!r}'))


def read_tree(folder):
    """The bytes of every file below the folder, by relative path."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob('*') if path.is_file()}


@dataclass
class Outcome:
    """A finished process. As in a shell, death by a signal is status 128 plus its number."""
    command: list
    status: int
    stdout: str
    stderr: str

    def __str__(self):
        return f'`{shorten(shlex.join(self.command), 400)}` gave status {self.status}\n' + shorten(
            self.stderr or self.stdout)

    def expect_status(self, *statuses):
        expect(self.status in statuses, f'wanted status {" or ".join(map(str, statuses))}, but {self}')
        return self


class Session:
    """What the tests of one run share."""

    def __init__(self, novac, folder):
        self.novac = novac
        self.asan = ROOT / 'build/asan/novac'
        self.tsan = ROOT / 'build/tsan/novac'
        self.folder = folder
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(('MAKE', 'MFLAGS'))},
            'XDG_CACHE_HOME': str(folder / 'cache'),
            'ASAN_OPTIONS': 'detect_leaks=1:allocator_may_return_null=1',
            'UBSAN_OPTIONS': 'print_stacktrace=1',
            'TSAN_OPTIONS': 'halt_on_error=1:allocator_may_return_null=1:atexit_sleep_ms=0',
        }


@dataclass
class Context:
    """The one argument of a test function. Commands run in `folder`, which starts empty and is removed after."""
    session: Session
    folder: Path
    novac_path: Path

    def write(self, name, content):
        """Writes text or bytes exactly, making folders as needed. Returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *command, stdin=b'', cwd=None, env=None, timeout=TIMEOUT_SECONDS):
        """Runs a program, with `env` added to the environment. A hang or a sanitizer's report fails the test."""
        words = [str(word) for word in command]
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, cwd=cwd or self.folder,
                                  env={**self.session.environment, **(env or {})}, start_new_session=True) as process:
                try:
                    process.communicate(stdin.encode() if isinstance(stdin, str) else stdin, timeout)
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL)
                    raise Failure(f'`{shorten(shlex.join(words), 400)}` still ran after {timeout} s') from None
            status = process.returncode if process.returncode >= 0 else 128 - process.returncode
            outcome = Outcome(words, status, read_output(stdout), read_output(stderr))
        expect(not SANITIZER_REPORT.search(outcome.stderr), outcome)
        return outcome

    def novac(self, *arguments, **options):
        return self.run(self.novac_path, *arguments, **options)

    def using(self, novac_path):
        """The same folder with another build of novac."""
        return Context(self.session, self.folder, novac_path)

    def check(self, *arguments):
        """The diagnostics of `novac check`, whose status must agree with them."""
        outcome = self.novac('check', '--diagnostics-format=json', *arguments).expect_status(0, 1)
        expect(outcome.stdout, f'no JSON: {outcome}')
        diagnostics = json.loads(outcome.stdout)['diagnostics']
        outcome.expect_status(int(any(diagnostic['severity'] == 'error' for diagnostic in diagnostics)))
        return diagnostics

    def build(self, *arguments, output='program'):
        """Builds an executable and returns its path."""
        self.novac('build', *arguments, '-o', self.folder / output).expect_status(0)
        return self.folder / output

    def emit_c(self, *arguments, output='c'):
        """Writes C and returns its folder."""
        return self.build('--emit', 'c', *arguments, output=output)

    def output_of(self, *command, **options):
        """The standard output of a program that must succeed."""
        return self.run(*command, **options).expect_status(0).stdout


def read_output(file):
    file.seek(0)
    return file.read().decode(errors='replace')
