"""The way CosmoOS runs novac and builds its C. The kernel's headers and functions are the stand-ins of
tests/kernel/cosmoos, not CosmoOS's own."""
import json
import re

from harness import each, expect, expect_equal, full, read_tree
from test_kernel import (ALWAYS_ALLOWED, FIXTURES, FREESTANDING, LIBRARY_TESTS, cosmoos_functions,
                         expect_library_tests_passed, expect_only_plain_sections, undefined_symbols)

PACKAGES = ['clang', 'lld', 'libclang-rt-dev', 'binutils']
STAND_INS = FIXTURES / 'cosmoos'
WARNINGS = '''-Wall -Wextra -Werror -Wshadow -Wvla -Wundef -Wpointer-arith -Wwrite-strings -Wstrict-prototypes
    -Wmissing-prototypes -Wmissing-declarations -Wimplicit-fallthrough -Wcast-qual -Wformat=2 -Wdate-time
    -Wframe-larger-than=2048 -Wpedantic -Wconversion -Wsign-conversion'''.split()
CODE_GENERATION = '''-std=c11 -ffreestanding -nostdlib -nostdinc -fno-stack-protector -fno-omit-frame-pointer
    -fno-strict-aliasing -fno-asynchronous-unwind-tables -fno-unwind-tables -g -mgeneral-regs-only'''.split()
MACHINES = {
    'x86_64': '--target=x86_64-unknown-none-elf -mcmodel=kernel -mno-red-zone -O1'.split(),
    'aarch64': '--target=aarch64-unknown-none-elf -mcmodel=small -mno-outline-atomics -ffixed-x18 -O2'.split(),
}
RUNTIME_FILES = ('nova/rt.h', 'nova_rt_core.c')

HANDLE = '''
@header("kernel/spinlock.h") @header("kernel/percpu.h")
extern "C" {
    @ctype("spinlock_t") struct spinlock_t;
    @effects() fn spin_lock(lock: *mut spinlock_t);
    @effects() fn preempt_disable();
}
@repr(u8) enum handle_kind { File = 1, Pipe = 2 }
@repr(C) struct handle_table { lock: spinlock_t; kinds: [handle_kind; 4]; name: *CChar; close: extern "C" fn(u32); }

/// Safety: `table` is valid.
@export
unsafe fn handle_kind_at(table: *mut handle_table, index: usize) -> handle_kind {
    preempt_disable();
    spin_lock(borrow mut Ptr.toBorrowMut(table).lock as *mut spinlock_t);
    return Ptr.toBorrow(table).kinds[index];
}
'''
PIPE = '''
@repr(C) struct pipe_ring { used: u32; close: extern "C" fn(u32); }

/// Safety: `ring` is valid.
@export
unsafe fn pipe_room(ring: *pipe_ring) -> u32 => (64 - Ptr.toBorrow(ring).used).min(16);
'''
KERNEL_C = '''
#include "kernel/handle_types.h"
#include "kernel/pipe_types.h"
#include "kernel/handle_types.h"
#include "nova/rt.h"
#ifndef KERNEL_HANDLE_TYPES_H
#error "the guard does not follow the name"
#endif
_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) {
    (void)nova_panic_reason(kind);
    (void)loc;
    for (;;) {}
}
bool is_open_pipe(struct handle_table *table, const struct pipe_ring *ring);
bool is_open_pipe(struct handle_table *table, const struct pipe_ring *ring) {
    char *name = table->name;
    return name && handle_kind_at(table, 0) == handle_kind_Pipe && pipe_room(ring) > ring->used;
}
'''


def generate_ports(t, under='gen'):
    """Runs novac as the kernel's script does, once for each source. Returns the folders."""
    ports = {
        'handle': (HANDLE, ['--exports-header', 'kernel/handle_types.h']),
        'pipe': (PIPE, ['--exports-header', 'kernel/pipe_types.h']),
        'core': ((FIXTURES / 'core_api.nova').read_text(), []),
        'kcore': ((FIXTURES / 'kernel_api.nova').read_text(), ['--kernel', 'cosmoos']),
    }
    for name, (source, flags) in ports.items():
        t.write(f'kernel/{name}.nova', source)
        t.output_of(t.novac_path, 'build', *FREESTANDING, *flags, '--emit', 'c', '-o', f'{under}/{name}',
                    f'kernel/{name}.nova')
    return [t.folder / under / name for name in ports]


def clang_for(t, machine, folders):
    resources = t.output_of('clang', '-print-resource-dir').strip()
    return ['clang', *MACHINES[machine], *CODE_GENERATION, '-isystem', f'{resources}/include', f'-I{STAND_INS}',
            *(f'-I{folder}' for folder in folders)]


def test_the_version_is_one_line(t):
    expect(re.fullmatch(r'novac \d+\.\d+\.\d+\n', t.output_of(t.novac_path, '--version')), 'another form')


def test_output_is_the_same_for_every_port_and_run(t):
    trees = [read_tree(folder) for folder in generate_ports(t)]
    expect(trees == [read_tree(folder) for folder in generate_ports(t, 'again')], 'a second run differs')
    for name in RUNTIME_FILES:
        expect_equal(len({tree[name] for tree in trees}), 1, f'the number of versions of {name}')
    headers = ['kernel/handle_types.h', 'kernel/pipe_types.h', 'nova_exports.h', 'nova_exports.h']
    for tree, header in zip(trees, headers):
        expect_equal(sorted(tree), sorted(['main.c', header, *RUNTIME_FILES]), 'the list of files')
    expect_equal(re.findall(r'#include (.*)', trees[0]['kernel/handle_types.h'].decode().split('#else')[-1]),
                 ['<stdbool.h>', '<stddef.h>', '<stdint.h>', '"kernel/spinlock.h"', '"kernel/percpu.h"'])


@each({machine: machine for machine in MACHINES})
def test_the_ports_link_into_one_image(t, machine):
    folders = generate_ports(t)
    # The script copies out only the headers that it named.
    for folder in folders:
        (folder / 'nova_exports.h').unlink(missing_ok=True)
    sources = [*(folder / 'main.c' for folder in folders), folders[0] / 'nova_rt_core.c', t.write('use.c', KERNEL_C)]
    objects = [f'{index}.o' for index in range(len(sources))]
    for source, output in zip(sources, objects):
        t.output_of(*clang_for(t, machine, folders), *WARNINGS, '-c', source, '-o', output)
    t.output_of('ld.lld', '-r', *objects, '-o', 'image.o')
    expect_equal(undefined_symbols(t, 'image.o') - ALWAYS_ALLOWED - cosmoos_functions(), set(), 'what else it needs')
    expect_only_plain_sections(t, 'image.o')
    expect_equal(re.findall(r'GLOBAL +DEFAULT +\d+ (\S+)', t.output_of('readelf', '-sW', '1.o')), ['pipe_room'])
    variables = {name: re.findall(r' [bBdD] (\w+)', t.output_of('nm', name)) for name in ('2.o', '4.o')}
    expect_equal([len(names) for names in variables.values()], [2, 1], f'the number of variables in {variables}')


@full
def test_the_analyzer_finds_nothing(t):
    folders = generate_ports(t)
    for source in [*(folder / 'main.c' for folder in folders), folders[0] / 'nova_rt_core.c']:
        outcome = t.run(*clang_for(t, 'x86_64', folders), '--analyze', '--analyzer-output', 'text', source)
        expect_equal(outcome.expect_status(0).stderr, '', f'the report on {source.parent.name}')


def test_a_negative_test_gives_one_json_object(t):
    t.write('negative.nova', 'static LOCK: SpinLock<u32> = SpinLock<u32>.constant("lock\\0".ptr as *CChar, 0);\n'
            'fn nap() {\n    using guard = LOCK.lock();\n    Quiesce.synchronize();\n    Quiesce.synchronize();\n}\n')
    outcome = t.novac('check', *FREESTANDING, '--kernel', 'cosmoos', '--diagnostics-format=json', 'negative.nova')
    found = {(one['start']['line'], one['code'], one['severity']) for one in json.loads(outcome.stdout)['diagnostics']}
    expect_equal(found, {(4, 'N0295', 'error'), (5, 'N0295', 'error')})


def test_the_panic_hook_gets_the_kind_and_the_place(t):
    t.write('a.nova', '@export\nfn divide(a: u32, b: u32) -> u32 {\n    return a / b;\n}\n')
    folder = t.emit_c(*FREESTANDING, 'a.nova')
    t.write('hook.c', '''
        #include "nova/rt.h"
        #include "nova_exports.h"
        #include <stdio.h>
        #include <stdlib.h>
        _Static_assert(NV_PANIC_OVERFLOW == 1 && NV_PANIC_SCRATCH == 8 && NV_PANIC_FLOAT_RANGE == 13, "the numbers");
        _Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) {
            printf("%s at %s:%u, %s\\n", nova_panic_reason(kind), loc.file, loc.line, nova_panic_reason(0));
            exit(0);
        }
        int main(void) { return (int)divide(1, 0) + 1; }
    ''')
    t.output_of('clang', f'-I{folder}', 'hook.c', folder / 'main.c', folder / 'nova_rt_core.c', '-o', 'hook')
    expect_equal(t.output_of('./hook'), 'division by zero at a.nova:3, unknown panic\n')


def test_the_library_keeps_the_rules_of_the_kernel(t):
    folder = t.emit_c(*FREESTANDING, '--kernel', 'cosmoos', '--exports-header', 'library_exports.h', LIBRARY_TESTS,
                      FIXTURES / 'on_cosmoos.nova')
    t.output_of('clang', '-std=c11', '-g', '-fsanitize=address,undefined', '-fno-strict-aliasing', '-pthread',
                f'-I{folder}', f'-I{STAND_INS}', *folder.glob('*.c'), STAND_INS / 'stand_in.c', '-o', 'stand-in')
    expect_library_tests_passed(t.output_of('./stand-in'))
