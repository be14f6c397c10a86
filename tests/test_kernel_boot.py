"""The example kernel and the Linux module, under QEMU."""
import re

from harness import ROOT, each, expect, full
from test_kernel import LIBRARY_TESTS

PACKAGES = ['qemu-system-x86', 'qemu-system-arm', 'clang', 'lld', 'fdisk', 'linux-headers-amd64', 'busybox-static',
            'cpio']
SECONDS = 600
ARCHITECTURES = {name: name for name in ('x86_64', 'aarch64')}


def boot(t, example, *variables):
    """Runs `make run` for the example. Its standard output is the console."""
    return t.run('make', '-s', '-C', ROOT / 'examples' / example, 'run', f'NOVAC={t.novac_path}', f'OUT={t.folder}',
                 *variables, timeout=SECONDS)


def expect_console(outcome, *texts):
    for text in texts:
        expect(text in outcome.stdout, f'no "{text}" in:\n{outcome.stdout[-3000:]}\n{outcome.stderr[-3000:]}')


def expect_panic(outcome, example, source):
    lines = (ROOT / 'examples' / example / source).read_text().split('\n')
    line = next(number for number, text in enumerate(lines, 1) if 'table[index]' in text)
    expect_console(outcome, f'nova panic: index out of bounds at {source}:{line}:', 'verdict: FAIL')
    outcome.expect_status(2)


@full
@each(ARCHITECTURES)
def test_the_kernel_passes_its_tests(t, architecture):
    outcome = boot(t, 'kernel', f'ARCH={architecture}')
    tests = re.findall(r'runTest\("(.*?)"', LIBRARY_TESTS.read_text())
    expect_console(outcome, '2 CPUs online', *(f'ok {name}\n' for name in tests), 'ok nice levels', 'ok lock stress',
                   'partition 3: sectors 22528-30719, données', 'verdict: PASS')
    outcome.expect_status(0)


@full
@each(ARCHITECTURES)
def test_the_kernel_reports_a_panic(t, architecture):
    expect_panic(boot(t, 'kernel', f'ARCH={architecture}', 'CRASH=1'), 'kernel', 'src/main.nova')


@full
def test_the_module_serves_several_processes(t):
    outcome = boot(t, 'linux-module')
    expect_console(outcome, 'verdict: PASS')
    outcome.expect_status(0)


@full
def test_the_module_reports_a_panic(t):
    expect_panic(boot(t, 'linux-module', 'CRASH=1'), 'linux-module', 'tickets.nova')
