"""Reduces a target triple, as people write it, to what its data layout depends on."""

import re
from typing import NamedTuple

from dllint.base.cache import memoised

# The first pattern that matches the whole first field names the architecture.
_ARCHITECTURES = (
    (r"amd64|x86_64h", "x86_64"),
    (r"i[3-9]86", "i386"),
    (r"arm64_32", "aarch64_32"),
    (r"arm64(e|ec)?", "aarch64"),
    (r"(arm|thumb)(ebv.*|(v.*)?eb)|xscaleeb", "armeb"),
    (r"(arm|thumb)(v.*)?|xscale", "arm"),
    (r"ppc|ppc32", "powerpc"),
    (r"ppcle|ppc32le", "powerpcle"),
    (r"ppc64|ppu", "powerpc64"),
    (r"ppc64le", "powerpc64le"),
    (r"mipseb|mipsisa32r6|mipsr6", "mips"),
    (r"mipsisa32r6el|mipsr6el", "mipsel"),
    (r"mips64eb|mipsisa64r6|mips64r6", "mips64"),
    (r"mipsisa64r6el|mips64r6el", "mips64el"),
    (r"sparc64", "sparcv9"),
    (r"systemz", "s390x"),
    (r"bpf_le", "bpfel"),
    (r"bpf_be", "bpfeb"),
    (r"spirv32v.*", "spirv32"),
    (r"spirv64v.*", "spirv64"),
    (r"spirv1\..*", "spirv"),
)
BARE = "none"
_SYSTEMS = {
    "darwin": ("darwin", "macos", "ios", "tvos", "xros", "visionos", "driverkit"),
    "windows": ("windows", "win32", "mingw", "cygwin"),
    **{
        name: (name,)
        for name in (
            *("linux", "freebsd", "netbsd", "openbsd", "fuchsia", "solaris", "watchos", "aix"),
            *("zos", "wasi", "emscripten", "cuda", "amdhsa", "amdpal", "uefi", "vulkan"),
        )
    },
}
# Fields that leave a triple without an operating system.
_NEUTRAL = r"|unknown|none|pc|elf|(gnu|musl)?eabi(hf)?|gnu|musl|nvidia|amd|ibm"
# Fields that change even the pointer size or the alignment of basic types.
_FLAVOURS = ("x32", "ilp32", "abin32", "elfiamcu", "lv2", "nacl")
_GNU_LIKE = ("gnu", "mingw", "cyg", "itanium")  # Windows without MSVC's layout
_FORMATS = ("macho", "coff", "elf")


class Triple(NamedTuple):
    architecture: str
    system: str | None  # None if it is unknown
    flavour: str


@memoised
def normalise(text: str) -> Triple:
    first, *fields = text.strip().lower().split("-")
    architecture = _architecture(first)
    flavour = next((name for name in _FLAVOURS for field in fields if field.endswith(name)), "")
    system = next(
        (name for field in fields for name, words in _SYSTEMS.items() if field.startswith(words)),
        None,
    )
    if system is None and "android" in text:
        system = "linux"
    elif system is None and all(re.fullmatch(_NEUTRAL, field) for field in fields):
        system = BARE
    elif fields and fields[-1] in _FORMATS and (system, fields[-1]) != ("linux", "elf"):
        system = None  # an object format that is not the system's usual one
    elif system == "windows" and any(field.startswith(_GNU_LIKE) for field in fields):
        system = "mingw"
    return Triple(architecture, system, flavour)


def _architecture(field: str) -> str:
    if field in ("x86_64", "aarch64"):  # spares most runs the patterns
        return field
    return next((name for pattern, name in _ARCHITECTURES if re.fullmatch(pattern, field)), field)
