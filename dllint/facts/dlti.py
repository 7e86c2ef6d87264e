"""One record for each of DLTI's properties and attributes."""

from enum import Enum, auto
from typing import NamedTuple

from dllint.facts.releases import ALL, since

DL_ENTRY, DL_SPEC, MAP = "dlti.dl_entry", "dlti.dl_spec", "dlti.map"
SYSTEM, DEVICE = "dlti.target_system_spec", "dlti.target_device_spec"
DRAFT_SYSTEM, DRAFT_DEVICE = "dlti.target_system_desc_spec", "dlti.target_device_desc_spec"
FUNCTION_POINTER = "dlti.function_pointer_alignment"
PROPERTY_NAME = "dlti"  # of the ops' own property
PROPERTY_VALUES = (MAP, DL_SPEC, DEVICE, SYSTEM, "llvm.target")
MANGLING_MODES = {
    "e": "ELF",
    "l": "GOFF",
    "m": "MIPS",
    "o": "Mach-O",
    "w": "Windows COFF",
    "x": "Windows x86 COFF",
    "a": "XCOFF",
}


class ValueKind(Enum):
    """What a property holds. Each kind has a Pydantic model in schemas/models.py."""

    ENDIANNESS = auto()
    MEMORY_SPACE = auto()
    ALIGNMENT = auto()
    MANGLING = auto()
    WIDTHS = auto()
    FUNCTION_ALIGNMENT = auto()


class Property(NamedTuple):
    """One of DLTI's own keys, such as `dlti.endianness`."""

    name: str
    releases: range
    kind: ValueKind
    component: str | None  # of the layout string that export writes
    meaning: str  # Markdown, for hovers and completions

    @property
    def key(self) -> str:
        return f"dlti.{self.name}"


_PROPERTIES = (
    Property("endianness", ALL, ValueKind.ENDIANNESS, "e", 'The byte order: "little" or "big".'),
    Property(
        "alloca_memory_space",
        since(17),
        ValueKind.MEMORY_SPACE,
        "A",
        "The memory space of stack allocations.",
    ),
    Property(
        "stack_alignment",
        since(17),
        ValueKind.ALIGNMENT,
        "S",
        "The natural alignment of the stack, in bits; 0 leaves it open.",
    ),
    Property(
        "program_memory_space",
        since(18),
        ValueKind.MEMORY_SPACE,
        "P",
        "The memory space that holds functions.",
    ),
    Property(
        "global_memory_space",
        since(18),
        ValueKind.MEMORY_SPACE,
        "G",
        "The memory space of global variables.",
    ),
    Property(
        "default_memory_space",
        since(21),
        ValueKind.MEMORY_SPACE,
        None,
        "The memory space whose `!ptr.ptr` entry serves unlisted spaces.",
    ),
    Property(
        "mangling_mode",
        since(21),
        ValueKind.MANGLING,
        "m",
        'How symbols are mangled, as one letter: "e" for ELF, "o" for Mach-O, ...',
    ),
    Property(
        "legal_int_widths",
        since(21),
        ValueKind.WIDTHS,
        "n",
        "The integer widths that the target handles natively, as `array<i32: ...>`.",
    ),
    Property(
        "function_pointer_alignment",
        since(21),
        ValueKind.FUNCTION_ALIGNMENT,
        "F",
        "The alignment of function pointers, in bits.",
    ),
)
PROPERTIES = {property_.name: property_ for property_ in _PROPERTIES}


def property_with_key(key: str | None) -> Property | None:
    """Return the property whose own `dlti.*` key this is."""
    prefix, _, name = (key or "").partition(".")
    return PROPERTIES.get(name) if prefix == "dlti" else None


class DltiAttribute(NamedTuple):
    """An attribute of the DLTI dialect, and the releases that have it."""

    name: str
    releases: range  # none for a draft
    syntax: str  # its token in grammar.lark; OPAQUE_ATTRIBUTE leaves its parameters unread
    stands_on_ops: bool = False  # under its own name, as in `dlti.map = #dlti.map<...>`


_ATTRIBUTES = (
    DltiAttribute(DL_ENTRY, ALL, "ENTRY"),
    DltiAttribute(DL_SPEC, ALL, "TABLE", stands_on_ops=True),
    DltiAttribute(SYSTEM, since(19), "TABLE", stands_on_ops=True),
    DltiAttribute(DEVICE, since(19), "TABLE"),
    DltiAttribute(MAP, since(20), "TABLE", stands_on_ops=True),
    DltiAttribute(FUNCTION_POINTER, since(21), "FUNCTION_POINTER"),
    DltiAttribute(DRAFT_SYSTEM, range(0), "TABLE"),
    DltiAttribute(DRAFT_DEVICE, range(0), "TABLE"),
)
ATTRIBUTES = {attribute.name: attribute for attribute in _ATTRIBUTES}
OP_ATTRIBUTES = tuple(attribute.name for attribute in _ATTRIBUTES if attribute.stands_on_ops)
