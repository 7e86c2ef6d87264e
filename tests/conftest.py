import os

import pytest

from dllint.cli import main
from tests.helpers import ROOT, USERS_VARIABLES


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Runs the command in this process, in an empty folder: (status, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)
    for name in USERS_VARIABLES:
        monkeypatch.delenv(name, raising=False)

    def invoke(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return status, out.decode(errors="surrogateescape"), err.decode()

    return invoke


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def matches_file():
    """Compares text with a stored file. DLLINT_TEST_UPDATE=1 rewrites the file first."""

    def compare(name, text):
        path = ROOT / name
        if os.environ.get("DLLINT_TEST_UPDATE"):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        stored = path.read_text(encoding="utf-8") if path.exists() else None
        assert text == stored, "to accept, set DLLINT_TEST_UPDATE=1"

    return compare
