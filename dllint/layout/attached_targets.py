"""Targets that another dialect's attribute gives an op, as IREE's `#hal.executable.target` does.

MLIR knows nothing of them. That dialect's lowering gives LLVM the layout.
"""

from collections.abc import Iterator
from functools import cache

from dllint.base.source import Span
from dllint.facts import releases
from dllint.facts.llvm.string import parse_string
from dllint.facts.llvm.triples import names_a_target
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.layout.statements import DECLARED, AttachedTarget, LayoutString
from dllint.syntax import headers, mentions, symbols
from dllint.syntax.blocks import Owner, Role
from dllint.syntax.skimmer import owners_at

_LAYOUT, _TRIPLE = "data_layout", "target_triple"


class TargetScope(Scope):
    """An op with an attached target. It has no spec, whatever its attributes are."""

    def __init__(self, unit: ParsedUnit, op: Owner) -> None:
        super().__init__(unit, op, None)
        self.attributes, self.own_mentions = [], []
        self.name = symbols.name_of_op(unit.data, op.span.end, self.span.end)
        # The body is the whole op, since the target holds for a function's signature too.
        self.regions = [Span(self.span.start, headers.op_end(unit.data, op))]

    def is_apart_from(self, outer: Scope) -> bool:
        """Return whether its code is left out of the body of a scope around it.

        A function stays among the globals and callees that it uses, unless its own target outranks
        theirs.
        """
        around = outer.attached_in_force
        is_other = around and [around.texts] != [target.texts for target in self.attached]
        is_declared = any(mention.named_by == DECLARED for mention in outer.mentions)
        return not _is_function(self.op) or bool(is_other) or is_declared


def with_attached_targets(unit: ParsedUnit, scopes: list[Scope]) -> list[Scope]:
    """Return the scopes, with one added for each function or op with a body that has a target."""
    places = _places(unit)
    if not places:
        return scopes
    targets_of: dict[Owner, list[AttachedTarget]] = {}
    for offset, op in owners_at(unit.data, sorted(places), unit.dialects).items():
        targets_of.setdefault(op, []).extend(places[offset])
    by_span = {scope.op.span: scope for scope in scopes}
    for op, targets in targets_of.items():
        if (
            op.span not in by_span
            and op.blocks
            and (_is_function(op) or headers.has_body(unit.data, op))
        ):
            by_span[op.span] = TargetScope(unit, op)
        if scope := by_span.get(op.span):
            scope.attached = _distinct(targets)
    if len(by_span) == len(scopes):
        return scopes
    return _nested([scope for _, scope in sorted(by_span.items())])


def _places(unit: ParsedUnit) -> dict[int, list[AttachedTarget]]:
    """Return the targets at each offset where one is written, or used through an alias."""
    places = {start: [target] for start, target in _written(unit)}
    if not places or not unit.reader.definitions:
        return places
    # An alias is defined before its uses, so one pass in order follows any chain of them.
    behind_alias: dict[str, list[AttachedTarget]] = {}
    uses = mentions.attribute_aliases(unit.data, min(places))
    found: dict[int, list[AttachedTarget]] = {}
    value_span = cache(unit.reader.lenient_span)
    for offset in sorted([*places, *uses]):
        if targets := places.get(offset) or behind_alias.get(uses[offset]):
            alias = unit.reader.alias_at(offset)
            if alias and offset < value_span(alias.value_start).end:
                name = alias.name
                behind_alias[name] = _distinct([*behind_alias.get(name, ()), *targets])
            # Most dumps have a `util.global @device = #target`, which holds no code.
            elif not mentions.ends_its_op(unit.data, offset):
                found[offset] = targets
    return found


def _written(unit: ParsedUnit) -> Iterator[tuple[int, AttachedTarget]]:
    """Yield each target that a dictionary states, with an offset inside that dictionary."""
    for block, attributes in unit.dictionaries.items():
        if (
            block.role is Role.ATTRIBUTES
            and block.owner
            and block.owner.name in unit.dialects.scopes
        ):
            continue  # on a module itself, the bare names are slips for `llvm.data_layout`
        named = {attribute.name: attribute for attribute in attributes}
        string = unit.layout_string(named[_LAYOUT]) if _LAYOUT in named else None
        mention = unit.target_mention(named[_TRIPLE]) if _TRIPLE in named else None
        # A convolution's `data_layout = "NCHW"` is no layout string.
        target = AttachedTarget(
            string if string and string.text and string.parsed.is_valid else None,
            mention if mention and names_a_target(mention.triple) else None,
        )
        if any(target):
            yield block.start + 1, target


def refused_strings(unit: ParsedUnit) -> Iterator[LayoutString]:
    """Yield each attached string that no release from the chosen one on accepts.

    The LLVM of the compiler that attached it may be newer than the chosen release.
    """
    for attributes in unit.dictionaries.values():
        named = {attribute.name: attribute for attribute in attributes}
        if _LAYOUT in named and _TRIPLE in named and (string := unit.layout_string(named[_LAYOUT])):
            later = releases.since(unit.release)
            if not any(parse_string(string.text, release).is_valid for release in later):
                yield string


def _distinct(targets: list[AttachedTarget]) -> list[AttachedTarget]:
    return list({target.texts: target for target in targets}.values())


def _is_function(op: Owner) -> bool:
    return op.name.endswith(".func")


def _nested(scopes: list[Scope]) -> list[Scope]:
    """Set the parent and the children of each scope, given them all in source order."""
    around: list[Scope] = []
    for scope in scopes:
        while around and not around[-1].span.covers(scope.span.start):
            around.pop()
        scope.parent, scope.children = around[-1] if around else None, []
        if scope.parent:
            scope.parent.children.append(scope)
        around.append(scope)
        _ = scope.is_readable, scope.combination  # from the top, which keeps the stack shallow
    return scopes
