"""Reads attributes and types out of a unit: parses them, resolves aliases, keeps locations."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dllint.base import limits
from dllint.base.cache import memoised
from dllint.base.source import Span
from dllint.base.wording import clip
from dllint.syntax import scanning
from dllint.syntax import values as v
from dllint.syntax.blocks import Block, statement_tokens
from dllint.syntax.evaluate import Evaluation
from dllint.syntax.nodes import Node, SyntaxFault

_HEAD = re.compile(rb'([#!][\w$.-]+)(?:<\s*([\w$.]+))?|["\[{]')


class Alias(NamedTuple):
    """The definition of an `#alias` or a `!alias`."""

    name: str  # with its `#` or `!`
    name_span: Span
    value_start: int


class _Tree(NamedTuple):
    root: Node
    by_kind: dict[str, list[Node]]
    fault: SyntaxFault | None


class Term(NamedTuple):
    """A value at its place in the file."""

    node: Node
    fragment: "Fragment"

    @property
    def value(self) -> v.Value:
        return self.fragment.values.get(self.node, v.UNREADABLE)

    @property
    def span(self) -> Span:
        return Span(
            self.fragment.span.start + self.node.start, self.fragment.span.start + self.node.end
        )

    @property
    def parts(self) -> list["Term"]:
        return [Term(part, self.fragment) for part in self.node.parts]

    def resolved(self) -> "Term":
        """Return the term that spells the value out, past any aliases."""
        target = self.fragment.targets.get(self.node.text) if self.node.kind == "alias" else None
        return target.root if target else self


class Fragment:
    """One parsed piece of text: an attribute on an op, or the value of an alias."""

    def __init__(self, span: Span, tree: _Tree, targets: dict[str, "Fragment"]) -> None:
        self.span, self.targets, self._tree = span, targets, tree
        self.values: dict[Node, v.Value] = {}
        self.faults: list[SyntaxFault] = [tree.fault] if tree.fault else []
        self.root: Term = Term(tree.root, self).resolved()

    def located_faults(self) -> Iterator[tuple[Span, SyntaxFault]]:
        for fault in self.faults:
            start, end = (min(self.span.start + offset, self.span.end) for offset in fault.span)
            yield Span(start, end), fault

    def terms(self, kind: str) -> list[Term]:
        return [Term(node, self) for node in self._tree.by_kind.get(kind, ())]


def _parse(text: bytes, parsed_names: frozenset[str]) -> _Tree:
    from dllint.syntax.parser import parse  # and with it Lark

    try:
        root = parse(text, parsed_names)
    except SyntaxFault as fault:
        return _Tree(Node("UNREADABLE", 0, len(text), "", ()), {}, fault.with_traceback(None))
    by_kind: dict[str, list[Node]] = {}
    for node in root.walk():
        by_kind.setdefault(node.kind, []).append(node)
    return _Tree(root, by_kind, None)


@memoised
def _evaluate(root: Node, aliases: tuple[tuple[str, v.Value], ...]) -> Evaluation:
    return Evaluation(root, dict(aliases))


_parse_memoised = memoised(_parse)


@memoised
def _standalone_value(text: bytes, parsed_names: frozenset[str]) -> v.Value | None:
    """Return the value of a text, or None if it uses aliases and so depends on its file."""
    tree = _parse(text, parsed_names)  # not kept: a body can have very many types
    if "alias" in tree.by_kind:
        return None
    return Evaluation(tree.root, {}).values.get(tree.root, v.UNREADABLE)


class Reader:
    """Reads the attributes and the types of one unit, and resolves their aliases."""

    def __init__(self, data: bytes, top: Block, parsed_names: frozenset[str]) -> None:
        self.data, self._top, self._parsed_names = data, top, parsed_names
        self._definitions: dict[str, Fragment] = {}
        self._origins: dict[int, int] = {}
        self._peeked: dict[bytes, v.Value] = {}

    @cached_property
    def definitions(self) -> list[Alias]:
        """Every alias definition, in source order."""
        found = []
        for stretch in self._top.stretches:
            for token in statement_tokens(self.data, *stretch):
                before = self.data[max(token.start() - 2, 0) : token.start()].rstrip(b" ")
                if token.lastgroup == "alias" and not before.endswith((b"<", b",")):
                    equals = scanning.skip_trivia(self.data, token.end())
                    start = min(scanning.skip_trivia(self.data, equals + 1), self._top.end)
                    found.append(Alias(token[0].decode(), Span(*token.span()), start))
        return found

    @cached_property
    def aliases(self) -> dict[str, Alias]:
        """The first definition of each name."""
        return {alias.name: alias for alias in reversed(self.definitions)}

    @cached_property
    def has_type_aliases(self) -> bool:
        return any(name.startswith("!") for name in self.aliases)

    def alias_at(self, offset: int) -> Alias | None:
        """Return the definition that starts nearest before `offset`."""
        index = bisect_right(self.definitions, offset, key=lambda alias: alias.name_span.start)
        return self.definitions[index - 1] if index else None

    def value_span(self, start: int) -> Span:
        return Span(start, scanning.value_end(self.data, start, self._top.end))

    def lenient_span(self, start: int) -> Span:
        """Return a value's span as `value_span` does, even if it nests too deeply to be parsed."""
        try:
            return self.value_span(start)
        except limits.LimitError:
            return Span(start, scanning.line_end(self.data, start))

    def origin(self, start: int) -> int:
        """Return where the value at `start` is spelled out, past any aliases. Nothing is parsed."""
        passed = []
        while start not in self._origins:
            match = _HEAD.match(self.data, start)
            name = match[1] if match and not match[2] else None
            alias = self.aliases.get(name.decode()) if name and b"." not in name else None
            if alias is None or alias.value_start >= start:
                break
            passed.append(start)
            start = alias.value_start
        origin = self._origins.get(start, start)
        self._origins |= dict.fromkeys(passed, origin)  # a chain may be long, and used often
        return origin

    def head(self, start: int) -> str:
        """Return how the value at `start` begins: `#dlti.map`, `"`, `{` or an undefined alias."""
        match = _HEAD.match(self.data, self.origin(start))
        if match and match[2] and b"." not in match[1]:
            return (match[1] + b"." + match[2]).decode()
        return (match[1] or match[0]).decode() if match else ""

    def read(self, span: Span) -> Fragment:
        return self._fragment(span, self._tree(self.data[span.start : span.end], span))

    def read_alias(self, name: str) -> Fragment:
        self._define(name)
        return self._definitions[name]

    def read_text(self, text: bytes) -> Fragment:
        """Read text from outside the file, as if it stood at the end."""
        span = Span(self._top.end, self._top.end + len(text))
        return self._fragment(span, self._tree(text, span))

    def peek(self, text: bytes) -> v.Value:
        """Return the value that a text from an op spells, or `UNREADABLE`. No fault is recorded."""
        if text not in self._peeked:
            try:
                limits.require("attribute size", len(text))
                known = _standalone_value(text, self._parsed_names)
                self._peeked[text] = known or self.read_text(text).root.value
            except limits.LimitError:
                self._peeked[text] = v.UNREADABLE
        return self._peeked[text]

    def _tree(self, text: bytes, span: Span) -> _Tree:
        limits.require("attribute size", span.end - span.start)
        return _parse_memoised(text, self._parsed_names)

    def _visible(self, tree: _Tree, span: Span) -> Iterator[str]:
        """Yield the aliases that a tree uses and that are defined before it."""
        for name in dict.fromkeys(node.text for node in tree.by_kind.get("alias", ())):
            alias = self.aliases.get(name)
            if alias and alias.value_start < span.start:
                yield name

    def _define(self, wanted: str) -> None:
        """Read an alias after all that it depends on. This is a loop, since chains can be long."""
        pending = [wanted]
        trees: dict[str, tuple[Span, _Tree]] = {}
        while pending:
            name = pending[-1]
            if name in self._definitions:
                pending.pop()
            elif name in trees:
                self._definitions[name] = self._fragment(*trees.pop(name))
            else:
                span = self.value_span(self.aliases[name].value_start)
                trees[name] = span, self._tree(self.data[span.start : span.end], span)
                pending += self._visible(trees[name][1], span)

    def _fragment(self, span: Span, tree: _Tree) -> Fragment:
        targets = {name: self.read_alias(name) for name in self._visible(tree, span)}
        fragment = Fragment(span, tree, targets)
        known = {name: target.root.value for name, target in targets.items()}
        for node in tree.by_kind.get("alias", ()):
            if node.text not in known:
                known[node.text] = v.UNREADABLE
                fragment.faults.append(self._undefined(node))
        evaluation = _evaluate(tree.root, (*known.items(),))
        fragment.values = evaluation.values
        fragment.faults += evaluation.faults
        return fragment

    def _undefined(self, node: Node) -> SyntaxFault:
        span, name = Span(node.start, node.end), clip(node.text)
        if node.text in self.aliases:
            message = f"the alias {name} is used before its definition"
            return SyntaxFault(span, message, "move the definition above this line")
        return SyntaxFault(
            span, f"the alias {name} is not defined", f"define it at the top level: {name} = ..."
        )
