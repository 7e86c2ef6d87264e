"""Prints the changes of `dllint diff` as text, and draws two versions of a struct together."""

from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from dllint.base.wording import clip, count, printable
from dllint.memory.fields import FlatStruct
from dllint.output.answers import MOST_DRAWN_BYTES, after_pass
from dllint.output.concise import paint
from dllint.queries.answers import FieldLayout
from dllint.queries.diff.changes import LayoutChange, StructLayout

_MOST_UNCHANGED_FIELDS = 6  # a longer run of unchanged fields is folded into one row
_WIDEST_COLUMN = 40


class _Padded(NamedTuple):
    """A field as it is drawn, with the bytes of padding that follow it."""

    field: FieldLayout
    padding: int = 0


class _Pair(NamedTuple):
    """A field of the old struct and its counterpart in the new one."""

    old: _Padded
    new: _Padded
    only_in: str = ""  # "old" or "new", if the other side lacks the field

    def is_unchanged(self) -> bool:
        return self.old == self.new and not self.only_in


class _Cell(NamedTuple):
    """A cell of a table. `width` is that of the text on screen, without its colour codes."""

    painted: str
    width: int


def change_lines(
    changes: list[LayoutChange], sides: tuple[str, str] | None, color: bool
) -> Iterator[str]:
    """Yield the changes, grouped by scope. `sides` names the old and the new input."""
    if sides:
        yield paint(f"--- {printable(sides[0])}", "old", color)
        yield paint(f"+++ {printable(sides[1])}", "new", color)
    groups = groupby(changes, key=lambda change: (change.scope, change.pass_))
    for number, ((scope, pass_), group) in enumerate(groups):
        listed = list(group)
        yield from [""] * bool(number)
        yield paint(printable(f"In {scope}{after_pass(pass_)}:"), "heading", color)
        yield from _table(
            [_setting(change, color) for change in listed if change.kind == "setting"], "  "
        )
        for struct in (change for change in listed if change.kind == "struct"):
            yield from ("", *_struct_lines(struct, color))


def _setting(change: LayoutChange, color: bool) -> list[_Cell]:
    old, new = (clip(str(value or "unset")) for value in (change.old, change.new))
    note = ", ".join(filter(None, [change.meaning, change.remark]))
    return [_plain(change.name), _arrow(old, new, color), _plain(note)]


def _struct_lines(change: LayoutChange, color: bool) -> Iterator[str]:
    name = paint(printable(clip(change.name)), "heading", color)
    old, new = change.old, change.new
    if isinstance(old, StructLayout) and isinstance(new, StructLayout):
        size, padding = _arrow(old.size, new.size, color), _arrow(old.padding, new.padding, color)
        lost = f"{padding.painted} of them padding" if old.padding or new.padding else "no padding"
        yield f"  {name}: {size.painted} bytes, {lost}"
        pairs = _aligned(_fields(old), _fields(new), attrgetter("field.type"))
        yield from _field_table(pairs, {"old": "the old", "new": "the new"}, color)
    elif isinstance(lone := old or new, StructLayout):
        side = "old" if old else "new"
        yield f"  {name}: {count(lone.size, 'byte')}, {paint(f'only in the {side}', side, color)}"
    else:
        yield f"  {name}: its size is unknown"
    if change.remark:
        yield f"    {printable(change.remark)}"


def caller_and_callee(given: FlatStruct, taken: FlatStruct, color: bool) -> Iterator[str]:
    """Yield a table of the struct that one side gives against the one that the other takes."""

    def fields(struct: FlatStruct) -> list[_Padded]:
        starts = [*(field.offset for field in struct.fields[1:]), struct.size]
        rows = []
        for field, end in zip(struct.fields, starts, strict=False):
            text = f"{field.name}: {field.label}" if field.name else field.label
            rows.append(
                _Padded(FieldLayout(text, field.offset, field.size), max(end - field.end, 0))
            )
        return rows

    ours, theirs = given.owner or "caller", taken.owner or "callee"
    sides, size = _arrow(ours, theirs, color), _arrow(given.size, taken.size, color)
    yield f"  {sides.painted}: {size.painted} bytes"
    # A field with a name is the same field at any offset.
    is_named = all(field.name for field in (*given.fields, *taken.fields))
    key = attrgetter("field.type") if is_named else attrgetter("field.type", "field.offset")
    names = {"old": given.owner or "the caller", "new": taken.owner or "the callee"}
    yield from _field_table(_aligned(fields(given), fields(taken), key), names, color)


def _field_table(pairs: Iterable[_Pair], names: dict[str, str], color: bool) -> Iterator[str]:
    heading = [_plain("offset"), _plain("size"), _plain("")]
    return _table([heading, *_field_rows(pairs, names, color)], "    ")


def _fields(struct: StructLayout) -> list[_Padded]:
    fields: list[_Padded] = []
    for row in struct.rows:
        if row.type is None:
            fields[-1] = fields[-1]._replace(padding=row.size)
        else:
            fields.append(_Padded(FieldLayout(row.type, row.offset, row.size)))
    return fields


def _field_rows(
    fields: Iterable[_Pair], names: dict[str, str], color: bool
) -> Iterator[list[_Cell]]:
    """Yield the table's rows, with each long run of unchanged fields folded into one."""
    for is_same, group in groupby(fields, key=_Pair.is_unchanged):
        pairs = list(group)
        if is_same and len(pairs) > _MOST_UNCHANGED_FIELDS:
            yield [_plain(""), _plain(""), _plain(f"({len(pairs) - 1} fields as before)")]
            pairs = pairs[-1:]
        for pair in pairs:
            yield from _pair_rows(pair, names, color)


def _aligned(
    old: list[_Padded], new: list[_Padded], key: Callable[[_Padded], object]
) -> Iterator[_Pair]:
    """Pair each field with its counterpart. One that only one side has is paired with itself."""
    before, after = [*map(key, old)], [*map(key, new)]
    if [field.type for field, _ in old] == [field.type for field, _ in new]:
        yield from map(_Pair, old, new)
        return
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        were, are = old[start:end], new[new_start:new_end]
        if tag == "equal":
            yield from map(_Pair, were, are)
        else:
            yield from (_Pair(field, field._replace(padding=0), "old") for field in were)
            yield from (_Pair(field._replace(padding=0), field, "new") for field in are)


def _pair_rows(pair: _Pair, names: dict[str, str], color: bool) -> Iterator[list[_Cell]]:
    (old, old_padding), (new, new_padding), only_in = pair
    mark = paint(f" (only in {printable(names[only_in])})", only_in, color) if only_in else ""
    type_ = _Cell(printable(new.type) + mark, 0)
    yield [_arrow(old.offset, new.offset, color), _arrow(old.size, new.size, color), type_]
    if old_padding or new_padding:
        start = _arrow(old.offset + old.size, new.offset + new.size, color)
        drawn = _Cell(_drawn(old_padding, new_padding, color), 0)
        yield [start, _arrow(old_padding, new_padding, color), drawn]


def _drawn(old: int, new: int, color: bool) -> str:
    """Draw a dot for each byte of padding that stays, and a sign for each that goes or comes."""
    kept, change = (min(size, MOST_DRAWN_BYTES) for size in (min(old, new), abs(new - old)))
    sign, style = ("+", "new") if new > old else ("-", "old")
    return f"{'.' * kept}{paint(sign * change, style, color and bool(change))} padding"


def _plain(text: str) -> _Cell:
    return _Cell(printable(text), len(printable(text)))


def _arrow(old: object, new: object, color: bool) -> _Cell:
    """Return a cell that reads `old -> new`, or that gives the value once if it is unchanged."""
    was, now = printable(str(old)), printable(str(new))
    if was == now:
        return _Cell(was, len(was))
    painted = f"{paint(was, 'old', color)} -> {paint(now, 'new', color)}"
    return _Cell(painted, len(f"{was} -> {now}"))


def _table(rows: list[list[_Cell]], indent: str) -> Iterator[str]:
    """Yield the rows as lines, with their columns aligned."""
    columns = zip(*rows, strict=True)
    widths = [min(max(cell.width for cell in column), _WIDEST_COLUMN) for column in columns]
    for row in rows:
        cells = zip(row, widths, strict=True)
        text = "  ".join(cell.painted + " " * (width - cell.width) for cell, width in cells)
        yield indent + text.rstrip()
