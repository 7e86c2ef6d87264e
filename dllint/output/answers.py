"""Prints the answers of `dllint query` as text."""

from collections.abc import Iterator

from dllint.base.wording import clip, count
from dllint.queries.answers import Answers, Origin, PropertyAnswer, Sizes, TypeAnswer

MOST_DRAWN_BYTES = 32
_DEFAULTS = {"endianness": "MLIR's passes assume little", "memory_space": "space 0 applies"}


def answer_lines(answers: Answers) -> Iterator[str]:
    """Yield the lines for all that was asked of one scope, less the questions that failed."""
    yield f"In {answers.scope}{_line(answers.line)}{after_pass(answers.pass_)}:"
    for type_answer in answers.types:
        if not type_answer.error:
            yield from ("", *type_lines(type_answer))
    if properties := [answer for answer in answers.properties if not answer.error]:
        yield from ("", *map(_property_line, properties))


def type_lines(answer: TypeAnswer) -> Iterator[str]:
    """Yield a type's name, then how MLIR lays it out, and how LLVM does if that is known."""
    yield answer.type
    if descriptor := answer.descriptor:
        yield "  MLIR: no layout; it cannot size a memref, and aborts if a pass asks"
        yield f"  its descriptor in LLVM: {_summary(descriptor)}"
        yield from _details(descriptor)
        yield f"  in C: {descriptor.in_c}"
        return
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
    """Yield the entries that decided the sizes, then a table of the fields if there are any."""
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
        name = f" {field.name}" if field.name else ""
        yield f"    {field.offset:>6}  {field.size:>4}  {clip(field.type, 70)}{name}"
        end = max(end, field.offset + field.size)
    yield from _padding(end, sizes.size or 0)


def _padding(start: int, end: int) -> Iterator[str]:
    if end > start:
        yield f"    {start:>6}  {end - start:>4}  {padding_dots(end - start)}"


def padding_dots(size: int) -> str:
    """Draw padding as a dot for each byte."""
    return f"{'.' * min(size, MOST_DRAWN_BYTES)} padding"


def _origin(origin: Origin) -> str:
    return f"{origin.entry}{_line(origin.line)}"


def _line(number: int) -> str:
    return f" (line {number})" if number else ""


def after_pass(name: str | None) -> str:
    """Return the words that say which pass's dump is meant, or nothing outside a dump."""
    return f", after the pass {name}" if name else ""


def _property_line(answer: PropertyAnswer) -> str:
    if answer.decided_by:
        return f"{answer.name}: {answer.value}, decided by {_origin(answer.decided_by[0])}"
    if answer.value is not None:
        return f"{answer.name}: {answer.value}, by default"
    effects = [f": {effect}" for name, effect in _DEFAULTS.items() if answer.name.endswith(name)]
    return f"{answer.name}: not set (default{''.join(effects)})"
