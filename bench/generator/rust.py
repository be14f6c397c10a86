"""The program in Rust: one crate."""
from .tree import Enum, Module, Struct
from .writer import Writer, checksum_steps

MAIN = '''#![allow(unused)]
{modules}fn main() {{
    let n: i64 = std::env::args().nth(1).map_or(1, |s| s.parse().unwrap());
    let mut h: i64 = n;
    for _ in 0..n {{
{steps}    }}
    println!("{{}}", h);
}}
'''


class RustWriter(Writer):
    templates = {
        'borrow': '&{variable}',
        'borrow_mut': '&mut {variable}',
        'element': '{vector}[{index} as usize % {vector}.len()]',
        'variant': '{enum}::{case}',
        'ok': 'Ok({value})',
        'error': 'Err({code})',
        'declare': 'let mut {name}: i64 = {value};',
        'field_value': '{name}: {value}',
        'new': 'let {name} = {type} {{ {fields} }};',
        'new_mut': 'let mut {name} = {type} {{ {fields} }};',
        'new_vector': 'let mut {name}: Vec<{type}> = Vec::new();',
        'push': '{vector}.push({value});',
        'call': 'let {name} = {call};',
        'try': 'let {name} = {call}?;',
        'catch': 'let {name} = {call}.unwrap_or(-1);',
        'for_range': 'for {name} in 0..{limit}',
        'for_number': 'for &{name} in {vector}.iter()',
        'for_struct': 'for {name} in {vector}.iter()',
        'while': 'while {condition}',
        'if': 'if {condition}',
        'match': 'match {scrutinee}',
        'function': 'pub fn {name}({parameters}) -> {result}',
        'result': 'Result<i64, i32>',
        'parameter': '{name}: i64',
        'p_shared': 'p: &{type}',
        'p_mut': 'p: &mut {type}',
        'p_vector': 'p: &Vec<i64>',
        'get_head': 'pub fn get(&self, a: i64) -> i64',
        'bump_head': 'pub fn bump(&mut self, a: i64)',
    }

    def struct(self, struct: Struct) -> None:
        with self.braces(f'pub struct {struct.name}'):
            for field in struct.fields:
                self.line(f'pub {field}: i64,')
        with self.braces(f'impl {struct.name}'):
            self.methods(struct)

    def enum(self, enum: Enum) -> None:
        self.cases(f'pub enum {enum.name}', enum)

    def files(self, modules: list[Module]) -> dict[str, str]:
        files = {f'{module.name}.rs': imports(module) + self.module(module) for module in modules}
        main = MAIN.format(modules=''.join(f'mod {module.name};\n' for module in modules),
                           steps=checksum_steps([f'{module.name}::{module.runner}' for module in modules]))
        return {**files, 'main.rs': main}


def imports(module: Module) -> str:
    """The direct dependencies and theirs, which declare the types of a callee's parameters."""
    names = dict.fromkeys(used.name for direct in module.dependencies for used in [direct, *direct.dependencies])
    return ''.join(f'use crate::{name}::*;\n' for name in names)
