import pytest

from tests.helpers import rules

FAULTY = "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 0>} {}"
IGNORE = "// dllint: ignore[invalid-width]"


@pytest.mark.parametrize(
    "text",
    [
        f"{FAULTY} {IGNORE} the reason",
        f"{IGNORE}\n{FAULTY}",
        f"  {IGNORE}\r\n  // dllint: ignore[syntax]\r\n{FAULTY}",
        f"// dllint: ignore[syntax, invalid-width]\n{FAULTY}",
        f"// dllint: ignore[hazard]\n{FAULTY}",
        f"{FAULTY}\n// -----\n{FAULTY}\n// dllint: ignore-file[invalid-width]",
    ],
)
def test_suppressed(text):
    assert rules(text) == []


@pytest.mark.parametrize(
    "text",
    [
        f"// dllint: ignore[syntax]\n{FAULTY}",
        f"{FAULTY}\n{IGNORE}",
        f"acme.op {IGNORE}\n{FAULTY}",
        f"{IGNORE}\nacme.op\n{FAULTY}",
        f'{FAULTY} acme.op "{IGNORE}"',
    ],
)
def test_not_suppressed(text):
    assert rules(text) == ["invalid-width"]


def test_llvm_ir_comments():
    line = 'target datalayout = "q"'
    assert rules(line, "a.ll") == ["invalid-layout-string"]
    assert rules(f"{line} ; dllint: ignore[invalid-layout-string]", "a.ll") == []


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        (f"{FAULTY} {IGNORE}", 0),
        (f"{FAULTY} // dllint: ignore[invalid-width, syntax]", 1),
        ("// dllint: ignore-file[no-such-rule]", 1),
        ("// dllint: ignore-file[integer-gap]", 0),  # switched off, so it may be needed
        (f"// dllint: ignore-file[invalid-width]\n// -----\n{FAULTY}", 0),
    ],
)
def test_unused(text, unused):
    assert rules(text, extend_select=["unused-suppression"]) == ["unused-suppression"] * unused
