"""A Nova file that says in its comments what should become of it.

`reject-*` and `accept-*` files, and any file that marks an error, are checked. The rest are built as debug and
as release, and run in an empty folder.

  // error[N0240]           an error points at this line or has a label on it; `|` separates acceptable codes.
                            There is exactly one error for each mark.
  // warning[N0360]         likewise; a file that marks no warning may have any
  // expect-stdout: line    together, all that the program prints
  // expect-stderr: text    a part of the program's standard error, or of the diagnostics of a checked file
  // expect-exit: N         134 for an abort
  // expect-panic: reason   on the line that panics
  // flags: …               more arguments for novac; {dir} is the folder of the case
  // compile: file …        C or Nova files in that folder to build with it; these are not cases themselves
  // no-sanitizers: reason  the program cannot run under a sanitizer, as when it leaks on purpose
  // no-interp: reason      it cannot run under --interp, although it calls no C
"""
import re
import shlex

from .context import expect, expect_equal

MODES = ('--debug', '--release')
ABORTED = 134


class Case:
    def __init__(self, path, folder=None):
        self.path = path
        self.text = path.read_text(encoding='utf-8', errors='replace')
        folder = folder or path.parent
        self.flags = [word.replace('{dir}', str(folder)) for word in self.words('flags')]
        self.flags += [str(folder / name) for name in self.words('compile')]
        self.modes = [mode for mode in MODES if mode in self.flags] or MODES
        self.arguments = [str(path), *(flag for flag in self.flags if flag not in MODES)]
        self.runs = not path.name.startswith(('reject-', 'accept-')) and not self.marked('error')

    def find(self, pattern):
        """Each (line number, first group) where the pattern matches."""
        lines = enumerate(self.text.split('\n'), 1)
        return [(number, found) for number, line in lines for found in re.findall(pattern, line)]

    def values(self, directive):
        return [value for _, value in self.find(rf'// {directive}: ?(.*)')]

    def words(self, directive):
        return [word for value in self.values(directive) for word in shlex.split(value)]

    def marked(self, severity):
        """Each (line number, acceptable codes) for the severity."""
        return [(line, codes.split('|')) for line, comment in self.find(r'// ((?:error|warning)\[.*)')
                for codes in re.findall(rf'{severity}\[(N[N\d|]+)\]', comment)]

    def judge(self, context):
        if not self.runs or self.marked('warning'):
            self.judge_diagnostics(context)
        for mode in self.modes if self.runs else ():
            self.judge_program(context, context.build(mode, *self.arguments, output=f'program{mode}'))

    def judge_diagnostics(self, context):
        errors, warnings = self.marked('error'), self.marked('warning')
        expect(errors or warnings or not self.path.name.startswith('reject-'), 'a reject case must mark a line')
        diagnostics = context.check(*self.arguments)
        compare_diagnostics(errors, diagnostics, 'error')
        if warnings:
            compare_diagnostics(warnings, diagnostics, 'warning')
        if not self.runs and self.values('expect-stderr'):
            self.judge_stderr(context.novac('check', *self.arguments))

    def judge_program(self, context, program):
        self.judge_outcome(context.run(program, timeout=60))

    def judge_outcome(self, outcome):
        panics = self.find(r'// expect-panic: (.*)')
        outcome.expect_status(ABORTED if panics else int(next(iter(self.words('expect-exit')), 0)))
        expect_equal(outcome.stdout, ''.join(line + '\n' for line in self.values('expect-stdout')),
                     f'the output of {outcome.command[0]}')
        for line, reason in panics:
            expect(f'nova panic: {reason} at {self.path}:{line}:' in outcome.stderr,
                   f'wanted the panic "{reason}" on line {line}, but {outcome}')
        self.judge_stderr(outcome)

    def judge_stderr(self, outcome):
        for text in self.values('expect-stderr'):
            expect(text in outcome.stderr, f'wanted "{text}" on standard error, but {outcome}')


def satisfies(diagnostic, mark):
    line, codes = mark
    spans = [diagnostic, *diagnostic.get('labels', [])]
    return diagnostic['code'] in codes and any(span[end]['line'] == line for span in spans for end in ('start', 'end'))


def compare_diagnostics(marks, diagnostics, severity):
    found = [diagnostic for diagnostic in diagnostics if diagnostic['severity'] == severity]

    def describe(diagnostic):
        return f'line {diagnostic["start"]["line"]}: {severity}[{diagnostic["code"]}]: {diagnostic["message"]}'

    faults = [f'missing    line {mark[0]}: {severity}[{"|".join(mark[1])}]'
              for mark in marks if not any(satisfies(diagnostic, mark) for diagnostic in found)]
    faults += [f'unexpected {describe(diagnostic)}'
               for diagnostic in found if not any(satisfies(diagnostic, mark) for mark in marks)]
    if not faults and len(found) != len(marks):
        faults = [f'{len(marks)} marked, {len(found)} reported:', *map(describe, found)]
    expect(not faults, '\n'.join(faults[:30]))
