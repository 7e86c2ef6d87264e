"""Reduces a target triple, as people write it, to what its data layout depends on.

The fields are read as in llvm/lib/TargetParser/Triple.cpp, after `Triple::normalize`. What matters
for each architecture follows TargetDataLayout.cpp and `ARM::computeDefaultTargetABI`.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from dllint.base.cache import memoised

# The first pattern that matches the whole first field names the architecture.
_ARCHITECTURES = (
    (r"amd64|x86_64(h|_lfi)", "x86_64"),
    (r"i[3-9]86", "i386"),
    (r"arm64_32", "aarch64_32"),
    (r"arm64(e(\.\w+)?|ec)?|aarch64_lfi", "aarch64"),
    (r"(arm|thumb)(ebv.*|(v.*)?eb)|xscaleeb", "armeb"),
    (r"(arm|thumb)(v.*)?|xscale", "arm"),
    (r"ppc|ppc32|powerpcspe", "powerpc"),
    (r"ppcle|ppc32le", "powerpcle"),
    (r"ppc64|ppu", "powerpc64"),
    (r"ppc64le", "powerpc64le"),
    (r"mipseb|mipsallegrex|mipsisa32r6|mipsr6", "mips"),
    (r"mipsallegrexel|mipsisa32r6el|mipsr6el", "mipsel"),
    (r"mips64eb|mipsn32(r6)?|mipsisa64r6|mips64r6", "mips64"),
    (r"mipsn32(r6)?el|mipsisa64r6el|mips64r6el", "mips64el"),
    (r"sparc64", "sparcv9"),
    (r"systemz", "s390x"),
    (r"bpf|bpf_le", "bpfel"),  # `bpf` has the byte order of the compiler's host
    (r"bpf_be", "bpfeb"),
    (r"spirv32v.*", "spirv32"),
    (r"spirv64v.*", "spirv64"),
    (r"spirv1\..*", "spirv"),
    (r"dxilv.*", "dxil"),
    (r"amdgpu[\d.]*", "amdgcn"),
)
_COMMON_ALIASES = ("amd64", "arm64", "armv7", "ppc64", "ppc64le", "systemz", "thumbv7")
# Real architectures, of LLVM or its forks, that lie a slip away from one with a known layout.
_OTHER_ARCHITECTURES = ("s390", "sparcel", "riscv32be", "riscv64be", "spir", "wasm", "xcore2")
# A field names a system or an environment by its start, so that a version may follow.
_DARWIN = ("darwin", "macos", "ios", "tvos", "watchos", "bridgeos", "driverkit", "xros", "visionos")
_WINDOWS = ("windows", "win32", "mingw", "cygwin", "msys")
_OTHER_SYSTEMS = tuple(
    """
    linux freebsd kfreebsd netbsd openbsd dragonfly fuchsia solaris uefi zos haiku rtems nacl aix
    cuda nvcl amdhsa amdpal mesa3d ps4 ps5 elfiamcu lv2 hermit hurd wasi emscripten shadermodel
    liteos serenity vulkan managarm cheriotrtos qurt
    """.split()  # noqa: SIM905
)
_ENVIRONMENTS = tuple(  # longest first, where one starts with another
    """
    eabihf eabi gnuabin32 gnueabi gnux32 gnu_ilp32 gnu muslabin32 musleabi muslx32 musl android msvc
    itanium cygnus coreclr simulator macabi ohos opencl llvm mlibc pauthtest
    """.split()  # noqa: SIM905
)
_FORMATS = ("xcoff", "coff", "elf", "goff", "macho", "wasm", "spirv")  # by a field's end
_NO_SYSTEM = ("", "unknown", "none")
_VENDORS = ("pc", "apple", "nvidia", "amd", "ibm", "intel", "scei", "sie", "w64", "mti", "img")


class Triple(NamedTuple):
    """The parts of a triple that decide its layout."""

    architecture: str
    flavour: str  # what changes even the pointer size or the alignment of basic types
    conventions: tuple[object, ...]  # all else that LLVM derives this architecture's layout from
    has_known_system: bool  # an unknown one may be a fork's, with a layout of its own


class _TripleParts(NamedTuple):
    core: str  # the architecture as written, with its sub-architecture
    vendor: str
    system: str
    system_version: int
    environment: str
    format: str

    @property
    def mangling(self) -> str:
        is_plain_coff = self.format == "coff" and self.system not in ("windows", "uefi")
        return "elf" if is_plain_coff or self.format in ("wasm", "spirv") else self.format


def names_a_target(text: str) -> bool:
    """Return False for an empty triple, and for llvmlite's `unknown-unknown-unknown`."""
    return text.strip().partition("-")[0] not in ("", "unknown")


def significant_fields(text: str) -> list[str]:
    """Return a triple's fields without the placeholders that clang adds, such as `unknown`."""
    return [field for field in text.strip().lower().split("-") if field not in _NO_SYSTEM]


def is_slip_for(text: str, meant: str, architectures: Collection[str]) -> bool:
    """Return whether one field is a slip away from `meant`'s, and is no known name."""
    ours, theirs = significant_fields(text), significant_fields(meant)
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    field = differing[0][0]
    is_known = _is_known_field(field) or field in (*_DARWIN, *_WINDOWS, *_OTHER_SYSTEMS)
    written, wanted = (re.sub(r"[\d.]", "", "-".join(side)) for side in (ours, theirs))
    is_real = is_known or _architecture(field) in (*architectures, *_OTHER_ARCHITECTURES)
    return not is_real and _one_slip_from(written, [wanted]) is not None


def corrected(text: str, architectures: Collection[str]) -> str | None:
    """Return the triple that a near miss was meant to be."""
    core, *rest = text.strip().split("-")
    triple = normalise(text)
    if triple.architecture in architectures:
        # The vendor is free, so the field of a whole triple that holds it is not looked at.
        for at in () if triple.has_known_system else range(len(rest) > 1, len(rest)):
            system = rest[at].rstrip("0123456789.")
            if meant := _one_slip_from(system, (*_DARWIN, *_WINDOWS, *_OTHER_SYSTEMS)):
                return "-".join(
                    [core, *rest[:at], rest[at].replace(system, meant), *rest[at + 1 :]]
                )
        return None
    if core in _OTHER_ARCHITECTURES:
        return None
    names = sorted({*architectures, *_COMMON_ALIASES}, key=lambda name: (-len(name), name))
    if meant := _one_slip_from(core, names):
        return "-".join([meant, *rest])
    for name in names:  # `x86-64-linux`, `x86_64_linux`, and rustc's name `riscv64gc`
        lead = re.escape(name).replace("_", "[-_]") + ("[a-z]*" if "riscv" in name else "")
        if len(name) > 4 and (found := re.fullmatch(rf"{lead}(?:[-_ ](.*))?", text.strip())):
            tail = found[1] or ""
            if "-" in tail or not tail or tail.startswith((*_OTHER_SYSTEMS, *_VENDORS, "unknown")):
                is_whole = text.startswith(f"{name}_") and "-" in tail  # as `x86_64_v2-pc-linux`
                return (
                    None if is_whole else "-".join([name, *filter(None, re.split("[-_ ]", tail))])
                )
    return None


def _one_slip_from(word: str, names: Iterable[str]) -> str | None:
    """Return whether two names differ by one letter dropped, added or swapped with the next.

    In a long name, a mistyped letter counts too.
    """
    for name in names:
        same = next(
            (at for at, letter in enumerate(name) if word[at : at + 1] != letter), len(name)
        )
        ours, theirs = word[same:], name[same:]
        is_swapped = ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:]
        is_mistyped = len(name) > 5 and ours[1:] == theirs[1:]
        is_slip = is_swapped or is_mistyped or ours == theirs[1:] or ours[1:] == theirs
        if is_slip and len(name) > 4 and word != name:
            return name
    return None


@memoised
def normalise(text: str) -> Triple:
    """Return the parts of a triple that decide its layout, whichever of its spellings is given."""
    core, *rest = text.strip().lower().split("-")
    architecture = _architecture(core)
    fields = _fields(core, rest)
    unknown = [field for field in rest if not _is_known_field(field)]
    # In a whole triple the first of them is the vendor, on which next to nothing depends.
    is_vendor_only = len(rest) > 1 and unknown == rest[:1]
    has_known_system = bool(fields.system) or not unknown or is_vendor_only
    conventions = _conventions(architecture, fields)
    return Triple(architecture, _flavour(architecture, fields), conventions, has_known_system)


def system_of(text: str) -> tuple[str, str]:
    """Return a triple's system and environment, such as `darwin` or `linux` and `gnueabihf`."""
    core, *rest = text.strip().lower().split("-")
    fields = _fields(core, rest)
    is_hard = any("eabihf" in field for field in rest)
    environment = fields.environment.removesuffix("hf") + "hf" * is_hard
    return "darwin" if fields.format == "macho" else fields.system, environment


def _architecture(core: str) -> str:
    if core in ("x86_64", "aarch64"):  # spares most runs the patterns
        return core
    return next((name for pattern, name in _ARCHITECTURES if re.fullmatch(pattern, core)), core)


def _is_known_field(field: str) -> bool:
    return field in (*_NO_SYSTEM, *_VENDORS, *_FORMATS) or field.startswith(_ENVIRONMENTS)


def _fields(core: str, rest: list[str]) -> _TripleParts:
    def starting(words: tuple[str, ...]) -> tuple[str, str]:
        found = ((word, field) for field in rest for word in words if field.startswith(word))
        return next(found, ("", ""))

    system, written = starting((*_DARWIN, *_WINDOWS, *_OTHER_SYSTEMS))
    environment, _ = starting(_ENVIRONMENTS)
    version = re.match(r"\d{0,4}", written[len(system) :])
    stated_format = next(
        (format_ for format_ in _FORMATS if rest and rest[-1].endswith(format_)), None
    )
    if system in _WINDOWS:
        implied = "gnu" if system in _WINDOWS[2:] else "msvc"
        system, environment = "windows", environment or implied
    system = "darwin" if system in _DARWIN else system
    usual = {"darwin": "macho", "windows": "coff", "uefi": "coff", "aix": "xcoff", "zos": "goff"}
    return _TripleParts(
        core,
        rest[0] if rest else "",
        system,
        int(version[0] or 0) if version else 0,
        environment,
        stated_format or usual.get(system, "elf"),
    )


def _flavour(architecture: str, fields: _TripleParts) -> str:
    environment, system = fields.environment, fields.system
    if architecture == "x86_64" and environment.endswith("x32"):
        return "x32"
    if architecture.startswith("aarch64") and environment == "gnu_ilp32" and fields.format == "elf":
        return "ilp32"
    if architecture.startswith("mips64") and "n32" in (
        environment if fields.vendor else fields.core
    ):
        return "n32"
    if architecture == "dxil" and fields.vendor == "ms":
        return "dxc"
    systems = {"elfiamcu": ("i386",), "lv2": ("powerpc64",), "nacl": ("x86_64", "i386", "arm")}
    return system if architecture in systems.get(system, ()) else ""


def _conventions(architecture: str, fields: _TripleParts) -> tuple[object, ...]:
    system, mangling = fields.system, fields.mangling
    match architecture:
        case "x86_64":
            return (mangling,)
        case "i386":
            has_wide_f80 = system == "darwin" or (system, fields.environment) == ("windows", "msvc")
            return mangling, system == "windows", has_wide_f80
        case "aarch64" | "aarch64_be" | "aarch64_32":
            return (fields.format,)
        case "arm" | "armeb":
            return mangling, _arm_abi(fields)
        case "powerpc" | "powerpcle" | "powerpc64le":
            return mangling, architecture == "powerpc64le" and system == "linux"
        case "powerpc64":
            is_new_freebsd = system == "freebsd" and not 0 < fields.system_version < 13
            is_elfv2 = is_new_freebsd or system == "openbsd" or "musl" in fields.environment
            return mangling, is_elfv2, system == "linux"
        case "s390x" | "riscv32":
            return (mangling,)
        case "mipsel":
            return (system == "windows",)
        case "wasm32" | "wasm64":
            return (system == "emscripten",)
        case "spirv64":
            return (fields.vendor, system) == ("amd", "amdhsa"), fields.vendor == "intel"
    return ()


def _arm_abi(fields: _TripleParts) -> str:
    environment, system = fields.environment, fields.system
    if fields.format == "macho":
        is_microcontroller = re.search(r"v(6s?|7e?)m$|v8(\.1)?m", fields.core)
        if environment == "eabi" or not system or is_microcontroller:
            return "aapcs"
        return "aapcs16" if fields.core.endswith("v7k") else "apcs"
    is_eabi = "eabi" in environment or environment in ("android", "ohos")
    return "apcs" if system == "netbsd" and not is_eabi else "aapcs"
