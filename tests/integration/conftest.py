import shutil
import subprocess

import pytest

from tests.helpers import ROOT, tool

SHIPPED = [
    "dllint",
    "rules",
    "samples",
    "tests",
    "pyproject.toml",
    "README.md",
    ".pre-commit-hooks.yaml",
    "action.yml",
]


@pytest.fixture
def git():
    def run_git(folder, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = [tool("git"), *identity, "-c", "commit.gpgsign=false", *arguments]
        return subprocess.run(
            command, cwd=folder, check=True, capture_output=True, text=True
        ).stdout

    return run_git


@pytest.fixture
def repository(tmp_path, git):
    """This project as it stands in the working tree, committed to a new repository."""
    copy = tmp_path / "dllint-repository"
    copy.mkdir()
    for name in SHIPPED:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, copy)
    git(copy, "init")
    git(copy, "add", ".")
    git(copy, "commit", "-m", "Snapshot")
    return copy
