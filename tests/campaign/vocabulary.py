"""The types of generated programs. Programs that share a binary draw on one set, and so share generic instances."""
from dataclasses import dataclass

INTEGERS = {f'{sign}{name}': int(name.replace('size', '64')) for sign in 'iu' for name in '8 16 32 64 size'.split()}


@dataclass(frozen=True)
class Type:
    name: str
    kind: str = 'scalar'
    parts: tuple = ()  # (field or variant, type) pairs, or the one element type under the name ''

    @property
    def element(self):
        return self.parts[0][1]

    @property
    def is_copy(self):
        return self.kind not in ('res', 'box', 'vector', 'string') and all(part.is_copy for _, part in self.parts)


BOOL, U32, USIZE, F64, F32 = map(Type, ('bool', 'u32', 'usize', 'f64', 'f32'))
RES, STRING = Type('Res', 'res'), Type('String', 'string')
SHAPES = ('tuple', 'struct', 'optional', 'box', 'vector', 'array')


def wrap(kind, element):
    inner = f'({element.name})' if element.kind == kind == 'optional' else element.name
    name = {'optional': '{}?', 'box': 'Box<{}>', 'vector': 'Vector<{}>', 'array': '[{}; 3]'}[kind].format(inner)
    return Type(name, kind, (('', element),))


def limits(name):
    bits = INTEGERS[name]
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if name[0] == 'i' else (0, (1 << bits) - 1)


class Vocabulary:
    """Each shape over simple types, some structs and enums, and each shape again over all of those."""

    def __init__(self, random):
        self.random = random
        self.declarations, self.deep = '', []
        self.shallow = [self.compose(shape, self.simple) for shape in SHAPES] + [wrap('array', self.integer())]
        for number in range(4):
            self.shallow.append(self.declare(f'T{number}', is_enum=number % 2 == 0))
        self.deep = [self.compose(shape, lambda: self.any_type(1)) for shape in SHAPES]

    def integer(self):
        return Type(self.random.choice(list(INTEGERS)))

    def simple(self):
        return self.random.choice((self.integer(), self.integer(), U32, BOOL, F64, F32, RES, RES, RES, STRING))

    def any_type(self, depth=2):
        if self.random.random() < 0.5:
            return self.simple()
        return self.random.choice(self.shallow + self.deep * (depth > 1))

    def of_kind(self, *kinds):
        return self.random.choice([each for each in self.shallow + self.deep if each.kind in kinds])

    def compose(self, shape, choose):
        a, b = choose(), choose()
        if shape == 'tuple':
            return Type(f'({a.name}, {b.name})', shape, (('0', a), ('1', b)))
        if shape == 'struct':
            return Type(f'Pair<{a.name}, {b.name}>', shape, (('first', a), ('second', b)))
        return wrap(shape, a)

    def declare(self, name, is_enum):
        parts = tuple((f'{"V" if is_enum else "f"}{i}', self.any_type(1)) for i in range(self.random.randint(1, 3)))
        kind = 'enum' if is_enum else 'struct'
        members = [f'{a}({b.name}),' if is_enum else f'{a}: {b.name};' for a, b in parts] + ['Nothing'] * is_enum
        self.declarations += f'@derive(Format) {kind} {name} {{ {" ".join(members)} }}\n'
        return Type(name, kind, parts)
