"""What the functions that allocate on the heap promise of their result."""

from typing import NamedTuple

from dllint.facts.llvm.targets import Target


class Allocator(NamedTuple):
    """Which of a function's arguments give the size and the alignment, by their numbers."""

    factors: tuple[int, ...]  # whose product is the size
    alignment: int | None = None
    is_new: bool = False  # It is C++'s `operator new`.

    @property
    def arity(self) -> int:
        return len(self.factors) + (self.alignment is not None)


_NEW = ("_Znwm", "_Znam", "_Znwj", "_Znaj")  # C++'s `operator new` and `operator new[]`
_MSVC_NEW = ("??2@YAPEAX_K@Z", "??_U@YAPEAX_K@Z", "??2@YAPAXI@Z", "??_U@YAPAXI@Z")
ALLOCATORS = {
    "malloc": Allocator((0,)),
    **dict.fromkeys((*_NEW, *_MSVC_NEW), Allocator((0,), is_new=True)),
    "calloc": Allocator((0, 1)),
    **dict.fromkeys(("aligned_alloc", "memalign"), Allocator((1,), 0)),
    **{name + "St11align_val_t": Allocator((0,), 1) for name in _NEW},
}
# Where `max_align_t` is aligned to 8 bytes. No other C library promises more than 16.
_ALIGNED_TO_8 = ("arm", "armeb", "mips", "mipsel", "s390x", "sparc", "sparcel", "hexagon")


def allocator_named(symbol: str) -> Allocator | None:
    """Return what a function's arguments mean if it allocates on the heap, and otherwise None.

    Rust's allocator is not in `ALLOCATORS`, since the start of its symbol differs with each rustc.
    """
    is_rusts = symbol.endswith(("__rust_alloc", "__rust_alloc_zeroed"))
    return Allocator((0,), 1) if is_rusts else ALLOCATORS.get(symbol)


def new_alignment(pointer_size: int | None) -> int:
    """Return the least alignment that clang assumes of `operator new`, as in TargetInfo.cpp.

    On s390x that is more than `max_align_t` has.
    """
    return 16 if pointer_size == 8 else 1


def malloc_alignment(target: Target) -> int | None:
    """Return what `malloc` promises, or None for a project's own target, which may differ."""
    if target.is_defined or not target.is_exact:
        return None
    is_small = target.architecture in _ALIGNED_TO_8 and "apple" not in target.triple
    is_win32 = target.architecture == "i386" and "m:x" in target.variants[0].text
    return 8 if is_small or is_win32 else 16
