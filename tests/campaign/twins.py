"""Random borrow-heavy functions, written line by line in Nova and in Rust. They are well typed, and pay no heed to
ownership. What they read and destroy goes into a checksum, which is all that they print.

In a template, `«T»` is a value of type T, `«T.»` a place, `«T!»` a place that can be changed, and `«+T»` declares a
variable.
"""
import re
from dataclasses import dataclass, replace

NOVA_PRELUDE = '''\
static STATE: AtomicU32 = AtomicU32.constant(0);
static TRACE: AtomicU32 = AtomicU32.constant(0);
fn next() -> u32 => STATE.fetchAdd(1) + 1;
fn flip() -> bool => next().wrappingMul(2654435761).countOnes() % 5 > 1;
struct Leaf { id: Box<u32>; drop { show(~*this.id); } }
struct Obj { n: u32; a: Leaf; b: Leaf; }
struct Node { obj: Obj; next: Box<Node>?; }
struct Two<region a, region b> { x: borrow(a) Obj; y: borrow(b) Obj; }
struct Pen<region r> { m: borrow mut(r) Obj; }
struct Watch<region r> { r: borrow(r) Obj; drop { see(this.r); } }
struct Guard<region r> { m: borrow mut(r) Obj; drop { poke(this.m); } }
fn leaf() -> Leaf => Leaf { id: Box.create(next())! };
fn make() -> Obj => Obj { n: next(), a: leaf(), b: leaf() };
fn list() -> Node => Node { obj: make(), next: Some(Box.create(Node { obj: make(), next: null })!) };
fn objs() -> Vector<Obj> { var all = Vector<Obj>.create(); all.push(make())!; return all; }
fn refs<region r>(o: borrow(r) Obj) -> Vector<borrow(r) Obj> {
    var all = Vector<borrow Obj>.create(); all.push(o)!; return all;
}
fn show(n: u32) { TRACE.store(TRACE.load().wrappingMul(16777619) ^ n); }
fn see(o: borrow Obj) { show(o.n ^ *o.a.id << 8 ^ *o.b.id << 16); }
fn poke(o: borrow mut Obj) { o.a = leaf(); }
fn eat<T>(value: T) { }
fn same<T>(value: T) -> T => value;
fn either<region r>(x: borrow(r) Obj, y: borrow(r) Obj) -> borrow(r) Obj => if (flip()) x else y;
fn first<region r>(x: borrow(r) Obj, y: borrow Obj) -> borrow(r) Obj { see(y); return x; }
fn shared<region r>(x: borrow mut(r) Obj) -> borrow(r) Obj => x;
fn find<region r>(x: borrow mut(r) Obj) -> borrow mut(r) Obj? { if (flip()) { return Some(x); } return null; }
fn put<region r>(to: borrow mut (borrow(r) Obj), x: borrow(r) Obj) { *to = x; }
fn call<F: mut fn()>(var f: F) { f(); }
'''

RUST_PRELUDE = '''\
#![allow(warnings)]
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};
static STATE: AtomicU32 = AtomicU32::new(0);
static TRACE: AtomicU32 = AtomicU32::new(0);
fn next() -> u32 { STATE.fetch_add(1, Ordering::SeqCst) + 1 }
fn flip() -> bool { next().wrapping_mul(2654435761).count_ones() % 5 > 1 }
struct Leaf { id: Box<u32> }
impl Drop for Leaf { fn drop(&mut self) { show(!*self.id); } }
struct Obj { n: u32, a: Leaf, b: Leaf }
struct Node { obj: Obj, next: Option<Box<Node>> }
#[derive(Clone, Copy)] struct Two<'a, 'b> { x: &'a Obj, y: &'b Obj }
struct Pen<'r> { m: &'r mut Obj }
struct Watch<'r> { r: &'r Obj }
impl Drop for Watch<'_> { fn drop(&mut self) { see(self.r); } }
struct Guard<'r> { m: &'r mut Obj }
impl Drop for Guard<'_> { fn drop(&mut self) { poke(self.m); } }
fn leaf() -> Leaf { Leaf { id: Box::new(next()) } }
fn make() -> Obj { Obj { n: next(), a: leaf(), b: leaf() } }
fn list() -> Node { Node { obj: make(), next: Some(Box::new(Node { obj: make(), next: None })) } }
fn objs() -> Vec<Obj> { vec![make()] }
fn refs<'r>(o: &'r Obj) -> Vec<&'r Obj> { vec![o] }
fn show(n: u32) { TRACE.store(TRACE.load(Ordering::SeqCst).wrapping_mul(16777619) ^ n, Ordering::SeqCst); }
fn see(o: &Obj) { show(o.n ^ *o.a.id << 8 ^ *o.b.id << 16); }
fn poke(o: &mut Obj) { o.a = leaf(); }
fn eat<T>(value: T) { }
fn same<T>(value: T) -> T { value }
fn either<'r>(x: &'r Obj, y: &'r Obj) -> &'r Obj { if flip() { x } else { y } }
fn first<'r>(x: &'r Obj, y: &Obj) -> &'r Obj { see(y); x }
fn shared<'r>(x: &'r mut Obj) -> &'r Obj { x }
fn find<'r>(x: &'r mut Obj) -> Option<&'r mut Obj> { if flip() { Some(x) } else { None } }
fn put<'r>(to: &mut &'r Obj, x: &'r Obj) { *to = x; }
fn call<F: FnMut()>(mut f: F) { f(); }
'''

TYPES = {
    'Int': ('u32', 'u32'), 'Leaf': ('Leaf', 'Leaf'), 'Obj': ('Obj', 'Obj'), 'Box': ('Box<Obj>', 'Box<Obj>'),
    'Objs': ('Vector<Obj>', 'Vec<Obj>'), 'Opt': ('Obj?', 'Option<Obj>'), 'Node': ('Node', 'Node'),
    'Ref': ('borrow Obj', '&Obj'), 'Mut': ('borrow mut Obj', '&mut Obj'), 'IntRef': ('borrow u32', '&u32'),
    'Cursor': ('borrow mut Node', '&mut Node'), 'Two': ('Two', 'Two'), 'Pen': ('Pen', 'Pen'),
    'Watch': ('Watch', 'Watch'), 'Guard': ('Guard', 'Guard'), 'Refs': ('Vector<borrow Obj>', 'Vec<&Obj>'),
    'RefsMut': ('borrow mut Vector<borrow Obj>', '&mut Vec<&Obj>'), 'OptRef': ('borrow Obj?', 'Option<&Obj>'),
    'Cell': ('Cell<borrow Obj>', 'Cell<&Obj>'), 'CellRef': ('borrow Cell<borrow Obj>', '&Cell<&Obj>'),
    'RefMut': ('borrow mut (borrow Obj)', '&mut &Obj'), 'BoxPen': ('Box<Pen>', 'Box<Pen>'),
}

# A mutable reference is reborrowed in both languages, so it has no value that is just its place.
REBORROWED = ('Mut', 'Cursor', 'RefsMut', 'RefMut')

# Each entry is `Nova` or `Nova ¦ Rust`, with the same holes in the same order.
VALUES = {
    'Int': ['next()'],
    'Leaf': ['leaf()'],
    'Obj': ['make()', 'make()', 'Obj { n: «Int», a: «Leaf», b: «Leaf» }',
            'replace<Obj>(«Mut», make()) ¦ std::mem::replace::<Obj>(«Mut», make())'],
    'Box': ['Box.create(«Obj»)! ¦ Box::new(«Obj»)'],
    'Objs': ['objs()'],
    'Opt': ['Some(«Obj»)', 'null ¦ None', '«Opt!».take()'],
    'Node': ['list()'],
    'Ref': ['borrow «Obj.» ¦ &«Obj.»'] * 5 + [
        'either(«Ref», «Ref»)', 'first(«Ref», «Ref»)', 'shared(«Mut»)', '«Cell.».get()',
        'same<borrow Obj>(«Ref») ¦ same::<&Obj>(«Ref»)'],
    'Mut': ['borrow mut «Obj!» ¦ &mut «Obj!»'] * 4 + ['same<borrow mut Obj>(«Mut») ¦ same::<&mut Obj>(«Mut»)'],
    'IntRef': ['borrow «Int.» ¦ &«Int.»'],
    'Cursor': ['borrow mut «Node!» ¦ &mut «Node!»'],
    'Two': ['Two { x: «Ref», y: «Ref» }'],
    'Pen': ['Pen { m: «Mut» }'],
    'BoxPen': ['Box.create(«Pen»)! ¦ Box::new(«Pen»)'],
    'Watch': ['Watch { r: «Ref» }'],
    'Guard': ['Guard { m: «Mut» }'],
    'Refs': ['refs(«Ref»)'],
    'RefsMut': ['borrow mut «Refs!» ¦ &mut «Refs!»'],
    'RefMut': ['borrow mut «Ref!» ¦ &mut «Ref!»'],
    'OptRef': ['Some(«Ref»)', 'null ¦ None'],
    'Cell': ['Cell<borrow Obj>.create(«Ref») ¦ Cell::<&Obj>::new(«Ref»)'],
    'CellRef': ['borrow «Cell.» ¦ &«Cell.»'],
}

# (type, step, type of its base, whether the step gives only reading)
STEPS = [
    ('Int', '_.n', 'Obj', False), ('Int', '(*_.id)', 'Leaf', False), ('Int', '(*_)', 'IntRef', True),
    ('Leaf', '_.a', 'Obj', False), ('Leaf', '_.b', 'Obj', False), ('Obj', '(*_)', 'Box', False),
    ('Obj', '_[0]', 'Objs', False), ('Obj', '_.obj', 'Node', False), ('Obj', '(*_)', 'Ref', True),
    ('Obj', '(*_)', 'Mut', False), ('Node', '(*_)', 'Cursor', False), ('Ref', '_.x', 'Two', False),
    ('Ref', '_.y', 'Two', False), ('Ref', '_.r', 'Watch', False), ('Ref', '_[0]', 'Refs', False),
    ('Ref', '(*_)', 'RefMut', False), ('Mut', '_.m', 'Pen', False), ('Mut', '_.m', 'Guard', False),
    ('Refs', '(*_)', 'RefsMut', False), ('Cell', '(*_)', 'CellRef', True), ('Pen', '(*_)', 'BoxPen', False),
]

STATEMENTS = ['see(«Ref»);'] * 5 + ['poke(«Mut»);', 'show(«Int»);'] * 2 + [
    '«Refs!».push(«Ref»)!; ¦ «Refs!».push(«Ref»);', '«Objs!».push(make())!; ¦ «Objs!».push(make());',
    '«Cell.».set(«Ref»);', 'call(() => { poke(«Mut»); }); ¦ call(|| { poke(«Mut»); });',
    'put(«RefMut», «Ref»); ¦ { let read_first = «Ref»; put(«RefMut», read_first); }',
    'swap<borrow Obj>(«RefMut», «RefMut»); ¦ std::mem::swap::<&Obj>(«RefMut», «RefMut»);',
]

# The first line of a block, whose last is `}`, and whether it is a loop.
BLOCKS = [('{', False)] * 3 + [('if (flip()) { ¦ if flip() {', False)] * 3 + [
    ('for («+» in 0..2) { ¦ for «+» in 0..2 {', True),
    ('while (flip()) { ¦ while flip() {', True),
    ('if («OptRef.» is Some(var «+Ref»)) { ¦ if let Some(mut «+Ref») = «OptRef.» {', False),
    ('if (borrow «Opt.» is Some(var «+Ref»)) { ¦ if let Some(mut «+Ref») = «Opt.».as_ref() {', False),
    ('if (borrow mut «Opt!» is Some(var «+Mut»)) { ¦ if let Some(mut «+Mut») = «Opt!».as_mut() {', False),
    ('if (find(«Mut») is Some(var «+Mut»)) { ¦ if let Some(mut «+Mut») = find(«Mut») {', False),
    ('if (borrow mut «Node!».next is Some(«+BoxMut»)) { ¦ if let Some(«+BoxMut») = &mut «Node!».next {', False),
    ('for (var «+Ref» in «Objs.») { ¦ for mut «+Ref» in «Objs.».iter() {', True),
    ('for (var «+Mut» in mut «Objs!») { ¦ for mut «+Mut» in «Objs!».iter_mut() {', True),
]
STEPS.append(('Node', '(**_)', 'BoxMut', False))

# Each region's owners die while the other's loans are in use, so a loan in the wrong region dangles.
NOVA_HEAD = '''\
fn case@@() {
    STATE.store(0);
    var x = make(); let z = make(); var head = list();
    var result: borrow Obj;
    { let y = make(); var all = refs(y); result = body@@(mut x, y, z, mut all, mut head); }
    see(result);
    let y = make(); var all = refs(y);
    { var p = make(); let q = make(); var other = list(); see(body@@(mut p, y, q, mut all, mut other)); }
    for (each in all) { see(each); }
    Console.writeLine(TRACE.swap(0));
}
fn body@@<region a, region b>(var v0: borrow mut(a) Obj, var v1: borrow(b) Obj, var v2: borrow(a) Obj,
        var v3: borrow mut Vector<borrow(b) Obj>, var v4: borrow mut(a) Node) -> borrow(a) Obj {
'''
RUST_HEAD = '''\
fn case@@() {
    STATE.store(0, Ordering::SeqCst);
    let mut x = make(); let z = make(); let mut head = list();
    let result: &Obj;
    { let y = make(); let mut all = refs(&y); result = body@@(&mut x, &y, &z, &mut all, &mut head); }
    see(result);
    let y = make(); let mut all = refs(&y);
    { let mut p = make(); let q = make(); let mut other = list(); see(body@@(&mut p, &y, &q, &mut all, &mut other)); }
    for each in all.iter() { see(each); }
    println!("{}", TRACE.swap(0, Ordering::SeqCst));
}
fn body@@<'a, 'b>(v0: &'a mut Obj, v1: &'b Obj, v2: &'a Obj, v3: &mut Vec<&'b Obj>, v4: &'a mut Node) -> &'a Obj {
    // Nova infers the regions of a parameter as it does those of a local.
    let (mut v0, mut v1, mut v2, mut v3, mut v4) = (v0, v1, v2, v3, v4);
'''
PARAMETERS = (('v0', 'Mut'), ('v1', 'Ref'), ('v2', 'Ref'), ('v3', 'RefsMut'), ('v4', 'Cursor'))
HOLE = re.compile(r'«([^»]*)»')


@dataclass(frozen=True)
class Line:
    nova: str
    rust: str
    declares: tuple = ()  # (name, type) pairs, for the rest of its block or for the block that it opens
    is_loop: bool = False


class DeadEnd(Exception):
    """No variable leads to a place of the wanted type."""


class Writer:
    """Writes lines that can stand where `scope` is visible."""

    def __init__(self, random, scope, first_name):
        self.random, self.scope, self.names = random, list(scope), first_name

    def place(self, kind, mutable, depth=0):
        options = [name for name, each in self.scope if each == kind]
        options += [name for name in options[-2:] if (name, kind) not in PARAMETERS] * 3
        options += [step for step in STEPS if step[0] == kind and not (mutable and step[3]) and depth < 3]
        options += [step for step in options if step[2:3] == self.scope[-1][1:]] * 3
        self.random.shuffle(options)
        for option in options:
            if isinstance(option, str):
                return option
            try:
                return option[1].replace('_', self.place(option[2], mutable, depth + 1))
            except DeadEnd:
                pass
        raise DeadEnd

    def value(self, kind, depth):
        for _ in range(10):
            try:
                if kind not in REBORROWED and self.random.random() < (0.6 if kind == 'Int' else 0.25):
                    place = self.place(kind, False, 0 if kind in ('Int', 'Ref', 'Leaf') else 2)
                    return Line(place, place)
                return self.fill(self.random.choice(VALUES[kind]) if depth < 2 else VALUES[kind][0], depth + 1)
            except DeadEnd:
                pass
        raise DeadEnd

    def fill(self, template, depth=0):
        nova, _, rust = template.partition(' ¦ ')
        fillings, declares = {}, []
        for hole in HOLE.findall(nova):
            if hole.startswith('+'):
                text = f'v{self.names}'
                self.names += 1
                declares.append((text, hole[1:]))
            else:
                text = self.place(hole[:-1], hole[-1] == '!') if hole[-1] in '.!' else self.value(hole, depth)
            fillings.setdefault(hole, []).append(Line(text, text) if isinstance(text, str) else text)

        def render(text, language):
            left = {hole: iter(lines) for hole, lines in fillings.items()}
            return HOLE.sub(lambda found: getattr(next(left[found[1]]), language), text)
        return Line(render(nova, 'nova'), render(rust or nova, 'rust'), tuple(declares))

    def template(self, in_loop):
        choose, roll = self.random.choice, self.random.random()
        kind = choose([*TYPES, 'Obj', 'Obj', 'Obj', 'Ref', 'Ref', 'Mut', 'Mut'])
        known = choose([each for _, each in self.scope[-6:] if each in TYPES] or ['Ref'])
        if roll < 0.35:
            value = '' if roll < 0.02 else f' = «{kind}»'
            return f'var «+{kind}»: {TYPES[kind][0]}{value}; ¦ let mut «+{kind}»: {TYPES[kind][1]}{value};'
        if roll < 0.58:
            kind = choose((known, known, kind, 'Leaf', 'Ref'))
            return f'«{kind}!» = «{kind}»;'
        if roll < 0.63 and known not in REBORROWED:
            return f'eat<{TYPES[known][0]}>(«{known}.»); ¦ eat::<{TYPES[known][1]}>(«{known}.»);'
        if roll < 0.70:
            leave = choose(('break', 'continue')) if in_loop and roll < 0.68 else 'return «Ref»'
            return f'if (flip()) {{ {leave}; }} ¦ if flip() {{ {leave}; }}'
        return choose(STATEMENTS)

    def statement(self, in_loop, nesting=0):
        """The lines of one statement, whose declarations join the scope."""
        while True:
            try:
                if nesting < 2 and self.random.random() < 0.17:
                    return self.block(in_loop, nesting)
                line = self.fill(self.template(in_loop))
                self.scope += line.declares
                return [line]
            except DeadEnd:
                pass

    def block(self, in_loop, nesting):
        template, is_loop = self.random.choice(BLOCKS)
        head, outer = self.fill(template), len(self.scope)
        lines = [Line(head.nova, head.rust, head.declares, is_loop)]
        self.scope += head.declares
        for _ in range(self.random.randint(1, 3)):
            lines += self.statement(in_loop or is_loop, nesting + 1)
        del self.scope[outer:]
        return [*lines, Line('}', '}')]


def scopes(lines):
    """For each line and for the end: the variables in scope before it, and whether it is in a loop."""
    scope, opened = list(PARAMETERS), []
    for line in lines:
        yield tuple(scope), any(is_loop for _, is_loop in opened)
        if line.nova == '}':
            del scope[opened.pop()[0]:]
        elif line.nova.endswith('{'):
            opened.append((len(scope), line.is_loop))
        scope += line.declares
    yield tuple(scope), False


def is_well_formed(lines):
    depth = 0
    for line in lines:
        depth += line.nova.endswith('{') - (line.nova == '}')
        if depth < 0:
            return False
    return depth == 0 and all(
        set(re.findall(r'\bv\d+', line.nova)) <= {name for name, _ in scope + line.declares}
        and not set(line.declares) & set(scope) and (in_loop or not re.search('break|continue', line.nova))
        for line, (scope, in_loop) in zip(lines, scopes(lines)))


def insert(random, lines):
    """The function with one more statement."""
    at = min(len(lines), random.randint(0, len(lines) + 2))
    scope, in_loop = list(scopes(lines))[at]
    names = [int(name[1:]) for line in lines for name, _ in line.declares]
    writer = Writer(random, scope, max(names, default=len(PARAMETERS)) + 1)
    return [*lines[:at], *writer.statement(in_loop), *lines[at:]]


def rename(random, line, scope):
    """The line with another variable of the same type in place of one that it uses."""
    types = dict(scope)
    swaps = [(old, new) for old in re.findall(r'\bv\d+', line.nova) for new in types
             if new != old and types[new] == types.get(old)]
    if not swaps:
        return line
    old, new = random.choice(swaps)
    return replace(line, nova=re.sub(rf'\b{old}\b', new, line.nova), rust=re.sub(rf'\b{old}\b', new, line.rust))


def mutate(random, lines):
    """The function with one line moved, repeated, removed or renamed, or a run of lines put in a block."""
    for _ in range(20 if lines else 0):
        mutant, at, to = list(lines), random.randrange(len(lines)), random.randint(0, len(lines))
        how = random.choice(('move', 'move', 'move', 'repeat', 'rename', 'rename', 'remove', 'enclose'))
        if how == 'enclose':
            head = random.choice((Line('{', '{'), Line('while (flip()) {', 'while flip() {', is_loop=True)))
            mutant[min(at, to):max(at, to)] = [head, *lines[min(at, to):max(at, to)], Line('}', '}')]
        elif how == 'rename':
            mutant[at] = rename(random, lines[at], list(scopes(lines))[at][0])
        elif how == 'remove':
            del mutant[at]
        else:
            mutant.insert(to, mutant.pop(at) if how == 'move' else mutant[at])
        if mutant != lines and is_well_formed(mutant):
            return mutant
    return insert(random, lines)


def render(lines, language):
    text, depth = NOVA_HEAD if language == 'nova' else RUST_HEAD, 1
    for line in lines:
        depth -= line.nova == '}'
        text += '    ' * depth + getattr(line, language) + '\n'
        depth += line.nova.endswith('{')
    return text + '    return v2;\n}\n'
