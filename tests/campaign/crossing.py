"""Every kind of violation in every context. Each has a legal twin, which must be accepted and run clean."""
import itertools
from dataclasses import dataclass

from .bench import Batch

PRELUDE = '''\
struct Obj { n: i32; data: Box<i32>; }
struct Outer { left: Obj; right: Obj; }
struct Sealed { inner: Obj; drop { see(this.inner); } }
struct Wrap<T: ?Drop> { item: T; }
enum Either<T: ?Drop> { Left(T), Right }
struct Watch<region r> { seen: borrow(r) Obj; drop { see(this.seen); } }
interface Look { fn look(borrow this); }
impl Look for Obj { fn look(borrow this) { see(this); } }
@linear struct Token { n: i32; }
fn make() -> Obj => Obj { n: 1, data: Box.create(2)! };
fn see(o: borrow Obj) { Console.writeLine(o.n + *o.data); }
fn change(o: borrow mut Obj) { o.data = Box.create(3)!; }
fn eat(o: Obj) { }
fn spend(token: Token) { let Token { n } = token; }
fn same<T: ?Drop>(value: T) -> T => value;
fn call<F: mut fn()>(var f: F) { f(); }
@context(atomic) @noncopy struct Lock { n: i32; drop { } }
interface Nap { fn nap(borrow this); }
impl Nap for Obj { fn nap(borrow this) { Console.flush(); } }
struct Sleeper { drop { Console.flush(); } }
fn napOf<T: Nap>(value: borrow T) { value.nap(); }
fn deep(n: i32) { if (n > 0) { deep(n - 1); } else { Console.flush(); } }
fn yes() -> bool => true;
fn step() -> Result<i32, i32> => Ok(1);
'''

# How an `Obj` is owned: its declaration, its place, and whether it can be moved from there.
OWNERS = {
    'local': ('var owner = make();', 'owner', True),
    'field': ('var owner = Outer { left: make(), right: make() };', 'owner.left', True),
    'tuple': ('var owner = (1, make());', 'owner.1', True),
    'box': ('var owner = Box.create(make())!;', '(*owner)', True),
    'boxed field': ('var owner = Box.create(Outer { left: make(), right: make() })!;', 'owner.right', True),
    'element': ('var owner = [make(), make()];', 'owner[1]', False),
    'vector': ('var owner = Vector<Obj>.create(); owner.push(make())!;', 'owner[0]', False),
    'reference': ('var base = make(); let owner = borrow mut base;', '(*owner)', False),
}

# What carries the reference LOAN, of type REF: how `held` is made, and how it is used.
CARRIERS = {
    'variable': ('let held = LOAN;', 'see(held);'),
    'field': ('let held = Wrap<REF> { item: LOAN };', 'see(held.item);'),
    'tuple': ('let held = (0, LOAN);', 'see(held.1);'),
    'element': ('let held = [LOAN];', 'see(held[0]);'),
    'optional': ('let held = Some(LOAN);', 'if (held is Some(inside)) { see(inside); }'),
    'variant': ('let held = Either<REF>.Left(LOAN);', 'if (held is Either.Left(inside)) { see(inside); }'),
    'box': ('let held = Box<REF>.create(LOAN)!;', 'see(*held);'),
    'vector': ('var held = Vector<REF>.create(); held.push(LOAN)!;', 'see(held[0]);'),
    'alias': ('var held = Vector<REF>.create(); { let alias = borrow mut held; alias.push(LOAN)!; }', 'see(held[0]);'),
    'generic': ('let held = same<REF>(LOAN);', 'see(held);'),
    'part': ('let whole = LOAN; let held = borrow *whole.data;', 'Console.writeLine(held);'),
    'closure': ('let first = LOAN; let held = () => { see(first); };', 'held();'),
    'move closure': ('let first = LOAN; let held = move () => { see(first); };', 'held();'),
    'closure result': ('let first = LOAN; let get = move () => first.n; let held = same(get);', 'let _ = held();'),
    'dyn': ('let held: borrow dyn Look = LOAN;', 'held.look();'),
    'cell': ('let held = Cell<borrow Obj?>.create(null); held.set(Some(LOAN));', 'see(held.get()!);'),
    'iterator': ('let all = [LOAN]; var held = all.iter();', 'see(held.next()!);'),
    'drop block': ('let held = Watch { seen: LOAN };', 'dalloc(held);'),
}

# Where a statement runs: the text around it, and whether it may run more than once.
SETTINGS = {
    'plain': ('ACTION', False),
    'branch': ('if (yes()) { ACTION }', False),
    'loop': ('for (round in 0..2) { ACTION }', True),
    'loop exit': ('loop { if (yes()) { ACTION break; } }', False),
    'arm': ('match (step()) { Ok(_) => { ACTION } Err(_) => { } }', False),
    'guard': ('match (step()) { Ok(_) if (if (yes()) { ACTION true } else false) => { } _ => { } }', False),
    'defer': ('{ defer { ACTION } let _ = step()?; }', False),
    'fallback': ('let _ = step() ?? { ACTION 0 };', False),
    'closure': ('call(() => { ACTION });', True),
}

WRITTEN = ('N0240', 'N0241')  # a collection or a closure borrows what it then writes

# What may not happen to PLACE under a loan of either kind, with the codes for it.
CONFLICTS = {
    'write': ('PLACE = make();', (False, True), WRITTEN),
    'write part': ('PLACE.data = Box.create(5)!;', (False, True), WRITTEN),
    'move': ('eat(PLACE);', (False, True), ('N0240',)),
    'mutable borrow': ('change(mut PLACE);', (False, True), ('N0241',)),
    'shared borrow': ('see(PLACE);', (True,), ('N0241',)),
    'read': ('let _ = *PLACE.data + 1;', (True,), ('N0242', 'N0241')),
}


@dataclass
class Pair:
    name: str
    bad: str
    good: str
    codes: tuple


def sample(*statements, items=''):
    body = ''.join(f'    {statement}\n' for statement in statements)
    return f'{items}fn body@@() -> Result<void, i32> {{\n{body}    return Ok();\n}}\n' \
           'fn case@@() { let _ = body@@(); }\n'


def carry(carrier, place, mutable):
    word = 'borrow mut' if mutable else 'borrow'
    start, use = CARRIERS[carrier]
    return start.replace('LOAN', f'{word} {place}').replace('REF', f'{word} Obj'), use


def conflicts():
    for names in itertools.product(CONFLICTS, OWNERS, CARRIERS, SETTINGS):
        conflict, owner, carrier, setting = names
        (action, kinds, codes), (declare, place, movable) = CONFLICTS[conflict], OWNERS[owner]
        around, repeats = SETTINGS[setting]
        if conflict == 'move' and (repeats or not movable or setting == 'guard'):
            continue
        action = around.replace('ACTION', action.replace('PLACE', place))
        for mutable in kinds:
            start, use = carry(carrier, place, mutable)
            yield Pair(f'{names}, mutable={mutable}', sample(declare, start, action, use),
                       sample(declare, start, use, action), codes)


def escapes():
    """A loan that outlives its owner, or that a signature does not allow."""
    shapes = {
        'variable': ('borrow(r) Obj', 'LOAN', 'see(kept);'),
        'field': ('Wrap<borrow(r) Obj>', 'Wrap<borrow Obj> { item: LOAN }', 'see(kept.item);'),
        'element': ('[borrow(r) Obj; 1]', '[LOAN]', 'see(kept[0]);'),
        'box': ('Box<borrow(r) Obj>', 'Box<borrow Obj>.create(LOAN)!', 'see(*kept);'),
        'optional': ('borrow(r) Obj?', 'Some(LOAN)', 'see(kept!);'),
        'generic': ('borrow(r) Obj', 'same<borrow Obj>(LOAN)', 'see(kept);'),
        'dyn': ('borrow(r) dyn Look', 'LOAN', 'kept.look();'),
        'drop block': ('Watch<r>', 'Watch { seen: LOAN }', ''),
    }
    for names in itertools.product(shapes, OWNERS, SETTINGS):
        (kind, value, use), (declare, place, _), (around, _) = shapes[names[0]], OWNERS[names[1]], SETTINGS[names[2]]
        plain = kind.replace('(r)', '').replace('<r>', '')
        start = f'let long = make(); var kept: {plain} = {value.replace("LOAN", "borrow long")};'

        def store(target, loan, around=around, value=value):
            return around.replace('ACTION', f'{target} = {value.replace("LOAN", loan)};')

        def helper(*statements, result='void', kind=kind):
            return f'fn helper@@<region r>(good: borrow(r) Obj, other: borrow Obj, out: borrow mut ({kind})) ' \
                   f'-> Result<{result}, i32> {{ {" ".join(statements)} }}\n'

        yield Pair(f'destroyed {names}', sample(start, f'{{ {declare} {store("kept", f"borrow {place}")} }}', use),
                   sample(declare, start, store('kept', f'borrow {place}'), use), ('N0243',))
        calls = (start, 'let _ = helper@@(long, make(), mut kept);', use)
        for loan, returned in ((f'borrow {place}', 'N0244'), ('borrow *other', 'N0245')):
            if returned == 'N0245' and names[1] != 'local':
                continue
            bad, good = (helper(declare, store('*out', each), 'return Ok();') for each in (loan, 'borrow *good'))
            yield Pair(f'stored {names} {loan}', sample(*calls, items=bad), sample(*calls, items=good), ('N0272',))
            bad, good = (helper(declare, f'var result: {plain} = {value.replace("LOAN", "borrow *good")};',
                                store('result', each), 'return Ok(result);', result=kind)
                         for each in (loan, 'borrow *good'))
            yield Pair(f'returned {names} {loan}', sample(*calls, items=bad), sample(*calls, items=good), (returned,))


def moves():
    uses = ('see(PLACE);', 'eat(PLACE);', 'change(mut PLACE);', 'let _ = PLACE.n;', 'PLACE.n = 2;',
            'call(() => { see(PLACE); });', 'let _ = borrow owner;')
    takers = ('eat(PLACE);', 'let _ = same(PLACE);', 'let _ = Some(PLACE);', 'let _ = [PLACE];',
              'let _ = Box.create(PLACE)!;', 'let erased: Box<dyn Look> = Box.create(PLACE)!;')
    for owner, setting, taker in itertools.product(OWNERS, SETTINGS, takers):
        (declare, place, movable), (around, repeats) = OWNERS[owner], SETTINGS[setting]
        name = f'{owner}, {setting}, {taker}'
        if setting in ('guard', 'closure'):
            continue
        take = around.replace('ACTION', taker.replace('PLACE', place))
        if not movable:
            yield Pair(f'move through {name}', sample(declare, take),
                       sample(declare, around.replace('ACTION', taker.replace('PLACE', 'make()'))), ('N0251',))
            continue
        refill = around.replace('ACTION', f'{taker} PLACE = make();'.replace('PLACE', place))
        for use in ('',) if repeats else uses:
            use = use.replace('PLACE', place)
            yield Pair(f'use after move {name} {use}', sample(declare, take, use), sample(declare, refill, use),
                       ('N0250',))
        if not repeats:
            yield Pair(f'move from using {name}', sample(declare.replace('var', 'using'), take), sample(declare, take),
                       ('N0253',))
        if owner == 'local' and not repeats:
            take = around.replace('ACTION', taker.replace('PLACE', 'owner.HOLDER'))
            yield Pair(f'move from drop {name}',
                       sample('let owner = Sealed { inner: make() };', take.replace('HOLDER', 'inner')),
                       sample('let owner = Wrap { item: make() };', take.replace('HOLDER', 'item')), ('N0252',))
    for setting, use in itertools.product(('branch', 'loop', 'arm', 'guard', 'fallback'), uses):
        assign, use = SETTINGS[setting][0].replace('ACTION', 'owner = make();'), use.replace('PLACE', 'owner')
        yield Pair(f'unassigned {setting} {use}', sample('var owner: Obj;', assign, use),
                   sample('var owner: Obj;', assign, 'owner = make();', use), ('N0212',))


def leaks():
    holders = {
        'variable': ('Token { n: 1 }', 'spend(held);'),
        'field': ('Wrap { item: Token { n: 1 } }', 'spend(held.item);'),
        'tuple': ('(make(), Token { n: 1 })', 'spend(held.1);'),
        'optional': ('Some(Token { n: 1 })', 'match (held) { Some(token) => { spend(token); } null => { } }'),
        'generic': ('same(Token { n: 1 })', 'spend(same(held));'),
        'wild': ('nodrop make()', 'dalloc(held);'),
    }
    exits = ('let _ = step()?;', 'if (!yes()) { return Ok(); }', 'if (!yes()) { break; }', 'if (!yes()) { continue; }',
             'match (step()) { Ok(_) => { } Err(_) => { break; } }', 'let Ok(n) = step() else { return Err(1); };')
    for (name, (value, consume)), leave in itertools.product(holders.items(), exits):
        def loop(*statements, value=value):
            return sample(f'for (round in 0..2) {{ var held = {value};', *statements, '}')
        yield Pair(f'leak {name} {leave}', loop(leave, consume), loop(f'defer {{ {consume} }}', leave), ('N0350',))
        yield Pair(f'overwrite {name} {leave}', loop(f'held = {value};', consume, leave),
                   loop(consume, f'held = {value};', consume, leave), ('N0350',))


def guards():
    """Sleeping while something may own a guard."""
    holders = ('LOCK', 'Wrap { item: LOCK }', '(1, LOCK)', '[LOCK]', 'Some(LOCK)', 'Box.create(LOCK)!', 'same(LOCK)',
               'Either<Lock>.Left(LOCK)', '[LOCK]; let first = (held, 2); let closure = move () => first.1')
    sleeps = ('Console.flush();', 'deep(2);', 'napOf(make());', 'let _ = Sleeper {};', 'call(() => { deep(0); });',
              'let _ = Some([(1, Sleeper {})]);',
              'let o = make(); let erased: borrow dyn Nap = borrow o; erased.nap();')
    for holder, sleep, setting in itertools.product(holders, sleeps, SETTINGS):
        hold = f'let held = {holder.replace("LOCK", "Lock { n: 1 }")};'
        action = SETTINGS[setting][0].replace('ACTION', sleep)
        yield Pair(f'sleep {holder} {sleep} {setting}', sample(hold, action), sample(f'{{ {hold} }}', action),
                   ('N0295',))


def campaign(bench, random, count):
    """Checks `count` pairs, chosen evenly from the families, or all of them if there are no more. Effects are solved
    only for a program with no other error, so each family has a file of its own."""
    families = (leaks, guards, moves, escapes, conflicts)
    for index, family in enumerate(families):
        pairs = list(family())
        pairs = random.sample(pairs, min(len(pairs), count // (len(families) - index)))
        judge(bench, pairs)
        count -= len(pairs)


def judge(bench, pairs):
    bad, good = Batch(PRELUDE, [pair.bad for pair in pairs]), Batch(PRELUDE, [pair.good for pair in pairs])
    accepted = []
    for pair, bad_codes, good_codes in zip(pairs, bench.check(bad), bench.check(good)):
        if len(bad_codes) != 1 or bad_codes[0] not in pair.codes:
            bench.fault(f'{pair.name}: wanted one of {pair.codes}, got {bad_codes}', bad.only([pair.bad]).program())
        if good_codes:
            bench.fault(f'{pair.name}: the legal twin got {good_codes}', good.only([pair.good]).program())
        else:
            accepted.append(pair.good)
    bench.run_clean(good.only(accepted))
    bench.counts['violations, each with a legal twin'] += len(pairs)
