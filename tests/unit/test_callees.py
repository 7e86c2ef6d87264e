"""An object is checked against what its callee does with it."""

import pytest

from tests.helpers import X86, rules


def program(passed_offset, *accesses):
    loads = "".join(
        f"%q{number} = getelementptr i8, ptr %p, i64 {offset}\n"
        f"%v{number} = load {type_}, ptr %q{number}, align 1\n"
        for number, (offset, type_) in enumerate(accesses)
    )
    return (
        f'target datalayout = "{X86}"\n'
        f"define void @callee(ptr %p) {{\n{loads}ret void\n}}\n"
        "define void @caller() {\n%slot = alloca [16 x i8], align 1\n"
        f"%inside = getelementptr i8, ptr %slot, i64 {passed_offset}\n"
        "call void @callee(ptr %inside)\nret void\n}\n"
    )


@pytest.mark.parametrize(
    ("passed_offset", "expected"),
    [(3, ["out-of-bounds-access"]), (4, []), (8, []), (9, ["out-of-bounds-access"])],
)
@pytest.mark.parametrize(
    "accesses",
    [
        [(0, "i8"), (-4, "i8"), (7, "i8")],
        [(-4, "i32"), (0, "i8"), (4, "i32")],
    ],
)
def test_the_lowest_and_the_highest_access_both_count(passed_offset, accesses, expected):
    assert rules(program(passed_offset, *accesses), "test.ll") == expected


def test_a_callee_with_debug_info_has_its_parameters():
    callee = "define void @fill(ptr %p) !dbg !7 {\nstore i64 0, ptr %p, align 1\nret void\n}"
    caller = "define void @f() {\n%p = alloca i32\ncall void @fill(ptr %p)\nret void\n}"
    assert rules(f"{callee}\n{caller}", "a.ll") == ["out-of-bounds-access"]


def test_the_lowest_access_counts_though_others_end_before_it():
    stores = "".join(
        f"%q{at} = getelementptr i8, ptr %p, i64 {offset}\nstore {type_} 0, ptr %q{at}, align 1\n"
        for at, (offset, type_) in enumerate([(0, "i8"), (-2, "i32"), (7, "i8")])
    )
    caller = "define void @f() {\n%p = alloca [8 x i8]\ncall void @fill(ptr %p)\nret void\n}"
    text = f"define void @fill(ptr %p) {{\n{stores}ret void\n}}\n{caller}"
    assert rules(text, "a.ll") == ["out-of-bounds-access"]
