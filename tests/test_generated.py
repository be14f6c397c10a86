"""The programs of bench/gen.py agree with their C twins, and their C does not depend on scheduling."""
import hashlib

from generator import generate
from harness import each, expect, expect_equal, full, matrix, read_tree
from rich import generate_rich

PACKAGES = matrix.PACKAGES
REPETITIONS = 3


def generate_with_twin(t, scale, seed):
    """Returns the Nova files, and what the C twin prints."""
    generate(t.folder, scale, ['nova', 'c'], seed)
    t.run('cc', 'c/all.c', '-o', 'twin').expect_status(0)
    return sorted((t.folder / 'nova').glob('*.nova')), t.output_of('./twin', REPETITIONS)


def test_generator_is_stable(t):
    """Published figures are for exactly this program."""
    generate(t.folder, 1, ['nova'])
    text = b''.join(content for _, content in sorted(read_tree(t.folder).items()))
    expect_equal(hashlib.sha256(text).hexdigest()[:16], 'cae1f938acba9702')


@each({'debug': ('--debug', 2), 'release': ('--release', 3)})
def test_checksum(t, variant):
    mode, seed = variant
    sources, checksum = generate_with_twin(t, 0.1, seed)
    expect_equal(t.output_of(t.build(mode, *sources), REPETITIONS), checksum)


@each({'debug': '--debug', 'release': '--release'})
def test_same_bytes_at_any_parallelism(t, mode):
    generate(t.folder, 1, ['nova'])
    sources = sorted((t.folder / 'nova').glob('*.nova'))
    serial = read_tree(t.emit_c(mode, '-j1', *sources, output='serial'))
    for jobs in ('-j2', '-j7'):
        expect(read_tree(t.emit_c(mode, jobs, *sources, output=f'out{jobs}')) == serial, f'{jobs} wrote other C')


@full
def test_checksum_at_full_scale(t):
    sources, checksum = generate_with_twin(t, 4, 1)
    expect_equal(t.output_of(t.novac_path, 'run', '--debug', *sources, '--', REPETITIONS, timeout=600), checksum)


@full
@each({configuration.name: configuration for configuration in matrix.CONFIGURATIONS})
def test_checksum_with_each_compiler(t, configuration):
    sources, checksum = generate_with_twin(t, 0.1, 4)
    program = matrix.build_program(t, configuration, t.emit_c(configuration.mode, *sources, output='out'))
    expect_equal(t.output_of(program, REPETITIONS), checksum)


@full
def test_no_data_race(t):
    generate(t.folder, 1, ['nova'])
    t.using(t.session.tsan).emit_c('-j4', *sorted((t.folder / 'nova').glob('*.nova')))


def test_rich_program(t):
    """The checksum is what the Rust twin prints."""
    generate_rich(t.folder, 3)
    for mode in '--debug', '--release':
        expect_equal(t.output_of(t.build(mode, '--split', 'nova')), '20992\n')
