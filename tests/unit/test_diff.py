"""`dllint diff`: effective values, the pairing of scopes and structs, and pass dumps."""

import json

import pytest

import dllint
from tests.helpers import LINUX, OLD_X86, X86, dense, dump, module, settings, spec, using

FUNCTION = "llvm.func @f()\n"


def string(text):
    return f'llvm.data_layout = "{text}"'


def values(*sides, **options):
    return {each.name: (each.old, each.new) for each in dllint.diff(*sides, **options)}


def layout(size, *offsets):
    return dllint.StructLayout(size, offsets)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("e-i64:64-n8:16", "n16:8-i64:64:64"),
        ("", "e-p:64:64:64-i1:8-i64:32:64-f80:128-v128:128-A0"),
        ("a:0:64", "a:8:64"),
        ("i64:64", "i64:64-i128:64-p1:64:64"),
        ("i64:32-i64:64", "i64:64"),
    ],
)
def test_spelling_is_no_difference(old, new):
    assert dllint.diff(f"string:{old}", f"string:{new}") == []


def test_an_open_stack_alignment_is_none():
    assert dllint.diff("string:S0", "string:", settings=settings(mlir_version=19)) == []


def test_settings_have_their_effective_values():
    assert values("string:e-m:e-i64:64-S128", "string:E-p:32:32-i128:128-Fi8-ni:1") == {
        "endianness": ("little", "big"),
        "mangling_mode": ("e", None),
        "i64": ("64", "32:64"),
        "i128": ("64", "128"),
        "p": ("64:64", "32:32"),
        "ni": (None, "1"),
        "stack_alignment": ("128", None),
        "function_pointer_alignment": (None, "i8"),
    }


def test_a_spec_equals_its_string_in_any_file():
    as_spec, as_string = module(spec(f"i64 = {dense(64)}")), module(string("i64:64"))
    assert dllint.diff(as_spec, as_string) == dllint.diff(as_spec, "string:i64:64") == []
    assert dllint.diff(as_spec, 'target datalayout = "i64:64"', new_path="a.ll") == []


def test_what_only_a_spec_can_hold():
    old = module(spec(f'index = 32, bf16 = {dense(16)}, "acme.lanes" = 4'))
    new = module(spec(f'index = 64 : i32, bf16 = {dense(16, 16)}, "acme.lanes" = 8'))
    assert values(old, new) == {"index": ("32", "64"), "acme.lanes": ("4", "8")}


def test_a_spec_that_changes_behind_a_string():
    old, new = (module(string(X86), spec(f"i64 = {dense(bits)}")) for bits in (64, 32))
    (change,) = dllint.diff(old, new)
    assert (change.name, change.new, change.remark) == ("i64", "32", "for MLIR's passes only")


def test_a_files_structs_are_laid_out_under_both():
    text = module(string(OLD_X86), body=using("i8, i128"))
    moved = {"i128": ("64", "128"), "struct<(i8, i128)>": (layout(24, 0, 8), layout(32, 0, 16))}
    assert values(text, "triple:x86_64-linux-gnu") == moved
    assert values(f"string:{X86}", text) == {name: pair[::-1] for name, pair in moved.items()}


def test_a_remark_says_where_mlir_differs():
    change = dllint.diff(module(string(X86), body=using("i8, i64")), "string:e")[-1]
    assert change.remark == "old: MLIR's passes take it for 12 bytes, with offsets 0, 4"


def test_structs_are_paired_by_name():
    old = "%kept = type { i8, i32 }\n%edited = type { i8, i32 }\n%gone = type { i8 }"
    new = "%new = type { i16 }\n%edited = type { i32, i8, i8 }\n%kept = type { i8, i32 }"
    assert values(old, new, old_path="a.ll", new_path="b.ll") == {
        "edited": (layout(8, 0, 4), layout(8, 0, 4, 5)),
        "gone": (layout(1, 0), None),
        "new": (None, layout(2, 0)),
    }


def between_ll(old, new):
    return values(old, new, old_path="a.ll", new_path="b.ll")


def test_structs_that_clang_only_numbers_anew_are_the_same():
    text = "%{0} = type {{ i8 }}\n%{1} = type {{ i64, i64 }}\n%outer = type {{ %{1}, %{0} }}"
    old, new = text.format("anon", "anon.0"), text.format("anon.0", "anon")
    assert between_ll(old, new) == {}
    assert set(between_ll(old, new.replace("i64, i64", "i64"))) == {"anon", "outer"}
    assert between_ll("%a = type { i8 }\n%a.0 = type { i16 }", "%a = type { i16 }") == {
        "a": (layout(1, 0), None)
    }


def test_llvm_ir_equals_its_import():
    text = """%"\\C3\\89" = type { i8 }
      @llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer"""
    imported = module(body='llvm.func @f(!llvm.struct<"\\C3\\89", (i8)>)')
    assert dllint.diff(text, imported, old_path="a.ll") == []
    assert dllint.query(text, ['%"\\C3\\89"', "%\u00c9"], "a.ll").types[1].size == 1


@pytest.mark.parametrize("side", ["a.ll", "x86_64-linux-gnu", "e-i64:64"])
def test_a_bare_path_or_target_is_refused(side):
    with pytest.raises(dllint.DllintError, match="is no IR"):
        dllint.diff(side, "string:e")


def devices(**bits):
    kernels = (module(spec(f"index = {n}"), op=f"gpu.module @{name}") for name, n in bits.items())
    return module(body="".join(kernels))


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        (devices(b=16, a=32), []),
        (devices(a=32, renamed=16), []),
        (devices(a=32, b=8), [("gpu.module @b", "index", "8")]),
        (devices(b=16), [("gpu.module @a", "layout", None)]),
        (devices(a=32, b=16, c=8), [("gpu.module @c", "layout", "index = 8")]),
    ],
)
def test_scopes_are_paired_by_name_then_by_order(new, changes):
    found = dllint.diff(devices(a=32, b=16), new)
    assert [(each.scope, each.name, each.new) for each in found] == changes


def test_a_struct_that_moves_to_a_scope_of_its_own_is_not_gone():
    old, new = (
        module(body=module(*attributes, body=using("i8, i64")))
        for attributes in ([], [spec(f"i64 = {dense(64)}")])
    )
    assert [each.new for each in dllint.diff(old, new)] == ["64", layout(16, 0, 8)]


def test_a_host_against_its_device():
    device = module(string("p:32:32"), op="gpu.module @k")
    text = module(body=using("i8, ptr") + "\n" + device, op="module @host")
    assert values(text, at=["@host", "@k"]) == {
        "p": ("64:64", "32:32"),
        "struct<(i8, ptr)>": (layout(16, 0, 8), layout(8, 0, 4)),
    }
    assert values(text, text, at="@k") == {}


def test_a_dump_gives_only_what_each_pass_changed():
    wide, body = spec(f"i64 = {dense(64)}"), FUNCTION + using("i8, i64")
    text = dump(
        first=module(wide, body=FUNCTION),
        function=FUNCTION,
        lower=module(wide, body=body),
        spell=module(wide, string("i64:64"), body=body),
        drop=module(body=body),
        aim=module(LINUX, body=FUNCTION),
    )
    changes = [(each.pass_, each.name) for each in dllint.diff(text)]
    assert changes[:3] == [("drop", "i64"), ("drop", "struct<(i8, i64)>"), ("aim", "target")]


def test_a_module_dumped_alone_keeps_what_it_inherits():
    def inner(*attributes):
        return module(*attributes, body=FUNCTION, op="module @inner")

    text = dump(
        first=module(spec("index = 32"), body=inner()), second=inner(spec(f"i32 = {dense(64)}"))
    )
    assert values(text) == {"i32": ("32", "64")}


def test_a_pass_that_breaks_the_layout_is_named():
    text = dump(good=module(string("e"), body=FUNCTION), bad=module(string("i7"), body=FUNCTION))
    (change,) = dllint.diff(text)
    assert (change.pass_, change.old, change.new) == ("bad", "e", "i7")
    assert "LLVM refuses" in change.remark


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["a.mlir"], "must be a pass dump"),
        (["triple:x86_64"], "must be a pass dump"),
        (["a.mlir", "gone.mlir"], "No such file"),
        (["a.mlir", "triple:risv64"], "did you mean riscv64"),
        (["a.mlir", "string:i64"], "refuses"),
        (["a.mlir", "string:e", "--at", "1", "--at", "2"], "no more often"),
        (["a.mlir", "bad.mlir"], "`dllint check` explains"),
        (["-", "-"], "only one side"),
    ],
)
def test_trouble_is_exit_code_2(arguments, error, cli, write):
    write("a.mlir", module())
    write("bad.mlir", module(spec("i8 = 8")))
    status, out, err = cli("diff", *arguments)
    assert (status, out, error in err) == (2, "", True)


def test_the_command(cli, write):
    write("a.ll", 'target datalayout = "i64:64"\n%struct.inner = type { i8, i64 }')
    assert cli("diff", "a.ll", "a.ll") == (0, "", "")
    status, out, _ = cli("diff", "a.ll", "string:", "--format", "json")
    place = {"scope": "module", "pass": None}
    assert status == 1
    assert json.loads(out) == {
        "version": 1,
        "changes": [
            {"kind": "setting", **place, "name": "i64", "old": "64", "new": "32:64"},
            {
                "kind": "struct",
                **place,
                "name": "struct.inner",
                "old": {"size": 16, "offsets": [0, 8]},
                "new": {"size": 12, "offsets": [0, 4]},
            },
        ],
    }


def test_an_edited_struct_in_colour(cli, write, matches_file):
    same = "i8, " * 8
    write("a.ll", f'%"s\x1b[2J" = type {{ {same}i16, i32, i64 }}')
    write("b.ll", f'%"s\x1b[2J" = type {{ {same}float, i8, i32, i64 }}')
    out = cli("diff", "a.ll", "b.ll", "--color", "always")[1]
    assert "\x1b[2J" not in out
    matches_file("tests/unit/snapshots/diff.txt", out.replace("\x1b", "^["))


def test_a_path_named_diff_does_not_shadow_the_command(cli, write):
    write("diff/a.mlir", module(spec("index = 0")))
    write("a.mlir", module(spec("index = 32")))
    write("b.mlir", module(spec("index = 16")))
    status, out, _ = cli("diff", "a.mlir", "b.mlir")
    assert (status, "32 -> 16" in out) == (1, True)
    assert "invalid-width" in cli("check", "diff")[1]


@pytest.mark.parametrize(
    ("side", "said"),
    [
        ("i686-linux-gnu", "did you mean triple:i686-linux-gnu?"),
        ("arm64-apple-macosx11.0", "did you mean triple:arm64-apple-macosx11.0?"),
        ("e-i64:64", "did you mean string:e-i64:64?"),
        ("x86_64-after.log", "No such file or directory"),
    ],
)
def test_a_side_without_its_prefix(cli, side, said):
    status, _, err = cli("diff", "string:e", side)
    assert (status, said in err) == (2, True)


def test_a_scope_changes_with_what_it_inherits_in_a_dump():
    inner = module(spec("index = 32"), body=using("i8, i64"), op="module @inner")
    text = dump(a=module(spec(f"i64 = {dense(64)}"), body=inner), b=module(body=inner))
    # Export reads only the inner spec, so LLVM's layout of the struct stays as it was.
    assert [(change.scope, change.name, change.remark) for change in dllint.diff(text)] == [
        ("module", "i64", None),
        ("module @inner", "i64", "for MLIR's passes only"),
    ]


def test_a_size_includes_the_padding_to_the_aggregate_alignment():
    change = dllint.diff("%s = type { i8, i16 }", "string:a:64", old_path="a.ll")[-1]
    assert (change.old, change.new) == (layout(4, 0, 2), layout(8, 0, 2))
    assert (change.old.padding, change.new.padding) == (1, 5)
    assert [(row.type, row.size) for row in change.new.rows][-2:] == [("i16", 2), (None, 4)]


def system(**properties):
    listed = (f'"{name}" = #dlti.target_device_spec<{text}>' for name, text in properties.items())
    return f"dlti.target_system_spec = #dlti.target_system_spec<{', '.join(listed)}>"


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        ([system(GPU="", CPU='"b" = "x", "a" = 1 : ui32')], {}),
        ([system(CPU='"a" = 2, "b" = "x"', GPU="")], {"CPU/a": ("1", "2")}),
        ([system(CPU='"a" = "1", "b" = "x"', GPU="")], {"CPU/a": ("1", "1")}),
        ([system(CPU='"a" = 1', GPU="")], {"CPU/b": ("x", None)}),
        ([system(CPU='"a" = 1, "b" = "x"')], {"GPU": ("#dlti.target_device_spec<>", None)}),
    ],
)
@pytest.mark.parametrize("depth", [0, 1])
def test_devices(new, changes, depth):
    old = [system(CPU='"a" = 1, "b" = "x"', GPU="")]
    was, now = (module(*each, body=FUNCTION, op="module @m") for each in (old, new))
    if depth:
        was, now = module(body=was), module(body=now)
    assert values(was, now) == values(was, now, at="@m") == values(dump(a=was, b=now)) == changes


def test_devices_vanish_with_their_attribute_or_their_module():
    described = module(system(CPU='"a" = 1'))
    assert values(described, module()) == {"CPU/a": ("1", None)}
    assert values(module(body=described), module()) == {"CPU/a": ("1", None)}
    assert values(described, "string:") == {}


def test_an_inherited_device_is_told_once_or_where_it_is_asked_for():
    inner = module(op="gpu.module @k")
    old, new = (module(system(CPU=f'"a" = {n}'), body=inner) for n in (1, 2))
    assert [each.scope for each in dllint.diff(old, new)] == ["module"]
    assert values(old, new, at="@k") == {"CPU/a": ("1", "2")}


MAPS = [
    ("module attributes {dlti.map = MAP} {}", "dlti.map/a/b"),
    ("#m = MAP\nmodule attributes {acme.tuning = #m} {}", "acme.tuning/a/b"),
    ("module <dlti = MAP> {}", "dlti/a/b"),
    ("module { func.func private @f() attributes {dlti.map = MAP} }", "@f/dlti.map/a/b"),
    ('"func.func"() <{sym_name = "f"}> ({}) {dlti.map = MAP} : () -> ()', "@f/dlti.map/a/b"),
    ("module {}\nacme.op {dlti.map = MAP}", "acme.op/dlti.map/a/b"),
]


@pytest.mark.parametrize(("text", "name"), MAPS)
def test_maps(text, name):
    old, new = (text.replace("MAP", f'#dlti.map<"a" = #dlti.map<"b" = {n}>>') for n in (1, 2))
    assert values(old, new) == {name: ("1", "2")}
    assert values(old, old) == {}


def test_values_that_differ_past_what_is_printed():
    old, new = (f'"a.b" = [{"0, " * 2000}{n}]' for n in (1, 2))
    assert set(values(module(spec(old)), module(spec(new)))) == {"a.b"}
    assert set(values(module(system(CPU=old)), module(system(CPU=new)))) == {"CPU/a.b"}


def test_a_malformed_map_is_trouble():
    text = module('dlti.map = #dlti.map<"a" = >')
    with pytest.raises(dllint.DllintError, match="malformed"):
        dllint.diff(text, text)
    assert dllint.diff(dump(a=module(body=FUNCTION), b=text.replace("{\n", "{\n" + FUNCTION)))


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [
        ("{ i32, float }", "{ float, i32 }", "field 0 was i32 and is f32"),
        ("{ i64, ptr }", "{ i64, ptr addrspace(1) }", "field 1 was ptr and is ptr<1>"),
        ("{ i32, i16 }", "{ i32, i8 }", "field 1 was i16 and is i8"),
        ("{ %a, %b }", "{ %b, %a }", "field 0 was a and is b"),
        ("{ i32 }", "<{ i32 }>", "it is now packed"),
    ],
)
def test_fields_that_change_at_the_same_offsets(cli, write, old, new, remark):
    others = "%a = type { i8 }\n%b = type { i8 }\n"
    paths = write("a.ll", f"{others}%s = type {old}"), write("b.ll", f"{others}%s = type {new}")
    status, out, _ = cli("diff", *paths)
    assert (status, "\n  s: " in out, out.splitlines()[-1].strip()) == (1, True, remark)


@pytest.mark.parametrize("attributes", [[], [string("S64")]])
def test_a_pass_that_edits_a_struct(attributes):
    old, new = (f'llvm.func @f(!llvm.struct<"s", ({each})>)' for each in ("i32", "f32"))
    text = dump(a=module(body=old), b=module(*attributes, body=f"{new}\n{using('i8')}"))
    structs = [each for each in dllint.diff(text) if each.kind == "struct"]
    assert [(each.pass_, each.remark) for each in structs] == [("b", "field 0 was i32 and is f32")]


def cir(members, align=4, head="!cir.struct<", *attributes):
    facts = f"arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, record_align = {align}"
    table = f"cir.record_layouts = {{S = #cir.record_layout<{facts}>}}"
    return module(table, *attributes, body=f'cir.func private @f({head}"S" {{{members}}}>)')


@pytest.mark.parametrize("wrap", [str, lambda text: module(body=text)])
def test_clangir_records(wrap):
    def changes(*new):
        return values(wrap(cir("!cir.bool, !cir.float")), wrap(cir(*new)))

    assert changes("!cir.bool, !cir.float", 4, "!cir.record<struct ") == {}
    assert changes("!cir.bool, !cir.float", 16) == {"S/record_align": ("4", "16")}
    assert changes("!cir.bool, !cir.double") == {"S": (layout(8, 0, 4), layout(16, 0, 8))}
    assert changes("!cir.bool, !cir.int<s, 32>") == {"S": (layout(8, 0, 4), layout(8, 0, 4))}


def test_a_struct_of_unknown_size_is_compared_by_its_fields(cli, write):
    texts = (f'llvm.func @f(!llvm.struct<"s", ({each})>)' for each in ("!a.t", "!a.t, i8"))
    status, out, _ = cli("diff", *map(write, ("a.mlir", "b.mlir"), texts))
    assert status == 1
    assert out.endswith("  s: its size is unknown\n    it has 2 fields, not 1\n")
