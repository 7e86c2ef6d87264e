"""Writes what a hover says about an entry, a type, a component of a string or a triple."""

from collections.abc import Iterator

from dllint.base.errors import DllintError
from dllint.base.wording import count, series
from dllint.facts.dlti import MANGLING_MODES, PROPERTIES
from dllint.facts.entries import DeclaredEntry
from dllint.facts.llvm.layout import Key, Kind, LlvmLayout, setting_in_words
from dllint.facts.llvm.string import Component
from dllint.facts.llvm.targets import unknown_target
from dllint.layout.scopes import Scope
from dllint.layout.statements import LayoutString, TargetMention
from dllint.output.answers import type_lines
from dllint.queries.types import TypeOracle
from dllint.schemas.declared import wanted
from dllint.schemas.entries import numbers
from dllint.server.markup import CodeBlock, Paragraph
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry

_MOST_ANSWERS = 3
_REQUIRED: dict[str | None, str] = {
    "device": "Each device must have it.",
    "spec": "Each outermost spec must have it.",
}
_TELLING_TYPES = (Key(Kind.INTEGER, 64), Key(Kind.INTEGER, 128), Key(Kind.FLOAT, 64))


def of_entry(
    entry: Entry, declared: DeclaredEntry | None, scopes: list[Scope]
) -> Iterator[Paragraph]:
    """Explain an entry. For one whose key is a type, also give the type's layout in `scopes`."""
    yield CodeBlock([f"{entry.label} = {show(entry.value)}"])
    if entry.name is not None:
        name = scopes[0].unit.dialects.property_of(entry.name)
        if name or not declared:
            yield (
                PROPERTIES[name].meaning if name else "A key that is not one of DLTI's properties."
            )
        if declared:  # the user's own words, which are no Markdown
            lines = [*declared.description.splitlines(), f"It must be {wanted(declared)}."]
            yield CodeBlock([*lines, *filter(None, [_REQUIRED.get(declared.required_in)])])
        return
    if stated := numbers(entry.key, entry.value):
        meaning = f"ABI alignment {stated.abi} bits, preferred alignment {stated.preferred} bits"
        if stated.size:
            meaning = f"Size {stated.size} bits, {meaning}, index width {stated.index_width} bits"
        yield meaning + (", for every struct." if isinstance(entry.key, v.StructType) else ".")
    else:
        yield (
            "The width of `index`, in bits." if entry.key is v.INDEX else "An entry for this type."
        )
    yield from of_type(entry.key, scopes)


def of_type(type_: v.Value, scopes: list[Scope]) -> Iterator[Paragraph]:
    """Give a type's layout in the scopes that use it. Equal answers are given once."""
    answers: dict[tuple[str, ...], str] = {}
    for scope in scopes:
        try:
            _, *lines = type_lines(TypeOracle(scope).about_value(type_, ""))
        except DllintError as error:
            lines = [f"  {error}"]
        answers.setdefault(tuple(lines), f"{show(type_)} in {scope.label}")
        if len(answers) == _MOST_ANSWERS:
            break
    yield from (CodeBlock([heading, *lines]) for lines, heading in answers.items())


def of_component(component: Component, string: LayoutString) -> Iterator[Paragraph]:
    """Explain one component of a layout string, and what would hold without it."""
    yield CodeBlock([component.refusal if component.fault else component.text])
    if key := component.key:
        alone = LlvmLayout({key: component.setting})
        without = LlvmLayout(
            {k: setting for k, setting in string.layout.stated.items() if k != key}
        )
        yield f"The {key.noun}: {_in_words(key, alone)}."
        if key in string.parsed.repeated_keys and string.layout.stated[key] != component.setting:
            yield f"A later component makes it {_in_words(key, string.layout)}."
        else:
            yield f"Without this component: {_in_words(key, without)}."


def _in_words(key: Key, layout: LlvmLayout) -> str:
    words = setting_in_words(key, layout)
    return MANGLING_MODES.get(words, words) if key.kind is Kind.MANGLING else words


def of_triple(mention: TargetMention, release: int) -> Iterator[Paragraph]:
    """Describe a target: its endianness, its pointers, some alignments and its layout string."""
    if not mention.target:
        yield CodeBlock([unknown_target(mention.triple, mention.defined)])
        return
    row = mention.target.current(release)
    layout, pointer = row.layout, row.layout.pointer()
    aligned = (
        f"`{key.kind}{key.number}` to {count(layout.alignment(key).abi // 8, 'byte')}"
        for key in _TELLING_TYPES
    )
    yield CodeBlock([mention.triple])
    yield (
        f"{'Big' if layout.is_big_endian else 'Little'}-endian, with {pointer.size}-bit pointers. "
        f"It aligns {series(aligned)}."
    )
    guess = f"dllint does not know this system. The nearest is `{row.triple}`, whose layout is:"
    source = "by the settings" if mention.target.is_defined else f"for MLIR {release}"
    yield f"Its layout {source}:" if mention.target.is_exact else guess
    yield CodeBlock([row.text])
