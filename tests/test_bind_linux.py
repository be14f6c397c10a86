"""`novac bind` reads a header of the Linux kernel."""
from pathlib import Path

from harness import full

PACKAGES = ['gcc', 'linux-headers-amd64']


@full
def test_bindings_of_a_linux_header(t):
    """The flags are those of Kbuild that decide what the header declares."""
    common = max(Path('/usr/src').glob('linux-headers-*-common'))
    own = common.with_name(common.name.replace('common', 'amd64'))
    folders = [f'{root}/{part}' for part in ('arch/x86/include', 'arch/x86/include/generated', 'include',
                                             'arch/x86/include/uapi', 'arch/x86/include/generated/uapi',
                                             'include/uapi', 'include/generated/uapi') for root in (common, own)]
    flags = ['-nostdinc', '-std=gnu11', '-D__KERNEL__', '-DCC_USING_FENTRY', *(f'-I{folder}' for folder in folders),
             *(f'-include{common}/include/linux/{name}.h' for name in ('kconfig', 'compiler_types'))]
    bindings = t.folder / 'spinlock.nova'
    t.novac('bind', 'linux/spinlock.h', *(f'--cflag={flag}' for flag in flags), '-o', bindings).expect_status(0)
    user = t.write('user.nova', """
        /// Safety: the lock is initialised.
        @export unsafe fn touch(lock: *mut spinlock_t) -> usize {
            spin_lock(lock);
            spin_unlock(lock);
            return sizeOf<spinlock_t>();
        }""")
    folder = t.emit_c('--profile', 'freestanding', '--no-float', user, bindings)
    t.run('gcc', *flags, '-Wall', '-Wno-pointer-sign', '-Werror', '-O2', '-c', folder / 'main.c').expect_status(0)
