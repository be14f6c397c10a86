"""A second opinion: rustc judges the same functions, and those that both accept must print the same."""
import json
import re

from . import twins
from .bench import Batch, Crash, split_output

OWNERSHIP_CODES = {'N0212', 'N0240', 'N0241', 'N0242', 'N0243', 'N0244', 'N0245', 'N0250', 'N0251', 'N0252', 'N0272'}
STORES = re.compile(r'put\(|swap::|&mut (Vec<)?&|\.push\(|(\]|\.[xyrm]|^v\d+) = ')


def batch_of(functions, language='nova'):
    prelude = twins.NOVA_PRELUDE if language == 'nova' else twins.RUST_PRELUDE
    return Batch(prelude, [twins.render(lines, language) for lines in functions])


def grow(bench, random, count, rounds):
    """Valid functions, made by adding statements at random and keeping those that novac accepts."""
    functions = [[] for _ in range(count)]
    for _ in range(rounds):
        longer = [twins.insert(random, lines) for lines in functions]
        functions = [old if codes else new for old, new, codes in zip(functions, longer, bench.check(batch_of(longer)))]
    return functions


def rustc_codes(bench, functions, *flags):
    batch = batch_of(functions, 'rust')
    path = bench.write('sample.rs', batch.source())
    outcome = bench.run('rustc', '--edition=2021', '--crate-type=lib', '--emit=metadata', '--error-format=json', *flags,
                        path, env={'RUSTC_BOOTSTRAP': '1'}, timeout=600)
    if outcome.status not in (0, 1):
        raise Crash(f'rustc gave status {outcome.status}: {outcome.stderr[:300]}')
    messages = [json.loads(line) for line in outcome.stderr.splitlines() if line.startswith('{')]
    return batch.by_sample((message['spans'][0]['line_start'], (message['code'] or {}).get('code', 'lifetime'))
                           for message in messages if message['level'] == 'error' and message['spans'])


def rust_output(bench, functions):
    calls = ''.join(f'println!("#{i}"); case{i}();\n' for i in range(len(functions)))
    path = bench.write('sample.rs', batch_of(functions, 'rust').source(f'fn main() {{\n{calls}}}\n'))
    outcome = bench.run('rustc', '--edition=2021', '-Cpanic=abort', '-o', 'twin', path, timeout=600)
    if outcome.status != 0:
        raise Crash(f'rustc gave status {outcome.status}: {outcome.stderr[:300]}')
    return split_output(bench.run(bench.folder / 'twin').stdout)


def shrink(functions, still_fails):
    """Removes lines from each function while `still_fails`, which judges a list of functions, holds for it."""
    functions = list(functions)
    while True:
        smaller = [(index, lines[:start] + lines[end:]) for index, lines in enumerate(functions)
                   for start in range(len(lines)) for end in (start + 1, start + 3, start + 5, len(lines))
                   if end <= len(lines)]
        smaller = [(index, lines) for index, lines in smaller if twins.is_well_formed(lines)]
        verdicts = still_fails([lines for _, lines in smaller]) if smaller else []
        if not any(verdicts):
            return functions
        for (index, lines), fails in zip(smaller, verdicts):
            if fails and len(lines) < len(functions[index]):
                functions[index] = lines


def report_strictness(bench, functions):
    def only_rustc_accepts(candidates):
        verdicts = zip(bench.check(batch_of(candidates)), rustc_codes(bench, candidates))
        return [bool(ours and not theirs) for ours, theirs in verdicts]

    for lines in shrink(functions[:3], only_rustc_accepts):
        bench.fault('only rustc accepts this', batch_of([lines]).program())


def explain_lenience(bench, functions):
    """What only novac accepts must fall under a rule of docs/safety.md: one of rustc's experimental checkers, which
    follow paths, accepts it too, or its smallest form stores a loan into a variable that is in use."""
    def unexplained(candidates):
        fails = [not codes for codes in bench.check(batch_of(candidates))]
        for checker in ('-Zpolonius=next', '-Zpolonius=legacy'):
            open_cases = [index for index, each in enumerate(fails) if each]
            for index, codes in zip(open_cases, rustc_codes(bench, [candidates[i] for i in open_cases], checker)):
                fails[index] = bool(codes)
        return fails

    left = [lines for lines, fails in zip(functions, unexplained(functions)) if fails] if functions else []
    bench.counts['only novac accepts: loans follow each path'] += len(functions) - len(left)
    for lines in shrink(left, unexplained):
        if any(STORES.search(line.rust) for line in lines):
            bench.counts['only novac accepts: a store affects only what comes after it'] += 1
        else:
            bench.fault('only novac accepts this, under no documented rule', batch_of([lines]).program())


def campaign(bench, random, count):
    valid = grow(bench, random, max(count // 8, 1), 14)
    functions = [random.choice((twins.insert, twins.mutate))(random, random.choice(valid)) for _ in range(count)]
    ours, theirs = bench.check(batch_of(functions)), rustc_codes(bench, functions)
    groups = {(False, False): [], (False, True): [], (True, False): [], (True, True): []}
    for lines, our_codes, their_codes in zip(functions, ours, theirs):
        if set(our_codes) <= OWNERSHIP_CODES:
            groups[not our_codes, not their_codes].append(lines)
        else:
            bench.fault(f'a well-typed function got {our_codes}', batch_of([lines]).program())
    bench.counts['rustc comparisons'] += count
    bench.counts['both reject'] += len(groups[False, False])
    bench.counts['both accept'] += len(groups[True, True])

    report_strictness(bench, groups[False, True])
    explain_lenience(bench, groups[True, False])
    bench.run_clean(batch_of(groups[True, False]))
    agreed = groups[True, True]
    for lines, got, wanted in zip(agreed, bench.run_clean(batch_of(agreed)), rust_output(bench, agreed)):
        if got is not None and got != wanted:
            bench.fault('prints something other than its Rust twin', batch_of([lines]).program())
