"""Every ```nova block of the manual compiles, and does what its inline expectations say."""
import re
import textwrap

from harness import ROOT, Case, each, expect

BLOCK = re.compile(r'^ *```nova\n(.*?)^ *```$', re.MULTILINE | re.DOTALL)


def find_blocks():
    blocks = {}
    for path in [*ROOT.glob('README.md'), *sorted((ROOT / 'docs').rglob('*.md'))]:
        text = path.read_text()
        for block in BLOCK.finditer(text):
            line = text.count('\n', 0, block.start()) + 1
            blocks[f'{path.relative_to(ROOT)}:{line}'] = path.parent, textwrap.dedent(block[1])
    return blocks


BLOCKS = find_blocks()


def test_the_manual_has_examples(_):
    expect(BLOCKS, 'found no ```nova block')


@each(BLOCKS)
def test_block(t, block):
    folder, source = block
    if not re.search(r'\bfn main\b|// flags:.*freestanding', source):
        source += 'fn main() { }\n'
    case = Case(t.write('example.nova', source), folder)
    if not case.runs or '// expect-' in source:
        case.judge(t)
    else:
        case.judge_diagnostics(t)
        t.emit_c(*case.arguments)
