"""The kernel library on the port `host`, freestanding objects for every target, and the example's GPT parser."""
import re
import struct
import zlib

from harness import ROOT, each, expect, expect_equal

PACKAGES = ['clang', 'lld', 'libclang-rt-dev', 'binutils', 'fdisk']
FIXTURES = ROOT / 'tests/kernel'
EXAMPLE = ROOT / 'examples/kernel'
LIBRARY_TESTS = EXAMPLE / 'src/library_tests.nova'
FREESTANDING = ['--profile', 'freestanding', '--no-float']
TARGETS = {name.split('-')[0]: name for name in (
    'x86_64-unknown-none-elf', 'aarch64-unknown-none-elf', 'riscv64-unknown-none-elf', 'thumbv7m-none-eabi')}
ALWAYS_ALLOWED = {'nova_panic', 'memcpy', 'memmove', 'memset', 'memcmp'}
LARGEST_FRAME = 512


def expect_library_tests_passed(log):
    expect_equal(re.findall(r'\bok (.*)', log), re.findall(r'runTest\("(.*?)"', LIBRARY_TESTS.read_text()), 'the log')


def undefined_symbols(t, path):
    return set(re.findall(r' UND (\S+)', t.output_of('readelf', '-sW', path)))


def cosmoos_functions():
    return set(re.findall(r'(\w+)\(', ''.join(path.read_text() for path in FIXTURES.glob('cosmoos/*/*.h'))))


def expect_only_plain_sections(t, path):
    """No constructors, thread-locals, unwind tables or common symbols."""
    listing = t.output_of('readelf', '-SsW', path)
    expect_equal(re.findall(r'\.init_array|\.ctors|\.tbss|\.tdata|\.eh_frame| COM ', listing), [], 'what is forbidden')


@each({port: ['--kernel', port, '--profile', 'freestanding'] for port in ('host', 'linux', 'cosmoos')}
      | {'own': ['--kernel', EXAMPLE / 'port.h', *FREESTANDING], 'hosted': ['--kernel', 'host']})
def test_the_library_checks(t, flags):
    expect_equal(t.check('--check-library', *flags, t.write('a.nova', '@when(hosted) fn main() { }\n')), [])


@each({'address': '-fsanitize=address,undefined', 'thread': '-fsanitize=thread'})
def test_the_library_on_the_host(t, sanitizer):
    outcome = t.novac('test', '--kernel', 'host', '--cc', 'clang', f'--cflag={sanitizer}', LIBRARY_TESTS,
                      FIXTURES / 'on_host.nova').expect_status(0)
    expect_library_tests_passed(outcome.stdout + outcome.stderr)


def test_the_library_under_the_interpreter(t):
    outcome = t.novac('test', '--kernel', 'host', '--interp', LIBRARY_TESTS, FIXTURES / 'on_host.nova')
    expect_library_tests_passed(outcome.expect_status(0).stdout + outcome.stderr)


@each({'native': [], 'interpreted': ['--interp']})
def test_a_log_line_is_cut_between_characters(t, flags):
    t.write('a.nova', 'fn main() { Log.warn($"{42:x} lost"); Log.error($"{1:255}é and more"); }')
    expect_equal(t.novac('run', '--kernel', 'host', *flags, 'a.nova').expect_status(0).stderr,
                 f'warning: 2a lost\nerror: {1:255}\n')


@each(TARGETS)
def test_an_object_needs_no_other_symbol(t, target):
    core = t.build(*FREESTANDING, '--target', target, '--emit', 'obj', FIXTURES / 'core_api.nova', output='core.o')
    kernel = t.build(*FREESTANDING, '--target', target, '--emit', 'obj', '--kernel', 'cosmoos', '-I',
                     FIXTURES / 'cosmoos', FIXTURES / 'kernel_api.nova', output='kernel.o')
    for path, allowed in ((core, ALWAYS_ALLOWED), (kernel, ALWAYS_ALLOWED | cosmoos_functions())):
        needed = undefined_symbols(t, path)
        expect('nova_panic' in needed, f'{path.name} does not need the panic hook')
        helpers = {name for name in needed if name.startswith('__aeabi_') and target.startswith('thumb')}
        expect_equal(needed - allowed - helpers, set(), f'what else {path.name} needs')
        expect_only_plain_sections(t, path)


def test_a_32_bit_target_has_no_64_bit_atomic(t):
    source = t.write('a.nova', 'static WIDE: AtomicU64 = AtomicU64.constant(0);\n')
    expect(t.check(*FREESTANDING, '--target', TARGETS['thumbv7m'], source), 'AtomicU64 was accepted')
    expect_equal(t.check(*FREESTANDING, '--target', TARGETS['riscv64'], source), [])


@each(TARGETS)
def test_no_frame_is_large(t, target):
    folder = t.emit_c(*FREESTANDING, '--target', target, '--kernel', 'cosmoos', FIXTURES / 'core_api.nova',
                      FIXTURES / 'kernel_api.nova')
    for level in ('-O1', '-O2'):
        t.output_of('clang', f'--target={target}', '-std=c11', '-ffreestanding', level, '-Werror',
                    f'-Wframe-larger-than={LARGEST_FRAME}', '-I', folder, '-I', FIXTURES / 'cosmoos', '-c',
                    folder / 'main.c')


def rewritten(image, changes):
    """The image with (offset, format, value) changes to its first table, whose checksums are made right, and no
    backup table."""
    data = bytearray(image[:-512])
    for offset, kind, value in changes:
        struct.pack_into(kind, data, offset, value)
    struct.pack_into('<I', data, 512 + 88, zlib.crc32(data[1024:1024 + 128 * 128]))
    struct.pack_into('<I', data, 512 + 16, 0)
    struct.pack_into('<I', data, 512 + 16, zlib.crc32(data[512:512 + 92]))
    return bytes(data)


def test_the_example_reads_partition_tables(t):
    path = t.write('disk.img', bytes(16 << 20))
    t.output_of('/sbin/sfdisk', '--no-reread', '--no-tell-kernel', path, stdin=(EXAMPLE / 'disk.sfdisk').read_text())
    image = path.read_bytes()
    listing = ('partition 1: sectors 2048-6143, boot\npartition 2: sectors 6144-22527, root\n'
               'partition 3: sectors 22528-30719, données\n')
    damaged = image[:1100] + b'?' + image[1101:]
    program = t.build('--debug', EXAMPLE / 'src/gpt.nova', FIXTURES / 'read_gpt.nova')
    for content, wanted in [
        (image, listing), (damaged, listing), (rewritten(image, []), listing), (damaged[:-512], 'BadChecksum\n'),
        (bytes(4096), 'NoTable\n'), (b'', 'Unreadable\n'),
        (rewritten(image, [(512 + 84, '<I', 0)]), 'BadHeader\n'),
        (rewritten(image, [(512 + 80, '<I', 2**32 - 1)]), 'BadHeader\n'),
        (rewritten(image, [(512 + 72, '<Q', 2**64 - 1)]), 'BadHeader\n'),
        (rewritten(image, [(1024 + 40, '<Q', 2**64 - 1)]), 'BadPartition\n'),
        (rewritten(image, [(1024 + 40, '<Q', 6144)]), 'BadPartition\n'),
    ]:
        expect_equal(t.output_of(program, t.write('case.img', content)), wanted)
