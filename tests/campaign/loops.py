"""Random functions whose loops run up to and past their bounds, for comparing builds with the optimiser on and off."""
import random

TYPES = ('u8', 'i8', 'u16', 'i32', 'u32', 'i64', 'u64')
SEQUENCES = ('a', 'v', 's.items', 'fixed', 'rows[m % 2]')
PRELUDE = '''struct State { items: Vector<u8>; width: usize; at: usize; }
fn shorten(v: borrow mut Vector<u8>) -> u8 => v.pop() ?? 0;
fn advance(x: borrow mut usize) { x += 1; }
fn cell(s: borrow State, x: usize, y: usize) -> u8 => s.items[y * s.width + x];
fn bytes(count: usize) -> Vector<u8> {
    var v = Vector<u8>.create();
    for (i in 0..count) { v.push(truncate<u8>(i * 37 + 3))!; }
    return v;
}
fn number(index: usize) -> usize => usize.parse(Process.argument(index)!)!;
'''
MAIN = '''fn main() {{
    let size = number(2);
    var (a, v, rows) = (bytes(size), bytes(size + 1), Vector<Vector<u8>>.create());
    var s = State {{ items: bytes(size * 2), width: 2, at: 1 }};
    for (i in 0..2usize) {{ rows.push(bytes(size + i))!; }}
    let subjects: [fn(SliceMut<u8>, borrow mut Vector<u8>, borrow mut State, SliceMut<Vector<u8>>, usize, usize) -> u64;
        {count}] = [{names}];
    var sum = subjects[number(1)](mut a, mut v, mut s, mut rows, number(3), number(4));
    for (list in [a, v, s.items, rows.remove(1), rows.remove(0)]) {{
        for (x in list) {{ sum = sum.wrappingMul(31).wrappingAdd(x as u64); }}
    }}
    Console.writeLine(sum);
}}
'''


class Writer:
    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.counters: list[str] = []
        self.names = 0

    def pick(self, *choices: str) -> str:
        return self.dice.choice(choices)

    def fresh(self) -> str:
        self.names += 1
        return f'x{self.names}'

    def length(self) -> str:
        return self.pick(*SEQUENCES) + '.length'

    def size(self) -> str:
        return self.pick('n', 'm', 'k', 's.at', 's.width', '1usize', '2usize', self.length(), self.length())

    def index(self) -> str:
        i, other = self.pick(*self.counters[-2:] * 4, 'k', 'm', 's.at'), self.size()
        return self.pick(i, i, i, i, i, f'{i} + 1', f'{i} - 1', f'{i} * 2', f'{i} + {other}', f'{other} - {i}',
                         f'{other} - 1 - {i}', f'{i} / 2', f'{i} % {other}', f'{i} & 3', f'{i} * {other} + m',
                         f'{i} >> 1', f'({i} + {other}) / 2', f'{i}.wrappingSub(1)', f'{i} & ({other} - 1)', other)

    def element(self) -> str:
        return f'{self.pick(*SEQUENCES)}[{self.index()}]'

    def value(self, kind: str, depth: int = 2) -> str:
        if depth == 0 or self.dice.random() < 0.2:
            leaf = self.pick(self.element(), self.index(), 'n', 'm', 'm.wrappingSub(n)', '1u8', '7u8', '127u8')
            return self.pick(*[f'truncate<{kind}>({leaf})'] * 8, f'{kind}.MAX', f'{kind}.MIN')
        left, right = self.value(kind, depth - 1), self.value(kind, depth - 1)
        constant = self.pick('1', '2', '3', '7', '100')
        return self.pick(f'({left} {self.pick(*"+-*/%&|^")} {right})', f'({left} {self.pick(*"+-*/%&")} {constant})',
                         f'({left} {self.pick("<<", ">>")} {self.pick("1", "4", "7", "m", "(n & 7)")})',
                         f'truncate<{kind}>({self.value(self.pick(*TYPES), depth - 1)})')

    def condition(self) -> str:
        test = f'({self.index()}) {self.pick("<", "<", "<=", ">", ">=", "==", "!=")} {self.size()}'
        return test if self.dice.random() < 0.8 else f'{test} {self.pick("&&", "||")} {self.condition()}'

    def kernel(self, i: str) -> str:
        """A body of the kind that loses all its checks."""
        def element() -> str:
            index = self.pick(i, i, i, f'{i} + 1', f'{i} + k', f'{i} * 2', f'{i} - m', f'n - {i}', 'k')
            return f'{self.pick(*SEQUENCES)}[{index}]'
        sign, small = self.pick(*'+-'), self.pick('1', '40', 'small')
        signed = f'truncate<i8>({element()}) {sign} truncate<i8>({self.pick(element(), "small")})'
        kind = self.pick('i32', 'u32')
        terms = [f'(truncate<{kind}>({element()}) ^ truncate<{kind}>(total))', f'truncate<{kind}>(shift)']
        wide = f'{element()} = truncate<u8>({f" {sign} ".join(terms[::self.dice.choice((1, 1, -1))])});'
        return self.pick(f'{element()} = {element()} {sign} {small};', f'{element()} {sign}= {element()} & 63;',
                         wide, wide,
                         f'{element()} = truncate<u8>({signed});', f'{element()} = max({element()}, small) ^ 5;',
                         f'total {sign}= {element()} as i32;', f'sum += {i} as u64;', f'sum += {element()} as u64;',
                         f'if ({i} < {self.size()}) {{ sum ^= {element()} as u64; }}') + '\n'

    def loop(self, depth: int) -> str:
        i, start = self.fresh(), self.pick('0usize', '0usize', '1usize', 'm', self.index())
        limit = self.pick(self.length(), self.length(), self.length() + ' - 1', 'n', self.length() + ' / 2')
        self.counters.append(i)
        body = self.block(depth - 1) if self.dice.random() < 0.5 else self.kernel(i)
        self.counters.pop()
        return self.pick(f'for ({i} in {start}..{limit}) {{\n{body}}}', f'for ({i} in {start}..={limit}) {{\n{body}}}',
                         f'for ({i} in {start}..{limit}) {{\n{body}}}',
                         f'for ({i} in ({start}..{limit}).{self.pick("reversed()", "step(3)")}) {{\n{body}}}',
                         f'for ({i}s in truncate<i8>({start})..truncate<i8>({limit})) {{ '
                         f'let {i} = truncate<usize>({i}s);\n{body}}}',
                         f'var {i} = {start}; while ({i} + 2 < {limit}) {{\n{body}{i} += {self.pick(*"13")}; }}',
                         f'var {i} = {start}; while ({i} <= {limit}) {{\n{body}{i} += n | 1; }}',
                         f'var {i} = {limit}; while ({i} >= 2) {{\n{body}{i} -= 2; }}',
                         f'var {i} = {start}; while ({i} < {limit}) {{\n{body}{i} += {self.pick(*"1123")}; }}',
                         f'var {i} = {start}; while ({i} < {limit}) {{ {i} += 1;\n{body}}}',
                         f'var {i} = {limit}; while ({i} > 0) {{ {i} -= 1;\n{body}}}')

    def chain(self) -> str:
        """An iterator chain, whose closures are inlined into the library's loop."""
        kind, source = self.pick(*TYPES), f'{self.pick(*SEQUENCES)}.iter(){self.pick("", "", ".skip(m)", ".take(n)")}'
        source, item = self.dice.choice(((source, 'e'), (f'{source}.enumerate()', 'e.1'),
                                         (f'{source}.zip({self.pick(*SEQUENCES)}.iter())', 'e.0 ^ e.1')))
        term = f'truncate<{kind}>({item})' + self.pick('', f' {self.pick(*"+-*/")} {self.value(kind, 0)}')
        total = f'sum<{kind}>()'
        end = self.pick(total, f'filter((e) => e % 3 != 0).{total}', f'fold(1{kind}, (t, e) => t + e)')
        return f'sum ^= truncate<u64>({source}.map((e) => {term}).{end});'

    def disturbance(self) -> str:
        return self.pick('k += 1;', 'k = m;', 'k -= 1;', 's.at += 1;', 'advance(mut s.at);', 'advance(mut s.width);',
                         'let _ = shorten(mut v);', 'let _ = s.items.pop();', 'swap(mut v, mut s.items);',
                         'rows[m % 2].clear();', 'rows.swap(0, 1);', 'a = borrow mut a[1..];',
                         f'{self.element()} = shorten(mut v);', '{ let r = borrow mut s.at; r += 2; }')

    def statement(self, depth: int) -> str:
        roll = self.dice.random()
        if depth and roll < (0.2 if self.counters else 0.8):
            return self.loop(depth)
        if depth and roll < 0.4:
            other = f' else {{\n{self.block(0)}}}' if self.dice.random() < 0.3 else ''
            return f'if ({self.condition()}) {{\n{self.block(depth - 1)}}}{other}'
        if 0.76 < roll < 0.82:
            return self.chain()
        if roll > 0.88:
            return self.disturbance()
        if roll > 0.82 and self.counters:
            return f'if ({self.condition()}) {{ break; }}'
        read = self.pick(self.element(), self.element(), self.element(), self.value(self.pick(*TYPES)),
                         f'cell(s, {self.index()}, m)', f'a[{self.index()}..{self.index()}].length')
        return self.pick(f'sum = sum.wrappingMul(3).wrappingAdd(truncate<u64>({read}));',
                         f'{self.element()} {self.pick("=", "^=")} truncate<u8>({read});')

    def block(self, depth: int) -> str:
        return ''.join(self.statement(depth) + '\n' for _ in range(self.dice.randint(1, 2)))


def write_program(seed: int, count: int) -> str:
    """Its arguments are the number of a function, the size of the sequences, and two numbers to work with."""
    writer = Writer(random.Random(seed))
    functions = [f'fn f{number}(var a: SliceMut<u8>, v: borrow mut Vector<u8>, s: borrow mut State, '
                 'rows: SliceMut<Vector<u8>>, n: usize, m: usize) -> u64 {\n'
                 'var (sum, k, fixed) = (if (n == 3) u64.MAX - 300 else 0, 0usize, [5u8; 8]);\n'
                 'var total: i32 = if (n == 7) i32.MAX - 300 else if (n == 2) i32.MIN + 300 else 0;\n'
                 'let shift = truncate<i32>(m.wrappingSub(1).wrappingMul(150));\n'
                 f'let small = truncate<u8>(n);\n{writer.block(2)}return sum ^ truncate<u64>(total);\n}}\n'
                 for number in range(count)]
    names = ', '.join(f'f{number}' for number in range(count))
    return PRELUDE + ''.join(functions) + MAIN.format(count=count, names=names)


def inputs(seed: int, count: int, each: int) -> list[list[int]]:
    dice = random.Random(seed)
    return [[number, dice.choice((0, 1, 4, 7, 7, 8, 8)), dice.choice((0, 2, 3, 7, 8, 9)),
             dice.choice((0, 0, 0, 1, 1, 2, 8, 2**63, 2**64 - 1))] for number in range(count) for _ in range(each)]
