"""The way forward from MLIR 19: `--fix` gives a file that MLIR 22 takes."""

import subprocess

import pytest

from tests.helpers import check, module, spec, tool

PTR_SPEC = "#ptr.spec<size = 32, abi = 32, preferred = 32>"


def string(text):
    return module(f'llvm.data_layout = "{text}"')


def entry(key):
    return module(spec(f"#dlti.dl_entry<{key}, {PTR_SPEC}>"))


STEPS = [
    (string("e-S0-i64:64"), string("e-i64:64")),
    (string("S0-Fi0-e"), string("e")),
    (string("S0"), string("")),
    (string("e-i64:64:64:64-p:32:32:32:32:32"), string("e-i64:64-p:32:32")),
    (string("E1-S128:8-i8:8:0"), string("E-S128-i8:8")),
    (entry("!ptr.ptr"), entry("!ptr.ptr<#ptr.generic_space>")),
    (entry("!ptr.ptr<5>"), entry("!ptr.ptr<#llvm.address_space<5>>")),
]


@pytest.mark.parametrize(("old", "new"), STEPS)
def test_the_fix(cli, write, old, new):
    path = write("a.mlir", old)
    assert cli(path, "--select", "verifier", "--mlir-version", 19)[0] == 0
    assert cli(path, "--select", "verifier", "--fix")[0] == 0
    assert path.read_text() == new


@pytest.mark.parametrize(("old", "new"), STEPS)
def test_the_real_tools_agree(old, new):
    def takes(release, text):
        command = [tool(f"mlir-opt-{release}")]
        return subprocess.run(command, input=text.encode(), capture_output=True).returncode == 0

    assert (takes(19, old), takes(22, old), takes(22, new)) == (True, False, True)


@pytest.mark.parametrize(("old", "new"), STEPS[-2:])
def test_pointers_go_back_too(cli, write, old, new):
    path = write("a.mlir", new)
    cli(path, "--fix", "--mlir-version", 19)
    assert path.read_text() == old


def test_the_help_says_what_to_do():
    assert check(string("e-S0"))[0].help.startswith("remove it, since it sets nothing; only MLIR")
    assert check(string("e-i64:64:64:64"))[0].help.startswith("write i64:64; only MLIR 16 to 19")


def test_no_safe_fix_changes_the_layout():
    assert not check(string("S128-S0"), select=["verifier"])[0].fix.safe
    assert check(string(r"\65-S0"))[0].fix is None
