"""The shortcuts for large files change no result."""

import pytest

from dllint.ir.listing import Listing
from tests.helpers import LINUX, X86, check, marked, module, rules, spec


def test_statements_that_differ_only_in_digits_are_told_apart():
    lines = [f"%s{n} = alloca [{n} x i8], align 1" for n in range(1, 10)]
    lines += [f"%v{n} = load i32, ptr %s{n}, align 1" for n in range(1, 10)]
    text = f'target datalayout = "{X86}"\ndefine void @f() {{\n' + "\n".join(lines) + "\n}"
    found = [marked(text, each.notes[0]) for each in check(text, "a.ll")]
    assert found == [f"alloca [{n} x i8], align 1" for n in (1, 2, 3)]


@pytest.mark.parametrize("first", ['""', '"abcd"'])
def test_an_empty_string_is_no_template_for_others(first):
    body = f"""llvm.mlir.global internal @a({first})
      llvm.mlir.global internal @b("ab")
      llvm.func @f() {{
        %p = llvm.mlir.addressof @b : !llvm.ptr
        %v = llvm.load %p {{alignment = 1 : i64}} : !llvm.ptr -> i32
        llvm.return
      }}"""
    (found,) = check(module(f'llvm.data_layout = "{X86}"', body=body))
    assert found.message.endswith("but @b has 2 bytes")


def test_constants_alone_are_not_cut_into_statements(monkeypatch):
    monkeypatch.delattr(Listing, "_cut")
    weights = f'memref.global constant @w : memref<2000000xi8> = dense<"0x{"AB" * 2_000_000}">'
    assert rules(module(spec("index = 64"), LINUX, body=weights)) == []
