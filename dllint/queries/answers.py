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
    type: str
    offset: int
    size: int
    name: str | None = field(default=None, metadata={"optional": True})  # in a descriptor


@dataclass(frozen=True, slots=True, kw_only=True)
class Sizes:
    """In bytes, except `bits` and `index_bitwidth`. The numbers are None if there is no answer."""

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
    """LLVM's sizes for the struct that a memref is lowered to."""

    in_c: str


@dataclass(frozen=True, slots=True, kw_only=True)
class TypeAnswer(Sizes):
    """MLIR's answer, with LLVM's beside it."""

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
    """`padding` and `rows` are by LLVM's sizes, or by MLIR's for a struct that LLVM lacks."""

    name: str
    padding: int | None = None  # in nested structs and in arrays of them too
    rows: tuple[Row, ...] = ()
    remark: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PropertyAnswer:
    name: str
    value: int | str | None = None  # None if it is not set
    decided_by: tuple[Origin, ...] = ()
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Answers:
    scope: str
    line: int
    llvm_layout: str | None  # the string that LLVM's answers are under
    types: tuple[TypeAnswer, ...]
    properties: tuple[PropertyAnswer, ...]
    pass_: str | None = None  # after which the scope was dumped
