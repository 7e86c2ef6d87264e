"""Wording that the rules about specs, strings and targets share."""

from collections.abc import Iterator, Sequence

from dllint.analysis.consistency import Audit
from dllint.base.wording import clip, count
from dllint.lint.findings import Finding, Related
from dllint.llvm.layout import (
    Alignment,
    Key,
    Pointer,
    Setting,
    setting_in_words,
)
from dllint.model.statements import LayoutString, TargetMention
from dllint.sizes.translate import setting_text

# More contradictions than this have one cause: the spec is another target's.
_MOST_SEPARATE = 2
_MOST_NOTES = 5


def target_note(mention: TargetMention) -> Related:
    return Related(mention.span, f"the target is {clip(mention.triple)}")


def string_note(string: LayoutString, key: Key) -> Related:
    return Related(string.span_of(key), "export follows this string")


def entry_contradictions(audit: Audit, keys: Sequence[Key]) -> Iterator[Finding]:
    """Findings on the entries that contradict the scope's string or, without one, its target."""
    own, string = audit.exported.layout, audit.string
    other = string.layout if string else audit.matches[0].wanted.layout
    where = "in llvm.data_layout" if string else f"on {clip(audit.targets[0][0].triple)}"

    def origin(key: Key) -> Related:
        return string_note(string, key) if string else target_note(audit.targets[0][0])

    def contrast(key: Key) -> str:
        here, there = setting_in_words(key, own), setting_in_words(key, other)
        return f"the {key.noun} is {here} here, but {there} {where}"

    if len(keys) > _MOST_SEPARATE:
        first, *rest = sorted(keys, key=lambda key: audit.entries[key].span)
        yield Finding(
            audit.entries[first].span,
            f"{contrast(first)} (and {count(len(rest), 'more difference')})",
            "this looks like another target's spec; `dllint convert --to spec` writes "
            "the right one",
            [
                origin(first),
                *(Related(audit.entries[key].span, contrast(key)) for key in rest[:_MOST_NOTES]),
            ],
            scope=audit.scope,
        )
        return
    for key in keys:
        help = f"write {setting_text(key, other.effective(key), audit.release) or 'the same here'}"
        if _is_bytes_for_bits(own.effective(key), other.effective(key)):
            help += "; these are bits, not bytes"
        yield Finding(
            audit.entries[key].span, contrast(key), help, [origin(key)], scope=audit.scope
        )


def _is_bytes_for_bits(ours: Setting | None, theirs: Setting | None) -> bool:
    if isinstance(ours, Alignment | Pointer) and isinstance(theirs, Alignment | Pointer):
        return 8 * ours[0] == theirs[0]
    return isinstance(ours, int) and 8 * ours == theirs
