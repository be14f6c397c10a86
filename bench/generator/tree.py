"""The shape of a generated program, in no particular language. Every number in it is an i64."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal


def is_reference(variable: str) -> bool:
    """`p`, `self` and `rN` are borrows; every other variable owns its value."""
    return variable in ('p', 'self') or variable.startswith('r')


@dataclass
class Variable:
    name: str


@dataclass
class Number:
    value: int


@dataclass
class Field:
    variable: str
    name: str


@dataclass
class Borrow:
    variable: str
    mutable: bool


@dataclass
class Get:
    """variable.get(argument)"""
    variable: str
    struct: Struct
    argument: Expression


@dataclass
class Element:
    """vector[index % length], or a field of it"""
    vector: str
    index: Expression
    field: str | None


@dataclass
class Binary:
    operator: str
    left: Expression
    right: Expression


Expression = Variable | Number | Field | Borrow | Get | Element | Binary


@dataclass
class Declare:
    name: str
    value: Expression


@dataclass
class Assign:
    target: Variable | Field
    value: Expression


@dataclass
class NewStruct:
    name: str
    struct: Struct
    values: list[Expression]
    mutable: bool


@dataclass
class NewVector:
    """Wherever a vector's `element` is None, it holds numbers."""
    name: str
    element: Struct | None


@dataclass
class Push:
    vector: str
    element: Struct | None
    value: Expression


@dataclass
class Bump:
    """variable.bump(argument)"""
    variable: str
    struct: Struct
    argument: Expression


@dataclass
class ForRange:
    name: str
    limit: Expression
    body: Block


@dataclass
class ForEach:
    name: str
    vector: str
    element: Struct | None
    body: Block


@dataclass
class While:
    condition: Expression
    body: Block


@dataclass
class If:
    condition: Expression
    then: Block
    otherwise: Block


Handling = Literal['call', 'try', 'catch']


@dataclass
class Call:
    """Binds the result to a name. `try` passes an error on, and `catch` turns it into -1."""
    handling: Handling
    name: str
    function: Function
    arguments: list[Expression]


@dataclass
class Fail:
    code: int


@dataclass
class Return:
    value: Expression


@dataclass
class ReturnVariant:
    enum: Enum
    index: int
    values: list[Expression]


@dataclass
class Arm:
    bindings: list[str]
    body: Block


@dataclass
class Match:
    """Matches the variant that the enum's picker gives for the argument."""
    temporary: str
    enum: Enum
    argument: Expression
    arms: list[Arm]


Statement = (Declare | Assign | NewStruct | NewVector | Push | Bump | ForRange | ForEach | While | If | Call | Fail
             | Return | ReturnVariant | Match)
Block = list[Statement]


@dataclass
class Struct:
    name: str
    fields: list[str]
    get: Block = field(default_factory=list)
    bump: Block = field(default_factory=list)


@dataclass
class Enum:
    name: str
    picker: str
    arities: list[int]
    picker_body: Block = field(default_factory=list)


@dataclass
class Reference:
    """The parameter `p`: a borrow of a struct, or of a vector of numbers when `struct` is None."""
    struct: Struct | None
    mutable: bool = False


@dataclass
class Function:
    """Calls only functions of a lower level, so that every program ends soon."""
    name: str
    level: int
    numbers: list[str]
    reference: Reference | None
    fallible: bool
    body: Block = field(default_factory=list)


@dataclass
class Module:
    """Uses only earlier modules. Its last function calls all the others."""
    name: str
    dependencies: list[Module]
    structs: list[Struct] = field(default_factory=list)
    enums: list[Enum] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)

    @property
    def runner(self) -> str:
        return self.functions[-1].name
