"""How fast the language server follows typing in a large program, in G, the time of `gcc -fsyntax-only` on its twin."""
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from generator import generate
from language_client import Client
from measure import Bench, print_table, verdict

PACKAGES = ['gcc']
SCALE = 4
SAMPLES = 31
EDITS = 10_000


def run(bench: Bench) -> None:
    generate(bench.folder, SCALE, ['nova', 'c'])
    unit = bench.measure('gcc', '-fsyntax-only', 'c/all.c').seconds
    with Client(bench.novac) as client:
        path = max((bench.folder / 'nova').glob('*.nova'), key=lambda each: each.stat().st_size)
        client.open(path)
        if client.diagnostics(path):
            sys.exit('The generated program has errors in the editor.')
        show_latencies(client, path, unit)
    show_memory(bench)


def median_seconds(action: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start
    return statistics.median(once() for _ in range(SAMPLES))


def toggle_letter(client: Client, path: Path, offset: int) -> None:
    """Types a letter that breaks a name, or takes it back, and waits for the diagnostics."""
    was_typed = client.texts[path][offset] == 'Q'
    client.edit(path, offset, offset + was_typed, '' if was_typed else 'Q')
    if bool(client.diagnostics(path)) == was_typed:
        sys.exit('The diagnostics do not follow the edit.')


def complete(client: Client, path: Path, offset: int) -> None:
    if not client.ask('completion', path, offset)['items']:
        sys.exit('There is no completion.')


def show_latencies(client: Client, path: Path, unit: float) -> None:
    member = list(re.finditer(r'^ {4,}.*?\b([a-z]\w*)\.[a-z]', client.texts[path], re.MULTILINE))[-1]
    times = {
        'completion of a member': median_seconds(lambda: complete(client, path, member.end(1) + 1)),
        'completion of a name': median_seconds(lambda: complete(client, path, member.start(1))),
        'diagnostics after a keystroke': median_seconds(lambda: toggle_letter(client, path, member.end(1))),
    }
    print_table(['200,000 lines', 'ms', 'G', 'target'],
                [[name, f'{taken * 1000:.1f}', f'{taken / unit:.3f}', verdict(taken / unit, 0.05)]
                 for name, taken in times.items()])


def resident_megabytes(client: Client) -> float:
    """Of the server, which is the child of `novac lsp`."""
    server = ''.join(path.read_text() for path in Path(f'/proc/{client.process.pid}/task').glob('*/children')).strip()
    return int(Path(f'/proc/{server}/status').read_text().split('VmRSS:')[1].split()[0]) * 1024 / 1e6


def show_memory(bench: Bench) -> None:
    path = bench.folder / 'small.nova'
    sizes = []
    with Client(bench.novac) as client:
        client.open(path, 'fn main() { var v = Vector<u32>.create(); v.push(1)!; }\n')
        for edit in range(1, EDITS + 1):
            toggle_letter(client, path, client.texts[path].index(';') + 3)
            if edit in (EDITS // 10, EDITS):
                sizes.append(resident_megabytes(client))
    print_table(['a small program', f'MB after {EDITS // 10:,} edits', f'after {EDITS:,}'],
                [['resident memory', *(f'{size:.1f}' for size in sizes)]])
