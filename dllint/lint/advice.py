"""Wording that the rules about specs, strings and targets share."""

from collections.abc import Iterator, Sequence

from dllint.base.wording import clip, count
from dllint.facts.llvm.layout import (
    Alignment,
    Key,
    LlvmLayout,
    Pointer,
    Setting,
    setting_in_words,
)
from dllint.layout.consistency import ScopeAnalysis
from dllint.layout.sizes.translate import as_entry, entry_text
from dllint.layout.statements import DECLARED, LayoutString, TargetMention
from dllint.lint.findings import Finding, Fix, Note
from dllint.lint.fixes import entry_removal, value_replacement
from dllint.syntax import values as v
from dllint.syntax.printing import show

# More contradictions than this have one cause: the spec is another target's.
_MOST_SEPARATE = 2
_MOST_NOTES = 5


def target_note(mention: TargetMention) -> Note:
    verb = "is declared to be" if mention.named_by == DECLARED else "is"
    return Note(mention.span, f"the target {verb} {mention.label}")


def string_note(string: LayoutString, key: Key) -> Note:
    return Note(string.span_of(key), "export follows this string")


def entry_contradictions(analysis: ScopeAnalysis, keys: Sequence[Key]) -> Iterator[Finding]:
    """Yield findings on the entries that contradict the scope's string or else its target."""
    own, string = analysis.exported.layout, analysis.string
    other = string.layout if string else analysis.matches[0].wanted.layout
    where = "in llvm.data_layout" if string else f"on {clip(analysis.targets[0][0].triple)}"

    def origin(key: Key) -> Note:
        return string_note(string, key) if string else target_note(analysis.targets[0][0])

    def contrast(key: Key) -> str:
        here, there = setting_in_words(key, own), setting_in_words(key, other)
        return f"the {key.noun} is {here} here, but {there} {where}"

    if len(keys) > (1 if analysis.is_from_compiler else _MOST_SEPARATE):
        first, *rest = sorted(keys, key=lambda key: analysis.entries[key].span)
        fixes = [_correction(analysis, key, other)[1] for key in keys]
        # Two removals side by side would both take one comma, so the second waits its turn.
        rewrites = [fix for fix in fixes if fix and fix.edits[0].text]
        edits = [edit for rewrite in rewrites or fixes[:1] if rewrite for edit in rewrite.edits]
        yield Finding(
            analysis.entries[first].span,
            f"{contrast(first)} (and {count(len(rest), 'more difference')})",
            "this looks like another target's spec; correct each of these entries"
            + (
                ""
                if analysis.scope.parent
                else ", or take the spec from `dllint convert --to spec`"
            ),
            [
                origin(first),
                *(Note(analysis.entries[key].span, contrast(key)) for key in rest[:_MOST_NOTES]),
            ],
            Fix("correct the entries", edits) if edits else None,
            analysis.scope,
        )
        return
    for key in keys:
        help, fix = _correction(analysis, key, other)
        if _is_bytes_for_bits(own.effective(key), other.effective(key)):
            help += "; these are bits, not bytes"
        yield Finding(
            analysis.entries[key].span, contrast(key), help, [origin(key)], fix, analysis.scope
        )


def _correction(analysis: ScopeAnalysis, key: Key, right: LlvmLayout) -> tuple[str, Fix | None]:
    """Return the help and the fix that give one entry the right layout's value."""
    scope, entry = analysis.scope, analysis.entries[key]
    assert scope.spec
    wanted = as_entry(key, right.effective(key), analysis.release)
    if wanted is None:
        return "remove this entry", entry_removal(scope.unit, scope.spec, entry)
    wanted = v.EntryAttr(entry.key, wanted.value)  # the key may be a dialect's own
    if not scope.can_take(wanted.key, wanted.value):
        help = (
            "remove this entry; the right value would not combine with a nested or enclosing spec"
        )
        return help, entry_removal(scope.unit, scope.spec, entry)
    help = f"write {entry_text(wanted, analysis.release)}"
    return help, value_replacement(scope.unit, entry, show(wanted.value, 1000))


def _is_bytes_for_bits(ours: Setting | None, theirs: Setting | None) -> bool:
    if isinstance(ours, Alignment | Pointer) and isinstance(theirs, Alignment | Pointer):
        return 8 * ours[0] == theirs[0]
    return isinstance(ours, int) and 8 * ours == theirs
