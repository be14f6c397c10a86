"""Valid programs are mutated, and whatever novac still accepts must run clean."""
import re
from collections import Counter

from . import opinion, programs, twins
from .bench import Batch
from .vocabulary import Vocabulary

VARIABLE = re.compile(r'\bv\d+\b')
LARGE_SHARE = 50  # one mutant in so many is of a whole generated program


def mutate_text(random, sample):
    """Moves, repeats or removes a statement, or makes it use or give away another variable."""
    lines = sample.splitlines(keepends=True)
    simple = [i for i, line in enumerate(lines) if re.fullmatch(r' .*\bv\d.*;\n', line)]
    index = random.randrange(len(simple))
    at, near = simple[index], random.choice(simple[max(index - 4, 0):index + 5])
    how, other = random.randrange(5), random.choice(VARIABLE.findall(lines[near]))
    if how < 2:
        lines.insert(near, lines.pop(at) if how else lines[at])
    elif how == 2:
        del lines[at]
    elif how == 3:
        lines.insert(at, f'eat(move {other});\n')
    else:
        name = random.choice(list(VARIABLE.finditer(lines[at])))
        lines[at] = lines[at][:name.start()] + other + lines[at][name.end():]
    return ''.join(lines)


def try_mutants(bench, batch):
    accepted = [sample for sample, codes in zip(batch.samples, bench.check(batch)) if not codes]
    bench.run_clean(batch.only(accepted))
    bench.counts['mutants'] += len(batch.samples)
    bench.counts['mutants accepted and run'] += len(accepted)


def campaign(bench, random, count):
    large = count // LARGE_SHARE
    valid = opinion.grow(bench, random, max(count // 25, 1), 20)
    mutants = (twins.mutate(random, twins.mutate(random, random.choice(valid))) for _ in range(count - large))
    try_mutants(bench, opinion.batch_of(mutants))
    # A mutant may well fail the generator's own checks.
    types = Vocabulary(random)
    sample = programs.generate(random, Counter(), types).replace('Process.exit(3);', '')
    try_mutants(bench, Batch(programs.prelude(types), [mutate_text(random, sample) for _ in range(large)]))
