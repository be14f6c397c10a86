"""Builds the programs under bench/programs and their twins, and races them."""
import math
import statistics
import sys
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from measure import Bench, Measurement, Word

PROGRAMS = Path(__file__).resolve().parent / 'programs'
COMPILERS = ('gcc', 'clang-19')
CHARTS = Path(__file__).resolve().parents[1] / 'build/charts'
COLOURS = ('#2a6fbb', '#e08a1e', '#3d9a5f', '#8a8a8a')


def build_nova(bench: Bench, sources: Sequence[Path], compiler: str, *options: Word) -> Path:
    """The program is named after the first source."""
    program = bench.folder / '-'.join([sources[0].stem, 'nova', compiler, *map(str, options)])
    bench.run(bench.novac, 'build', *sources, '--cc', compiler, *options, '-o', program)
    return program


def build_rust(bench: Bench, source: Path, overflow_checks: bool = False) -> Path:
    program = bench.folder / f'{source.stem}-rust{"-checked" if overflow_checks else ""}'
    bench.run('rustc', '-O', '--edition=2021', f'-Coverflow-checks={"on" if overflow_checks else "off"}', source,
              '-o', program)
    return program


def build_c(bench: Bench, source: Path, compiler: str, *options: Word) -> Path:
    program = bench.folder / f'{source.stem}-c-{compiler}'
    bench.run(compiler, '-O2', source, *options, '-lm', '-o', program)
    return program


def stripped_kilobytes(bench: Bench, program: Path) -> float:
    bench.run('strip', program, '-o', 'stripped')
    return (bench.folder / 'stripped').stat().st_size / 1000


def race(bench: Bench, commands: Mapping[str, Sequence[Word]], rounds: int = 5) -> dict[str, Measurement]:
    """The median time of each command. They take turns, so that a busy machine slows all alike, and must agree."""
    report = bench.folder / 'peak-memory'
    outputs, peaks = {}, {}
    for name, command in commands.items():
        outputs[name] = bench.run('time', '-f', '%M', '-o', report, *command).stdout
        peaks[name] = int(report.read_text()) * 1024 / 1e6
    if len(set(outputs.values())) != 1 or not all(outputs.values()):
        sys.exit(f'The twins of {next(iter(commands.values()))[-1]} disagree: {outputs}')
    turns = [{name: bench.seconds(*command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: Measurement(statistics.median(turn[name] for turn in turns), peaks[name]) for name in commands}


def geometric_mean(values: Iterable[float]) -> float:
    return math.exp(statistics.mean(map(math.log, values)))


def write_chart(name: str, title: str, series: Sequence[str], rows: Mapping[str, Sequence[float]]) -> None:
    """Draws each row's ratios as bars, with a line at 1, into build/charts/NAME.svg."""
    left, top, bar = 150, 56, 11
    scale = 480 / max(1.0, *(ratio for ratios in rows.values() for ratio in ratios))
    pitch = bar * len(series) + 10
    bottom = top + pitch * len(rows)
    shapes = ['<rect width="100%" height="100%" fill="white"/>',
              f'<text x="10" y="20" font-weight="bold" font-size="14">{escape(title)}</text>']
    for index, label in enumerate(series):
        shapes.append(f'<text x="{left + 150 * index}" y="42" fill="{COLOURS[index]}">■ {escape(label)}</text>')
    for row, (label, ratios) in enumerate(rows.items()):
        y = top + pitch * row
        shapes.append(f'<text x="{left - 8}" y="{y + pitch // 2}" text-anchor="end">{escape(label)}</text>')
        for index, ratio in enumerate(ratios):
            shapes.append(f'<rect x="{left}" y="{y + bar * index}" width="{ratio * scale:.0f}" height="{bar - 1}" '
                          f'fill="{COLOURS[index]}"/><text x="{left + ratio * scale + 4:.0f}" '
                          f'y="{y + bar * index + 9}" font-size="10">{ratio:.2f}</text>')
    shapes.append(f'<path d="M{left + scale:.0f} {top - 6}V{bottom}" stroke="black" stroke-dasharray="3"/>')
    CHARTS.mkdir(parents=True, exist_ok=True)
    path = CHARTS / f'{name}.svg'
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{bottom + 6}" '
                    'font-family="sans-serif" font-size="12">\n' + '\n'.join(shapes) + '\n</svg>\n', encoding='utf-8')
    print(f'The chart is {path}.\n', flush=True)
