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
from dllint.facts import releases
from dllint.facts.allocators import malloc_alignment
from dllint.facts.llvm.layout import Key, Kind, LlvmLayout, component_text
from dllint.facts.llvm.string import parse_string
from dllint.layout.consistency import ScopeAnalysis
from dllint.layout.faults import with_extremes
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import NoLayout
from dllint.syntax import values as v

T = TypeVar("T")
# As far apart as real targets get: wide and naturally aligned, and narrow and not aligned at all.
_EXTREMES = (
    "i64:64-i128:128-f80:128",
    "p:16:8-i16:8-i32:8-i64:8-f16:8-f32:8-f64:8-f80:8-f128:8-v64:8-v128:8-a:8:8",
)


class TypeSize(NamedTuple):
    """In bytes. None where it is not certain."""

    size: int | None = None  # what a load or a store touches
    stride: int | None = None  # what an object or an element takes up
    abi: int | None = None
    preferred: int | None = None
    offsets: tuple[int | None, ...] = ()
    index_bits: int | None = None  # of a pointer


class KnownSizes:
    def __init__(self, analysis: ScopeAnalysis, layouts: list[LlvmLayout] | None = None) -> None:
        self._analysis = analysis
        layouts = layouts or _candidates(analysis)
        completed = (each for one in layouts for each in with_extremes(one, analysis.unknown_keys))
        self._models = [llvm_model(layout) for layout in dict.fromkeys(completed)]
        self._known = _measured(tuple(self._models), self.has_layout)

    @staticmethod
    def as_stated_and_as_meant(analysis: ScopeAnalysis) -> list["KnownSizes"]:
        """Two where the layout contradicts its target, else one."""
        if analysis.against_target and analysis.layout:
            sides = [analysis.layout], analysis.target_layouts
            return [KnownSizes(analysis, layouts) for layouts in sides]
        return [KnownSizes(analysis)]

    @cached_property
    def stack_alignment(self) -> int | None:
        bits = _agreed(model.layout.effective(Key(Kind.STACK)) for model in self._models)
        return bits // 8 if isinstance(bits, int) else None

    @cached_property
    def malloc_alignment(self) -> int | None:
        targets = self._analysis.targets
        return _agreed(malloc_alignment(target) for _, target in targets) if targets else None

    def of(self, type_: v.Value | None) -> TypeSize:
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
            _agreed(each.size for each in measures),
            _agreed(each.stride for each in measures),
            None if is_open else _agreed(each.abi for each in measures),
            None if is_open else _agreed(each.preferred for each in measures),
            tuple(map(_agreed, zip(*(each.offsets for each in measures), strict=True))),
            _agreed(each.index_bits for each in measures),
        )

    @property
    def has_layout(self) -> bool:
        return bool(self._analysis.targets or _whole_layout(self._analysis))

    def origin(self, type_: v.Value | None) -> tuple[Span, str] | None:
        """The component, the entry or the target that decided a type's numbers."""
        analysis, model = self._analysis, self._models[0]
        deciders = model.measure(type_).deciders if type_ and self.of(type_).size else ()
        key = next((each for each in deciders if isinstance(each, Key)), None)
        if key is None or key in analysis.unknown_keys:
            return None
        component = component_text(key, model.layout.stated[key])
        if analysis.string:
            return analysis.string.span_of(key), f"the layout says {component}"
        if key in analysis.entries:
            return analysis.entries[key].span, f"this entry exports as {component}"
        if analysis.targets:
            mention = analysis.targets[0][0]
            return mention.span, f"the layout of {clip(mention.triple)} says {component}"
        return None


@memoised
def _measured(*_: object) -> dict[v.Value, TypeSize]:
    """Shared by the scopes that have the same layouts."""
    return {}


def _agreed(numbers: Iterable[T]) -> T | None:
    first, *rest = numbers
    return first if all(each == first for each in rest) else None


def _whole_layout(analysis: ScopeAnalysis) -> LlvmLayout | None:
    if analysis.string and analysis.string.text:
        return analysis.string.layout
    if analysis.is_from_compiler and not analysis.has_string:
        return analysis.layout
    expected = analysis.document.expected_layout
    return expected.layout if expected and analysis.scope.is_top_module else None


def _candidates(analysis: ScopeAnalysis) -> list[LlvmLayout]:
    if analysis.layout is None:
        return [parse_string(text, releases.DEFAULT).layout for text in _EXTREMES]
    targets = analysis.target_layouts
    whole = _whole_layout(analysis)
    if analysis.string and analysis.string.text and not analysis.against_target:
        return [analysis.string.layout]
    bases = targets or ([whole] if whole else [])
    bases = bases or [parse_string(text, releases.DEFAULT).layout for text in _EXTREMES]
    if analysis.against_target:
        return [analysis.layout, *bases]
    completed = [LlvmLayout({**base.stated, **analysis.layout.stated}) for base in bases]
    # Export folds and aligns under what the scope itself states, unless a layout is still to come.
    is_to_come = analysis.awaits_layout or analysis.document.source.language.infers_layout
    return completed if is_to_come and (targets or whole) else [*completed, analysis.layout]
