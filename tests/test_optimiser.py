"""The optimiser does what its reports say, and changes nothing that a program can see."""
import os
import re

from campaign import loops
from harness import ROOT, each, expect, expect_equal

SITES = ROOT / 'tests/programs/optimised_sites.nova'
REPORTS = ('--explain-bounds-checks', '--explain-overflow-checks', '--explain-allocations')
SEEDS = {str(seed): seed for seed in range(int(os.environ.get('NOVAC_LOOP_SEEDS', '1')))}


def outcomes(t, *options):
    """Each (line, outcome) that the reports give for SITES."""
    report = t.novac('build', SITES, '--emit', 'c', '-o', 'c', *REPORTS, *options).expect_status(0).stderr
    return {(int(line), outcome) for line, outcome in re.findall(r'\.nova:(\d+):\d+: ([a-z ]+):', report)}


def test_each_marked_line_has_exactly_its_outcomes(t):
    found = outcomes(t)
    for number, line in enumerate(SITES.read_text().split('\n'), 1):
        if '// => ' in line:
            expect_equal(sorted(outcome for at, outcome in found if at == number),
                         sorted(line.split('// => ')[1].split(', ')), f'line {number}')


@each({'bounds': ('--no-bce', 'bounds check'), 'overflow': ('--no-oce', 'overflow check'),
       'placement': ('--no-placement', 'allocation')})
def test_a_switch_turns_its_pass_off(t, switch_and_topic):
    switch, topic = switch_and_topic
    expect_equal({outcome for _, outcome in outcomes(t, switch) if outcome.startswith(topic)}, {f'{topic} kept'})


def test_the_marked_program_prints_the_same_in_both_builds(t):
    debug, release = (t.output_of(t.build(SITES, mode, output=mode[2:])) for mode in ('--debug', '--release'))
    expect(debug, 'it prints nothing')
    expect_equal(release, debug)


@each(SEEDS)
def test_random_loops_end_the_same_way_with_the_passes_on_and_off(t, seed):
    count = 80
    source = t.write('loops.nova', loops.write_program(seed, count))
    plain = t.build(source, '--debug', '--no-inline', output='plain')
    optimised = t.build(source, '--release', output='optimised')
    statuses = set()
    for arguments in loops.inputs(seed, count, 6):
        wanted, got = t.run(plain, *arguments), t.run(optimised, *arguments)
        expect_equal((got.status, got.stdout, got.stderr), (wanted.status, wanted.stdout, wanted.stderr),
                     f'the outcome for {arguments}')
        statuses.add(wanted.status)
    expect_equal(statuses, {0, 134})
