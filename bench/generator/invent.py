"""Makes up a program from a seed.

Every variable is used, and every stored value is reduced below a million, so no overflow check ever fires.
Published figures depend on the exact program: keep the order in which random numbers are drawn.
"""
from random import Random

from .tree import (Arm, Assign, Binary, Block, Borrow, Bump, Call, Declare, Element, Enum, Expression, Fail, Field,
                   ForEach, ForRange, Function, Get, Handling, If, Match, Module, NewStruct, NewVector, Number, Push,
                   Reference, Return, ReturnVariant, Struct, Variable, While)

STRUCTS, ENUMS, FUNCTIONS = 8, 2, 40  # in each module
ARGUMENT, ACCUMULATOR = Variable('a'), Variable('acc')
Scope = list[Expression]  # the numbers that may be read


def invent_program(module_count: int, seed: int) -> list[Module]:
    random = Random(seed)
    modules: list[Module] = []
    for number in range(module_count):
        module = Module(f'm{number}', random.sample(modules, min(number, 3)))
        Inventor(random, module).fill(number)
        modules.append(module)
    return modules


def fields_of(variable: str, struct: Struct) -> Scope:
    return [Field(variable, name) for name in struct.fields]


class Inventor:
    """Fills one module."""
    current: Function

    def __init__(self, random: Random, module: Module) -> None:
        self.random = random
        self.module = module
        self.names_used = 0

    def fill(self, number: int) -> None:
        self.module.structs = [self.struct(number * STRUCTS + i) for i in range(STRUCTS)]
        self.module.enums = [self.enum(number * ENUMS + i) for i in range(ENUMS)]
        for i in range(FUNCTIONS):
            self.module.functions.append(self.function(number * FUNCTIONS + i, 0 if i < 20 else 1 if i < 32 else 2))
        self.module.functions.append(self.runner(number))

    def fresh(self, prefix: str) -> str:
        self.names_used += 1
        return f'{prefix}{self.names_used}'

    def nearby_module(self) -> Module:
        return self.random.choice([self.module, *self.module.dependencies])

    def nearby_struct(self) -> Struct:
        return self.random.choice(self.nearby_module().structs)

    def number(self, low: int, high: int) -> Number:
        return Number(self.random.randint(low, high))

    # Expressions

    def mix(self, scope: Scope, *required: Expression) -> Expression:
        extra = max(0, self.random.randint(1, 2) - len(required))
        value, *terms = list(required) + self.random.choices(scope, k=extra)
        if self.random.random() < .6:
            value = Binary('*', value, self.number(2, 97))
        for term in terms:
            value = Binary(self.random.choice('++-^'), value, term)
        return Binary('%', value, self.number(1000, 999999))

    def small(self, scope: Scope) -> Expression:
        return Binary('&', self.random.choice(scope), Number(self.random.choice((3, 7, 15))))

    # Items

    def struct(self, number: int) -> Struct:
        struct = Struct(f'S{number}', [f'x{i}' for i in range(self.random.randint(2, 5))])
        scope = fields_of('self', struct)
        struct.get = [Return(self.mix(scope, self.random.choice(scope), ARGUMENT))]
        struct.bump = [Assign(Field('self', name), self.mix(scope, ARGUMENT))
                       for name in self.random.sample(struct.fields, 2)]
        return struct

    def enum(self, number: int) -> Enum:
        arities = [0] + [self.random.randint(1, 2) for _ in range(self.random.randint(2, 3))]
        enum = Enum(f'E{number}', f'pick{number}', arities)
        for index, arity in enumerate(arities[1:], 1):
            chosen = Binary('==', Binary('&', ARGUMENT, Number(3)), Number(index))
            values = [self.mix([ARGUMENT]) for _ in range(arity)]
            enum.picker_body.append(If(chosen, [ReturnVariant(enum, index, values)], []))
        enum.picker_body.append(ReturnVariant(enum, 0, []))
        return enum

    def function(self, number: int, level: int) -> Function:
        struct = self.nearby_struct()
        numbers = ['a', 'b'][:self.random.randint(1, 2)]
        reference = self.random.choice((None, None, Reference(struct), Reference(struct, True), Reference(None)))
        function = self.current = Function(f'fun{number}', level, numbers, reference, self.random.choice((False, True)))
        self.names_used = 0
        scope: Scope = [Variable(name) for name in numbers]
        function.body = [Declare('acc', self.mix(scope, *scope))]
        scope.append(ACCUMULATOR)
        if reference:
            function.body += self.use_reference(reference, scope)
            scope += fields_of('p', reference.struct) if reference.struct else []
        kinds = (self.vector, self.vector, self.match, self.loop, self.branch, self.local)
        parts = self.random.choices(kinds, k=self.random.randint(1, 2))
        parts += [self.call] * (self.random.randint(1, 2) if level else 0) + [self.guard] * function.fallible
        self.random.shuffle(parts)
        for part in parts:
            function.body += part(scope)
        function.body.append(Return(self.mix(scope, ACCUMULATOR)))
        return function

    def runner(self, number: int) -> Function:
        self.names_used = 0
        scope: Scope = [ARGUMENT, ACCUMULATOR]
        body: Block = [Declare('acc', ARGUMENT), *self.fill_vector('v0', None, scope),
                       *self.read_vector('v0', None, scope)]
        lent: dict[tuple[str, bool], str] = {}
        for callee in self.module.functions:
            arguments: list[Expression] = [ACCUMULATOR, ARGUMENT]
            del arguments[len(callee.numbers):]
            if (reference := callee.reference) and reference.struct:
                key = reference.struct.name, reference.mutable
                if key not in lent:
                    lent[key] = self.fresh('s')
                    body.append(self.new_struct(lent[key], reference.struct, scope, reference.mutable))
                arguments.append(Borrow(lent[key], reference.mutable))
            elif reference:
                arguments.append(Borrow('v0', False))
            result = self.fresh('c')
            body += [Call('catch' if callee.fallible else 'call', result, callee, arguments),
                     Assign(ACCUMULATOR, Binary('^', ACCUMULATOR, Variable(result)))]
        return Function(f'run{number}', 3, ['a'], None, False, [*body, Return(ACCUMULATOR)])

    # Statements

    def accumulate(self, scope: Scope, *required: Expression) -> Assign:
        return Assign(ACCUMULATOR, self.mix(scope, ACCUMULATOR, *required))

    def new_struct(self, name: str, struct: Struct, scope: Scope, mutable: bool) -> NewStruct:
        values = [self.random.choice(scope) if self.random.random() < .7 else self.mix(scope) for _ in struct.fields]
        return NewStruct(name, struct, values, mutable)

    def use_reference(self, reference: Reference, scope: Scope) -> Block:
        if not reference.struct:
            return self.read_vector('p', None, scope)
        block: Block = [self.accumulate(scope, Get('p', reference.struct, ACCUMULATOR))]
        if reference.mutable:
            block.append(Bump('p', reference.struct, self.mix(scope)))
        return block

    def guard(self, scope: Scope) -> Block:
        unlucky = Binary('==', Binary('%', ACCUMULATOR, self.number(20, 90)), Number(7))
        return [If(unlucky, [Fail(self.random.randint(1, 99))], [])]

    def branch(self, scope: Scope) -> Block:
        condition = Binary(self.random.choice(('<', '>', '==', '!=')), self.small(scope), self.number(1, 2))
        then, otherwise = self.accumulate(scope), self.accumulate(scope)
        return [If(condition, [then], [otherwise] if self.random.randint(0, 1) else [])]

    def loop(self, scope: Scope) -> Block:
        counter = Variable(self.fresh('j'))
        body: Block = [self.accumulate(scope, counter)]
        if self.random.random() < .4:
            body += self.branch([*scope, counter])
        if self.random.random() < .6:
            return [ForRange(counter.name, self.small(scope), body)]
        start = Declare(counter.name, self.mix(scope))
        body.append(Assign(counter, Binary('/', counter, self.number(3, 9))))
        return [start, While(Binary('>', counter, Number(0)), body)]

    def local(self, scope: Scope) -> Block:
        name, struct = self.fresh('s'), self.nearby_struct()
        return [self.new_struct(name, struct, scope, True), Bump(name, struct, self.mix(scope)),
                self.accumulate(scope, Get(name, struct, self.random.choice(scope)))]

    def match(self, scope: Scope) -> Block:
        enum = self.random.choice(self.nearby_module().enums)
        arms = []
        for arity in enum.arities:
            bindings = [self.fresh('k') for _ in range(arity)]
            arms.append(Arm(bindings, [self.accumulate(scope, *map(Variable, bindings))]))
        return [Match(self.fresh('e'), enum, self.random.choice(scope), arms)]

    def fill_vector(self, vector: str, element: Struct | None, scope: Scope) -> Block:
        """Never leaves it empty."""
        counter, item = Variable(self.fresh('j')), Variable(self.fresh('s'))
        body: Block
        if element:
            body = [self.new_struct(item.name, element, [*scope, counter], False), Push(vector, element, item)]
        else:
            body = [Push(vector, None, self.mix(scope, counter))]
        limit = Binary('+', self.small(scope), self.number(1, 9))
        return [NewVector(vector, element), ForRange(counter.name, limit, body)]

    def read_vector(self, vector: str, element: Struct | None, scope: Scope) -> Block:
        if self.random.random() < .35:
            picked = Element(vector, self.small(scope), self.random.choice(element.fields) if element else None)
            return [self.accumulate(scope, picked)]
        item = self.fresh('r' if element else 'x')
        value: Expression = Get(item, element, self.random.choice(scope)) if element else Variable(item)
        return [ForEach(item, vector, element, [self.accumulate(scope, value)])]

    def vector(self, scope: Scope) -> Block:
        vector, element = self.fresh('v'), self.random.choice((None, self.nearby_struct()))
        return self.fill_vector(vector, element, scope) + self.read_vector(vector, element, scope)

    def call(self, scope: Scope) -> Block:
        callee = self.random.choice([function for function in self.nearby_module().functions
                                     if function.level < self.current.level])
        arguments = [self.random.choice(scope) for _ in callee.numbers]
        result = self.fresh('c')
        block: Block = []
        if reference := callee.reference:
            lent = self.fresh('s' if reference.struct else 'v')
            if reference.struct:
                block.append(self.new_struct(lent, reference.struct, scope, reference.mutable))
            else:
                block += self.fill_vector(lent, None, scope)
            arguments.append(Borrow(lent, reference.mutable))
        handling: Handling = 'call' if not callee.fallible else 'try' if self.current.fallible else 'catch'
        return [*block, Call(handling, result, callee, arguments), self.accumulate(scope, Variable(result))]
