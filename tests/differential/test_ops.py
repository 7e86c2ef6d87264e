"""One program gives the same records as LLVM IR and in both of MLIR's forms."""

import pytest

from dllint.base.cache import Cache
from dllint.ir.mlir.table import OPS
from dllint.queries.opening import open_documents
from dllint.syntax.printing import show
from tests.differential.llvm import output
from tests.helpers import X86, settings

PROGRAM = f"""target datalayout = "{X86}"
%pair = type {{ i8, [2 x <4 x float>] }}
@"a b" = internal global %pair zeroinitializer, align 32
@text = private constant [4 x i8] c"%d{{\\00", align 1
declare void @fill(ptr sret(%pair) align 16, i64, ...)
define i32 @f(ptr %0, i64 %n) {{
  %slot = alloca %pair, i64 %n, align 16
  %field = getelementptr inbounds %pair, ptr %slot, i64 %n, i32 1, i64 %n
  %far = addrspacecast ptr %field to ptr addrspace(3)
  %lanes = load volatile <4 x float>, ptr addrspace(3) %far, align 8
  store <4 x float> %lanes, ptr @"a b", align 4 ; load i8, ptr %0
  %old = atomicrmw volatile add ptr %0, i64 %n syncscope("x") monotonic, align 8
  %both = cmpxchg weak ptr %0, i64 %old, i64 %n acq_rel monotonic, align 16
  %flag = extractvalue {{ i64, i1 }} %both, 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %0, ptr align 1 @text, i64 %n, i1 false)
  call void (ptr, i64, ...) @fill(ptr sret(%pair) align 16 %slot, i64 %n)
  ret i32 0
}}
"""
# The importer moves these, and makes a global's value out of further ops.
COMPARED = set(OPS) - {"llvm.mlir.constant", "llvm.mlir.addressof", "llvm.insertvalue"}


def records(text, path):
    with Cache():
        (document,) = open_documents(text.encode(), path, settings())
        ops = list(document.scopes[0].body.ops(*COMPARED))
    found = []
    for op in ops:
        types = [
            op.attribute("elem_type"),
            op.attribute("global_type"),
            op.attribute("llvm.sret", 0),
        ]
        types += [op.type(0), op.result_type if op.name == "llvm.load" else None]
        alignments = (
            op.integer("alignment"),
            op.integer("llvm.align", 0),
            op.integer("llvm.align", 1),
        )
        operands = 0 if op.name == "llvm.func" else len(op.operands)
        shown = [type_ and show(type_) for type_ in types]
        found.append((op.name, op.symbol, operands, shown, alignments, op.form.signature.indices))
    return sorted(found, key=repr)


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"], ["--mlir-print-debuginfo"]])
def test_the_same_records(flags):
    imported = output("mlir-translate-22", "--import-llvm", *flags, text=PROGRAM)
    expected = records(PROGRAM, "a.ll")
    assert len(expected) == 14
    assert records(imported, "a.mlir") == expected
