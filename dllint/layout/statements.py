"""Records of the layout strings and the target triples that a file states."""

from typing import NamedTuple

from dllint.base.source import Span
from dllint.base.wording import clip, quote
from dllint.facts.llvm.layout import (
    Key,
    LlvmLayout,
)
from dllint.facts.llvm.string import Component, ParsedString, parse_string
from dllint.facts.llvm.targets import Definitions, Target, find_target, intended_triple

DECLARED = "--target"  # or the `targets` setting


class LayoutString(NamedTuple):
    """An LLVM layout string, at its place in a file."""

    text: str
    span: Span  # without the quotes
    parsed: ParsedString

    @staticmethod
    def read(text: str, span: Span, release: int) -> "LayoutString":
        return LayoutString(text, span, parse_string(text, release))

    @property
    def layout(self) -> LlvmLayout:
        return self.parsed.layout

    def component_span(self, component: Component) -> Span:
        if len(self.text) != self.span.end - self.span.start:  # escapes shift the offsets
            return self.span
        return Span(self.span.start + component.span.start, self.span.start + component.span.end)

    def span_of(self, key: Key) -> Span:
        """Return the component in force for a key, or the whole string if there is none."""
        stating = [component for component in self.parsed.components if component.key == key]
        return self.component_span(stating[-1]) if stating else self.span


class TargetMention(NamedTuple):
    """A triple, at the place that names it."""

    triple: str
    span: Span
    named_by: str = ""  # an attribute such as `#nvvm.target`, or `DECLARED`, or none
    abi: str = ""  # from a `target-abi` flag
    defined: Definitions = ()  # the project's own targets

    @property
    def target(self) -> Target | None:
        target = find_target(self.triple, self.defined)
        return target.with_abi(self.abi) if target and self.abi else target

    @property
    def label(self) -> str:
        """The triple, and the ABI if one is stated, as a message shows them."""
        return clip(self.triple) + (f" with target-abi {clip(self.abi, 20)}" if self.abi else "")

    @property
    def intended(self) -> str | None:
        """The known triple that this one is a near miss of."""
        return intended_triple(self.triple, self.defined)


def is_misspelt(mention: TargetMention) -> bool:
    return not mention.target and mention.intended is not None


class AttachedTarget(NamedTuple):
    """A `data_layout`, a `target_triple` or both, in another dialect's attribute on an op."""

    string: LayoutString | None
    mention: TargetMention | None

    @property
    def texts(self) -> tuple[str, str]:
        return self.string.text if self.string else "", self.mention.triple if self.mention else ""

    @property
    def as_mention(self) -> TargetMention:
        """The target as a mention. Its layout is the attached string, since LLVM gets that one."""
        if not self.string:
            assert self.mention
            return self.mention
        mention = self.mention or TargetMention(quote(self.string.text), self.string.span)
        return mention._replace(defined=((mention.triple, self.string.text),))
