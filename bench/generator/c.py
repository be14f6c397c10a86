"""The program in C with Nova's checks: nested expressions, block-scoped locals, one chain of gotos for cleanup."""
import re

from .c_support import MAIN, PRELUDE
from .tree import (Arm, Binary, Block, Bump, Call, Enum, Expression, Field, ForEach, Get, Match, Module, NewVector,
                   Statement, Struct, is_reference)
from .writer import Writer, checksum_steps

CHECKED = {'+': 'add', '-': 'sub', '*': 'mul'}
MODULES_PER_UNIT = (1, 5, 25)


def member(variable: str, name: str) -> str:
    return f'{variable}->{name}' if is_reference(variable) else f'{variable}.{name}'


def address(variable: str) -> str:
    return variable if is_reference(variable) else f'&{variable}'


class CWriter(Writer):
    templates = {
        'borrow': '&{variable}',
        'borrow_mut': '&{variable}',
        'ok': '(Res){{0, {value}}}',
        'error': '(Res){{{code}, 0}}',
        'declare': 'i64 {name} = {value};',
        'field_value': '{value}',
        'new': '{type} {name} = {{{fields}}};',
        'new_mut': '{type} {name} = {{{fields}}};',
        'new_vector': 'Vec_{type} {name} = {{0}};',
        'push': 'push_{type}(&{vector}, {value});',
        'call': 'i64 {name} = {call};',
        'catch': 'i64 {name} = or_minus_one({call});',
        'for_range': 'for (i64 {name} = 0, {name}n = {limit}; {name} < {name}n; {name}++)',
        'while': 'while ({condition})',
        'if': 'if ({condition})',
        'function': '{result} {name}({parameters})',
        'result': 'Res',
        'parameter': 'i64 {name}',
        'p_shared': 'const {type} *p',
        'p_mut': '{type} *p',
        'p_vector': 'const Vec_i64 *p',
        'get_head': 'i64 {type}_get(const {type} *self, i64 a)',
        'bump_head': 'void {type}_bump({type} *self, i64 a)',
    }

    def __init__(self) -> None:
        super().__init__()
        self.declarations: dict[str, str] = {}  # by name, in the order of definition
        self.vectors: list[str] = []  # those that the current function must free
        self.exits: set[int] = set()  # for each of its returns, how many vectors there were

    def expression(self, expression: Expression) -> str:
        match expression:
            case Field(variable, name):
                return member(variable, name)
            case Get(variable, struct, argument):
                return f'{struct.name}_get({address(variable)}, {self.expression(argument)})'
            case Binary(operator, left, right) if operator in CHECKED:
                return f'{CHECKED[operator]}({self.expression(left)}, {self.expression(right)})'
        return super().expression(expression)

    def operand(self, expression: Expression) -> str:
        is_call = isinstance(expression, Binary) and expression.operator in CHECKED
        return self.expression(expression) if is_call else super().operand(expression)

    def element(self, vector: str, index: Expression) -> str:
        return f'{member(vector, "ptr")}[wrap({self.expression(index)}, {member(vector, "len")})]'

    def variant(self, enum: Enum, index: int, values: list[str]) -> str:
        payload = f', .u.v{index} = {{{", ".join(values)}}}' if values else ''
        return f'({enum.name}){{{index}{payload}}}'

    def statement(self, statement: Statement) -> None:
        match statement:
            case Bump(variable, struct, argument):
                self.line(f'{struct.name}_bump({address(variable)}, {self.expression(argument)});')
            case ForEach(name, vector, element, body):
                with self.braces(f'for (i64 {name}i = 0; {name}i < {member(vector, "len")}; {name}i++)'):
                    item = f'{member(vector, "ptr")}[{name}i]'
                    self.line(f'const {element.name} *{name} = &{item};' if element else f'i64 {name} = {item};')
                    self.statements(body)
            case Call('try', name):
                self.line(f'Res {name}r = {self.call(statement)};')
                self.line(f'if ({name}r.err) {{ {self.leave(name + "r")} }}')
                self.line(f'i64 {name} = {name}r.val;')
            case _:
                if isinstance(statement, NewVector):
                    self.vectors.append(statement.name)
                super().statement(statement)

    def leave(self, value: str) -> str:
        self.exits.add(len(self.vectors))
        return f'ret = {value}; goto drop{len(self.vectors)};' if self.vectors else super().leave(value)

    def match_head(self, match: Match, scrutinee: str) -> str:
        self.line(f'{match.enum.name} {match.temporary} = {scrutinee};')
        return f'switch ({match.temporary}.tag)'

    def arm(self, temporary: str, enum: Enum, index: int, arm: Arm) -> None:
        with self.braces(f'case {index}:', '} break;'):
            for position, name in enumerate(arm.bindings):
                self.line(f'i64 {name} = {temporary}.u.v{index}[{position}];')
            self.statements(arm.body)

    def definition(self, head: str, body: Block, fallible: bool = False) -> None:
        result, name = head.partition('(')[0].split()
        self.declarations[name] = head + ';'
        self.fallible, self.vectors, self.exits = fallible, [], set()
        start = len(self.lines)
        self.block(head, body, end='')
        for count, vector in reversed(list(enumerate(self.vectors, 1))):
            label = f'drop{count}:' if count in self.exits else ''
            self.line(f'{label}    nv_free({vector}.ptr);')
        if self.vectors:
            self.lines.insert(start + 1, f'    {result} ret;')
            self.line('    return ret;')
        self.line('}')

    def declare_vector(self, element: str) -> None:
        self.declarations[f'Vec_{element}'] = f'typedef struct {{ {element} *ptr; i64 len, cap; }} Vec_{element};'
        self.declarations[f'push_{element}'] = (
            f'static inline void push_{element}(Vec_{element} *v, {element} x) {{ '
            'if (v->len == v->cap) v->ptr = nv_grow(v->ptr, &v->cap, sizeof x); v->ptr[v->len++] = x; }')

    def struct(self, struct: Struct) -> None:
        self.declarations[struct.name] = f'typedef struct {{ i64 {", ".join(struct.fields)}; }} {struct.name};'
        self.declare_vector(struct.name)
        self.methods(struct)

    def enum(self, enum: Enum) -> None:
        payloads = ''.join(f'i64 v{index}[{arity}]; ' for index, arity in enumerate(enum.arities) if arity)
        self.declarations[enum.name] = f'typedef struct {{ int tag; union {{ {payloads}}} u; }} {enum.name};'

    def header(self, text: str) -> str:
        """The prelude and just the declarations that the text needs."""
        needed: set[str] = set()
        while found := {word for word in re.findall(r'\w+', text) if word in self.declarations} - needed:
            needed |= found
            text = ' '.join(self.declarations[name] for name in found)
        return PRELUDE + ''.join(line + '\n' for name, line in self.declarations.items() if name in needed)

    def files(self, modules: list[Module]) -> dict[str, str]:
        """Three layouts: all.c; shared/, with one header for every unit; and uN/, with N modules in a unit."""
        self.declare_vector('i64')
        texts = [self.module(module) for module in modules]
        main = MAIN.format(prototypes=''.join(f'i64 {module.runner}(i64);\n' for module in modules),
                           steps=checksum_steps([module.runner for module in modules]))
        whole = ''.join(texts)
        header = self.header(whole)
        files = {'all.c': header + whole + main.replace('typedef long long i64;\n', ''),
                 'shared/all.h': header, 'shared/main.c': main}
        files.update({f'shared/m{index}.c': '#include "all.h"\n' + text for index, text in enumerate(texts)})
        for size in MODULES_PER_UNIT:
            files[f'u{size}/main.c'] = main
            for first in range(0, len(texts), size):
                unit = ''.join(texts[first:first + size])
                files[f'u{size}/m{first}.c'] = self.header(unit) + unit
        return files
