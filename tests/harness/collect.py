"""Finds the tests.

In tests/test_*.py, each function named `test_*` takes a Context and fails by raising. A module lists the Debian
packages that it needs in PACKAGES, and may import the modules of bench/.
"""
import importlib
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import matrix
from .case import Case
from .context import ROOT


@dataclass
class Test:
    name: str
    action: Callable
    packages: Sequence = ()
    under_asan: bool = False


def full(function):
    """Marks a slow test, which only --full runs."""
    function.only_full = True
    return function


def each(values):
    """Makes one test for each entry of a dictionary or a sequence; the function takes it after the context."""
    def mark(function):
        function.values = values if isinstance(values, dict) else {value: value for value in values}
        return function
    return mark


def collect(is_full):
    return [*function_tests(is_full), *case_tests(is_full)]


def find_cases():
    cases = [Case(path) for path in sorted((ROOT / 'tests/cases').rglob('*.nova'))]
    companions = {Path(flag).resolve() for case in cases for flag in case.flags if flag.endswith('.nova')}
    return [case for case in cases if case.path not in companions]


def case_tests(is_full):
    for case in find_cases():
        name = str(case.path.relative_to(ROOT))
        yield Test(name, partial(matrix.judge, case), matrix.PACKAGES) if is_full else Test(name, case.judge)


def function_tests(is_full):
    """In a full run these are given the build of novac that has ASan and UBSan."""
    sys.path.append(str(ROOT / 'bench'))
    for path in sorted((ROOT / 'tests').glob('test_*.py')):
        prefix = str(path.relative_to(ROOT))
        try:
            module = importlib.import_module(path.stem)
        except Exception as error:
            yield Test(prefix, partial(raise_again, error))
            continue
        for name, function in vars(module).items():
            if name.startswith('test_') and callable(function) and (is_full or not hasattr(function, 'only_full')):
                for suffix, action in variants(function):
                    yield Test(f'{prefix}::{name}{suffix}', action, getattr(module, 'PACKAGES', ()), is_full)


def variants(function):
    if not hasattr(function, 'values'):
        return [('', function)]
    return [(f'[{key}]', lambda context, value=value: function(context, value))
            for key, value in function.values.items()]


def raise_again(error, _context):
    raise error
