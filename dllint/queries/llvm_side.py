"""The layout that LLVM gets for the code in a scope, and where each setting of it comes from."""

from typing import NamedTuple

from dllint.facts.dialects import GPU_MODULE
from dllint.facts.llvm.layout import Key, LlvmLayout, component_text
from dllint.layout.scopes import Scope
from dllint.layout.sizes.translate import export
from dllint.layout.statements import LayoutString, TargetMention
from dllint.queries.answers import Origin
from dllint.queries.origins import line_of, origin_in_force


class LlvmSide(NamedTuple):
    layout: LlvmLayout | None  # None if LLVM would refuse it
    origins: dict[Key, Origin]


def llvm_side(scope: Scope) -> LlvmSide:
    """A string if there is one, else what export makes of the spec, else the target's own."""
    owner = scope
    while owner.parent and not (owner.string or owner.statements.targets or owner.is_exported):
        owner = owner.parent
    attached = owner.own_attached
    if owner.string and owner.string.text:
        return _of_string(owner, owner.string)
    if attached and attached.string:
        return _of_string(owner, attached.string)
    stated = _of_string(owner, owner.string) if owner.string else _of_spec(scope, owner)
    mention = owner.mentions[0] if owner.mentions else attached and attached.mention
    target = _of_target(owner, mention) if mention else None
    if not target or not target.layout or not stated.layout:
        return stated
    # A GPU module is serialised under its target's layout, while a host's spec is all it gets.
    if stated.layout.stated and owner.op.name != GPU_MODULE:
        return stated
    layout = LlvmLayout({**target.layout.stated, **stated.layout.stated})
    return LlvmSide(layout, target.origins | stated.origins)


def _of_string(scope: Scope, string: LayoutString) -> LlvmSide:
    origins = _components(string.layout, "", line_of(scope.unit, string.span))
    return LlvmSide(string.layout if string.parsed.is_valid else None, origins)


def _of_spec(scope: Scope, owner: Scope) -> LlvmSide:
    is_alone = owner.op.name == GPU_MODULE
    pairs = owner.own_pairs if is_alone else tuple(scope.model.values.items())
    exported = export(pairs, scope.unit.dialects)
    origins = {key: origin_in_force(scope, source) for key, source in exported.sources.items()}
    return LlvmSide(None if exported.is_faulty else exported.layout, origins)


def _of_target(scope: Scope, mention: TargetMention) -> LlvmSide | None:
    if not mention.target:
        return None
    layout = mention.target.current(scope.unit.release).layout
    line = line_of(scope.unit, mention.span)
    return LlvmSide(layout, _components(layout, f" of {mention.triple}", line))


def _components(layout: LlvmLayout, source: str, line: int) -> dict[Key, Origin]:
    stated = layout.stated.items()
    return {key: Origin(component_text(key, setting) + source, line) for key, setting in stated}
