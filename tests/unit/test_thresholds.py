"""Both sides of each line that a guess draws."""

import pytest

from dllint.inputs.sources.contents import has_holes, is_layout_string
from tests.helpers import dump, module, rules, spec
from tests.unit.source_forms import filled


def functions(names):
    return "\n".join(f"func.func private @{name}()" for name in names.split())


@pytest.mark.parametrize(
    ("op", "before", "after", "is_one"),
    [
        ("module", "a b c d", "a b x y z w", True),
        ("module", "a b c d e", "a b x y z", False),
        ("module", "a", "a x y z", True),
        ("module", "a", "", False),
        ("module", '"f-1" "f-2"', '"f-3" "f-4"', False),
        ("module", '"a" "b"', "a b", True),
        ("module @m", "a", "x", True),
    ],
)
def test_a_module_is_known_by_its_name_or_half_of_its_symbols(op, before, after, is_one):
    first = module(spec("index = 32"), body=functions(before), op=op)
    text = dump(first=first, second=module(body=functions(after), op=op))
    assert rules(text) == ["layout-dropped"] * is_one


@pytest.mark.parametrize(
    ("keys", "is_paired"), [('"riscv32-elf"', True), ('"a" | "riscv32-elf"', False)]
)
def test_an_arm_with_several_keys_names_no_triple(keys, is_paired):
    source = filled(f'fn f() {{ match t {{ {keys} => "RV64", "riscv64-elf" => "RV64" }} }}')
    assert rules(source, "a.rs") == ["triple-mismatch"] * is_paired


@pytest.mark.parametrize(
    ("condition", "lines", "is_guarded"),
    [
        ("if (LLVM_VERSION < 18)", 8, True),
        ("if (LLVM_VERSION < 18)", 9, False),
        ("#ifdef LLVM_17", 8, True),
        ("#ifdef LLVM_17", 9, False),
        ("log(LLVM_VERSION);", 1, False),
    ],
)
def test_a_version_test_guards_the_eight_lines_below(condition, lines, is_guarded):
    gap = "\n" * lines
    source = filled(f'void f() {{\n{condition}{gap}m.setDataLayout("OLD");\n}}')
    assert bool(rules(source, "a.cpp")) != is_guarded


@pytest.mark.parametrize(
    ("text", "is_layout"),
    [
        (b"e-m:e-x", True),
        (b"e-m:e-x-y", False),  # only half of it is known
        (b"e-m:e-P1-x-y", True),
        (b"e-P1-s0:64", False),  # nothing in it is particular to layouts
    ],
)
def test_most_of_a_layout_string_is_known(text, is_layout):
    assert is_layout_string(text) == is_layout


def test_a_bracket_in_a_string_does_not_end_a_spec():
    assert has_holes(b'#dlti.dl_spec<"a.b" = ">", index = %d>')
    assert not has_holes(b'#dlti.dl_spec<"a.b" = "<">} { %x = a.b }')


def test_a_literal_that_nests_too_deeply_is_no_crash():
    assert has_holes(b"#dlti.dl_spec" + b"<" * 200 + b"%d")
