"""What the Python API takes and gives, whichever function it is."""

import io
from pathlib import Path

import llvmlite.binding
import llvmlite.ir
import pytest

import dllint
from tests.helpers import nest


class Printable:
    """Like the modules and types of MLIR's bindings and of xDSL, some of which are iterable."""

    def __init__(self, text):
        self.text = text

    def __str__(self):
        return self.text

    def __eq__(self, other):
        raise TypeError("it compares only with its own kind")

    def __iter__(self):
        return iter([])

    def __len__(self):
        return 0


def test_modules_and_types_go_in_through_str():
    module, index = Printable(nest("index = 32")), Printable("index")
    assert len(dllint.check_text(Printable(nest("index = 0")))) == 1
    for questions in (index, [index], "index"):
        assert [each.bits for each in dllint.query(module, questions).types] == [32]
    assert dllint.show(module)[0].symbol == "@m0"
    assert [each.new for each in dllint.diff(module, Printable(nest("index = 8")))] == ["8"]
    assert "index = 32" in dllint.convert("spec", text=module).text


@pytest.mark.parametrize("thing", [None, Path("a.mlir"), io.StringIO("module {}"), ["module {}"]])
def test_what_prints_no_ir_is_refused(thing):
    with pytest.raises(TypeError, match="expected text"):
        dllint.check_text(thing)


def test_a_diagnostic_prints_as_its_concise_line(cli, write):
    found = dllint.check_paths([write("a.mlir", nest("index = 0")).name]).diagnostics
    line = cli("--format", "concise", "a.mlir")[1].rstrip()
    assert (str(found[0]), repr(found)) == (line, f"(<{line}>,)")


def test_the_public_api_is_importable():
    assert all(getattr(dllint, name) for name in dllint.__all__)


def test_check_paths(write, tmp_path):
    write("a.mlir", nest("index = 0"))
    report = dllint.check_paths([tmp_path, tmp_path / "gone.mlir"])
    assert (report.files, [each.rule for each in report.diagnostics]) == (1, ["invalid-width"])
    assert report.failures == (f"{tmp_path / 'gone.mlir'}: No such file or directory",)


@pytest.mark.parametrize("path", ["a.mlir", "my files/a (1).ll", "out/dump", r"C:\ir\a", "dump"])
def test_a_path_as_a_str_is_refused(cli, write, path):
    write("dump", nest("index = 0"))
    for function in (dllint.check_text, dllint.query, dllint.show):
        with pytest.raises(TypeError, match="got the path"):
            function(path)
    with pytest.raises(dllint.DllintError, match="is no IR"):
        dllint.diff(path, "string:e")


@pytest.mark.parametrize("text", ["", "// a.mlir", "; a.ll", "module {} // a.mlir", "llvm.return"])
def test_short_ir_is_no_path(text):
    assert dllint.check_text(text) == []


def test_llvmlite():
    module = llvmlite.ir.Module()
    module.data_layout = "e-p:32:4"
    assert [each.rule for each in dllint.check_text(module)] == ["invalid-layout-string"]
    module.data_layout = "e-i64:64"
    pair = llvmlite.ir.LiteralStructType([llvmlite.ir.IntType(8), llvmlite.ir.IntType(64)])
    for each in (module, llvmlite.binding.parse_assembly(str(module))):
        assert dllint.query(each, pair).types[0].size == 16


def test_a_lone_surrogate_is_a_clear_error():
    with pytest.raises(dllint.DllintError, match="character 4 is a lone surrogate"):
        dllint.check_text("// \ud800")
