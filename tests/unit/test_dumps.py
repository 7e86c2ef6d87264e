"""Pass dumps: their headers, one finding for each cause, and the pass that lost a layout."""

import pytest

import dllint
from dllint.inputs.dumps import dumps_in
from dllint.syntax.word_search import WordSearch
from tests.helpers import LINUX, X86, check, dense, dump, marked, module, rules, spec, using

SPEC, STRING = spec("index = 32"), f'llvm.data_layout = "{X86}"'
FUNCTION, LOWERED = "func.func private @f()", "llvm.func @f()"


def kernels(*attributes):
    return module(*attributes, body=FUNCTION, op="gpu.module @k")


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("// -----// IR Dump After CSE (cse) //----- //", "cse"),
        ("// -----// IR Dump After CSE (cse) ('func.func' operation: @f) //----- //", "cse"),
        ("// -----// IR Dump After CSEPass: cse //----- //", "cse"),
        ("// -----// IR Dump After Tile: tile{on=a (b)} ('x.y' operation) //----- //", "tile"),
        ("// -----// IR Dump After (anonymous namespace)::X Failed (x-y) //----- //", "x-y"),
        ("// -----// IR Dump After (anonymous namespace)::X () //----- //", "X"),
        ("// -----// IR Dump After Canonicalizer //----- //", "Canonicalizer"),
        ("// *** IR Dump After CSE *** ('module' operation)", "CSE"),
        ("; *** IR Dump After InlinerPass on (f) ***", "InlinerPass"),
        ("; *** IR Dump After 12-SROAPass on [module] ***", "SROAPass"),
        ("*** IR Dump After Expand Atomic instructions (atomic-expand) ***", "atomic-expand"),
        ("*** IR Dump At Start ***", None),
        ("// -----// IR Dump Before CSE (cse) //----- //", None),
    ],
)
def test_headers(header, name):
    ((_, found),) = dumps_in(WordSearch(f"{header}\n; a comment".encode()))
    assert found.last_pass == name


def test_a_fault_is_reported_once_with_its_pass():
    good, bad = module(SPEC), module(spec("index = 0"))
    text = dump(first=good, second=bad, third=bad)
    (found,) = check(text)
    assert [note.message for note in found.notes] == ["first appears after the pass second"]
    assert "(second)" in marked(text, found.notes[0])
    (found,) = check(dump(first=bad, second=bad))
    assert found.notes[0].message == "already in the first dump, after first"


def test_a_dump_before_a_pass_blames_the_pass_before():
    text = dump(first=module(SPEC), second=module(spec("index = 0"))).replace("After", "Before")
    assert check(text)[0].notes[0].message == "first appears after the pass first"


def test_a_second_fault_is_no_repeat_and_no_dump_is_fixed():
    one, two = (module(spec(f"index = 32, index = 32{more}")) for more in ("", ", i8 = 3"))
    found = check(dump(first=one, second=two))
    assert [(each.rule, each.fix) for each in found] == [
        ("duplicate-key", None),
        ("invalid-value", None),
    ]


def test_a_fault_in_the_code_is_known_though_its_values_are_renamed():
    def storing(name, slot):
        return f"""llvm.func @{name}(%v: i64) {{
          %n = llvm.mlir.constant(1 : i32) : i32
          %{slot} = llvm.alloca %n x i32 {{alignment = 8 : i64}} : (i32) -> !llvm.ptr
          llvm.store %v, %{slot} {{alignment = 4 : i64}} : i64, !llvm.ptr
          llvm.return
        }}\n"""

    text = dump(
        first=module(STRING, body=storing("f", 1)),
        second=module(STRING, body=storing("f", 7)),
        third=module(STRING, body=storing("f", 2) + storing("g", 2)),
    )
    blamed = [n.message for each in check(text) for n in each.notes if "first" in n.message]
    assert blamed == [
        "already in the first dump, after first",
        "first appears after the pass third",
    ]


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (module(SPEC, body=FUNCTION), module(body=FUNCTION), "spec"),
        (module(SPEC), module(spec("")), "spec"),
        (module(STRING, LINUX), module(STRING), "target"),
        (module(STRING), module('llvm.data_layout = ""'), "layout string"),
        (module(SPEC, STRING, LINUX), module(), "spec, layout string and target"),
        (module(SPEC, STRING, body=FUNCTION), module(STRING, body=FUNCTION), "spec"),
        (module(SPEC, STRING), module(SPEC), "layout string"),
        (module(STRING, body=kernels(STRING)), module(STRING, body=kernels()), "layout string"),
        (module(body=kernels(SPEC)), kernels(), "spec"),
        (
            module(SPEC, body=FUNCTION),
            '"builtin.module"() ({ "func.func"() <{sym_name = "f"}> ({}) : () -> () }) : () -> ()',
            "spec",
        ),
        # The struct that now lacks a layout is the same cause.
        (
            module(STRING, LINUX, body=using("i8, i64")),
            module(LINUX, body=using("i8, i64")),
            "layout string",
        ),
    ],
)
def test_losses(before, after, lost):
    text = dump(first=before, cse=FUNCTION, rebuild=after, last=after)
    (found,) = check(text)
    assert found.rule == "layout-dropped"
    assert found.message.endswith(f" loses its {lost} in the pass rebuild")
    assert found.notes[0].start.line < found.start.line


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (STRING, ['llvm.data_layout = ""'], "sets an empty layout string"),
        (SPEC, [spec("")], "sets an empty spec"),
        (SPEC, [], "builds a new module"),
    ],
)
def test_the_help_tells_emptied_from_left_out(before, after, said):
    (found,) = check(dump(first=module(before), second=module(*after)))
    assert said in found.help


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (module(SPEC, body=FUNCTION), FUNCTION),
        (module(SPEC, body=kernels()), kernels()),
        (module(SPEC), module(STRING)),
        (module(SPEC, STRING, body=LOWERED), module(STRING, body=LOWERED)),
        (
            module(spec(f"i64 = {dense(64, 64)}"), 'llvm.data_layout = "e-i64:64"'),
            module(spec(f"i64 = {dense(64, 64)}")),
        ),
        (module(SPEC, body=kernels()), module(body=kernels(SPEC))),
        (module(body=kernels(SPEC)), module(SPEC, body=kernels())),
        (module(SPEC, body=FUNCTION), module(body=module(SPEC, body=FUNCTION))),
        (module(body=kernels(SPEC)), module(body="gpu.binary @k []")),
        # An inner module with no name, printed alone, and another program.
        (module(SPEC, body=FUNCTION + "\n" + module(body="x.y @g")), module(body="x.y @g")),
        (module(SPEC, body=FUNCTION), module(body="func.func private @other()")),
    ],
)
def test_what_is_no_loss(before, after):
    assert rules(dump(first=before, second=after, third=after)) == []


def test_a_serialised_inner_module_is_not_taken_for_the_outer():
    outer = "x.y @a\nx.y @b\n"
    inner = module(STRING, body="x.y @f")
    text = dump(one=module(body=outer + inner), two=inner, three=module(body=outer))
    assert rules(text + dump(four=module(body="x.y @f"))) == []


def test_the_next_input_and_pasted_headers_are_no_loss():
    with_, without = module(SPEC, body=FUNCTION), module(body=FUNCTION)
    assert rules(dump(a=with_, b=with_) + dump(a=without, b=without)) == []
    assert rules("// RUN: opt %s --split-input-file\n" + dump(a=with_, b=without)) == []
    assert rules(f"```mlir\n{dump(a=with_, b=without)}```\n", "notes.md") == []


def test_a_pass_that_runs_twice_does_not_start_another_input():
    with_, without = module(SPEC, body=FUNCTION), module(body=FUNCTION)
    text = dump(clean=with_, rebuild=with_) + dump(clean=without)
    assert check(text)[0].message.endswith("in the pass clean")
    assert check(text.replace("After", "Before"))[0].message.endswith("in the pass rebuild")


def test_a_pass_on_another_op_is_not_blamed():
    first, last = (module(body=kernels(*each)) for each in ([SPEC], []))
    text = dump(outer=first, rebuild=kernels(SPEC), other=FUNCTION, last=last)
    text = text.replace("After", "Before")
    (found,) = check(text)
    assert found.message.endswith("in the pass rebuild")
    assert found.notes[-1].message.endswith("after the pass rebuild")
    assert [each.pass_ for each in dllint.diff(text)] == ["rebuild"]


def test_a_pass_that_was_not_printed_is_not_named():
    later = dump(late=module(body=FUNCTION)).replace("After", "Before")
    (found,) = check(dump(early=module(SPEC, body=FUNCTION)) + later)
    assert found.message.endswith("in a pass")


def test_the_tools_output_is_the_last_dump():
    with_, without = module(SPEC, body=FUNCTION), module(body=FUNCTION)
    text = dump(first=with_, rebuild=with_).replace("After", "Before") + "\n"
    (found,) = check(f"{text}#map = affine_map<() -> ()>\n{without}")
    assert found.message.endswith("in the pass rebuild")
    assert (
        dllint.query(text + module(spec("index = 16"), body=FUNCTION), "index").types[0].bits == 16
    )
    assert [each.repeats for each in dllint.show(text + with_)] == [2]
    assert rules(f"{text}{without}\n// -----\n{with_}") == []


def test_the_output_of_opt_is_the_last_dump():
    code, header = "define void @f() {\n  ret void\n}\n", f'target datalayout = "{X86}"\n'
    text = f"; *** IR Dump Before SplitPass on [module] ***\n; ModuleID = 'a'\n{header}{code}"
    (found,) = check(f"{text}; ModuleID = 'a'\n{code}", "dump.txt")
    assert found.message.endswith("in the pass SplitPass")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_messages_between_dumps_are_no_ir(line_end):
    opening = f"module attributes {{{SPEC}}} {{\n"
    remark = f"a.mlir:1:1: remark: hm\n{opening}^\na.mlir:1:1: note: see current operation:\n"
    remark += f'"builtin.module"() ({{\n}}) {{{SPEC}}} : () -> ()\n'
    printed = dump(first=f"{opening}}}\n\n")
    text = f"{remark}{printed}digraph G {{\n  compound = true;\n}}\n{printed}{remark}"
    assert rules(text.replace("\n", line_end)) == []
    with_output = f"{text}{opening.replace('32', '0')}}}\n\n{remark}"
    assert rules(with_output.replace("\n", line_end)) == ["invalid-width"]


def test_a_pass_that_has_kept_the_layout_is_on_another_input():
    with_, without = module(SPEC, body=FUNCTION), module(body=FUNCTION)
    assert rules(dump(cse=with_, lower=with_) + dump(lower=without)) == []


def test_an_elided_value_is_unread_in_a_dump_and_invalid_outside():
    elided = "dense_resource<__elided__> : vector<2xi64>"
    text = module(spec(f"i64 = {elided}, i32 = {elided}"))
    (found,) = check(dump(first=text, second=text) + f"\n{text}")
    assert (found.rule, found.message) == (
        "unread-text",
        "i64 was not checked: the printer elided its value",
    )
    assert rules(text) == ["invalid-value"] * 2
    assert all("-if-larger at 4 or more" in each.help for each in [found, *check(text)])


def test_an_elided_constant_hides_no_layout():
    constant = "%0 = arith.constant dense_resource<__elided__> : vector<8xi64>"
    assert rules(dump(first=module(SPEC, body=constant))) == []


def test_a_string_that_leaves_only_its_target_is_a_change():
    text = dump(first=module(STRING, LINUX), rebuild=module('llvm.data_layout = ""', LINUX))
    assert [(each.pass_, each.name) for each in dllint.diff(text)] == [("rebuild", "layout")]


def test_dumps_of_llvm_ir():
    code, header = "define void @f() {\n  ret void\n}\n", f'target datalayout = "{X86}"\n'
    text = (
        f"*** IR Dump At Start ***\n; ModuleID = 'a'\n{header}{code}"
        f"*** IR Dump After SROAPass on f ***\n{code}"
        "*** IR Dump After DCEPass on [module] omitted because no change ***\n"
        f"*** IR Dump After SplitPass on [module] ***\n; ModuleID = 'a'\n{code}"
        '# *** IR Dump After X (x) ***:\ntarget datalayout = "no"\n'
    )
    (found,) = check(text, "dump.txt")
    assert found.message == "module loses its layout string in the pass SplitPass"
    assert "SplitPass" in marked(text, found)


def nested(bits):
    return module(spec(f"i32 = {dense(bits)}"), body=FUNCTION, op="module @inner")


PIPELINE = dump(
    first=module(SPEC, body=module(body=FUNCTION, op="module @inner")),
    inner=nested(64),
    function=FUNCTION,
    last=module(spec("index = 16"), body=LOWERED),
    late=LOWERED,
)


@pytest.mark.parametrize(
    ("at", "name", "bits"),
    [
        (None, "last", 16),
        ("@f", "last", 16),
        ("@inner", "first", 32),
        (PIPELINE[: PIPELINE.index("(inner)")].count("\n") + 3, "inner", 32),
        (PIPELINE[: PIPELINE.index("(function)")].count("\n") + 2, "first", 32),
    ],
)
def test_a_query_says_which_dump_it_answered_from(at, name, bits):
    answers = dllint.query(PIPELINE, ["index"], at=at)
    assert (answers.pass_, answers.types[0].bits) == (name, bits)
    assert "index = " in PIPELINE.splitlines()[answers.types[0].decided_by[-1].line - 1]
