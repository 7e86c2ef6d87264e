"""What must hold for any bytes. The fuzzer and the property tests both drive these."""

from contextlib import suppress
from functools import cache
from itertools import pairwise

import dllint
from dllint.base.limits import LimitError
from dllint.base.source import decode, encode
from dllint.check.results import check_data
from dllint.facts.llvm.string import parse_string
from tests.helpers import settings


@cache
def _every_rule(release):
    return settings(select=["all"], mlir_version=release)


def check_any_bytes(data, path="fuzz.mlir"):
    """Nothing but a limit stops a check, and every span lies inside the file."""
    release = (22, 22, 19, 16)[len(data) % 4]
    try:
        result = check_data(data, path, _every_rule(release))
    except LimitError:
        return []
    assert all("limit" in failure for failure in result.failures), (result.failures, data)
    for diagnostic in result.diagnostics:
        edits = diagnostic.fix.edits if diagnostic.fix else ()
        for item in (diagnostic, *diagnostic.notes, *edits):
            assert 0 <= item.start.offset <= item.end.offset <= len(data), (diagnostic, data)
        assert all(first.end.offset <= second.start.offset for first, second in pairwise(edits)), (
            data
        )
        assert diagnostic.message.isprintable()
    return result.diagnostics


def skimmer(data):
    check_any_bytes(data)
    with suppress(dllint.DllintError):
        dllint.show(data)


def mlir_ops(data):
    slot = b"%n = llvm.mlir.constant(1 : i32) : i32 %6 = llvm.alloca %n x i8 : (i32) -> !llvm.ptr"
    check_any_bytes(b"llvm.func @fuzzed() {\n%s\n%s" % (slot, data))


def llvm_ops(data):
    header = (
        b"%pair = type {i8, i64}\n@t = global i8 0\ndefine void @fuzzed() {\n%slot = alloca i8\n"
    )
    check_any_bytes(header + data, "fuzz.ll")


def attribute(data):
    text = b"#a = 8\n!t = i8\nmodule attributes {dlti.dl_spec = #dlti.dl_spec<%s>} {}" % data
    check_any_bytes(text)
    with suppress(dllint.DllintError):
        dllint.query(text, ["index", "struct<(i8, ptr, f80)>", decode(data)])
        dllint.convert("string", text=text)


def string(data):
    with suppress(LimitError):
        parsed = parse_string(decode(data), 22)
        if parsed.is_valid:  # printing and reading back gives the same layout
            assert parse_string(str(parsed.layout), 22).layout.stated == parsed.layout.stated
            check_any_bytes(encode(dllint.convert("spec", string=decode(data)).text))
    header = (
        b'target triple = "x86_64-linux"\n%%S = type {i8, i64}\ntarget datalayout = "%s"' % data
    )
    check_any_bytes(header, "fuzz.ll")
