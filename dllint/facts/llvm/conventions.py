"""The calling conventions of LLVM's back ends, as one row of data each.

A row says where the back end puts the values of an IR signature. It does not say how a compiler
turns a C struct into such values, because that has happened before dllint sees the IR. The facts
come from each target's CallingConv.td and ISelLowering.cpp, and from its psABI.
`tests/differential/test_places.py` compares every row with `llc`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from dllint.facts.llvm.triples import normalise, system_of

Registers = tuple[str, ...]


@dataclass(frozen=True)
class Passing:
    """How a convention passes one float, one vector, or one integer that is wider than a word."""

    size: int  # bytes on the stack
    alignment: int  # bytes on the stack
    registers: Registers | None = None  # None if it travels as integer words
    results: Registers | None = None  # None if it is returned as integer words
    is_by_address: bool = False  # the caller makes a copy, and passes the address of that
    parts: int = 1  # how many of `registers` it takes


@dataclass(frozen=True, eq=False)
class Convention:
    """Where the arguments and the result of a call go. Sizes are in bytes, unless named bits."""

    name: str
    word: int  # the size of an integer register and of a stack slot
    integers: Registers
    integer_results: Registers
    # By type: "i128", "f32", or "v64" for a vector of 64 bits. A type that is missing here has no
    # certain place, as when that depends on the processor's features.
    types: Mapping[str, Passing]

    # The width to which `signext` and `zeroext` extend an integer in a register.
    extension_bits: int = 32
    result_extension_bits: int = 32
    extends_booleans: bool = False  # an `i1` fills its byte even without `zeroext`

    # What happens to a value that needs several registers.
    aligns_pairs: bool = False  # one that is aligned to two words starts at an even register
    splits: bool = False  # it may begin in the last registers and end on the stack
    splits_members: bool = False  # as a member of an aggregate, it is just so many words
    closes_registers: bool = False  # once it is on the stack, later values skip what is left
    # Which aggregates count as one such value. Any other is passed member by member.
    blocks: Literal["none", "arrays", "homogeneous"] = "none"
    overlaps: Mapping[str, Registers] = field(default_factory=dict)  # a register's parts

    most_result_registers: int = 64  # of all kinds together
    floats_overflow_to_integers: bool = False  # and not straight to the stack
    packs_floats: bool = False  # compilers put eight bytes of a struct in one float register
    packs_stack: bool = False  # a small value takes only its own size there, not a whole slot
    # Every argument has a home on the stack, whose position selects its integer register.
    has_homes: bool = False
    floats_follow_homes: bool = False  # the position selects its float register too
    stack_start: int = 0  # the offset of the first slot from the caller's stack pointer

    byval: Literal["stack", "registers", "address"] = "stack"
    sret: Registers | None = None  # None if the result's address is an ordinary argument
    # For integers that are marked `inreg`: empty if that is ignored, None if it is not modelled.
    inreg: Registers | None = None
    callee_pops: Literal["nothing", "sret", "everything"] = "nothing"
    # WebAssembly has typed parameters in place of registers, and both sides must list the same.
    is_typed: bool = False

    # The convention of the arguments after `...`, if that is another one.
    variadic: "Convention | None" = None
    is_variadic_throughout: bool = False  # it holds for the named ones and the result too
    copies_variadic_floats: bool = False  # they are also put where a named one would go
    vector_count: str = ""  # the register that tells a variadic callee how many floats came
    reserves_homes_on_demand: bool = False  # only for a variadic call, or one that uses the stack


def _numbered(prefix: str, first: int, last: int) -> Registers:
    return tuple(f"{prefix}{number}" for number in range(first, last + 1))


def _words(size: int, alignment: int = 0) -> Passing:
    return Passing(size, alignment or size)


# x86-64.

_XMM, _X87 = _numbered("xmm", 0, 7), ("st0", "st1")
SYSV = Convention(
    "x86-64",
    word=8,
    integers=("rdi", "rsi", "rdx", "rcx", "r8", "r9"),
    integer_results=("rax", "rdx", "rcx"),
    types={
        "i128": _words(16),
        **dict.fromkeys(("f16", "bf16"), Passing(8, 8, _XMM, _XMM[:3])),
        **dict.fromkeys(("f32", "f64"), Passing(8, 8, _XMM, _XMM[:2] + _X87)),
        "f80": Passing(16, 16, (), _X87),
        "f128": Passing(16, 16, _XMM, _XMM[:2]),
        **dict.fromkeys(("v32", "v64", "v128"), Passing(16, 16, _XMM, _XMM[:4])),
    },
    result_extension_bits=8,
    splits_members=True,
    packs_floats=True,
    vector_count="al",
)
_WIN64_NAMED = Convention(
    "x86-64 Windows",
    word=8,
    integers=("rcx", "rdx", "r8", "r9"),
    integer_results=SYSV.integer_results,
    types={
        "i128": _words(16, 8),
        **{name: replace(SYSV.types[name], registers=_XMM[:4]) for name in ("f16", "f32", "f64")},
        **dict.fromkeys(("v64", "v128"), Passing(16, 16, (), _XMM[:4], is_by_address=True)),
    },
    extension_bits=8,
    result_extension_bits=8,
    splits=True,
    has_homes=True,
    floats_follow_homes=True,
    byval="address",
    copies_variadic_floats=True,
)
WIN64 = replace(
    _WIN64_NAMED, variadic=replace(_WIN64_NAMED, types={**_WIN64_NAMED.types, "f64": _words(8)})
)

# 32-bit x86.

I686 = Convention(
    "i686",
    word=4,
    integers=(),
    integer_results=("eax", "edx", "ecx"),
    types={
        "i64": _words(8, 4),
        "f32": Passing(4, 4, (), _X87),
        "f64": Passing(8, 4, (), _X87),
        "f80": Passing(12, 4, (), _X87),
    },
    result_extension_bits=8,
    splits=True,
    inreg=("eax", "edx", "ecx"),
    callee_pops="sret",
)
I686_WINDOWS = replace(
    I686,
    name="i686 Windows",
    types={name: I686.types[name] for name in ("i64", "f32", "f64")},
    callee_pops="nothing",
)
STDCALL = replace(I686_WINDOWS, name="i686 stdcall", callee_pops="everything")
FASTCALL = replace(STDCALL, name="i686 fastcall", inreg=("ecx", "edx"))

# AArch64.

_V = _numbered("v", 0, 7)
_AARCH64_SIZES = {"f16": 2, "bf16": 2, "f32": 4, "f64": 8, "f128": 16, "v64": 8, "v128": 16}
AARCH64 = Convention(
    "AArch64",
    word=8,
    integers=_numbered("x", 0, 7),
    integer_results=_numbered("x", 0, 7),
    types={
        "i128": _words(16),
        **{name: Passing(size, size, _V, _V) for name, size in _AARCH64_SIZES.items()},
    },
    extension_bits=8,
    result_extension_bits=8,
    extends_booleans=True,
    aligns_pairs=True,
    closes_registers=True,
    blocks="arrays",
    sret=("x8",),
)
APPLE_AARCH64 = replace(
    AARCH64,
    name="Apple's AArch64",
    extension_bits=32,
    result_extension_bits=32,
    aligns_pairs=False,
    packs_stack=True,
    variadic=replace(
        AARCH64,
        integers=(),
        types={
            "i128": _words(16),
            **{name: Passing(size, size, ()) for name, size in _AARCH64_SIZES.items()},
        },
    ),
)
WINDOWS_AARCH64 = replace(
    AARCH64,
    name="AArch64 Windows",
    variadic=replace(
        AARCH64,
        types={"i128": _words(16), **{name: Passing(8, 8, None, _V) for name in ("f32", "f64")}},
    ),
    is_variadic_throughout=True,
)

# 32-bit Arm.

_S, _D, _Q = _numbered("s", 0, 15), _numbered("d", 0, 7), _numbered("q", 0, 3)
ARM = Convention(
    "Arm with soft floats",
    word=4,
    integers=_numbered("r", 0, 3),
    integer_results=_numbered("r", 0, 3),
    types={"i64": _words(8), "f32": _words(4), "f64": _words(8)},
    aligns_pairs=True,
    splits=True,
    closes_registers=True,
    byval="registers",
)
ARM_VFP = replace(
    ARM,
    name="Arm with hard floats",
    types={
        "i64": _words(8),
        "f32": Passing(4, 4, _S, _S),
        "f64": Passing(8, 8, _D, _D),
        "v64": Passing(8, 8, _D, _D),
        "v128": Passing(16, 8, _Q, _Q),
    },
    blocks="homogeneous",
    overlaps={
        **{name: _S[2 * number : 2 * number + 2] for number, name in enumerate(_D)},
        **{name: _S[4 * number : 4 * number + 4] for number, name in enumerate(_Q)},
    },
    variadic=ARM,
    is_variadic_throughout=True,
)

# RISC-V.


def _riscv(abi: str, word: int, widest_float: int) -> Convention:
    """Return the row of an ABI whose float registers take up to `widest_float` bytes."""
    floats = _numbered("fa", 0, 7)
    sizes = {"i64": 8, "i128": 16, "f32": 4, "f64": 8, "f128": 16}
    as_words = {
        name: Passing(size, size, is_by_address=size > 2 * word) for name, size in sizes.items()
    }
    in_floats = {
        name: Passing(sizes[name], sizes[name], floats, floats[:2])
        for name in ("f32", "f64")
        if sizes[name] <= widest_float
    }
    soft = Convention(
        f"RISC-V {abi}",
        word=word,
        integers=_numbered("a", 0, 7),
        integer_results=("a0", "a1"),
        types=as_words,
        extension_bits=8 * word,
        result_extension_bits=8 * word,
        splits=True,
        most_result_registers=2,
        floats_overflow_to_integers=True,
        byval="address",
    )
    return replace(soft, types=as_words | in_floats, variadic=replace(soft, aligns_pairs=True))


RISCV = {
    base + suffix: _riscv(base + suffix, word, widest_float)
    for base, word in (("ilp32", 4), ("lp64", 8))
    for suffix, widest_float in (("", 0), ("f", 4), ("d", 8))
}

# 64-bit PowerPC, with the ELFv2 ABI.

_F, _VR = _numbered("f", 1, 13), _numbered("v", 2, 13)
_PPC64LE_NAMED = Convention(
    "ppc64le",
    word=8,
    integers=_numbered("r", 3, 10),
    integer_results=_numbered("r", 3, 6),
    types={
        "i128": _words(16, 8),
        "f32": Passing(4, 4, _F, _F[:8]),
        "f64": Passing(8, 8, _F, _F[:8]),
        **dict.fromkeys(("f128", "v128"), Passing(16, 16, _VR, _VR[:8])),
    },
    extension_bits=64,
    result_extension_bits=64,
    splits=True,
    blocks="arrays",
    has_homes=True,
    stack_start=32,
    byval="registers",
    copies_variadic_floats=True,
    reserves_homes_on_demand=True,
    inreg=(),
)
PPC64LE = replace(
    _PPC64LE_NAMED,
    variadic=replace(
        _PPC64LE_NAMED,
        types={
            name: _words(passing.size, passing.alignment)
            for name, passing in _PPC64LE_NAMED.types.items()
        },
    ),
)

# WebAssembly.

_LOCALS = _numbered("local ", 0, 999)  # an engine takes no more parameters
_RETURNED = ("the return value",)
_WASM_SIZES = {"i64": 8, "i128": 16, "f32": 4, "f64": 8, "f128": 16}
_WASM32_NAMED = Convention(
    "wasm32",
    word=4,
    integers=_LOCALS,
    integer_results=_RETURNED,
    types={
        name: Passing(size, size, _LOCALS, _RETURNED, parts=max(size // 8, 1))
        for name, size in _WASM_SIZES.items()
    },
    byval="address",
    is_typed=True,
)
WASM32 = replace(
    _WASM32_NAMED,
    variadic=replace(
        _WASM32_NAMED,
        integers=(),
        types={name: Passing(size, size, ()) for name, size in _WASM_SIZES.items()},
    ),
)

# A module that names no target is built for the machine at hand, which is nearly always one of
# these.
HOSTS = (SYSV, AARCH64)

# The rows that a function can ask for by name, on each family of targets. None stands for the
# target's default, where a name is ignored or only changes which registers are saved.
_SAVING_ONLY = dict.fromkeys(("coldcc", "preserve_mostcc", "preserve_allcc"))
_X86_32_ONLY = dict.fromkeys(("x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc"))
_NAMED: tuple[tuple[tuple[Convention, ...], Mapping[str, Convention | None]], ...] = (
    (
        (SYSV, WIN64),
        {"x86_64_sysvcc": SYSV, "win64cc": WIN64, **_SAVING_ONLY, **_X86_32_ONLY},
    ),
    ((I686, I686_WINDOWS), {"x86_stdcallcc": STDCALL, "x86_fastcallcc": FASTCALL}),
    ((AARCH64, APPLE_AARCH64, WINDOWS_AARCH64), {"aarch64_vector_pcs": None, **_SAVING_ONLY}),
    ((ARM, ARM_VFP), {"arm_aapcscc": ARM, "arm_aapcs_vfpcc": ARM_VFP}),
    ((WASM32,), _SAVING_ONLY),
)


def default_convention(triple: str, abi: str = "") -> Convention | None:
    """Return the C convention of a target, or None if the target is not modelled.

    `abi` is the module's `target-abi`, by which RISC-V chooses its float registers.
    """
    architecture, flavour, details, _ = normalise(triple)
    system, environment = system_of(triple)
    if flavour:
        return None
    match architecture:
        case "x86_64":
            return WIN64 if system in ("windows", "uefi") else SYSV
        case "i386" if system != "darwin":
            return I686_WINDOWS if system == "windows" else I686
        case "aarch64" if not triple.startswith("arm64ec"):
            by_system = {"darwin": APPLE_AARCH64, "windows": WINDOWS_AARCH64}
            return by_system.get(system, AARCH64)
        case "arm" if "aapcs" in details:
            return ARM_VFP if environment.endswith("hf") or system == "windows" else ARM
        case "riscv32" | "riscv64":
            base = "ilp32" if architecture == "riscv32" else "lp64"
            return RISCV.get(abi or base + "d" * (system == "linux"))
        case "powerpc64le":
            return PPC64LE
        case "wasm32":
            return WASM32
    return None


def named_convention(default: Convention, name: str) -> Convention | None:
    """Return the row that a keyword such as `win64cc` selects, or None if it is not modelled."""
    if name in ("", "ccc"):
        return default
    for family, rows in _NAMED:
        if default in family and name in rows:
            return rows[name] or default
    return None
