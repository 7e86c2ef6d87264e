"""dllint works when installed away from its checkout."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.helpers import ROOT


@pytest.mark.package_index
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install(source, repository, tmp_path):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, repository]
        subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(requirement).namelist()
        assert {name.partition("/")[0] for name in names if "dist-info" not in name} == {"dllint"}
        assert "dllint/py.typed" in names
    environment = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        environment,
        "install",
        "--quiet",
        "--no-compile",
    ]
    subprocess.run([*pip, requirement], check=True, capture_output=True)

    def installed(*arguments):
        command = [environment / "bin/dllint", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )

    done = installed("check", ROOT / "samples/bad")
    assert (done.returncode, done.stderr) == (1, "")
    assert all(
        f"[{rule}]" in done.stdout
        for rule in ("nested-conflict", "ambiguous-key", "missing-layout")
    )
    without_extra = installed("server")
    assert without_extra.returncode == 2
    assert "dllint[lsp]" in without_extra.stderr
    subprocess.run([*pip[:5], "uninstall", "--yes", "dllint"], check=True, capture_output=True)
    assert list(environment.rglob("*dllint*")) == []


@pytest.mark.package_index
def test_the_readmes_commands_in_order(repository):
    lint, test = re.findall(r"(?s)```sh\n(.*?)```", (repository / "README.md").read_text())
    # One quick test stands for all, which include this one.
    variables = {**os.environ, "PYTEST_ADDOPTS": "-n0 tests/cli/test_check.py::test_version"}
    variables["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), variables["PATH"]])

    def shell(command):
        options = {"cwd": repository, "env": variables, "capture_output": True, "text": True}
        return subprocess.run(command, shell=True, **options)

    assert "[nested-conflict]" in shell(lint).stdout
    assert "1 passed" in shell(test).stdout
    assert shell(".venv/bin/dllint --version").stdout.startswith("dllint ")
    assert "[nested-conflict]" in shell(".venv/bin/dllint samples/bad").stdout
