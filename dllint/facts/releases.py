"""Everything that differs between MLIR releases."""

OLDEST, NEWEST = 16, 22
ALL = range(OLDEST, NEWEST + 1)


def _since(release: int) -> range:
    return range(release, NEWEST + 1)


def _until(release: int) -> range:
    return range(OLDEST, release + 1)


# Spellings.
I32_ELEMENTS = _until(17)
I64_ELEMENTS = _since(18)
TYPED_POINTERS = _until(17)
LLVM_VEC_TYPE = _until(20)
POINTER_VECTORS = _since(21)
PAIR_ENTRIES = _since(20)
DEVICE_AFTER_COLON = range(19, 20)
DEVICE_AS_ENTRY = _since(20)
PTR_TYPE = _since(19)
PTR_WITH_ANY_SPACE = range(19, 21)
PTR_SPACES = {
    "ptr.generic_space": _since(21),
    "llvm.address_space": _since(22),
    "nvvm.memory_space": _since(22),
}
ATTRIBUTES = {
    "dlti.dl_entry": ALL,
    "dlti.dl_spec": ALL,
    "dlti.target_system_spec": _since(19),
    "dlti.target_device_spec": _since(19),
    "dlti.map": _since(20),
    "dlti.function_pointer_alignment": _since(21),
}
# The DLTI properties, each of which has the key "dlti.NAME".
PROPERTIES = {
    "endianness": ALL,
    "alloca_memory_space": _since(17),
    "stack_alignment": _since(17),
    "program_memory_space": _since(18),
    "global_memory_space": _since(18),
    "default_memory_space": _since(21),
    "mangling_mode": _since(21),
    "legal_int_widths": _since(21),
    "function_pointer_alignment": _since(21),
}
# Each float type's width in bits, and the releases that have it.
FLOATS = {
    "f16": (16, ALL),
    "bf16": (16, ALL),
    "f32": (32, ALL),
    "f64": (64, ALL),
    "f80": (80, ALL),
    "f128": (128, ALL),
    "f8E5M2": (8, ALL),
    "f8E4M3FN": (8, ALL),
    "tf32": (19, _since(17)),
    "f8E5M2FNUZ": (8, _since(17)),
    "f8E4M3FNUZ": (8, _since(17)),
    "f8E4M3B11FNUZ": (8, _since(17)),
    "f8E4M3": (8, _since(19)),
    "f8E3M4": (8, _since(20)),
    "f8E8M0FNU": (8, _since(20)),
    "f6E2M3FN": (6, _since(20)),
    "f6E3M2FN": (6, _since(20)),
    "f4E2M1FN": (4, _since(20)),
    "!llvm.ppc_fp128": (128, _since(21)),
}

# Checks.
REFUSES_EMPTY_KEYS = _since(20)
STRICT_STRINGS = _since(20)
STRING_INDEX_WITHIN_SIZE = _since(18)
STRING_POINTER_FLAGS = _since(22)

# Queries.
TF32_IS_32_BITS = _until(19)
INDEX_QUERY = _since(19)
SCALABLE_SIZES = _since(18)


def element_bits(release: int) -> int:
    """The width of the elements of dense alignment values."""
    return 32 if release in I32_ELEMENTS else 64


def describe(releases: range | list[int]) -> str:
    """An unbroken run of releases in words: "MLIR 16 and 17", "MLIR 20 to 22"."""
    first, last = releases[0], releases[-1]
    if first == last:
        return f"MLIR {first}"
    return f"MLIR {first} {'and' if last == first + 1 else 'to'} {last}"
