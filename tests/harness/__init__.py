"""What a test module imports."""
from .case import Case
from .collect import each, full
from .context import ROOT, Context, Failure, expect, expect_equal, read_tree

__all__ = ['ROOT', 'Case', 'Context', 'Failure', 'each', 'expect', 'expect_equal', 'full', 'read_tree']
