"""LLVM's sizes and alignments in a scope, as far as they are certain.

Where a scope states no layout, or only part of one, several could come to apply. A number is
certain if they all agree on it: a `float` is 4 bytes everywhere, but its alignment is not.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from dllint.base.cache import charge, memoised
from dllint.base.source import Span
from dllint.base.wording import clip
from dllint.facts.allocators import malloc_alignment
from dllint.facts.llvm.layout import Key, Kind, LlvmLayout, component_text
from dllint.layout.faults import with_extremes
from dllint.layout.resolver import ScopeLayout
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import NoLayout
from dllint.syntax import values as v

T = TypeVar("T")


class TypeSize(NamedTuple):
    """LLVM's numbers for a type, in bytes. Each is None if it is not certain."""

    size: int | None = None  # what a load or a store touches
    stride: int | None = None  # what an object or an element takes up
    abi: int | None = None
    preferred: int | None = None
    offsets: tuple[int | None, ...] = ()
    index_bits: int | None = None  # of a pointer


class KnownSizes:
    """Gives the numbers on which all the layouts that a scope could get agree."""

    def __init__(self, resolved: ScopeLayout, layouts: list[LlvmLayout] | None = None) -> None:
        self._resolved = resolved
        layouts = layouts or resolved.candidates
        completed = (
            extreme for one in layouts for extreme in with_extremes(one, resolved.unknown_keys)
        )
        self._models = [llvm_model(layout) for layout in dict.fromkeys(completed)]
        self._known = _measured(tuple(self._models), self.has_layout)

    @staticmethod
    def as_stated_and_as_meant(resolved: ScopeLayout) -> list["KnownSizes"]:
        """Return the sizes under the scope's layout and, if that contradicts it, on its target."""
        if resolved.against_target and resolved.layout:
            sides = [resolved.layout], resolved.target_layouts
            return [KnownSizes(resolved, layouts) for layouts in sides]
        return [KnownSizes(resolved)]

    @cached_property
    def stack_alignment(self) -> int | None:
        bits = _agreed(model.layout.effective(Key(Kind.STACK)) for model in self._models)
        return bits // 8 if isinstance(bits, int) else None

    @cached_property
    def malloc_alignment(self) -> int | None:
        targets = self._resolved.targets
        return _agreed(malloc_alignment(target) for _, target in targets) if targets else None

    def of(self, type_: v.Value | None) -> TypeSize:
        """Return the certain numbers of a type."""
        if type_ is None:
            return TypeSize()
        if type_ not in self._known:
            self._known[type_] = self._measure(type_)
            charge(1)
        return self._known[type_]

    def _measure(self, type_: v.Value) -> TypeSize:
        try:
            measures = [model.measure(type_) for model in self._models]
        except NoLayout:
            return TypeSize()
        if not measures or measures[0].is_scalable:
            return TypeSize()
        # No extreme bounds the alignment of a vector, which each target gives width by width.
        is_open = isinstance(type_, v.VectorType) and not self.has_layout
        return TypeSize(
            _agreed(measure.size for measure in measures),
            _agreed(measure.stride for measure in measures),
            None if is_open else _agreed(measure.abi for measure in measures),
            None if is_open else _agreed(measure.preferred for measure in measures),
            tuple(map(_agreed, zip(*(measure.offsets for measure in measures), strict=True))),
            _agreed(measure.index_bits for measure in measures),
        )

    @property
    def has_layout(self) -> bool:
        return bool(self._resolved.targets or self._resolved.whole_layout)

    def origin(self, type_: v.Value | None) -> tuple[Span, str] | None:
        """Return the component, the entry or the target that decided a type's numbers."""
        resolved, model = self._resolved, self._models[0]
        deciders = model.measure(type_).deciders if type_ and self.of(type_).size else ()
        key = next((decider for decider in deciders if isinstance(decider, Key)), None)
        if key is None or key in resolved.unknown_keys:
            return None
        component = component_text(key, model.layout.stated[key])
        if resolved.string:
            return resolved.string.span_of(key), f"the layout says {component}"
        if key in resolved.entries:
            return resolved.entries[key].span, f"this entry exports as {component}"
        if resolved.targets:
            mention = resolved.targets[0][0]
            return mention.span, f"the layout of {clip(mention.triple)} says {component}"
        return None


@memoised
def _measured(*_: object) -> dict[v.Value, TypeSize]:
    """Return the cache of sizes that all scopes with the same layouts share."""
    return {}


def _agreed(numbers: Iterable[T]) -> T | None:
    first, *rest = numbers
    return first if all(number == first for number in rest) else None
