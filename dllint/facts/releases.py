"""What differs between MLIR releases. Those of DLTI's own names are in dlti.py."""

OLDEST, NEWEST = 16, 24  # 24 is LLVM's main branch as of November 2026
DEFAULT = 22
ALL = range(OLDEST, NEWEST + 1)


def since(release: int) -> range:
    return range(release, NEWEST + 1)


def until(release: int) -> range:
    return range(OLDEST, release + 1)


# Spellings.
I32_ELEMENTS = until(17)
I64_ELEMENTS = since(18)
TYPED_POINTERS = until(17)
LLVM_VEC_TYPE = until(20)
POINTER_VECTORS = since(21)
PAIR_ENTRIES = since(20)
DEVICE_AFTER_COLON = range(19, 20)
DEVICE_AS_ENTRY = since(20)
TYPE_FIRST_DENSE = since(23)
BYTE_TYPE = since(23)
TOKEN_TYPES = {"!llvm.token": until(22), "token": since(23)}
DLTI_PROPERTY = since(24)
PTR_TYPE = since(19)
PTR_WITH_ANY_SPACE = range(19, 21)
PTR_SPACES = {
    "ptr.generic_space": since(21),
    "llvm.address_space": since(22),
    "nvvm.memory_space": since(22),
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
    "tf32": (19, since(17)),
    "f8E5M2FNUZ": (8, since(17)),
    "f8E4M3FNUZ": (8, since(17)),
    "f8E4M3B11FNUZ": (8, since(17)),
    "f8E4M3": (8, since(19)),
    "f8E3M4": (8, since(20)),
    "f8E8M0FNU": (8, since(20)),
    "f6E2M3FN": (6, since(20)),
    "f6E3M2FN": (6, since(20)),
    "f4E2M1FN": (4, since(20)),
    "f8E5M3FNU": (8, since(24)),
    "!llvm.ppc_fp128": (128, since(21)),
}

# Checks.
REFUSES_EMPTY_KEYS = since(20)
STRICT_STRINGS = since(20)
STRING_INDEX_WITHIN_SIZE = since(18)
STRING_POINTER_FLAGS = since(22)
STRING_NULL_FLAGS = since(23)
STRING_ELEMENT_ALIGNMENT = since(23)
COMPARES_NESTED_POINTERS = since(24)  # llvm-project PR 222855; earlier releases crash

# Queries.
TF32_IS_32_BITS = until(19)
INDEX_QUERY = since(19)
SCALABLE_SIZES = since(19)
BIT_PACKED_VECTORS = since(23)
PADDED_MEMBERS = since(24)  # llvm-project PR 221742


def after(release: int) -> range:
    return since(release + 1)


def element_bits(release: int) -> int:
    """Return the width that the elements of a dense alignment value have in a release."""
    return 32 if release in I32_ELEMENTS else 64


def describe(releases: range | list[int]) -> str:
    """Return an unbroken run of releases in words, such as "MLIR 20 to 22"."""
    first, last = releases[0], releases[-1]
    if first == last:
        return f"MLIR {first}"
    return f"MLIR {first} {'and' if last == first + 1 else 'to'} {last}"
