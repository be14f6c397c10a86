"""A generator of valid programs that end, and whose output shows their values and the order of their drops."""
from . import expressions, threads
from .expressions import Expressions, Function, Variable, rate
from .vocabulary import BOOL, INTEGERS, RES, U32, USIZE, wrap

LEAST_LINES = 200
DEPTHS = (1, 1, 1, 1, 1, 2, 2, 3)  # of a program's expressions; each level nearly doubles the C


def indent(lines):
    return ['    ' + line for line in lines]


class Generator(Expressions, threads.Threads):
    nesting = 0
    is_kernel = False

    def declare(self, kind, **options):
        self.scope.append(Variable(self.fresh(), kind, loops=self.loops, **options))
        return self.scope[-1].name

    def block(self, *bindings, loop=0):
        """Statements in a scope that has the (type, options) bindings. Returns their names too."""
        outer, moved, rounds, lent = len(self.scope), set(self.moved), self.rounds, set(self.lent)
        self.loops += bool(loop)
        self.rounds *= loop or 1
        self.nesting += 1
        names = [self.declare(kind, **options) for kind, options in bindings]
        lines = self.statements(self.random.randint(1, 3))
        self.nesting -= 1
        self.loops -= bool(loop)
        del self.scope[outer:]
        self.moved, self.rounds, self.lent = self.moved | moved, rounds, lent
        return names, indent(lines)

    def statements(self, count):
        lines, lent = [], set(self.lent)
        for _ in range(count):
            nests = self.nesting < 3 and self.chance(0.3)
            lines += self.attempt('nested_' if nests else 'statement_declare' if self.chance(0.2) else 'statement_')
            self.lent = set(lent)
            self.current.cost += self.rounds
        return lines

    def statement_declare(self):
        kind = self.any_type()
        value = self.value(kind)
        return [f'var {self.declare(kind)}: {kind.name} = {value};']

    def statement_late_assignment(self):
        kind = self.any_type()
        test, first, second = self.value(BOOL), self.value(kind, 1), self.value(kind, 1)
        name = self.declare(kind)
        return [f'var {name}: {kind.name};', f'if ({test}) {{ {name} = {first}; }} else {{ {name} = {second}; }}']

    def statement_allocation_mode(self):
        return self.attempt('mode_')

    def mode_using(self):
        value = self.value(U32)
        return [f'using {self.declare(RES, mutable=False, movable=False)} = res({value});']

    def after_number(self, statement):
        """Declares a number, and then writes the statement, which is given its name and a fresh one."""
        value, number = self.value(U32), self.declare(U32)
        return [f'var {number}: u32 = {value};', *statement.format(n=number, v=self.fresh()).split('\n')]

    def mode_stack(self):
        value, number = self.value(U32), self.declare(U32)
        return [f'var {number}: u32 = {value};',
                f'stack var {self.declare(wrap("array", U32), movable=False)} = [{number}; 3];']

    def mode_wild(self):
        return self.after_number('wild let {v} = res({n});\ndefer dalloc({v});\nemit({v}.size());')

    def mode_gc(self):
        return not self.is_kernel and self.after_number('gc let {v} = ({n}, 1u8);\nemit({v}.clone().read().0);')

    @rate(0.3)
    def mode_wildx(self):
        return not self.is_kernel and self.after_number(
            'wildx var {v} = wildxAlloc(4)!;\n{v}[1] = truncate<u8>({n});\nemit({v}[1]);\ndalloc({v}.seal());')

    @rate(0.5)
    def mode_arena(self):
        return self.after_number('let {v} = Arena.create(%s {{}}, 64);\nemit({v}.alloc({n})! ^ {v}.alloc(9u32)!);'
                                 % ('KernelHeap' if self.is_kernel else 'SystemHeap'))

    @rate(0.5)
    def mode_counted(self):
        return self.after_number('let {v} = Rc.create(res({n}))!;\nemit({v}.clone().count());')

    @rate(0.5)
    def statement_thread(self):
        return not self.is_kernel and self.attempt('thread_')

    def statement_static_atomic(self):
        return [f'emit(TALLY@@.fetchAdd({self.value(U32)}));']

    def statement_guard(self):
        if not self.is_kernel:
            return None
        value, guard, other = self.value(U32), self.fresh(), self.fresh()
        name, leave = self.declare(U32), 'if (fuel()) { %s; }' % ('continue' if self.loops else f'eat({other})')
        return [f'var {name}: u32 = {value};', '{', f'    using {guard} = PLAIN_LOCK.lock();',
                f'    let {other} = IRQ_LOCK.lock();', f'    {name} ^= replace(mut *{guard}, {name});',
                f'    {leave}', '}', f'emit(({name}, HostKernel.interruptsEnabled()));']

    def statement_formula(self):
        """Operators nested directly, which stay one C expression, where C's promotions matter."""
        kind = self.integer()
        values = [self.value(kind, 0) for _ in range(2)]
        names = [self.declare(kind) for _ in values]
        return [*(f'var {name}: {kind.name} = {value};' for name, value in zip(names, values)),
                f'emit({self.formula(kind, names, 3)});']

    def statement_print(self):
        place = self.place()
        return place and [f'emit({place.text});']

    @rate(0.5)
    def statement_interpolate(self):
        first, second = self.place(), self.place(lambda place: place.type in (U32, RES))
        return second and [f'emit($"{{{first.text}}} and {{{second.text}}}");']

    def statement_assign(self):
        place = self.place(change=True)
        if not place:
            return None
        if place.text != place.root.name:
            self.lend(place)
        value = self.value(place.type)
        if place.text == place.root.name:
            self.moved.discard(place.root)
        return [f'{place.text} = {value};']

    def statement_refill(self):
        place = self.place(lambda place: place.movable and not place.type.is_copy, change=True)
        if not place:
            return None
        take = f'eat({place.text});' if self.chance(0.5) else f'if (fuel()) {{ eat({place.text}); }}'
        return [take, f'{place.text} = {self.fresh_literal(place.type)};']

    def statement_compound_assign(self):
        place = self.place(lambda place: place.type.name in INTEGERS, change=True)
        operator = self.random.choice('+-*' if self.chance(self.risk) else '^&|')
        return place and [f'{self.lend(place)} {operator}= {self.value(place.type)};']

    def statement_read_then_change(self):
        """Checks itself, since every way of running shares the lowering that orders operands."""
        place = self.place(lambda place: place.type.name in INTEGERS, change=True)
        if not place:
            return None
        name, new, kinds = self.fresh(), self.literal(place.type, 0), ', '.join([place.type.name] * 3)
        return [f'let {name}: ({kinds}) = ({place.text}, replace(mut {place.text}, {new}), {place.text});',
                f'if ({name}.0 != {name}.1 || {name}.2 != {new}) {{ Process.exit(3); }}']

    def statement_discard(self):
        return [f'let _ = {self.temporary(self.any_type(), 2)};']

    def statement_call(self):
        call = self.functions and self.call(self.random.choice(self.functions), 2)
        return call and [f'emit({call}.ok());']

    def statement_vector(self):
        place = self.place(lambda place: place.type.kind == 'vector', change=True)
        if not place:
            return None
        name = self.lend(place)
        if self.chance(0.25):
            return [f'emit({name}.pop());']
        lines = [f'{name}.push({self.value(place.type.element)})!;']
        if self.chance(0.5):
            lines.append(f'{name}[{self.value(USIZE, 1)} % {name}.length] = {self.value(place.type.element, 1)};')
        return lines

    def statement_destructure(self):
        kind = self.types.of_kind('tuple')
        ((_, a), (_, b)), value = kind.parts, self.temporary(kind, 2)
        return [f'var ({self.declare(a)}, {self.declare(b) if self.chance(0.6) else "_"}) = {value};']

    def statement_let_else(self):
        if not self.can_leave or self.chance(0.7):
            return None
        kind = self.any_type(1)
        value = self.temporary(wrap('optional', kind), 2)
        return [f'let Some({self.declare(kind, mutable=False)}) = {value} else {{ return Err(res(998)); }};']

    def statement_break(self):
        return self.loops and [f'if ({self.value(BOOL)}) {{ break; }}']

    def statement_continue(self):
        return self.loops and [f'if ({self.value(BOOL)}) {{ continue; }}']

    @rate(0.5)
    def statement_return(self):
        return self.can_leave and self.nesting and [
            f'if ({self.value(BOOL)}) {{ return Ok({self.value(self.current.result, 1)}); }}']

    def statement_defer(self):
        place = self.place()
        if place:
            place.root.movable = False
        return place and not place.text.count('(*') and [f'defer emit({place.text});']

    @rate(0.5)
    def statement_mutating_closure(self):
        place = self.place(lambda place: place.type.name in INTEGERS, change=True)
        name = self.fresh()
        return place and [f'repeat(3, ({name}) => {{ {place.text} ^= truncate<{place.type.name}>({name} + 5); }});']

    @rate(0.2)
    def statement_boxed_closure(self):
        value, held, name, argument = self.value(RES), self.fresh(), self.fresh(), self.fresh()
        return [f'let {held}: Res = {value};', f'let {name}: Box<dyn fn(u32) -> u32> = '
                f'Box.create(move ({argument}) => {argument} ^ {held}.size())!;', f'emit({name}(3));']

    def nested_if(self):
        test, before = self.value(BOOL), set(self.moved)
        lines = [f'if ({test}) {{', *self.block()[1]]
        if self.chance(0.5):
            after, self.moved = self.moved, before
            lines += ['} else {', *self.block()[1]]
            self.moved |= after
        return [*lines, '}']

    def nested_range_loop(self):
        names, body = self.block((U32, {'mutable': False}), loop=3)
        return [f'for ({names[0]} in {self.random.choice(("0u32..3", "5u32..=6", "4294967294u32..=4294967295"))}) {{',
                *body, '}']

    def nested_while(self):
        name = self.fresh()
        return [f'var {name} = 0;', f'while (replace(mut {name}, {name} + 1) < 2) {{', *self.block(loop=2)[1], '}']

    def borrowed_block(self, place, mutable, kind, loop=0):
        hidden = set(self.hidden)
        self.lend(place)
        if mutable:
            self.hidden.add(place.root)
        names, body = self.block((kind, {'mutable': mutable, 'movable': False}), loop=loop)
        self.hidden = hidden
        return names[0], body

    def nested_element_loop(self):
        mutable = self.chance(0.4)
        place = self.place(lambda place: place.type.kind in ('array', 'vector'), change=mutable)
        if not place:
            return None
        name, body = self.borrowed_block(place, mutable, place.type.element, loop=3)
        return [f'for ({name} in {"mut " * mutable}{place.text}) {{', *body, '}']

    def nested_borrow(self):
        mutable = self.chance(0.5)
        place = self.place(change=mutable)
        if not place:
            return None
        name, body = self.borrowed_block(place, mutable, place.type)
        return ['{', f'    let {name} = borrow {"mut " * mutable}{place.text};', *body, '}']

    def nested_match_by_reference(self):
        mutable = self.chance(0.5)
        place = self.place(lambda place: place.type.kind in ('optional', 'enum'), change=mutable)
        if not place:
            return None
        variant, part = self.random.choice(place.type.parts)
        name, body = self.borrowed_block(place, mutable, part)
        pattern = f'{place.type.name}.{variant}' if variant else 'Some'
        return [f'if (borrow {"mut " * mutable}{place.text} is {pattern}({name})) {{', *body, '}']

    def nested_match_by_value(self):
        kind = self.types.of_kind('optional', 'enum')
        lines = [f'match ({self.temporary(kind, 3)}) {{']
        for variant, part in kind.parts:
            names, body = self.block((part, {}))
            pattern, guard = f'{kind.name}.{variant}' if variant else 'Some', ' if (fuel())' * self.chance(0.3)
            lines += indent([f'{pattern}(var {names[0]}){guard} => {{', *body, '}'])
        return [*lines, '    _ => { emit("other"); }', '}']

    def constant_declaration(self):
        kind, name = self.integer(), f'K{len(self.constants)}x@@'
        self.constants.append((name, kind))
        value = f'{self.literal(kind, 0)}.wrappingMul({self.literal(kind, 0)})'
        keyword = self.random.choice(('const', 'static'))
        self.features[f'declaration of a {keyword}'] += 1
        return f'{keyword} {name}: {kind.name} = {value};'

    def function(self):
        parameters = [(self.random.choice(('', '', 'borrow ', 'borrow mut ')), self.any_type(1))
                      for _ in range(self.random.randint(0, 3))]
        self.current = Function(f'f{len(self.functions)}x@@', parameters, self.any_type(1))
        self.scope, self.moved, self.lent, self.can_leave = [], set(), set(), True
        written = [f'{"var " * (not mode)}{self.declare(kind, mutable=mode != "borrow ", movable=not mode)}: '
                   f'{mode}{f"({kind.name})" if mode else kind.name}' for mode, kind in parameters]
        lines = [*self.statements(self.random.randint(4, 12)), f'return Ok({self.value(self.current.result)});']
        self.functions.append(self.current)
        return [f'fn {self.current.name}({", ".join(written)}) -> Result<{self.current.result.name}, Res> {{',
                *indent(lines), '}']

    def entry(self):
        """Calls every function twice."""
        lines = []
        for callee in self.functions:
            names = [self.fresh() for _ in callee.parameters]
            arguments = ['mut ' * (mode == 'borrow mut ') + name for name, (mode, _) in zip(names, callee.parameters)]
            body = [f'var {name}: {kind.name} = {self.fresh_literal(kind)};'
                    for name, (_, kind) in zip(names, callee.parameters)]
            lines += ['for (_ in 0..2) {', *indent([*body, f'emit({callee.name}({", ".join(arguments)}).ok());']), '}']
        return ['@noinline fn case@@() {', *indent(['FUEL.store(0);', *lines]), '}']


def prelude(types, is_kernel=False):
    return expressions.PRELUDE + types.declarations + threads.PRELUDE * (not is_kernel)


def generate(random, features, types, may_panic=False, is_kernel=False):
    """One sample of at least LEAST_LINES lines, not counting the prelude."""
    generator = Generator(random, features, types, risk=0.4 * may_panic, depth=random.choice(DEPTHS))
    generator.is_kernel = is_kernel
    lines = ['static TALLY@@: AtomicU32 = AtomicU32.constant(0);']
    lines += [generator.constant_declaration() for _ in range(3)]
    entry = []
    while len(lines) + len(entry) < LEAST_LINES:
        lines += generator.function()
        entry = generator.entry()
    return '\n'.join([*lines, *entry, ''])
