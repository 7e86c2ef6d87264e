"""What the functions that allocate on the heap promise of their result."""

from typing import NamedTuple

from dllint.facts.llvm.targets import Target


class Allocator(NamedTuple):
    """The numbers of its arguments."""

    factors: tuple[int, ...]  # whose product is the size
    alignment: int | None = None

    @property
    def arity(self) -> int:
        return len(self.factors) + (self.alignment is not None)


_NEW = (b"_Znwm", b"_Znam", b"_Znwj", b"_Znaj")  # C++'s `operator new` and `operator new[]`
_MSVC_NEW = (b"??2@YAPEAX_K@Z", b"??_U@YAPEAX_K@Z", b"??2@YAPAXI@Z", b"??_U@YAPAXI@Z")
ALLOCATORS = {
    **dict.fromkeys((b"malloc", *_NEW, *_MSVC_NEW), Allocator((0,))),
    b"calloc": Allocator((0, 1)),
    **dict.fromkeys((b"aligned_alloc", b"memalign"), Allocator((1,), 0)),
    **{name + b"St11align_val_t": Allocator((0,), 1) for name in _NEW},
}
# Where `max_align_t` is aligned to 8 bytes. No other C library promises more than 16.
_ALIGNED_TO_8 = ("arm", "armeb", "mips", "mipsel", "s390x", "sparc", "sparcel", "hexagon")


def malloc_alignment(target: Target) -> int | None:
    """None for a project's own target, whose C library may promise anything."""
    if target.is_defined or not target.is_exact:
        return None
    is_small = target.architecture in _ALIGNED_TO_8 and "apple" not in target.triple
    is_win32 = target.architecture == "i386" and "m:x" in target.variants[0].text
    return 8 if is_small or is_win32 else 16
