"""Spells a program. A language supplies format strings for most constructs, and methods for the rest."""
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from .tree import (Arm, Assign, Binary, Block, Borrow, Bump, Call, Declare, Element, Enum, Expression, Fail, Field,
                   ForEach, ForRange, Function, Get, If, Match, Module, NewStruct, NewVector, Number, Push, Return,
                   ReturnVariant, Statement, Struct, Variable, While)


def type_name(element: Struct | None) -> str:
    return element.name if element else 'i64'


class Writer(ABC):
    templates: dict[str, str]

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.depth = 0
        self.fallible = False

    @abstractmethod
    def files(self, modules: list[Module]) -> dict[str, str]:
        """The text of each file, by relative path."""

    @abstractmethod
    def struct(self, struct: Struct) -> None: ...

    @abstractmethod
    def enum(self, enum: Enum) -> None: ...

    def spell(self, construct: str, **parts: object) -> str:
        return self.templates[construct].format(**parts)

    def line(self, text: str) -> None:
        self.lines.append('    ' * self.depth + text)

    def say(self, construct: str, **parts: object) -> None:
        self.line(self.spell(construct, **parts))

    @contextmanager
    def braces(self, head: str, end: str = '}') -> Iterator[None]:
        self.line(head + ' {')
        self.depth += 1
        yield
        self.depth -= 1
        if end:
            self.line(end)

    def block(self, head: str, body: Block, end: str = '}') -> None:
        with self.braces(head, end):
            self.statements(body)

    # Expressions

    def expression(self, expression: Expression) -> str:
        match expression:
            case Variable(name):
                return name
            case Number(value):
                return str(value)
            case Field(variable, name):
                return f'{variable}.{name}'
            case Borrow(variable, mutable):
                return self.spell('borrow_mut' if mutable else 'borrow', variable=variable)
            case Get(variable, _, argument):
                return f'{variable}.get({self.expression(argument)})'
            case Element(vector, index, field):
                return self.element(vector, index) + (f'.{field}' if field else '')
            case Binary(operator, left, right):
                return f'{self.operand(left)} {operator} {self.operand(right)}'

    def operand(self, expression: Expression) -> str:
        text = self.expression(expression)
        return f'({text})' if isinstance(expression, Binary) else text

    def element(self, vector: str, index: Expression) -> str:
        return self.spell('element', vector=vector, index=self.operand(index))

    def call(self, call: Call) -> str:
        return f'{call.function.name}({", ".join(map(self.expression, call.arguments))})'

    def variant(self, enum: Enum, index: int, values: list[str]) -> str:
        return self.spell('variant', enum=enum.name, case=case_text(index, values))

    # Statements

    def statements(self, body: Block) -> None:
        for statement in body:
            self.statement(statement)

    def statement(self, statement: Statement) -> None:
        match statement:
            case Declare(name, value):
                self.say('declare', name=name, value=self.expression(value))
            case Assign(target, value):
                self.line(f'{self.expression(target)} = {self.expression(value)};')
            case NewStruct(name, struct, values, mutable):
                fields = ', '.join(self.spell('field_value', name=field, value=self.expression(value))
                                   for field, value in zip(struct.fields, values))
                self.say('new_mut' if mutable else 'new', name=name, type=struct.name, fields=fields)
            case NewVector(name, element):
                self.say('new_vector', name=name, type=type_name(element))
            case Push(vector, element, value):
                self.say('push', vector=vector, type=type_name(element), value=self.expression(value))
            case Bump(variable, _, argument):
                self.line(f'{variable}.bump({self.expression(argument)});')
            case Call(handling, name):
                self.say(handling, name=name, call=self.call(statement))
            case ForRange(name, limit, body):
                self.block(self.spell('for_range', name=name, limit=self.operand(limit)), body)
            case ForEach(name, vector, element, body):
                self.block(self.spell('for_struct' if element else 'for_number', name=name, vector=vector), body)
            case While(condition, body):
                self.block(self.spell('while', condition=self.expression(condition)), body)
            case If(condition, then, otherwise):
                self.block(self.spell('if', condition=self.expression(condition)), then, '' if otherwise else '}')
                if otherwise:
                    self.block('} else', otherwise)
            case Match(temporary, enum, argument, arms):
                with self.braces(self.match_head(statement, f'{enum.picker}({self.expression(argument)})')):
                    for index, arm in enumerate(arms):
                        self.arm(temporary, enum, index, arm)
            case Fail(code):
                self.line(self.leave(self.spell('error', code=code)))
            case Return(value):
                text = self.expression(value)
                self.line(self.leave(self.spell('ok', value=text) if self.fallible else text))
            case ReturnVariant(enum, index, values):
                self.line(self.leave(self.variant(enum, index, [self.expression(value) for value in values])))

    def leave(self, value: str) -> str:
        return f'return {value};'

    def match_head(self, match: Match, scrutinee: str) -> str:
        return self.spell('match', scrutinee=scrutinee)

    def arm(self, temporary: str, enum: Enum, index: int, arm: Arm) -> None:
        self.block(self.variant(enum, index, arm.bindings) + ' =>', arm.body)

    # Items

    def definition(self, head: str, body: Block, fallible: bool = False) -> None:
        self.fallible = fallible
        self.block(head, body)

    def methods(self, struct: Struct) -> None:
        self.definition(self.spell('get_head', type=struct.name), struct.get)
        self.definition(self.spell('bump_head', type=struct.name), struct.bump)

    def cases(self, head: str, enum: Enum) -> None:
        with self.braces(head):
            for index, arity in enumerate(enum.arities):
                self.line(case_text(index, ['i64'] * arity) + ',')

    def function(self, function: Function, result: str) -> None:
        parameters = [self.spell('parameter', name=name) for name in function.numbers]
        if reference := function.reference:
            kind = 'p_vector' if not reference.struct else 'p_mut' if reference.mutable else 'p_shared'
            parameters.append(self.spell(kind, type=type_name(reference.struct)))
        head = self.spell('function', name=function.name, parameters=', '.join(parameters), result=result)
        self.definition(head, function.body, function.fallible)

    def module(self, module: Module) -> str:
        self.lines = ['']
        for struct in module.structs:
            self.struct(struct)
        for enum in module.enums:
            self.enum(enum)
            self.function(Function(enum.picker, 0, ['a'], None, False, enum.picker_body), enum.name)
        for function in module.functions:
            self.function(function, self.spell('result') if function.fallible else 'i64')
        return '\n'.join(self.lines) + '\n'


def case_text(index: int, values: list[str]) -> str:
    return f'V{index}({", ".join(values)})' if values else f'V{index}'


def checksum_steps(runners: list[str]) -> str:
    """The body of the loop in `main`."""
    return ''.join(f'        h = (h * 31 + {runner}(h & 65535)) % 1000000007;\n' for runner in runners)
