"""Wording that the rules about specs, strings and targets share."""

from collections.abc import Iterator, Sequence

from dllint.analysis.consistency import Audit
from dllint.base.wording import clip, count
from dllint.lint.findings import Finding, Related
from dllint.llvm.layout import LlvmLayout, noun
from dllint.model.statements import LayoutString, TargetMention
from dllint.sizes.translate import setting_text

# More contradictions than this have one cause: the spec is another target's.
_MOST_SEPARATE = 2
_MOST_NOTES = 5


def in_words(key: str, layout: LlvmLayout) -> str:
    setting = layout.effective(key)
    if setting is None:
        return "unset"
    if key == "e":
        return "big" if layout.is_big_endian else "little"
    if key in ("m", "n", "ni", "A", "P", "G"):
        return clip(":".join(map(str, setting)))
    if key == "S":
        return f"{setting[0]} bits"
    if key == "F":
        return f"{setting[1]} bits ({'by' if setting[0] == 'n' else 'apart from'} the function's)"
    if key[0] != "p":
        abi, preferred = setting
        return f"{abi} bits" + f" ({preferred} preferred)" * (preferred != abi)
    size, abi, preferred, index = setting
    details = [f"aligned to {abi}"] * (abi != size)
    details += [f"{preferred} preferred"] * (preferred != abi) + [f"index {index}"] * (
        index != size
    )
    return f"{size} bits" + (f" ({', '.join(details)})" if details else "")


def target_note(mention: TargetMention) -> Related:
    return Related(mention.span, f"the target is {clip(mention.triple)}")


def string_note(string: LayoutString, key: str) -> Related:
    return Related(string.span_of(key), "export follows this string")


def entry_contradictions(audit: Audit, keys: Sequence[str]) -> Iterator[Finding]:
    """Findings on the entries that contradict the scope's string or, without one, its target."""
    own, string = audit.exported.layout, audit.string
    other = string.layout if string else audit.matches[0].wanted.layout
    where = "in llvm.data_layout" if string else f"on {clip(audit.targets[0][0].triple)}"

    def origin(key: str) -> Related:
        return string_note(string, key) if string else target_note(audit.targets[0][0])

    def contrast(key: str) -> str:
        return f"the {noun(key)} is {in_words(key, own)} here, but {in_words(key, other)} {where}"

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
        if key[0] in "ifpS" and 8 * own.numbers(key)[0] == other.numbers(key)[0]:
            help += "; these are bits, not bytes"
        yield Finding(
            audit.entries[key].span, contrast(key), help, [origin(key)], scope=audit.scope
        )
