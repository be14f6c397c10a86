"""Programs that are huge in one direction. Each comes with the number that it prints, worked out here."""
from collections.abc import Callable
from typing import NamedTuple

MODULUS = 1000003


class Program(NamedTuple):
    source: str
    result: int


class Shape(NamedTuple):
    make: Callable[[int], Program]
    size: int  # the size that novac promises to take in its stride


def printing(items: str, value: str) -> str:
    return f'{items}\nfn main() {{ Console.writeLine({value}); }}\n'


def long_function(lines: int) -> Program:
    """Locals, branches, loans and values with destructors, all in one body."""
    body, total = [], 0
    for i in range(lines // 5):
        body.append(f'    var n{i}: i64 = (total + {i}) % {MODULUS};\n'
                    f'    let r{i} = borrow mut n{i};\n'
                    f'    if (total % 3 == 0) {{ add(r{i}, 7); }}\n'
                    f'    {{ let token = Token {{ value: n{i} }}; add(mut total, token.value); }}\n'
                    f'    total = total % {MODULUS};\n')
        total = (total + (total + i) % MODULUS + (7 if total % 3 == 0 else 0)) % MODULUS
    items = ('struct Token { value: i64; drop { } }\n'
             'fn add(to: borrow mut i64, amount: i64) { to += amount; }\n'
             f'fn long() -> i64 {{\n    var total: i64 = 0;\n{"".join(body)}    return total;\n}}')
    return Program(printing(items, 'long()'), total)


def many_functions(count: int) -> Program:
    """One-line functions that call each other as a binary tree, so that all are reached."""
    def line(i: int) -> str:
        calls = ''.join(f' + f{child}(a)' for child in (2 * i + 1, 2 * i + 2) if child < count)
        return f'fn f{i}(a: i64) -> i64 => a * {i}{calls};'
    return Program(printing('\n'.join(map(line, range(count))), 'f0(3)'), 3 * sum(range(count)))


def array_literal(count: int) -> Program:
    values = [i * 7919 % MODULUS for i in range(count)]
    items = (f'fn sum() -> i64 {{\n    let values: [i64; {count}] = [{", ".join(map(str, values))}];\n'
             '    var total: i64 = 0;\n    for (value in values) { total += value; }\n    return total;\n}')
    return Program(printing(items, 'sum()'), sum(values))


def sum_chain(count: int) -> Program:
    return Program(printing(f'fn sum(a: i64) -> i64 => {" + ".join(["a"] * count)};', 'sum(3)'), 3 * count)


def and_chain(count: int) -> Program:
    tests = ' && '.join(f'a != {i}' for i in range(count))
    items = f'fn outside(a: i64) -> i64 => if ({tests}) 1 else 0;'
    return Program(printing(items, f'outside({count}) * 10 + outside({count - 1})'), 10)


def else_if_chain(count: int) -> Program:
    arms = ' else '.join(f'if (a == {i}) {{ return {i * 2}; }}\n' for i in range(count))
    return Program(printing(f'fn double(a: i64) -> i64 {{\n{arms}return -1;\n}}', f'double({count - 1})'),
                   (count - 1) * 2)


BIG_SHAPES = {
    'long function': Shape(long_function, 20_000),
    'many functions': Shape(many_functions, 100_000),
    'array literal': Shape(array_literal, 100_000),
}
CHAINS = {
    'sum chain': Shape(sum_chain, 100_000),
    'and chain': Shape(and_chain, 100_000),
    'else-if chain': Shape(else_if_chain, 20_000),
}
