"""The program in Nova: one package."""
import re

from .tree import Enum, Module, Struct
from .writer import Writer, checksum_steps

MAIN = '''fn main() {{
    let n = i64.parse(Process.argument(1) ?? "1")!;
    var h = n;
    for (_ in 0..n) {{
{steps}    }}
    Console.writeLine(h);
}}
'''


class NovaWriter(Writer):
    templates = {
        'borrow': '{variable}',
        'borrow_mut': 'mut {variable}',
        'element': '{vector}[truncate<usize>({index}) % {vector}.length]',
        'variant': '{enum}.{case}',
        'ok': 'Ok({value})',
        'error': 'Err({code})',
        'declare': 'var {name}: i64 = {value};',
        'field_value': '{name}: {value}',
        'new': 'let {name} = {type} {{ {fields} }};',
        'new_mut': 'var {name} = {type} {{ {fields} }};',
        'new_vector': 'var {name} = Vector<{type}>.create();',
        'push': '{vector}.push({value})!;',
        'call': 'let {name} = {call};',
        'try': 'let {name} = {call}?;',
        'catch': 'let {name} = {call} ?? -1;',
        'for_range': 'for ({name} in 0..{limit})',
        'for_number': 'for ({name} in {vector})',
        'for_struct': 'for ({name} in {vector})',
        'while': 'while ({condition})',
        'if': 'if ({condition})',
        'match': 'match ({scrutinee})',
        'function': 'fn {name}({parameters}) -> {result}',
        'result': 'Result<i64, i32>',
        'parameter': '{name}: i64',
        'p_shared': 'p: borrow {type}',
        'p_mut': 'p: borrow mut {type}',
        'p_vector': 'p: borrow Vector<i64>',
        'get_head': 'fn get(borrow this, a: i64) -> i64',
        'bump_head': 'fn bump(borrow mut this, a: i64)',
    }

    def struct(self, struct: Struct) -> None:
        with self.braces(f'struct {struct.name}'):
            for field in struct.fields:
                self.line(f'{field}: i64;')
            self.lines.append('')
            self.methods(struct)

    def enum(self, enum: Enum) -> None:
        self.cases(f'enum {enum.name}', enum)

    def files(self, modules: list[Module]) -> dict[str, str]:
        files = {f'{module.name}.nova': re.sub(r'\bself\b', 'this', self.module(module)) for module in modules}
        return {**files, 'main.nova': MAIN.format(steps=checksum_steps([module.runner for module in modules]))}
