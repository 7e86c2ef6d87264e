"""The answers of `dllint query` and `dllint show` as text."""

from collections.abc import Iterator

from dllint.base.wording import clip, count, printable
from dllint.queries.answers import Answers, Origin, PropertyAnswer, Sizes, TypeAnswer
from dllint.queries.overview import ScopeEntry, ScopeInfo

_DEFAULTS = {"endianness": "MLIR's passes assume little", "memory_space": "space 0 applies"}


def answer_lines(answers: Answers) -> Iterator[str]:
    yield f"In {answers.scope}{_line(answers.line)}{after_pass(answers.pass_)}:"
    for type_answer in answers.types:
        if not type_answer.error:
            yield from ("", *type_lines(type_answer))
    if properties := [each for each in answers.properties if not each.error]:
        yield from ("", *map(_property_line, properties))


def type_lines(answer: TypeAnswer) -> Iterator[str]:
    yield answer.type
    yield f"  MLIR: {_summary(answer)}"
    yield from _details(answer)
    if answer.record:
        yield "  record: " + ", ".join(f"{name} = {fact}" for name, fact in answer.record.items())
    if answer.llvm and answer.llvm_differs:
        yield f"  LLVM differs: {_summary(answer.llvm)}"
        yield from _details(answer.llvm)
    elif answer.llvm and answer.llvm.preferred_alignment != answer.preferred_alignment:
        yield f"  LLVM: the same, but preferred alignment {answer.llvm.preferred_alignment}"
    elif answer.llvm:
        yield "  LLVM: the same"


def _summary(sizes: Sizes) -> str:
    size = f"{count(sizes.size or 0, 'byte')} ({count(sizes.bits or 0, 'bit')})"
    index = "" if sizes.index_bitwidth is None else f", index width {sizes.index_bitwidth}"
    return (
        f"{size}{' x vscale' if sizes.scalable else ''}, ABI alignment {sizes.abi_alignment}, "
        f"preferred {sizes.preferred_alignment}{index}"
    )


def _details(sizes: Sizes) -> Iterator[str]:
    for origin in sizes.decided_by:
        yield f"    decided by {_origin(origin)}"
    if not sizes.decided_by:
        yield "    decided by default"
    if not sizes.fields:
        return
    yield "    offset  size"
    end = 0
    for field in sizes.fields:
        yield from _padding(end, field.offset)
        yield f"    {field.offset:>6}  {field.size:>4}  {clip(field.type, 70)}"
        end = max(end, field.offset + field.size)
    yield from _padding(end, sizes.size or 0)


def _padding(start: int, end: int) -> Iterator[str]:
    if end > start:
        yield f"    {start:>6}  {end - start:>4}  {'.' * min(end - start, 32)} padding"


def _origin(origin: Origin) -> str:
    return f"{origin.entry}{_line(origin.line)}"


def _line(number: int) -> str:
    return f" (line {number})" if number else ""


def after_pass(name: str | None) -> str:
    return f", after the pass {name}" if name else ""


def _property_line(answer: PropertyAnswer) -> str:
    if answer.decided_by:
        return f"{answer.name}: {answer.value}, decided by {_origin(answer.decided_by[0])}"
    if answer.value is not None:
        return f"{answer.name}: {answer.value}, by default"
    effects = [f": {effect}" for name, effect in _DEFAULTS.items() if answer.name.endswith(name)]
    return f"{answer.name}: not set (default{''.join(effects)})"


def scope_lines(scopes: list[ScopeInfo]) -> Iterator[str]:
    pending = [(scope, "") for scope in reversed(scopes)]
    while pending:
        scope, indent = pending.pop()
        name = " ".join(filter(None, [scope.op.removeprefix("builtin."), scope.symbol]))
        yield f"{indent}{name} (line {scope.line})"
        yield from (f"{indent}  {line}" for line in _facts(scope))
        pending += [(child, f"{indent}  ") for child in reversed(scope.children)]


def _facts(scope: ScopeInfo) -> Iterator[str]:
    yield from (f"problem: {problem}" for problem in scope.problems)
    yield from (f"target: {triple}" for triple in scope.targets)
    if scope.layout_string is not None:
        yield f'string: "{scope.layout_string}"'
    yield from _entry_lines(scope.entries)
    for identifier, entries in scope.devices.items():
        yield f"device {identifier}"
        yield from (f"  {line}" for line in _entry_lines(entries))
    if not (scope.entries or scope.problems):
        yield "no entries: MLIR's defaults apply"


def _entry_lines(entries: tuple[ScopeEntry, ...]) -> Iterator[str]:
    texts = [printable(f"{clip(entry.key)} = {clip(entry.value)}") for entry in entries]
    width = min(max(map(len, texts), default=0), 60)
    for text, entry in zip(texts, entries, strict=True):
        source = f", from {entry.inherited_from}" if entry.inherited_from else ""
        yield f"{text:<{width}}  line {entry.line}{source}"
