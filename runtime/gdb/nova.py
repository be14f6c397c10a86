"""Teaches gdb the names and values of a Nova program that was built with `-g`. `novac gdb` loads this file.

For a C type or function X, the program has a string `nvn_X`: its Nova name, then `|Variant=tag` for each variant.
"""
import re
from collections.abc import Iterator
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

Child = tuple[str, Any]
LENGTH_LIMIT = 1 << 16  # a variable that has no value yet may hold any length
LIBRARY_TYPES = ('Vector', 'String', 'Box', 'Rc', 'Arc', 'HashMap', 'HashSet', 'Deque')
FIRST_VACANT_CONTROL = 0x80  # see lib/core/collections/hash_index.nova


def description(c_name: str | None) -> str | None:
    symbol = c_name and gdb.lookup_static_symbol(f'nvn_{c_name}')
    return str(symbol.value().string()) if symbol else None


def nova_name(c_name: str) -> str:
    return re.sub(r'^nvl_(.*)_$|^(.*)_$', r'\1\2', re.sub(r'__\d+$', '', c_name))


def members(value: gdb.Value) -> list[Child]:
    kind = value.type.strip_typedefs()
    fields = kind.fields() if kind.code == gdb.TYPE_CODE_STRUCT else []
    return [(nova_name(field.name), value[field]) for field in fields]


def find_member(value: gdb.Value, name: str) -> Any:
    """The outermost member of that name."""
    level = members(value)
    while level and name not in dict(level):
        level = [inner for _, part in level for inner in members(part)]
    return dict(level).get(name)


def first_pointer(value: gdb.Value) -> Any:
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR:
        return value
    return next((found for _, part in members(value) if (found := first_pointer(part)) is not None), None)


class Shown:
    def __init__(self, text: Any) -> None:
        self.text = text

    def to_string(self) -> Any:
        return self.text


class Text(Shown):
    def __init__(self, start: gdb.Value, length: int) -> None:
        chars = start.cast(gdb.lookup_type('char').pointer())
        super().__init__(chars.lazy_string(encoding='utf-8', length=min(length, LENGTH_LIMIT)) if length else '')

    def display_hint(self) -> str:
        return 'string'


class Sequence(Shown):
    def __init__(self, title: str | None, start: gdb.Value, length: int) -> None:
        super().__init__(title)
        self.start, self.length = start, length

    def children(self) -> Iterator[Child]:
        has_elements = self.start.type.strip_typedefs().target().strip_typedefs().code != gdb.TYPE_CODE_VOID
        return ((str(i), self.start[i]) for i in range(min(self.length, LENGTH_LIMIT) if has_elements else 0))

    def display_hint(self) -> str:
        return 'array'


class Elements(Shown):
    def __init__(self, title: str, values: Iterator[gdb.Value], hint: str) -> None:
        super().__init__(title)
        self.values, self.hint = values, hint

    def children(self) -> Iterator[Child]:
        return ((str(i), value) for i, value in enumerate(self.values))

    def display_hint(self) -> str:
        return self.hint


class Fields(Shown):
    def __init__(self, title: str, fields: list[Child]) -> None:
        super().__init__(title)
        self.fields = fields

    def children(self) -> Iterator[Child]:
        return iter(self.fields)


def variant_text(name: str, payloads: list[gdb.Value], is_optional: bool) -> Shown:
    if not payloads:
        return Shown('null' if is_optional and name == 'Null' else name)
    return Shown(f'{name}({", ".join(map(str, payloads))})')


def show_enum(value: gdb.Value, name: str, variants: dict[str, str]) -> Shown:
    is_optional = name.endswith('?')
    if 'null' in variants:
        if not int(first_pointer(value)):
            return variant_text(variants['null'], [], is_optional)
        if is_optional:
            return variant_text('Some', [value.cast(value.type.unqualified().target())], True)
        return variant_text(variants['some'], [part for _, part in members(value)], False)
    parts = dict(members(value))
    variant = variants.get(str(int(parts.get('tag', value))), '<no value>')
    union = parts['as'].type.fields() if 'as' in parts else []
    payloads = [parts['as'][field] for field in union if nova_name(field.name) == variant]
    if payloads and payloads[0].type.code == gdb.TYPE_CODE_STRUCT and not payloads[0].type.tag:
        payloads = [part for _, part in members(payloads[0])]
    return variant_text(variant, payloads, is_optional)


def show_table(value: gdb.Value, name: str, is_map: bool) -> Shown:
    entries, control, used, mask = (find_member(value, part) for part in ('entries', 'control', 'used', 'mask'))
    slots = range(min(int(mask) + 1, LENGTH_LIMIT) if used else 0)
    parts = (part for slot in slots if control[slot] < FIRST_VACANT_CONTROL for _, part in members(entries[slot]))
    return Elements(f'{name} of length {int(used)}', parts, 'map' if is_map else 'array')


def show_deque(value: gdb.Value, name: str) -> Shown:
    head, used, capacity = (int(find_member(value, part)) for part in ('head', 'used', 'capacity'))
    indices = range(min(used, capacity, LENGTH_LIMIT))
    return Elements(f'{name} of length {used}', (first_pointer(value)[(head + i) % capacity] for i in indices), 'array')


def show_struct(value: gdb.Value, name: str) -> Shown:
    kind = name.partition('<')[0]
    is_library = kind in LIBRARY_TYPES and '__' in str(value.type.strip_typedefs().tag)
    if is_library and kind in ('HashMap', 'HashSet'):
        return show_table(value, name, kind == 'HashMap')
    if is_library and kind == 'Deque':
        return show_deque(value, name)
    if is_library and kind in ('Box', 'Rc', 'Arc'):
        contents = first_pointer(value)
        is_sized = contents.type.strip_typedefs().target().code != gdb.TYPE_CODE_VOID
        return Shown(f'{kind}({contents.dereference() if is_sized else contents})')
    if kind in ('Slice', 'SliceMut') or is_library:
        start, length = first_pointer(value), find_member(value, 'length')
        length = int(find_member(value, 'used') if length is None else length)
        return Text(start, length) if kind == 'String' else Sequence(f'{name} of length {length}', start, length)
    if name.startswith('['):
        elements = value['at']
        return Sequence(None, elements[0].address, elements.type.range()[1] + 1) if value.address else Shown(elements)
    if name.startswith('('):
        return Shown(f'({", ".join(str(part) for _, part in members(value))})')
    return Fields(name, members(value))


def find_printer(value: gdb.Value) -> Shown | None:
    kind = value.type.unqualified()
    c_name = kind.name if kind.code == gdb.TYPE_CODE_TYPEDEF else kind.tag
    if c_name == 'nv_str':
        return Text(value['ptr'], int(value['length']))
    described = description(c_name)
    if not described:
        return None
    name, *variants = described.split('|')
    if not variants:
        return show_struct(value, name)
    return show_enum(value, name, {tag: variant for variant, _, tag in (item.partition('=') for item in variants)})


class NovaFrame(FrameDecorator):  # type: ignore[misc]
    def function(self) -> Any:
        return description(self.inferior_frame().name()) or super().function()

    def frame_args(self) -> list[Any]:
        """Leaves out the hidden parameters."""
        return [argument for argument in super().frame_args() or [] if not str(argument.symbol()).startswith('nv_')]


class NovaFrames:
    name, priority, enabled = 'nova', 100, True

    def filter(self, frames: Iterator[Any]) -> Iterator[NovaFrame]:
        return (NovaFrame(frame) for frame in frames if not is_entry(frame.inferior_frame().function()))


def is_entry(function: gdb.Symbol | None) -> bool:
    """Whether it is the C `main` that only starts the Nova one."""
    return bool(function and function.name == 'main' and function.symtab.filename.endswith('<generated>'))


def redirect_main(created: gdb.Breakpoint) -> None:
    """Makes `break main` and `start` mean the Nova function."""
    if created.location in ('main', '-qualified main') and is_entry(gdb.lookup_global_symbol('main')) \
            and description('nvf_main'):
        created.enabled = False
        gdb.Breakpoint('nvf_main', temporary=created.temporary).condition = created.condition


gdb.pretty_printers.append(find_printer)
gdb.events.breakpoint_created.connect(redirect_main)
gdb.frame_filters['nova'] = NovaFrames()
# `step` stays in the program's own code.
gdb.execute('skip -rfunction ^nv_', to_string=True)
gdb.execute('skip -rfunction ^nvf_(destroy|free)_', to_string=True)
for pattern in ('lib/*/*.nova', 'lib/*/*/*.nova'):
    gdb.execute(f'skip -gfile {pattern}', to_string=True)
