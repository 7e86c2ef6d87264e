"""`show --structs`: offsets, holes, and the bytes lost to padding."""

import dllint
from tests.helpers import ROOT, X86, dense, dump, module, spec, using

STRING = f'llvm.data_layout = "{X86}"'
INNER = 'struct<"inner", (i8, i64)>'


def structs(text, path="a.mlir"):
    return {each.name: each for each in dllint.show(text, path, structs=True)[0].structs}


def test_nested_structs_are_expanded_at_their_offsets():
    outer = structs(module(STRING, body=using(f"i16, {INNER}, i8")))["struct<(i16, inner, i8)>"]
    assert [(row.depth, row.type, row.offset, row.size) for row in outer.rows] == [
        (0, "i16", 0, 2),
        (0, None, 2, 6),
        (0, "inner", 8, 16),
        (1, "i8", 8, 1),
        (1, None, 9, 7),
        (1, "i64", 16, 8),
        (0, "i8", 24, 1),
        (0, None, 25, 7),
    ]
    assert outer.padding == 20


def test_the_padding_of_an_array_counts_once_for_each_element():
    found = structs(module(STRING, body=using(f"array<3 x array<2 x {INNER}>>")))
    assert [each.padding for each in found.values()] == [42, 7]


def test_a_remark_says_where_mlir_differs():
    (struct,) = structs(module(STRING, body=using("i8, i64"))).values()
    assert (struct.size, struct.llvm.size) == (12, 16)
    assert struct.remark == "MLIR's passes take it for 12 bytes, with offsets 0, 4"
    (struct,) = structs(module(spec(f"i64 = {dense(64)}"), body=using("i8, i64"))).values()
    assert struct.remark is None


def test_each_scope_lists_its_own():
    device = module(body=using("i8, i16"), op="gpu.module @k")
    (host,) = dllint.show(module(body=using("i8, i32") + "\n" + device), structs=True)
    assert [[each.name for each in scope.structs] for scope in (host, *host.children)] == [
        ["struct<(i8, i32)>"],
        ["struct<(i8, i16)>"],
    ]


def test_ops_outside_any_module_llvm_ir_and_records():
    assert structs(using("i8, i32"))["struct<(i8, i32)>"].padding == 3
    assert structs("%pair = type { i8, i16 }", "a.ll")["pair"].padding == 1
    assert structs((ROOT / "samples/good/records.cir").read_text())["List"].padding == 4


def test_a_struct_with_no_layout_says_why():
    assert "own dialect" in structs(module(body=using("i8, !acme.thing"))).popitem()[1].error
    assert "invalid" in structs(module(spec("i8 = 8"), body=using("i8"))).popitem()[1].error


def test_a_struct_that_doubles_at_each_level_stays_short():
    types = "".join(f"%s{n + 1} = type {{ %s{n}, %s{n} }}\n" for n in range(40))
    largest = structs("%s0 = type { i8, i16 }\n" + types, "a.ll")["s40"]
    assert (largest.padding, len(largest.rows)) == (2**40, 2)
    assert "too long" in largest.remark


def test_a_dump_is_folded_until_something_changes():
    function = "llvm.func @f()\n"
    plain, lowered = module(STRING, body=function), module(STRING, body=function + using("i8"))
    text = dump(a=plain, b=function, c=plain, d=lowered, e=lowered, f=module(body=function))

    def shown(**options):
        return [(each.pass_, each.repeats) for each in dllint.show(text, **options)]

    assert shown() == [("a", 3), ("f", 0)]
    assert shown(structs=True) == [("a", 1), ("d", 1), ("f", 0)]
