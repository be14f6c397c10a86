"""The Makefile, on copies of the checkout."""
import shutil

from harness import ROOT, expect, expect_equal, full

PACKAGES = ['make']
LIST_EMBEDDED = r'''#include "build/embedded.h"
#include <stdio.h>
int main(void) {
    for (size_t i = 0; i < embedded_file_count; i++) {
        printf("%s=", embedded_files[i].path);
        for (size_t at = 0; at <= embedded_files[i].size; at++) printf("%02x", embedded_files[i].text[at] & 255);
        printf("\n");
    }
}
'''


def copy_checkout(t, *names):
    checkout = t.folder / 'checkout'
    for name in ('Makefile', 'tools/embed.c', *names):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, checkout / name)
    return checkout


def test_embedding_follows_the_files(t):
    checkout = copy_checkout(t, 'src/build/embedded.h')
    t.write('checkout/src/main.c', LIST_EMBEDDED)
    files = {}

    def put(name, content):
        files[name] = content
        t.write(f'checkout/{name}', content)

    def verify():
        t.run('make', '-C', checkout, 'build/novac').expect_status(0)
        expect_equal(t.output_of(checkout / 'build/novac'),
                     ''.join(f'{name}={content.hex()}00\n' for name, content in sorted(files.items())))

    put('runtime/bytes.c', bytes(range(256)) + b'??/ \x001')
    verify()
    put('lib/core/deep/empty.nova', b'')
    verify()
    del files['runtime/bytes.c']
    (checkout / 'runtime/bytes.c').unlink()
    verify()


@full
def test_demo_and_install(t):
    checkout = copy_checkout(t, 'src', 'lib', 'runtime', 'tools/bind', 'docs', 'examples', 'README.md')
    t.run('make', '-C', checkout, 'install', f'DESTDIR={t.folder}/a stage', 'PREFIX=/opt/nova',
          timeout=900).expect_status(0)
    expect('README.md' in t.output_of('make', '-s', '-C', checkout, 'demo'), '`make demo` did not count README.md')
    shutil.rmtree(checkout)
    t.write('a.nova', 'fn main() { Console.writeLine("installed"); }\n')
    expect_equal(t.output_of(t.folder / 'a stage/opt/nova/bin/novac', 'run', 'a.nova'), 'installed\n')
