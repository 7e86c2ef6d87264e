"""Targets and layouts that the user declares, for files that name none."""

from dllint.base.wording import clip, quote
from dllint.llvm.string import parse_string
from dllint.llvm.targets import find_target, unknown_target


def triple_fault(triple: str) -> str | None:
    return None if find_target(triple) else unknown_target(triple)


def layout_fault(text: str, release: int) -> str | None:
    if not text:
        return "the layout string is empty"
    faults = parse_string(text, release).refusals
    return f"in {clip(quote(text), 40)}, {faults[0]}" if faults else None
