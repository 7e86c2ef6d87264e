"""The places that dllint gives arguments and results are those that `llc` gives them."""

import random
from typing import NamedTuple

import pytest

from dllint.facts.llvm import conventions
from dllint.ir.ops import RESULT
from dllint.memory.calls.places import assign_places
from tests.differential.machine_ir import machine_functions, popped_by, sent_to, stored_from
from tests.helpers import case_count, prototypes_in

INTEGERS = ["i1", "i8", "i16", "i24", "i32", "i32", "i48", "i64", "i64", "ptr", "ptr"]
FLOATS = ["float", "double"]
VECTORS = ["<2 x float>", "<4 x float>", "<2 x i64>"]


class Row(NamedTuple):
    triple: str
    more_types: list[str]
    abi: str = ""
    keyword: str = ""  # of the convention

    @property
    def flags(self):
        features = {"f": "+f", "d": "+d"}.get(self.abi[-1:], "")
        features = "+neon" if self.triple.startswith("armv7") else features
        return [f"-mtriple={self.triple}", f"-mattr={features}", f"-target-abi={self.abi}"]


ROWS = [
    Row("x86_64-linux-gnu", ["i128", "half", "bfloat", "x86_fp80", "fp128", *VECTORS]),
    Row("x86_64-windows-msvc", ["i128", "half", *VECTORS]),
    Row("i686-linux-gnu", ["x86_fp80"]),
    Row("i686-windows-msvc", []),
    Row("aarch64-linux-gnu", ["i128", "half", "bfloat", "fp128", *VECTORS]),
    Row("arm64-apple-macosx14", ["i128", "half", *VECTORS]),
    Row("aarch64-windows-msvc", ["i128"]),
    Row("armv7-linux-gnueabi", []),
    Row("armv7-linux-gnueabihf", VECTORS),
    *(
        Row(f"riscv{32 if '32' in abi else 64}-linux-gnu", ["i128", "fp128"], abi)
        for abi in conventions.RISCV
    ),
    Row("powerpc64le-linux-gnu", ["i128", "fp128", *VECTORS[1:]]),
    Row("wasm32-unknown-unknown", ["i128", "fp128"]),
    Row("x86_64-linux-gnu", ["i128"], keyword="win64cc"),
    Row("x86_64-linux-gnu", ["i128"], keyword="coldcc"),
    Row("x86_64-windows-msvc", ["i128"], keyword="x86_64_sysvcc"),
    Row("i686-windows-msvc", [], keyword="x86_stdcallcc"),
    Row("i686-windows-msvc", [], keyword="x86_fastcallcc"),
    Row("armv7-linux-gnueabi", [], keyword="arm_aapcs_vfpcc"),
    Row("armv7-linux-gnueabihf", [], keyword="arm_aapcscc"),
]


class Sample(NamedTuple):
    """A type, with the index path and the type of each of its scalars."""

    type: str
    scalars: list[tuple[str, str]]
    attributes: str = ""


def scalar(type_, attributes=""):
    return Sample(type_, [("", type_)], attributes)


def random_type(rng, row):
    kind = rng.random()
    # On riscv32 these go by address, and llc crashes on aggregates of them.
    more_types = [] if kind >= 0.6 and row.triple.startswith("riscv32") else row.more_types

    def pick():
        return rng.choice(rng.choice([INTEGERS, FLOATS, more_types or FLOATS]))

    if kind < 0.6:
        return scalar(pick())
    if kind < 0.8:  # the arrays that compilers make of structs
        element = rng.choice(["i32", "i64", "ptr", *FLOATS, *more_types])
        members = [element] * rng.choice([1, 2, 2, 3, 4, 9])
        type_ = f"[{len(members)} x {element}]"
    else:
        members = [pick() for _ in range(rng.randint(1, 4))]
        type_ = f"{{ {', '.join(members)} }}"
    return Sample(type_, [(f", {at}", member) for at, member in enumerate(members)])


def random_argument(rng, row, position):
    kind = rng.random()
    if kind < 0.1:
        size, alignment = rng.choice([4, 8, 12, 20, 32, 72]), rng.choice([4, 8, 16])
        alignment = min(alignment, 8) if row.triple.startswith("armv7") else alignment
        return scalar("ptr", f"byval([{size + -size % alignment} x i8]) align {alignment}")
    if kind < 0.2 and row.triple.startswith("powerpc"):
        return scalar(rng.choice(FLOATS), "inreg")
    # No compiler marks more arguments than the convention has registers.
    if kind < 0.3 and row.triple.startswith("i686") and position < 2:
        return scalar(rng.choice(["i8", "i32", "ptr"]), "inreg")
    return random_type(rng, row)


def stores(samples, names):
    """Return instructions that store each scalar of some values to a global of its own."""
    lines = []
    for sample, name in zip(samples, names, strict=True):
        for path, type_ in sample.scalars:
            number, value = len(lines), name
            extract = f"%x{number} = extractvalue {sample.type} {name}{path}\n" * bool(path)
            value = f"%x{number}" if path else name
            lines.append(f"{extract}store volatile {type_} {value}, ptr @s{number}")
    return "\n".join(lines)


def compiled(row, functions):
    sinks = [f"@s{number} = external dso_local global i8, align 16" for number in range(200)]
    text = "\n".join([f'target triple = "{row.triple}"', *sinks, *functions])
    convention = conventions.default_convention(row.triple, row.abi)
    convention = conventions.named_convention(convention, row.keyword)
    return machine_functions(text, *row.flags), prototypes_in(text), convention


def summary(places):
    """Return a value's registers, and where it starts on the stack."""
    offsets = [place for place in places if isinstance(place, int)]
    return sorted(set(places) - set(offsets)), min(offsets, default=None)


def places_of(pieces, value, number, convention):
    """Return a scalar's places as `stored_from` would."""
    own = [piece for piece in pieces if piece.value == value and piece.scalar in (number, None)]
    first = own[0]
    if first.scalar is None and first.register:  # the callee stores these below the rest
        position = convention.integers.index(first.register)
        below = 0 if convention.has_homes else len(convention.integers)
        return summary([convention.stack_start + (position - below) * convention.word])
    return summary([piece.register or piece.offset for piece in own])


def all_places(prototype, placement, convention):
    return [
        places_of(placement.arguments, index, number, convention)
        for index, value in enumerate(prototype.arguments)
        for number in range(len(value.scalars))
    ]


def differences(prototype, convention, machine, number, row):
    """Yield each pair of places of one function on which dllint and `llc` disagree."""
    placement = assign_places(prototype, convention)
    theirs = stored_from(machine[f"f{number}"], row.triple)
    ours = all_places(prototype, placement, convention)
    pairs = [(places, summary(theirs[at] - {"*"})) for at, places in enumerate(ours)]
    if convention.reserves_homes_on_demand:  # Without homes, a byval copy lies in the own frame.
        copies = [value.pointee == "byval" for value in prototype.arguments for _ in value.scalars]
        kept = zip(pairs, copies, strict=True)
        pairs = [pair for pair, is_copy in kept if not is_copy or pair[1] != ([], None)]
    by_address = [
        piece
        for piece in placement.arguments
        if piece.is_address and piece.value >= 0
        if not prototype.arguments[piece.value].pointee
    ]
    pairs.append((len(by_address), sum("*" in places for places in theirs.values())))
    pairs.append((placement.popped, popped_by(machine[f"f{number}"])))
    if prototype.result:
        theirs = stored_from(machine[f"r{number}"], row.triple)
        for at in range(len(prototype.result.scalars)):
            places = (["memory"], None)
            if placement.results:
                places = places_of(placement.results, RESULT, at, convention)
            pairs.append((places, summary(theirs[at])))
    yield from ((at, *pair) for at, pair in enumerate(pairs) if pair[0] != pair[1])


def name_of(row):
    return "-".join(filter(None, [row.triple, row.abi, row.keyword]))


@pytest.mark.parametrize("row", ROWS, ids=name_of)
def test_arguments_and_results_are_where_llc_has_them(row):
    rng, functions, headers = random.Random(name_of(row)), [], []
    for number in range(case_count(25)):
        arguments = [random_argument(rng, row, at) for at in range(rng.randint(0, 12))]
        result = random_type(rng, row)
        if rng.random() < 0.15:
            arguments, result = [scalar("ptr", "sret([40 x i8])"), *arguments], Sample("void", [])
        names = [f"%a{at}" for at in range(len(arguments))]
        listed = ", ".join(f"{a.type} {a.attributes} %a{at}" for at, a in enumerate(arguments))
        headers.append(f"{row.keyword} {result.type} @f{number}({listed})")
        returned = f"{result.type} poison" if result.scalars else "void"
        functions.append(f"define {headers[-1]} {{\n{stores(arguments, names)}\nret {returned}\n}}")
        if result.scalars:
            functions.append(
                f"declare {row.keyword} {result.type} @g{number}()\ndefine void @r{number}() {{\n"
                f"%r = call {row.keyword} {result.type} @g{number}()\n"
                f"{stores([result], ['%r'])}\nret void\n}}"
            )
    machine, prototypes, convention = compiled(row, functions)
    wrong = [
        (header, difference)
        for number, header in enumerate(headers)
        for difference in differences(prototypes[f"f{number}"], convention, machine, number, row)
    ]
    assert not wrong, min(wrong, key=lambda found: len(found[0]))


# WebAssembly has them in a buffer, of which the machine IR tells too little.
VARIADIC_ROWS = [row for row in ROWS if not row.keyword and "wasm" not in row.triple]


@pytest.mark.parametrize("row", VARIADIC_ROWS, ids=name_of)
def test_variadic_arguments_are_where_llc_puts_them(row):
    rng, functions, calls = random.Random(name_of(row)), [], []
    promoted = ["i32", "i64", "ptr", "double", "double"]
    for number in range(case_count(10)):
        named = rng.choices([*promoted, "float"], k=rng.randint(1, 4))
        types = named + rng.choices(promoted, k=rng.randint(1, 12))
        loads = [f"%a{at} = load volatile {type_}, ptr @s{at}" for at, type_ in enumerate(types)]
        listed = ", ".join(f"{type_} %a{at}" for at, type_ in enumerate(types))
        calls.append(f"call void ({', '.join(named)}, ...) @v{number}({listed})")
        functions += [f"declare void @v{number}({', '.join(named)}, ...)"]
        functions += [f"define void @f{number}() {{", *loads, calls[-1], "ret void", "}"]
    machine, prototypes, convention = compiled(row, functions)
    for number, call in enumerate(calls):
        prototype = prototypes[f"call of v{number}"]
        ours = all_places(prototype, assign_places(prototype, convention), convention)
        theirs = sent_to(machine[f"f{number}"], row.triple)
        for at, (registers, offset) in enumerate(ours):
            their_registers, their_offset = summary(theirs[at])
            if convention.copies_variadic_floats:  # dllint gives the copy that the callee reads
                assert set(registers) <= set(their_registers), call
                assert offset in (their_offset, None), call
            else:
                assert (registers, offset) == (their_registers, their_offset), call
