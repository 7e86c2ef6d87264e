"""A comment changes no finding, whichever of the IR's own words it holds."""

import pytest

import dllint
from dllint.check import registry
from tests.helpers import EXAMPLE_FLAGS, ROOT, X86, module, settings

KEYWORDS = (
    "private internal weak linkonce common external extern_weak linkage sym_visibility alias "
    "lifetime llvm.intr.lifetime.start byval sret align 64 alignment = 64 volatile inbounds "
    "alloca load store call define declare ret br unreachable llvm.func func.func gpu.module "
    "llvm.emit_c_interface module { } %0 %p %slot @f @g ^bb1 loc(#loc) !dbg !0"
)
COMMENT_MARKS = {".mlir": "//", ".cir": "//", ".ll": ";"}
LAYOUT = f'llvm.data_layout = "{X86}"'

GLOBAL_OF_TWO_SIZES = {
    "definition.mlir": module(
        LAYOUT, body="llvm.mlir.global external @g(0 : i32) {alignment = 4} : i32"
    ),
    "user.ll": f'target datalayout = "{X86}"\n@g = external global i64, align 8\n',
}
ALIGNMENT_TESTED_AT_RUN_TIME = {
    "guarded.mlir": module(
        LAYOUT,
        body="""llvm.func @f(%aligned: i1) {
          %one = llvm.mlir.constant(1 : i32) : i32
          %slot = llvm.alloca %one x i128 {alignment = 4} : (i32) -> !llvm.ptr
          %address = llvm.ptrtoint %slot : !llvm.ptr to i64
          llvm.cond_br %aligned, ^fast, ^done
        ^fast:
          %wide = llvm.load %slot {alignment = 16} : !llvm.ptr -> i128
          llvm.br ^done
        ^done:
          llvm.return
        }""",
    )
}


SHORT_DESCRIPTOR = """declare i64 @_mlir_ciface_length(ptr)
define i64 @f() {
  %view = alloca { ptr, ptr, i32, [1 x i32], [1 x i32] }
  %length = call i64 @_mlir_ciface_length(ptr %view)
  ret i64 %length
}"""


def files_in(folder):
    paths = sorted((ROOT / "samples" / folder).iterdir())
    return {path.name: path.read_text() for path in paths if path.suffix in COMMENT_MARKS}


def findings(write, files, comment, *, link, **flags):
    paths = []
    for name, text in files.items():
        mark = COMMENT_MARKS[name[name.rindex(".") :]]
        # A comment of dllint's or a dump's own means something, so it is left as it is.
        lines = [
            line if mark in line or not comment else f"{line} {mark} {comment}"
            for line in text.splitlines()
        ]
        paths.append(write(name, "\n".join(lines) + "\n"))
    report = dllint.check_paths(paths, settings=settings(**flags), link=link)
    assert not report.failures
    return [
        (found.path, found.start.line, found.start.column, found.rule, found.message)
        for found in report.diagnostics
    ]


@pytest.mark.parametrize(
    ("files", "link", "is_faulty"),
    [
        (files_in("bad"), False, True),
        (files_in("good"), False, False),
        (files_in("link") | {"caller.ll": SHORT_DESCRIPTOR}, True, True),
        (GLOBAL_OF_TWO_SIZES, True, True),
        (ALIGNMENT_TESTED_AT_RUN_TIME, False, False),
    ],
)
def test_keywords_on_every_line_change_nothing(write, files, link, is_faulty):
    plain = findings(write, files, "", link=link)
    assert bool(plain) == is_faulty
    assert findings(write, files, KEYWORDS, link=link) == plain


@pytest.mark.parametrize(
    "rule",
    [rule for rule in registry.load_all() if rule.example_name.endswith((".mlir", ".ll"))],
    ids=lambda rule: rule.name,
)
def test_keywords_change_nothing_in_a_rules_examples(write, rule):
    flags = {"link": False, "extend_select": [rule.name], **EXAMPLE_FLAGS.get(rule.name, {})}
    for example in rule.examples():
        files = {rule.example_name: example}
        assert findings(write, files, KEYWORDS, **flags) == findings(write, files, "", **flags)
