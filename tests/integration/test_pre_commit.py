"""The hooks, under the real pre-commit."""

import os
import subprocess

import pytest

from tests.helpers import DMA_PLUGIN, ROOT, dma, nest, run, tool
from tests.unit.test_link import descriptor, passing

CONFIG = """
repos:
  - repo: {repository}
    rev: {revision}
    hooks:
      - id: dllint
      - id: dllint-fix
      - id: dllint-sources
"""


@pytest.mark.package_index
def test_hooks(repository, git, write, tmp_path):
    revision = git(repository, "rev-parse", "HEAD").strip()
    project = write(
        "project/.pre-commit-config.yaml", CONFIG.format(repository=repository, revision=revision)
    ).parent
    write("project/dllint.toml", 'exclude = ["vendor/"]')
    write("project/good.mlir", nest("index = 32"))
    write("project/vendor/bad.mlir", nest("index = 0"))
    repeated = write("project/with space.mlir", nest("index = 32, index = 32"))
    write("project/lib/target.cpp", (ROOT / "samples/bad/target.cpp").read_text())
    git(project, "init")
    git(project, "add", ".")

    def hook(name, *files):
        command = [tool("pre-commit"), "run", name, "--verbose", "--files", *files]
        variables = {**os.environ, "PRE_COMMIT_HOME": str(tmp_path / "cache")}
        return subprocess.run(command, cwd=project, env=variables, capture_output=True, text=True)

    good = hook("dllint", "good.mlir", "vendor/bad.mlir")
    assert good.returncode == 0, good.stdout
    assert good.stdout.splitlines()[-1].startswith("- duration")  # dllint itself printed nothing
    assert hook("dllint", "vendor/bad.mlir").returncode == 0

    bad = hook("dllint", "good.mlir", repeated.name)
    assert bad.returncode == 1
    assert "with space.mlir:1:" in bad.stdout

    assert "files were modified" in hook("dllint-fix", repeated.name).stdout
    assert repeated.read_text() == nest("index = 32")
    assert hook("dllint", repeated.name).returncode == 0

    assert hook("dllint", "lib/target.cpp").returncode == 0  # as before there were sources
    assert "[outdated-alignment]" in hook("dllint-sources", "lib/target.cpp", "good.mlir").stdout

    old = write("project/tests/old.mlir", nest("index = 0, i8 = dense<8> : vector<2xi32>"))
    write("project/dllint.toml", 'baseline = "dllint-baseline.json"')
    assert run("tests", "--write-baseline", "dllint-baseline.json", cwd=project).returncode == 0
    old.write_text("// One more comment.\n" + old.read_text())
    git(project, "add", ".")
    for name in ("dllint", "dllint-fix"):
        passed = hook(name, "tests/old.mlir")
        assert (passed.returncode, "The baseline hid 2 findings." in passed.stdout) == (0, True)
    old.write_text(old.read_text() + nest("index = -1"))
    failed = hook("dllint", "tests/old.mlir")
    assert (failed.returncode, failed.stdout.count(": error: ")) == (1, 1)
    assert "width -1" in failed.stdout

    write("project/dllint.toml", '[[programs]]\npaths = ["kernel.mlir", "caller.ll"]')
    write("project/kernel.mlir", (ROOT / "samples/link/kernel.mlir").read_text())
    caller = passing(descriptor("i32")).replace("@g", "@_mlir_ciface_length")
    write("project/caller.ll", caller.replace(", i1 %c)\n", ")\n").replace(", i1)", ")"))
    assert hook("dllint", "kernel.mlir").stdout.count("[link-struct-mismatch]") == 1

    write("project/dllint.toml", 'plugins = ["tools/rules.py"]')
    write("project/tools/rules.py", DMA_PLUGIN)
    write("project/dma.mlir", dma(4))
    refused = hook("dllint", "dma.mlir").stdout
    assert ("exit code: 2" in refused, "give --allow-plugins" in refused) == (True, True)
    config = project / ".pre-commit-config.yaml"
    config.write_text(
        config.read_text().replace("dllint\n", "dllint\n        args: [--allow-plugins]\n")
    )
    allowed = hook("dllint", "dma.mlir").stdout
    assert ("exit code: 1" in allowed, "16 bytes aligned to 4" in allowed) == (True, True)
