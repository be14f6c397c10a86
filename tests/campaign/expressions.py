"""Expressions for the generator of valid programs, which keeps track of what is moved and borrowed."""
from dataclasses import dataclass, field

from .vocabulary import BOOL, F32, F64, INTEGERS, RES, U32, USIZE, Type, Vocabulary, limits, wrap

PRELUDE = '''\
static FUEL: AtomicU32 = AtomicU32.constant(0);
@noinline fn fuel() -> bool => FUEL.fetchAdd(1) % 3 != 2;
@noinline fn emit<T: Format>(value: borrow T) { Console.writeLine(value); }
@noinline fn farewell(id: u32) { emit($"drop {id}"); }
struct Res { id: Box<u32>; drop { farewell(*this.id); } }
impl Format for Res { fn format(borrow this, out: borrow mut Formatter) { out.write($"res {*this.id}"); } }
@derive(Format) struct Pair<A, B> { first: A; second: B; }
interface Measure { fn size(borrow this) -> u32; fn twice(borrow this) -> u32 => this.size().wrappingMul(2); }
impl Measure for Res { fn size(borrow this) -> u32 => *this.id; }
impl Measure for u32 { fn size(borrow this) -> u32 => this; }
impl<A: Measure, B> Measure for Pair<A, B> { fn size(borrow this) -> u32 => this.first.twice(); }
@noinline fn res(id: u32) -> Res { emit($"make {id}"); return Res { id: Box.create(id)! }; }
@noinline fn traced<T: Format>(value: T) -> T { emit(value); return value; }
fn pick<T>(left: bool, a: T, b: T) -> T { if (left) { return a; } return b; }
fn eat<T>(value: T) { }
fn apply<T, F: move fn() -> T>(f: F) -> T => f();
fn repeat(times: u32, f: borrow mut fn(u32)) { for (i in 0..times) { f(i); } }
@noinline fn check<T>(ok: bool, value: T) -> Result<T, Res> { if (ok) { return Ok(value); } return Err(res(999)); }
@noinline fn label(n: i64) -> String => String.of($"{n:>5}\\u{e9}??/")!;
fn measure(m: borrow dyn Measure) -> u32 => m.twice();
'''


def rate(probability):
    """Marks a feature to be chosen less often than the others, because it is costly to compile."""
    def mark(method):
        method.rate = probability
        return method
    return mark


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    mutable: bool = True
    movable: bool = True
    loops: int = 0  # how many loops are around its declaration


@dataclass
class Place:
    text: str
    type: Type
    root: Variable
    movable: bool


@dataclass
class Function:
    name: str
    parameters: list  # (mode, type) pairs
    result: Type
    cost: int = 1


@dataclass
class Expressions:
    random: object
    features: object  # a Counter
    types: Vocabulary
    risk: float  # how often an operation may be one that can panic
    depth: int  # of a whole expression
    functions: list = field(default_factory=list)
    constants: list = field(default_factory=list)
    scope: list = field(default_factory=list)
    moved: set = field(default_factory=set)
    lent: set = field(default_factory=set)  # borrowed until the end of the statement
    hidden: set = field(default_factory=set)  # borrowed mutably
    current: Function = None
    loops: int = 0
    rounds: int = 1  # how often the code being written runs for one call
    can_leave: bool = False
    names: int = 0

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self):
        self.names += 1
        return f'v{self.names}'

    def attempt(self, prefix, *arguments):
        """What a random method with the prefix gives, of those that give something."""
        methods = METHODS.setdefault((type(self), prefix), [name for name in dir(self) if name.startswith(prefix)])
        while True:
            name = self.random.choice(methods)
            method = getattr(self, name)
            text = self.chance(getattr(method, 'rate', 1)) and method(*arguments)
            if text:
                self.features[name.replace('_', ' ')] += 1
                return text

    def integer(self):
        return self.types.integer()

    def any_type(self, depth=2):
        return self.types.any_type(depth)

    def places(self, change=False):
        """The places that may be read, or changed."""
        found = [Place(each.name, each.type, each, each.movable) for each in self.scope[-12:]
                 if each not in self.moved and each not in self.hidden
                 and (not change or (each.mutable and each not in self.lent))]
        for place in found:
            kind = place.type.kind
            if kind in ('struct', 'tuple'):
                found += [Place(f'{place.text}.{name}', part, place.root, place.movable)
                          for name, part in place.type.parts]
            elif kind == 'box' and place.movable:
                found.append(Place(f'(*{place.text})', place.type.element, place.root, True))
            elif kind == 'array':
                found.append(Place(f'{place.text}[{self.random.randrange(3)}]', place.type.element, place.root, False))
        return found

    def place(self, wanted=lambda place: True, change=False):
        found = [place for place in self.places(change) if wanted(place)]
        return self.random.choice(found) if found else None

    def may_move(self, place):
        return place.movable and place.root.loops == self.loops and place.root not in self.lent

    def lend(self, place):
        self.lent.add(place.root)
        return place.text

    def value(self, kind, depth=3):
        """An expression that has the type wherever that type is expected."""
        depth = min(depth, self.depth)
        if depth <= 0 or self.chance(0.2):
            return self.chance(0.75) and self.value_place(kind, 0) or self.literal(kind, 0)
        own = 'integer_' if kind.name in INTEGERS else {BOOL: 'truth_', F32: 'real_', F64: 'real_'}.get(kind)
        return self.attempt(own if own and self.chance(0.7) else 'value_', kind, depth - 1)

    def typed(self, kind, depth):
        """An expression that has the type anywhere."""
        return self.value_place(kind, 0) or self.temporary(kind, depth)

    def temporary(self, kind, depth):
        """A value that is no place, so that a pattern never binds references into it."""
        return f'traced<{kind.name}>({self.value(kind, depth)})'

    def literal(self, kind, depth):
        choose = self.random.choice
        if kind.name in INTEGERS:
            low, high = limits(kind.name)
            edge = choose((low, high, low + 1, high - 1, high // 2 + 1, self.random.randint(low, high)))
            number = edge if self.chance(0.3) else self.random.randint(max(low, -9), 20)
            self.features['integer at an edge of its type'] += number == edge
            return f'({number}{kind.name})' if number < 0 else f'{number}{kind.name}'
        if kind == BOOL:
            return choose(('true', 'false'))
        if kind.kind == 'scalar':
            return choose(('0.1', '2.5', '1e9', '3.0', '0.0')) + kind.name
        if kind.kind == 'res':
            return f'res({self.random.randrange(900)})'
        if kind.kind == 'string':
            return f'label({self.literal(Type("i64"), 0)})'
        return self.compound(kind, depth)

    def compound(self, kind, depth):
        if kind.kind == 'struct':
            fields = self.random.sample(kind.parts, len(kind.parts))
            return f'{kind.name} {{ {", ".join(f"{name}: {self.value(part, depth)}" for name, part in fields)} }}'
        if kind.kind == 'tuple':
            return f'({", ".join(self.value(part, depth) for _, part in kind.parts)})'
        if kind.kind == 'enum':
            name, part = self.random.choice(kind.parts)
            return f'{kind.name}.Nothing' if self.chance(0.2) else f'{kind.name}.{name}({self.value(part, depth)})'
        if kind.kind == 'optional':
            return 'null' if self.chance(0.3) else f'Some({self.value(kind.element, depth)})'
        if kind.kind == 'array':
            return f'[{", ".join(self.value(kind.element, depth - 1) for _ in range(3))}]'
        if kind.kind == 'box':
            return f'{kind.name}.create({self.value(kind.element, depth)})!'
        return f'{kind.name}.create()'

    def value_literal(self, kind, depth):
        return self.literal(kind, depth)

    def value_place(self, kind, _):
        place = self.place(lambda place: place.type == kind and (kind.is_copy or self.may_move(place)))
        if place and not kind.is_copy:
            self.moved.add(place.root)
            self.features['move of a whole variable' if place.text == place.root.name else 'partial move'] += 1
        return place and place.text

    def value_constant(self, kind, _):
        return next((name for name, each in self.constants if each == kind), None)

    def value_if(self, kind, depth):
        return f'(if ({self.value(BOOL, depth)}) {self.value(kind, depth)} else {self.value(kind, depth)})'

    def value_match(self, kind, depth):
        subject, guard = self.typed(U32, depth), self.literal(BOOL, 0)
        first, second, last = (self.value(kind, depth - 1) for _ in range(3))
        return f'(match ({subject}) {{ 0 | 7 => {first}, 1..=12 if ({guard}) => {second}, _ => {last} }})'

    def value_generic_call(self, kind, depth):
        return f'pick<{kind.name}>({self.value(BOOL, depth)}, {self.value(kind, depth)}, {self.value(kind, depth)})'

    def value_coalesce(self, kind, depth):
        return f'({self.typed(wrap("optional", kind), depth)} ?? {self.value(kind, depth)})'

    def value_try(self, kind, depth):
        if not self.can_leave or self.chance(0.5):
            return None
        return f'(check<{kind.name}>({self.value(BOOL, 1)} || fuel(), {self.value(kind, depth)})?)'

    def value_replace(self, kind, _):
        place = self.place(lambda place: place.type == kind, change=True)
        return place and f'replace<{kind.name}>(mut {place.text}, {self.fresh_literal(kind)})'

    def fresh_literal(self, kind):
        scope, self.scope = self.scope, []
        text = self.literal(kind, 0)
        self.scope = scope
        return text

    @rate(0.5)
    def value_move_closure(self, kind, _):
        place = self.place(lambda place: place.type == kind and place.text == place.root.name and self.may_move(place))
        if place and not kind.is_copy:
            self.moved.add(place.root)
        return place and f'apply(move () => {place.text})'

    def value_call(self, kind, depth):
        callees = [each for each in self.functions if each.result == kind]
        call = callees and self.call(self.random.choice(callees), depth)
        return call and (f'({call}?)' if self.can_leave and self.chance(0.3) else f'({call} ?? {self.value(kind, 0)})')

    def call(self, callee, depth):
        if self.current.cost + callee.cost * self.rounds > 600:
            return None
        arguments, hidden = [], set(self.hidden)
        for mode, kind in callee.parameters:
            place = mode and self.place(lambda place, kind=kind: place.type == kind, change=mode == 'borrow mut ')
            if mode == 'borrow mut ' and not place:
                self.hidden = hidden
                return None
            if mode == 'borrow mut ':
                self.hidden.add(place.root)
            arguments.append(('mut ' if mode == 'borrow mut ' else '') + self.lend(place) if place else
                             self.temporary(kind, depth) if mode else self.value(kind, depth))
        self.hidden = hidden
        self.current.cost += callee.cost * self.rounds
        return f'{callee.name}({", ".join(arguments)})'

    def integer_method(self, kind, depth):
        method = self.random.choice(('wrappingAdd', 'wrappingSub', 'wrappingMul', 'saturatingAdd', 'saturatingSub',
                                     'saturatingMul', 'min', 'max'))
        return f'{self.typed(kind, depth)}.{method}({self.value(kind, depth)})'

    def integer_checked(self, kind, depth):
        method = self.random.choice(('checkedAdd', 'checkedSub', 'checkedMul', 'checkedDiv'))
        return f'({self.typed(kind, depth)}.{method}({self.value(kind, depth)}) ?? {self.literal(kind, 0)})'

    def integer_arithmetic(self, kind, depth):
        operator, a, b = self.random.choice('+-*/%'), self.value(kind, depth), self.value(kind, depth)
        if self.chance(self.risk):
            return f'({a} {operator} {b})'
        return {'+': f'(({a} >> 1) + ({b} >> 1))', '-': f'(({a} & 63 | 64) - ({b} & 63))',
                '*': f'({a} % 11 * ({b} % 11))'}.get(operator, f'({a} {operator} ({b} & 63 | 1))')

    def integer_bits(self, kind, depth):
        return f'({self.value(kind, depth)} {self.random.choice(("&", "|", "^", "^ ~"))} {self.value(kind, depth)})'

    def integer_shift(self, kind, depth):
        mask = 127 if self.chance(self.risk) else INTEGERS[kind.name] - 1
        operator = self.random.choice(('<<', '>>'))
        return f'({self.value(kind, depth)} {operator} ({self.typed(self.integer(), depth)} & {mask}))'

    def integer_bit_method(self, kind, depth):
        if kind == U32 and self.chance(0.5):
            method = self.random.choice(('countOnes', 'leadingZeros', 'trailingZeros'))
            return f'{self.typed(self.integer(), depth)}.{method}()'
        subject = self.typed(kind, depth)
        return f'{subject}.swapBytes()' if self.chance(0.3) else f'{subject}.rotateLeft({self.value(U32, depth)})'

    def integer_conversion(self, kind, depth):
        source = self.integer()
        (low, high), (least, most) = limits(source.name), limits(kind.name)
        if least <= low and high <= most and 'size' not in source.name + kind.name:
            return f'({self.typed(source, depth)} as {kind.name})'
        if self.chance(0.2):
            return f'saturatingTruncate<{kind.name}>({self.typed(F64, depth)})'
        if self.chance(0.3):
            return f'(checkedCast<{kind.name}>({self.typed(source, depth)}) ?? 1{kind.name})'
        return f'truncate<{kind.name}>({self.typed(source, depth)})'

    def integer_dyn_call(self, kind, _):
        place = self.place(lambda place: RES in (place.type, dict(place.type.parts).get('first')))
        return place and f'truncate<{kind.name}>(measure(borrow {self.lend(place)}))'

    def integer_index(self, kind, depth):
        place = self.place(lambda place: place.type.kind == 'array' and place.type.element == kind)
        return place and f'{self.lend(place)}[{self.value(USIZE, depth)} % {4 if self.chance(self.risk) else 3}]'

    def formula(self, kind, names, depth):
        if depth == 0:
            return self.random.choice((*names, *names, self.literal(kind, 0)))
        a, b = (self.formula(kind, names, max(depth - less, 0)) for less in (1, 2))
        amount, other = self.random.randrange(INTEGERS[kind.name]), self.integer().name
        return self.random.choice((
            f'(~{a})', f'({a} {self.random.choice("&|^")} {b})', f'({a} >> {amount})', f'({a} << {amount})',
            f'({a} {self.random.choice("/%")} ({b} & 63 | 1))', f'(({a} >> 1) + ({b} >> 1))',
            f'{a}.wrapping{self.random.choice(("Add", "Sub", "Mul"))}({b})',
            f'truncate<{kind.name}>(truncate<{other}>({a}) >> 1)',
            f'(if (({a}) {self.random.choice(("<", "==", ">="))} {b}) {names[0]} else {names[1]})'))

    def truth_comparison(self, _, depth):
        kind = self.random.choice((self.integer(), self.integer(), F64))
        operator = self.random.choice(('==', '!=', '<', '<=', '>', '>='))
        return f'(({self.value(kind, depth)}) {operator} {self.value(kind, depth)})'

    def truth_logic(self, _, depth):
        return f'({self.value(BOOL, depth)} {self.random.choice(("&&", "||", "&& !", "!="))} {self.value(BOOL, depth)})'

    def truth_is(self, _, __):
        place = self.place(lambda place: place.type.kind == 'optional')
        return place and f'({self.lend(place)} {self.random.choice(("is Some(_)", "== null"))})'

    def real_arithmetic(self, kind, depth):
        return f'({self.value(kind, depth)} {self.random.choice("+-*/")} {self.value(kind, depth)})'

    def real_conversion(self, kind, depth):
        return f'round<{kind.name}>({self.typed(self.random.choice((self.integer(), F64)), depth)})'


METHODS = {}
