"""What a suite works with: timing commands and printing tables."""
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Word = str | Path
LONG_SECONDS = 3  # a command that takes longer is timed once


@dataclass
class Measurement:
    seconds: float
    peak_megabytes: float


@dataclass
class Bench:
    """Commands run in `folder`, which starts empty and is removed after the suite."""
    novac: Path
    folder: Path

    def run(self, *command: Word) -> subprocess.CompletedProcess[str]:
        """Runs a command that must succeed."""
        done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            shown = shlex.join(map(str, command))[:300]
            sys.exit(f'`{shown}` gave status {done.returncode}\n{done.stderr[:2000]}')
        return done

    def seconds(self, *command: Word) -> float:
        start = time.perf_counter()
        self.run(*command)
        return time.perf_counter() - start

    def measure(self, *command: Word, runs: int = 5, long_seconds: float = LONG_SECONDS) -> Measurement:
        """The median wall time of the whole process, after a first run that finds its peak memory."""
        # A child of this process would start with its high-water mark, so GNU time stands between.
        report = self.folder / 'peak-memory'
        seconds = self.seconds('time', '-f', '%M', '-o', report, *command)
        if seconds < long_seconds:
            seconds = statistics.median(self.seconds(*command) for _ in range(runs))
        return Measurement(seconds, int(report.read_text()) * 1024 / 1e6)


def count_lines(paths: Iterable[Path]) -> int:
    return sum(path.read_bytes().count(b'\n') for path in paths)


def verdict(value: float, limit: float, unit: str = '') -> str:
    return f'at most {limit:g}{unit}: {"met" if value <= limit else "MISSED"}'


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, with the first column to the left and the others to the right."""
    widths = [max(3, *map(len, column)) for column in zip(heading, *rows, strict=True)]
    rule = ['-' * widths[0], *('-' * (width - 1) + ':' for width in widths[1:])]
    for first, *others in [heading, rule, *rows]:
        cells = [first.ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(others, widths[1:]))]
        print(f'| {" | ".join(cells)} |')
    print(flush=True)
