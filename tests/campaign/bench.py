"""What every campaign works with: batches of samples, ways to check and run them, and a tally of what happened."""
import bisect
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .reduce import reduce

ABORTED = 134
TIMED_OUT = -1
MARKER = re.compile(r'^#(\d+)\n', re.MULTILINE)
SANITIZE = ('--cflag', '-fsanitize=address,undefined', '--cflag', '-fno-sanitize-recover=all')


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def panic(self):
        """The line that reports a panic, after any warnings; empty if the program did not panic."""
        found = re.search(r'^nova panic: .*', self.stderr, re.MULTILINE)
        return found[0] if found and self.status == ABORTED else ''


@dataclass
class Fault:
    summary: str
    source: str


@dataclass
class Batch:
    """Samples that share a prelude and a file. A sample writes `@@` after the names that it declares, and its entry
    point is `case@@`."""
    prelude: str
    samples: list

    def source(self, main=''):
        return self.prelude + ''.join(sample.replace('@@', str(i)) for i, sample in enumerate(self.samples)) + main

    def by_sample(self, errors):
        """Sorts (line, code) pairs into a list of codes for each sample."""
        starts = [self.prelude.count('\n') + 1]
        for sample in self.samples:
            starts.append(starts[-1] + sample.count('\n'))
        codes = [[] for _ in self.samples]
        for line, code in errors:
            index = bisect.bisect_right(starts, line) - 1
            if not 0 <= index < len(codes):
                raise Crash(f'{code} on line {line}, outside every sample')
            codes[index].append(code)
        return codes

    def program(self):
        """A program that runs the samples, from the one that its argument gives, each after a line with its number."""
        calls = ''.join(f'    if (start <= {i}) {{ Console.writeLine("#{i}"); case{i}(); }}\n'
                        for i in range(len(self.samples)))
        return self.source(f'fn main() {{\n    let start = i64.parse(Process.argument(1) ?? "0")!;\n{calls}}}\n')

    def only(self, samples):
        return Batch(self.prelude, list(samples))


class Crash(Exception):
    """A compiler failed in some other way than by reporting errors in the samples."""


def split_output(stdout):
    return MARKER.split(stdout)[2::2]


@dataclass
class Bench:
    novac: Path
    folder: Path
    interpret: bool = True  # else accepted programs run under AddressSanitizer
    turn: int = 0  # which of the builds that take turns to use
    lengths: list = field(default_factory=list)  # the lines of each generated program
    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)

    def fault(self, summary, source):
        self.faults.append(Fault(summary, source))

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def run(self, *command, timeout=120, env=None):
        environment = {**os.environ, 'XDG_CACHE_HOME': str(self.folder / 'cache'), **(env or {})}
        with tempfile.TemporaryFile() as output:
            try:
                done = subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=output,
                                      stderr=subprocess.PIPE, cwd=self.folder, env=environment, timeout=timeout,
                                      check=False)
            except subprocess.TimeoutExpired:
                return Outcome(TIMED_OUT, '', f'still ran after {timeout} s')
            output.seek(0)
            printed = output.read()
        status = done.returncode if done.returncode >= 0 else 128 - done.returncode
        return Outcome(status, printed.decode(errors='replace'), done.stderr.decode(errors='replace'))

    def errors(self, source):
        """The (line, code) of each error that `novac check` finds."""
        outcome = self.run(self.novac, 'check', '-j1', '--diagnostics-format=json', self.write('sample.nova', source))
        if outcome.status not in (0, 1):
            raise Crash(f'novac check gave status {outcome.status}: {outcome.stderr[:300]}')
        return [(each['start']['line'], each['code'])
                for each in json.loads(outcome.stdout)['diagnostics'] if each['severity'] == 'error']

    def check(self, batch):
        """The error codes of each sample. One that crashes novac is a fault, and has the code `crash`."""
        try:
            return batch.by_sample(self.errors(batch.source('fn main() { }\n')))
        except Crash as crash:
            if len(batch.samples) <= 1 or self.is_hopeless():
                self.fault(str(crash), batch.program())
                return [['crash']] * len(batch.samples)
        middle = len(batch.samples) // 2
        return self.check(batch.only(batch.samples[:middle])) + self.check(batch.only(batch.samples[middle:]))

    def accepts(self, batch):
        return self.run(self.novac, 'check', '-j1', self.write('sample.nova', batch.program())).status == 0

    def is_hopeless(self):
        return len(self.faults) >= 20

    def run_watched(self, source):
        """Runs a program under whatever detects undefined behaviour and leaks."""
        path = self.write('sample.nova', source)
        if self.interpret:
            return self.run(self.novac, 'run', '-j1', '--interp', path)
        return self.run(self.novac, 'run', '-j1', '--cc', 'gcc', *SANITIZE, path,
                        env={'ASAN_OPTIONS': 'detect_stack_use_after_return=1'})

    def reduced(self, batch, status):
        """A smaller sample that runs with the same status. Only a round's first fault is worth the time."""
        if self.faults or status == TIMED_OUT:
            return batch
        return batch.only([reduce(batch.samples[0],
                                  lambda text: self.run_watched(batch.only([text]).program()).status == status)])

    def run_clean(self, batch):
        """Runs accepted samples and returns what each printed, or None if it did not finish. A panic is no fault."""
        if not batch.samples or self.is_hopeless():
            return [None] * len(batch.samples)
        outcome = self.run_watched(batch.program())
        printed = split_output(outcome.stdout)
        if outcome.status == 0:
            return printed
        if outcome.panic and printed:
            self.counts['runs that panic'] += 1
            return [*printed[:-1], None, *self.run_clean(batch.only(batch.samples[len(printed):]))]
        if len(batch.samples) == 1 or outcome.status == TIMED_OUT:
            self.fault(f'accepted, but ran with status {outcome.status}: {outcome.stderr[:300]}',
                       self.reduced(batch, outcome.status).program())
            return [None] * len(batch.samples)
        middle = len(batch.samples) // 2
        return self.run_clean(batch.only(batch.samples[:middle])) + self.run_clean(batch.only(batch.samples[middle:]))
