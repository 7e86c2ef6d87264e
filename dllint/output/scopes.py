"""Prints the scopes of `dllint show` as text."""

from collections.abc import Iterator

from dllint.base.wording import clip, count, printable
from dllint.output.answers import after_pass, padding_dots
from dllint.queries.answers import StructAnswer
from dllint.queries.overview import ScopeEntry, ScopeInfo


def scope_lines(scopes: list[ScopeInfo]) -> Iterator[str]:
    """Yield the tree of scopes, each with its facts, and its children indented below it."""
    pending = [(scope, "") for scope in reversed(scopes)]
    while pending:
        scope, indent = pending.pop()
        name = " ".join(filter(None, [scope.op.removeprefix("builtin."), scope.symbol]))
        dump = "" if indent else after_pass(scope.pass_)
        repeats = f", and the same in {count(scope.repeats, 'later dump')}" if scope.repeats else ""
        yield f"{indent}{name} (line {scope.line}){dump}{repeats}"
        yield from (line and f"{indent}  {line}" for line in _facts(scope))
        pending += [(child, f"{indent}  ") for child in reversed(scope.children)]


def _facts(scope: ScopeInfo) -> Iterator[str]:
    """Yield what is in force in one scope: its problems, target, string, entries and structs."""
    yield from (f"problem: {problem}" for problem in scope.problems)
    yield from (f"target: {triple}" for triple in scope.targets)
    if scope.layout_string is not None:
        yield f'string: "{scope.layout_string}"'
    yield from _entry_lines(scope.entries)
    for identifier, entries in scope.devices.items():
        yield f"device {identifier}"
        yield from (f"  {line}" for line in _entry_lines(entries))
    if scope.is_mlir and not (scope.entries or scope.problems):
        yield "no entries: MLIR's defaults apply"
    for struct in scope.structs or ():
        yield from ("", *_struct_lines(struct))


def _entry_lines(entries: tuple[ScopeEntry, ...]) -> Iterator[str]:
    texts = [printable(f"{clip(entry.key)} = {clip(entry.value)}") for entry in entries]
    width = min(max(map(len, texts), default=0), 60)
    for text, entry in zip(texts, entries, strict=True):
        source = f", from {entry.inherited_from}" if entry.inherited_from else ""
        yield f"{text:<{width}}  line {entry.line}{source}"


def _struct_lines(struct: StructAnswer) -> Iterator[str]:
    if struct.error:
        yield f"{clip(struct.name)}: {struct.error}"
        return
    sizes = struct.llvm or struct
    padding = f"{struct.padding} of them padding" if struct.padding else "no padding"
    size = count(sizes.size or 0, "byte")
    yield f"{clip(struct.name)}: {size}, {padding}, ABI alignment {sizes.abi_alignment}"
    yield "  offset  size"
    for row in struct.rows:
        what = padding_dots(row.size) if row.type is None else row.type
        yield f"  {row.offset:>6}  {row.size:>4}  {'  ' * row.depth}{what}"
    if struct.remark:
        yield f"  {struct.remark}"
