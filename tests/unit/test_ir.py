"""What `Body`, `Function` and `Op` tell, in MLIR's two forms and in LLVM IR."""

import pytest

from dllint.base.cache import Cache
from dllint.ir.names import CALLS, MARKERS
from dllint.queries.opening import open_documents
from tests.helpers import check, marked, rules, settings

LLVM_IR = """
%small = type { i8 }
%large = type { i64 }
@"a\\22b" = weak global i32 0 ; private
@hidden = internal global i32 0
declare void @take(%small)
define linkonce_odr void @f(ptr %p, i1 %flag) {
  %slot = alloca i32, i32 3
  call void @llvm.lifetime.start.p0(ptr %slot)
    #dbg_declare(ptr %slot, !1, !DIExpression(), !2)
  %field = getelementptr [4 x i8], ptr %p, i64 0, i64 2 ; not %slot
  br i1 %flag, label %then, label %done
then:
  store ptr %slot, ptr %slot
  br label %done
done:
  call void @take(%small %a)
  call void @take(%small %b)
  call void @take(%large %a)
  ret void
}
"""
CUSTOM = """module {
llvm.mlir.global weak @"a\\22b"(0 : i32) : i32 // private
llvm.mlir.global internal @hidden(0 : i32) : i32
func.func @g() attributes {llvm.linkage = #llvm.linkage<internal>} { return }
llvm.func linkonce_odr @f(%p: !llvm.ptr, %flag: i1) {
  %three = llvm.mlir.constant(3 : i32) : i32
  %slot = llvm.alloca %three x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  %field = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i8> // %slot
  llvm.cond_br %flag, ^then, ^done
^then:
  llvm.store %slot, %slot : !llvm.ptr, !llvm.ptr
  llvm.br ^done
^done:
  llvm.return
}
}"""
GENERIC = """"builtin.module"() ({
"llvm.mlir.global"() <{global_type = i32, linkage = #llvm.linkage<weak>, sym_name = "a\\22b",
  value = 0 : i32}> ({}) : () -> ()
"llvm.mlir.global"() <{global_type = i32, linkage = #llvm.linkage<internal>, sym_name = "hidden",
  value = 0 : i32}> ({}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<void (ptr, i1)>, linkage = #llvm.linkage<linkonce_odr>,
  sym_name = "f"}> ({
^entry(%p: !llvm.ptr, %flag: i1):
  %three = "llvm.mlir.constant"() <{value = 3 : i32}> : () -> i32
  %slot = "llvm.alloca"(%three) <{elem_type = i32}> : (i32) -> !llvm.ptr
  "llvm.intr.lifetime.start"(%slot) : (!llvm.ptr) -> ()
  %field = "llvm.getelementptr"(%p) <{elem_type = !llvm.array<4 x i8>,
    rawConstantIndices = array<i32: 0, 2>}> : (!llvm.ptr) -> !llvm.ptr
  "llvm.cond_br"(%flag)[^then, ^done] : (i1) -> ()
^then:
  "llvm.store"(%slot, %slot) : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.br"()[^done] : () -> ()
^done:
  "llvm.return"() : () -> ()
}) : () -> ()
}) : () -> ()"""
REUSED_NAMES = """module {
func.func @f(%flag: i1, %n: index) {
  %outer = arith.constant 7 : index
  scf.if %flag {
    %i = arith.constant 1 : index
    %a = memref.alloc(%i, %outer) : memref<?x?xi8>
  } else {
    %i = arith.addi %n, %n : index
    %a = memref.alloc(%i, %outer) : memref<?x?xi8>
  }
  return
}
func.func @g(%outer: index) {
  %a = memref.alloc(%outer, %outer) : memref<?x?xi8>
  return
}
}"""
FORMS = pytest.mark.parametrize(
    ("text", "path"),
    [(LLVM_IR, "a.ll"), (CUSTOM, "a.mlir"), (GENERIC, "a.mlir")],
    ids=["llvm", "custom", "generic"],
)


def body_of(text, path="a.mlir"):
    with Cache():
        (document,) = open_documents(text.encode(), path, settings())
        return document.body_at(text.index("@f" if "@f" in text else '"f"'))


@FORMS
def test_symbols_and_linkage_come_from_the_op_and_not_from_a_comment(text, path):
    body = body_of(text, path)
    found = [(op.symbol, op.linkage, op.is_local, op.is_replaceable) for op in body.globals()]
    assert found == [('a"b', "weak", False, True), ("hidden", "internal", True, False)]
    assert body.global_named('a"b') == next(body.globals())
    assert body.function("f").op.linkage == "linkonce_odr"
    assert body.function("hidden") is None


def test_a_func_op_has_the_linkage_of_its_attribute():
    assert body_of(CUSTOM).function("g").op.linkage == "internal"


@FORMS
def test_a_value_has_its_definition_and_its_users(text, path):
    function = body_of(text, path).function("f")
    assert function.parameters == [b"p", b"flag"]
    assert function.definition(b"p") is None
    alloca = function.definition(b"slot")
    assert (alloca.name, alloca.constant(0)) == ("llvm.alloca", 3)
    assert [op.name for op in function.users(b"slot", other_than=MARKERS)] == ["llvm.store"]
    assert function.definition(b"field").indices == [0, 2]


@FORMS
def test_a_branch_can_skip_an_op(text, path):
    body = body_of(text, path)
    function = body.function("f")
    alloca, gep, store = function.ops("llvm.alloca", "llvm.getelementptr", "llvm.store")
    assert [function.block_of(op) for op in (alloca, gep, store)] == [0, 0, 1]
    assert [function.always_reaches(op) for op in (gep, store)] == [True, False]
    assert function.runs_straight(alloca, gep)
    assert not function.runs_straight(gep, store)
    assert body.function_of(store) is function
    assert body.op_at(store.span.start) == store


def test_forms_differ_with_a_types_name_but_not_with_a_values():
    first, second, third = body_of(LLVM_IR, "a.ll").ops(*CALLS)
    assert first.form == second.form != third.form


def test_a_name_means_the_value_of_its_own_region():
    body = body_of(REUSED_NAMES)
    allocations = [*body.ops("memref.alloc")]
    sizes = [(op.constant(0), op.constant(1)) for op in allocations]
    assert sizes == [(1, 7), (None, 7), (None, None)]
    function = body.function("f")
    definitions = [function.definition(b"i", op) for op in allocations[:2]]
    assert [op.name for op in definitions] == ["arith.constant", "arith.addi"]
    assert [[*function.users(b"i", op)] for op in definitions] == [[op] for op in allocations[:2]]


def test_a_walk_forgets_a_value_where_its_region_ends():
    known, seen = {}, []
    names = ("arith.constant", "memref.alloc")
    for op in body_of(REUSED_NAMES).walk(names, known, sources=["arith.constant"]):
        if op.name == "arith.constant":
            known[op.result] = op.integer("value")
        else:
            seen.append([known.get(value) for value in op.operands])
    assert seen == [[1, 7], [None, 7]]


def test_unread_ops_are_those_with_a_faulty_syntax_or_type():
    text = """module { llvm.func @f(%p: !llvm.ptr) {
      %a = llvm.load %p : !llvm.ptr -> i32
      %b = llvm.load %p unaligned : !llvm.ptr -> i32
      %c = llvm.load %p unaligned : !llvm.ptr -> i32
      %d = llvm.load %p : !llvm.ptr -> !llvm.struct<(i32,,)>
    } }"""
    assert [op.is_read for op in body_of(text).unread_ops("llvm.load")] == [False, False, True]


SLOT = (
    "llvm.func @f(%v: i64) {\n%c = llvm.mlir.constant(1 : i32) : i32\n"
    "%s = llvm.alloca %c x i32 : (i32) -> !llvm.ptr\n"
)


@pytest.mark.parametrize("following", ["await %v", "assign %v, %c : i64", "loc(unknown)\nhalt"])
def test_an_op_before_an_undotted_one_is_read(following):
    store = "llvm.store %v, %s {alignment = 4} : i64, !llvm.ptr"
    text = f"{SLOT}{store}\n  {following}\nllvm.return\n}}"
    (found,) = check(text, extend_select=["unread-op"])
    assert (found.rule, marked(text, found)) == ("out-of-bounds-access", store)


@pytest.mark.parametrize(
    "number", ["+inf", "-inf", "+qnan", "-qnan", "+snan(0x1)", "-nan(0x7)", "f0x3FF0000000000000"]
)
def test_the_floats_of_llvm_24_are_read(number):
    body = f"%s = alloca float, align 4\ncall void @g(double {number})\n"
    text = f"define void @f() {{\n{body}store double {number}, ptr %s, align 4\nret void\n}}"
    assert rules(text, "a.ll", extend_select=["unread-op"]) == ["out-of-bounds-access"]


@pytest.mark.parametrize(
    "op",
    [
        "%a = llvm.load %s invariant noundef range<i64, 0, 9> <alignment = 4> : !llvm.ptr -> i64",
        "%a = llvm.atomicrmw ignore_denormal_mode add %s, %v monotonic <alignment = 4> "
        ": !llvm.ptr, i64",
        "%q = llvm.getelementptr inbounds inrange <i64, -4, 4> %s[4] : (!llvm.ptr) -> !llvm.ptr, i8"
        "\n%a = llvm.load %q : !llvm.ptr -> i8",
        "func.call @wide(%s) <arg_attrs = [{llvm.noundef}], no_inline> : (!llvm.ptr) -> ()",
    ],
)
def test_the_forms_of_mlir_24_are_read(op):
    callee = "func.func @wide(%p: !llvm.ptr) {\nllvm.load %p <alignment = 4> : !llvm.ptr -> i64\n}"
    text = f"{callee}\n{SLOT}{op}\nllvm.return\n}}"
    assert rules(text, extend_select=["unread-op"]) == ["out-of-bounds-access"]


@pytest.mark.parametrize(("callee", "is_faulty"), [("_Znwm", False), ("malloc", True)])
def test_new_is_more_aligned_than_malloc_on_s390x(callee, is_faulty):
    body = f"%p = call ptr @{callee}(i64 16)\nstore i64 1, ptr %p, align 16\nret void"
    text = f'target triple = "s390x-unknown-linux-gnu"\ndefine void @f() {{\n{body}\n}}'
    assert rules(text, "a.ll") == ["misaligned-access"] * is_faulty
