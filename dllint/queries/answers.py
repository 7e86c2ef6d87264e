"""The results of `dllint query` and `dllint show --structs`."""

from dataclasses import dataclass, field

LONGEST_VALUE = 2000


@dataclass(frozen=True, slots=True)
class Origin:
    """An entry, or a component of a string, that decided an answer."""

    entry: str
    line: int


@dataclass(frozen=True, slots=True)
class FieldLayout:
    """One field of a struct, with its offset and its size in bytes."""

    type: str
    offset: int
    size: int
    name: str | None = field(default=None, metadata={"optional": True})  # in a descriptor


@dataclass(frozen=True, slots=True, kw_only=True)
class Sizes:
    """A type's numbers, in bytes but for `bits` and `index_bitwidth`. None means no answer."""

    bits: int | None = None
    size: int | None = None
    abi_alignment: int | None = None
    preferred_alignment: int | None = None
    index_bitwidth: int | None = None
    scalable: bool = False  # the size is then a minimum
    fields: tuple[FieldLayout, ...] = ()
    decided_by: tuple[Origin, ...] = ()  # empty if defaults did


@dataclass(frozen=True, slots=True, kw_only=True)
class Descriptor(Sizes):
    """The numbers that LLVM gives the struct to which a memref is lowered."""

    in_c: str


@dataclass(frozen=True, slots=True, kw_only=True)
class TypeAnswer(Sizes):
    """The layout of a type: MLIR's answer, with LLVM's beside it."""

    type: str  # as asked
    llvm: Sizes | None = None
    llvm_differs: bool = False  # in size, ABI alignment or offsets
    record: dict[str, int | str] | None = None  # from cir.record_layouts
    # Of a memref, which MLIR itself cannot size.
    descriptor: Descriptor | None = field(default=None, metadata={"optional": True})
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Row:
    """A field, a field of a nested struct, or padding."""

    depth: int
    type: str | None  # None for padding
    offset: int  # from the start of the outermost struct
    size: int


@dataclass(frozen=True, slots=True, kw_only=True)
class StructAnswer(TypeAnswer):
    """The layout of a struct. `padding` and `rows` go by LLVM's sizes, or else by MLIR's."""

    name: str
    padding: int | None = None  # in nested structs and in arrays of them too
    rows: tuple[Row, ...] = ()
    remark: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PropertyAnswer:
    """The value of a DLTI property, of another key, or of a device's entry."""

    name: str
    value: int | str | None = None  # None if it is not set
    decided_by: tuple[Origin, ...] = ()
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Answers:
    """The answers to the questions that were asked of one scope."""

    scope: str
    line: int
    llvm_layout: str | None  # the string that LLVM's answers are under
    types: tuple[TypeAnswer, ...]
    properties: tuple[PropertyAnswer, ...]
    pass_: str | None = None  # after which the scope was dumped
