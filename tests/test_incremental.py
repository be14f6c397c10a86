"""An incremental build does little, and equals a clean one whatever happened before it."""
import random
import shlex
import subprocess
import time
from dataclasses import dataclass, field

from generator import generate
from harness import each, expect, expect_equal, full, read_tree
from harness.packages import compiled_units, package

PACKAGES = ['tcc']
# Bodies of `fn (a: i64) -> i64`. Each reaches something else: instances, glue, closures, tables, statics, C, effects.
BODIES = [
    'return a + {n};',
    'return {other}(a) + 1;',
    'return base.twice(a) + base.plain(a);',
    'return base.twice({n}u8) as i64 + a;',
    'var v = Vector<Item{m}>.create(); v.push(Item{m} {{ value: a }})!; return v[0].size();',
    'return apply(a, (x) => x + {n});',
    'let item = Item{m} {{ value: a }}; let sized: borrow dyn Sized = borrow item; return sized.size();',
    'return COUNT.fetchAdd(1) as i64 + LIMIT;',
    'unsafe {{ return scaled(a); }}',
    'return max(a, {n});',
    'let text = String.of($"{{a}} and {n}")!; return checkedCast<i64>(text.length)!;',
    'Thread.sleep(0); return a;',
    'a.checkedAdd(1).okOr(0); return a;',
    '\n\n\n    return a * {n};',
]
WRONG_BODIES = ['return absent;', 'let s = String.create(); let t = s; let u = s; return a;', 'return a +;']
COMMON = '''interface Sized {{ fn size(borrow this) -> i64; }}
static COUNT: AtomicU32 = AtomicU32.constant({start});
@constant fn limit() -> i64 => {limit};
const LIMIT: i64 = limit();
fn apply<F: fn(i64) -> i64>(a: i64, f: F) -> i64 => f(a) + {bias};
@header("scale.h") extern "C" {{ @effects() fn scaled(a: i64) -> i64; }}
{hider}
{effects} fn watched() -> i64 => f0(1);
fn main() {{ Console.writeLine(watched() + {calls}); }}
'''


@dataclass
class Program:
    """A package and its dependency, as the choices that an edit can change."""
    rng: random.Random
    modules: dict = field(default_factory=dict)
    common: dict = field(default_factory=lambda: dict(start=0, limit=1, bias=0, hider='', effects=''))
    base: tuple = (1, 1)
    factor: int = 2
    shadow: bool = False
    flags: tuple = ()

    def body(self, index, bodies=BODIES):
        other = f'f{self.rng.randrange(index)}' if index else 'base.plain'
        return self.rng.choice(bodies).format(n=self.rng.randrange(100), m=self.rng.randrange(index + 1), other=other)

    def add_module(self):
        index = len(self.modules)
        self.modules[index] = dict(name=f'm{index}', body=self.body(index), size=1, padding='', parameter='')

    def edit(self):
        """Makes one random change and names it."""
        rng, index = self.rng, self.rng.randrange(len(self.modules))
        module, common = self.modules[index], self.common
        edits = {
            **{f'body {n}': lambda: module.update(body=self.body(index)) for n in range(8)},
            'signature': lambda: module.update(parameter=rng.choice(['', f', b: u8 = {rng.randrange(9)}'])),
            'layout': lambda: module.update(padding='' if module['padding'] else 'drop { Console.write("."); }'),
            'impl': lambda: module.update(size=rng.randrange(100)),
            'rename': lambda: module.update(name=f'{rng.choice(["a", "deep/z"])}{index}'),
            'add': self.add_module,
            'remove': lambda: len(self.modules) > 3 and self.modules.popitem(),
            'constant': lambda: common.update({rng.choice(['start', 'limit']): rng.randrange(100)}),
            'generic body': lambda: common.update(bias=rng.randrange(100)),
            'hide': lambda: common.update(hider='' if common['hider'] else 'fn max(a: i64, b: i64) -> i64 => -b;'),
            'dependency': lambda: setattr(self, 'base', (rng.randrange(9), rng.randrange(9))),
            'header': lambda: setattr(self, 'factor', rng.randrange(100)),
            'nearer header': lambda: setattr(self, 'shadow', not self.shadow),
            'flags': lambda: setattr(self, 'flags', rng.choice([(), ('--lint',), ('--cflag', '-DOFFSET=5')])),
        }
        name = rng.choice(sorted(edits))
        edits[name]()
        return name

    def write(self, t):
        for path in [*t.folder.glob('app/src/**/*.nova'), *t.folder.glob('app/near/*.h')]:
            path.unlink()
        package(t, 'base', '\n' * self.base[0] + 'public fn twice<T: Copy>(a: T) -> T { assert(true); return a; }\n'
                           f'public fn plain(a: i64) -> i64 => a + {self.base[1]};\n')
        package(t, 'app', COMMON.format(**self.common, calls=' + '.join(f'f{i}({i})' for i in self.modules)),
                'base = { path = "../base" }', keys='include = ["near", "far"]')
        (t.folder / 'app/near').mkdir(exist_ok=True)
        for folder, factor in [('far', self.factor), *[('near', 1000)] * self.shadow]:
            t.write(f'app/{folder}/scale.h', '#ifndef OFFSET\n#define OFFSET 0\n#endif\n'
                    f'static inline int64_t scaled(int64_t a) {{ return a * {factor} + OFFSET; }}\n')
        for index, module in self.modules.items():
            t.write(f'app/src/{module["name"]}.nova', '''/// Safety: `scaled` takes any number.
                fn f{0}(a: i64{parameter}) -> i64 {{ {body} }}
                struct Item{0} {{ value: i64; {padding} }}
                impl Sized for Item{0} {{ fn size(borrow this) -> i64 => this.value + {size}; }}
                '''.format(index, **module))


def expect_same_as_clean(t, program, mode, history):
    program.write(t)
    results = []
    for name, flags in ('incremental', ()), ('clean', ('--no-cache',)):
        check = t.novac('check', 'app', mode, *program.flags, *flags)
        emit = t.novac('build', 'app', mode, '--split', '--emit', 'c', '-o', f'{name}/c', *program.flags, *flags)
        # The clean build shares only the objects of the runtime, to save time.
        env = {'NOVAC_CACHE': str(runtime_only_cache(t, mode, program.flags))} if flags else {}
        build = t.novac('build', 'app', mode, '--split', '-o', f'{name}/program', *program.flags, env=env)
        results.append([(outcome.status, outcome.stderr) for outcome in (check, emit, build)])
    expect_equal(*results, f'after {history}, the incremental result')
    trees = [read_tree(t.folder / name) for name in ('incremental', 'clean')]
    differing = [name for name in {*trees[0], *trees[1]} if trees[0].get(name) != trees[1].get(name)]
    expect(not differing, f'after {history}, these differ from a clean build: {differing}')
    return build


def runtime_only_cache(t, mode, flags):
    """A cache that has seen no file of the program."""
    seed, copy = t.folder / f'seed{"".join(flags)}', t.folder / 'copy'
    if not seed.exists():
        source = t.write('seed.nova', 'fn main() { Thread.sleep(0); Console.writeLine(String.of(1)!); }\n')
        t.novac('build', mode, source, '-Iapp/near', '-Iapp/far', *flags, '-o', 'seed.out',
                env={'NOVAC_CACHE': str(seed)}).expect_status(0)
    t.run('sh', '-c', f'rm -rf copy && cp -R {shlex.quote(str(seed))} copy').expect_status(0)
    return copy


def random_edits(t, mode, seed, count):
    program, history = Program(random.Random(seed)), []
    for _ in range(4):
        program.add_module()
    for step in range(count):
        expect_same_as_clean(t, program, mode, history).expect_status(0)
        if step % 5 == 4:
            module = program.modules[0]
            saved = module['body']
            module['body'] = program.body(0, WRONG_BODIES)
            expect_same_as_clean(t, program, mode, [*history, 'a mistake']).expect_status(1)
            module['body'] = saved
        history.append(program.edit())


@each({'debug': ('--debug', 1, 15), 'release': ('--release', 2, 5)})
def test_random_edits(t, plan):
    random_edits(t, *plan)


@full
@each({f'{mode} {seed}': (mode, seed, 40) for mode in ('--debug', '--release') for seed in (3, 4)})
def test_many_random_edits(t, plan):
    random_edits(t, *plan)


def test_effect_reaches_an_unchanged_file(t):
    program = Program(random.Random(0))
    program.add_module()
    program.common['effects'] = '@effects()'
    for body, status in ('return a;', 0), ('Thread.sleep(0); return a;', 1), ('return a;', 0):
        program.modules[0]['body'] = body
        expect_same_as_clean(t, program, '--debug', [body]).expect_status(status)


def edit_a_body(t):
    path = t.folder / 'nova/m2.nova'
    head, _, tail = path.read_text().rpartition('    return ')
    path.write_text(f'{head}    Console.write("");\n    return {tail}')


@each({'debug': '--debug', 'release': '--release'})
def test_body_edit_redoes_one_file(t, mode):
    generate(t.folder, 0.1, ['nova'])
    t.write('nova/first.nova', 'fn first() { Console.write("a"); }\n')
    t.write('nova/main.nova', (t.folder / 'nova/main.nova').read_text().replace('{\n', '{ first();\n', 1))
    command = ('build', 'nova', '--split', mode, '--verbose', '-o', 'program')
    expect(len(compiled_units(t.novac(*command, env={'NOVAC_CACHE': 'cache'}))) > 5, 'the build was not split')
    stamp = (t.folder / 'program').stat().st_mtime_ns
    again = t.novac(*command, env={'NOVAC_CACHE': 'cache'})
    expect(not compiled_units(again) and 'checked 0 of 7 files' in again.stderr, again)
    expect_equal((t.folder / 'program').stat().st_mtime_ns, stamp, 'the time of an unchanged program')
    edit_a_body(t)
    edited = t.novac(*command, env={'NOVAC_CACHE': 'cache'})
    expect(compiled_units(edited) == ['m2.c'] and 'checked 1 of 7 files' in edited.stderr, edited)


def test_interface_edit_spares_dependencies(t):
    package(t, 'base', 'public fn one() -> i32 => 1;\n')
    for source, report in ('', '2 of 2'), ('fn more() { }\n', '1 of 2'):
        package(t, 'app', source + 'fn main() { }\n', 'base = { path = "../base" }')
        outcome = t.novac('check', '--verbose', 'app', env={'NOVAC_CACHE': 'cache'})
        expect(report in outcome.stderr, outcome)


class Rig:
    """Builds a generated program with a cache of its own, and knows the right result."""

    def __init__(self, t):
        generate(t.folder, 0.2, ['nova'])
        self.t, self.cache = t, t.folder / 'cache'
        self.command = [t.novac_path, 'build', '--debug', 'nova', '-o', 'program']
        self.env = {'NOVAC_CACHE': str(self.cache), 'TMPDIR': str(t.folder)}
        self.wanted = t.build('--debug', '--no-cache', 'nova', output='wanted').read_bytes()

    def start(self):
        return subprocess.Popen(self.command, cwd=self.t.folder, env={**self.t.session.environment, **self.env})

    def verify(self):
        self.t.run(*self.command, env=self.env).expect_status(0)
        self.expect_right()
        (self.t.folder / 'program').unlink()

    def expect_right(self):
        expect((self.t.folder / 'program').read_bytes() == self.wanted, 'the program is not that of a clean build')

    def entries(self):
        return sorted(path for path in self.cache.rglob('*') if path.is_file())


def test_killed_builds(t):
    rig = Rig(t)
    for milliseconds in range(0, 400, 25):
        with rig.start() as build:
            time.sleep(milliseconds / 1000)
            build.kill()
        if (t.folder / 'program').exists():
            rig.expect_right()
    rig.verify()


def test_builds_at_once(t):
    rig = Rig(t)
    expect_equal([build.wait(120) for build in [rig.start() for _ in range(3)]], [0, 0, 0])
    rig.expect_right()
    rig.verify()


def test_damaged_cache(t):
    rig, rng = Rig(t), random.Random(1)
    rig.verify()
    contents = [path.read_bytes() for path in rig.entries()]
    expect(len(contents) > 10, 'little was cached')
    for path, good in zip(rig.entries(), contents):
        at = rng.randrange(len(good))
        path.write_bytes(rng.choice([good[:at], good[:at] + bytes([good[at] ^ 1]) + good[at + 1:], contents[0]]))
    rig.verify()


def test_full_disk(t):
    """A limit on the size of files makes writes fail as they do on a full disk."""
    rig = Rig(t)
    for blocks in 1, 20, 100, 400:
        limited = ('sh', '-c', f'trap "" XFSZ; ulimit -f {blocks}; exec "$@"', 'sh')
        if t.run(*limited, *rig.command, env=rig.env).expect_status(0, 1).status == 0:
            rig.expect_right()
        else:
            expect(blocks > 1 or not (t.folder / 'program').exists(), 'a failed build left a program')
    rig.verify()


def test_unusable_cache(t):
    rig = Rig(t)
    rig.cache.write_text('not a folder')
    rig.verify()


def test_cache_is_bounded(t):
    rig = Rig(t)
    for seed in range(2, 6):
        generate(t.folder, 0.2, ['nova'], seed)
        t.run(*rig.command, env={**rig.env, 'NOVAC_CACHE_MB': '1'}).expect_status(0)
    size = sum(path.stat().st_size for path in rig.entries())
    expect(0 < size <= 2 ** 20, f'the cache holds {size} bytes')


@full
def test_no_data_race(t):
    generate(t.folder, 0.4, ['nova'])
    for flags in ['--debug'], ['--debug'], ['--debug', '--cflag', '-DOTHER'], ['--emit', 'c'], ['--emit', 'c']:
        t.using(t.session.tsan).build('nova', '--split', '-j4', *flags, output=flags[0][2:])
        edit_a_body(t)
