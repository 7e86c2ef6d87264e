"""The workflows and the Action, as far as they can be tried without a hosted runner."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.helpers import DMA_PLUGIN, ROOT, dma, nest, tool

WORKFLOWS = ["samples/ci/github.yml", "samples/ci/github-sarif.yml"]


def succeeds(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_actionlint():
    succeeds(tool("actionlint"), *WORKFLOWS)


@pytest.mark.parametrize(
    ("schema", "files"),
    [
        ("github-workflows", WORKFLOWS),
        ("github-actions", ["action.yml"]),
        ("gitlab-ci", ["samples/ci/gitlab-ci.yml"]),
    ],
)
def test_schemas(schema, files):
    succeeds(tool("check-jsonschema"), "--builtin-schema", f"vendor.{schema}", *files)


def test_the_published_schema_takes_the_sample_settings():
    succeeds(
        tool("check-jsonschema"),
        "--schemafile",
        "docs/dllint.schema.json",
        "samples/out-of-tree/dllint.toml",
        "samples/out-of-tree/plugin/dllint.toml",
    )


@pytest.mark.package_index
def test_the_actions_steps(repository, write, tmp_path):
    project = write("project/my dir/a.mlir", nest("index = 0")).parent.parent
    action = yaml.safe_load((repository / "action.yml").read_text())
    install, check = action["runs"]["steps"]
    runner = {**os.environ, "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(repository)}

    def step(definition, **inputs):
        inputs = {"allow-plugins": action["inputs"]["allow-plugins"]["default"], **inputs}
        variables = {
            name: inputs[text.strip("${} ").removeprefix("inputs.")]
            for name, text in definition["env"].items()
        }
        command = [tool("bash"), "-eo", "pipefail", "-c", definition["run"]]
        return subprocess.run(
            command, cwd=project, env=runner | variables, capture_output=True, text=True
        )

    assert step(install, python=sys.executable).returncode == 0
    annotated = step(check, paths="my dir\n", args="")
    assert annotated.returncode == 1
    assert annotated.stdout.startswith("::error file=my dir/a.mlir,line=1,")
    assert step(check, paths=".", args="--format sarif --output r.sarif").returncode == 1
    assert len(json.loads((project / "r.sarif").read_text())["runs"][0]["results"]) == 1
    assert step(check, paths=".", args="--write-baseline base.json").returncode == 0
    write("project/dllint.toml", 'baseline = "base.json"')
    assert step(check, paths=".", args="").returncode == 0

    write("project/dllint.toml", 'plugins = ["rules.py"]')
    write("project/rules.py", DMA_PLUGIN)
    write("project/dma.mlir", dma(4))
    assert step(check, paths="dma.mlir", args="").returncode == 2
    allowed = step(check, paths="dma.mlir", args="", **{"allow-plugins": "true"})
    assert (allowed.returncode, "title=npu/dma-alignment" in allowed.stdout) == (1, True)
