"""Every code has an entry whose wrong example gives that code and whose right one compiles.

test_docs.py runs the single-file examples. This runs those that are packages or commands.
"""
import os
import re

from harness import ROOT, each, expect, expect_equal
from test_codes import CODES

PAGES = ''.join(path.read_text() for path in sorted((ROOT / 'docs/diagnostics').glob('*.md')))
ENTRIES = dict(re.findall(r'^## (N\d{4}):(.*?)(?=^## N|\Z)', PAGES, re.MULTILINE | re.DOTALL))
EXAMPLES = {f'{code} {verdict}': (code, verdict, language, text) for code, entry in ENTRIES.items()
            for verdict, language, text in re.findall(r'(Wrong|Right):\n```(.*?)\n(.*?)```', entry, re.DOTALL)}


def test_every_code_is_explained(t):
    wanted = {f'{code} {verdict}' for code in CODES for verdict in ('Right', 'Wrong')}
    expect_equal(wanted ^ set(EXAMPLES), set(), 'the set of missing or stray examples')
    for code, verdict, language, text in EXAMPLES.values():
        marks = set(re.findall(r'(?:error|warning)\[(\w+)\]', text))
        expect_equal(marks, {code} if verdict == 'Wrong' and language != 'sh' else set(), f'the marks of {code}')
    expect_equal(re.findall(r'^(N\d{4}): ', t.output_of(t.novac_path, 'explain', *CODES), re.MULTILINE), CODES)
    expect_equal([line[:5] for line in t.output_of(t.novac_path, 'explain').splitlines()], CODES)


def test_spellings_of_a_code(t):
    text = t.output_of(t.novac_path, 'explain', 'N0250')
    expect(text.startswith('N0250: use after move\n') and '\n    fn show' in text and '```' not in text, text)
    expect_equal(t.output_of(t.novac_path, 'explain', '250'), text)
    expect('unknown code `N9999`' in t.novac('explain', 'N9999').expect_status(2).stderr, 'no message')


def check_packages(t, text):
    files = dict(re.findall(r'// file: (\S+)\n(.*?)(?=// file:|\Z)', text, re.DOTALL))
    others = sorted({path.split('/')[0] for path in files} - {'app'})
    for path, source in files.items():
        t.write(path, source)
    for name in others:
        t.write(f'{name}/nova.toml', f'[package]\nname = "{name}"\nkind = "library"\n')
    dependencies = ''.join(f'{name} = {{ path = "../{name}" }}\n' for name in others)
    t.write('app/nova.toml', f'[package]\nname = "app"\n[dependencies]\n{dependencies}')
    return t.novac('check', 'app')


@each({name: example for name, example in EXAMPLES.items() if example[2] != 'nova'})
def test_example(t, example):
    code, verdict, language, text = example
    path = f'{t.novac_path.parent}{os.pathsep}{os.environ["PATH"]}'
    outcome = t.run('sh', '-ec', text, env={'PATH': path}) if language == 'sh' else check_packages(t, text)
    outcome.expect_status(int(verdict == 'Wrong'))
    expect_equal(re.findall(r'error\[(\w+)\]: ', outcome.stderr), [code] if verdict == 'Wrong' else [])


def test_only_what_no_source_file_can_show_is_a_command(_):
    """Those are too large to print, or are not Nova text."""
    commands = {code for code, _, language, _ in EXAMPLES.values() if language == 'sh'}
    expect_equal(commands, {'N0110', 'N0320', 'N0370', 'N0371', 'N0373'})
