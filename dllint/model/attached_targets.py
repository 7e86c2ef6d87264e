"""Targets that another dialect's attribute gives an op, as IREE's `#hal.executable.target` does.

MLIR knows nothing of them, so no rule does. They tell a query what LLVM will be given.
"""

import re
from bisect import bisect_left
from operator import itemgetter

from dllint.base.source import Span, decode
from dllint.ir.body import without
from dllint.ir.mlir import mentions
from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.model.statements import AttachedTarget
from dllint.scan import dictionaries, scanning
from dllint.scan.blocks import Block, Owner, Role
from dllint.scan.skimmer import skim

_LAYOUT, _TRIPLE = "data_layout", "target_triple"
_NAMES = (rb"data_layout(?<![\w.]data_layout)", rb"target_triple(?<![\w.]target_triple)")
_SYMBOL = re.compile(rb'\s*(?:\w+\s+){0,4}@([\w$.-]+)|[^{]*<\{[^\n]*?\bsym_name = "([^"]*)"')


class TargetScope(Scope):
    """An op with an attached target. It has no spec, whatever its attributes are."""

    def __init__(self, document: Document, op: Owner) -> None:
        super().__init__(document, op, None)
        self.attributes, self.mentions = [], []
        named = _SYMBOL.match(document.data, op.span.end, self.span.end)
        self.symbol = f"@{decode(named[1] or named[2] or b'')}" if named else None


def attach_targets(document: Document) -> None:
    """Adds a scope for each op that has a body and a target. Call it before any body is read."""
    data = document.data
    if not document.skimmed.top.stretches or not any(re.search(name, data) for name in _NAMES):
        return
    blocks = skim(data, document.source.words.find_all(b"}"), document.dialects).blocks
    finder = _Finder(document, blocks)
    scopes = {scope.op.span: scope for scope in document.scopes}
    for op in dict.fromkeys(block.owner for block in blocks):
        regions = [each.inside for each in op.blocks if each.role is Role.REGION] if op else []
        has_body = any(scanning.skip_trivia(data, start) < end - 1 for start, end in regions)
        if op and (has_body or op.span in scopes):
            targets = finder.within(without([Span(op.span.end, op.blocks[-1].end)], regions))
            if targets:
                scopes.setdefault(op.span, TargetScope(document, op)).attached = targets
    document.scopes = _nested([scope for _, scope in sorted(scopes.items())])


class _Finder:
    def __init__(self, document: Document, blocks: list[Block]) -> None:
        self._reader = reader = document.reader
        found = ((block.start, _target_in(document, block)) for block in blocks)
        self._written = [(start, target) for start, target in found if target]
        self._behind_alias: dict[str, list[AttachedTarget]] = {}
        for alias in reader.definitions:
            if targets := self.within([reader.lenient_span(alias.value_start)]):
                self._behind_alias[alias.name] = targets

    def within(self, ranges: list[Span]) -> list[AttachedTarget]:
        found = []
        for span in ranges:
            first, last = (bisect_left(self._written, end, key=itemgetter(0)) for end in span)
            found += [target for _, target in self._written[first:last]]
        for name, _ in mentions.alias_uses(self._reader, ranges, b"#" + scanning.ALIAS_NAME):
            found += self._behind_alias.get(name, ())
        return list({each.texts: each for each in found}.values())


def _target_in(document: Document, block: Block) -> AttachedTarget | None:
    is_on_scope = block.owner and block.owner.name in document.dialects.scopes
    if block.role is Role.REGION or (is_on_scope and block.role is Role.ATTRIBUTES):
        return None  # on a module itself, the bare names are slips for `llvm.data_layout`
    named = {each.name: each for each in dictionaries.split(document.data, block, {})}
    string = document.layout_string(named[_LAYOUT]) if _LAYOUT in named else None
    mention = document.target_mention(named[_TRIPLE]) if _TRIPLE in named else None
    target = AttachedTarget(string if string and string.text else None, mention)
    return target if any(target.texts) else None


def _nested(scopes: list[Scope]) -> list[Scope]:
    around: list[Scope] = []
    for scope in scopes:
        while around and not around[-1].span.covers(scope.span.start):
            around.pop()
        scope.parent, scope.children = around[-1] if around else None, []
        if scope.parent:
            scope.parent.children.append(scope)
        around.append(scope)
    return scopes
