"""Puts dllint in front of each FileCheck of a lit suite. See docs/compiler-output.md."""

import shlex
import sys
from typing import Any

from dllint.base.errors import DllintError

__all__ = ["check_output"]

# A pipe that leads to FileCheck, under any path or substitution, or to `not` or `env` before that.
# Two tabs mark a pipe that is done, for suites that set recursiveExpansionLimit.
_PIPE = (
    r"(?<!\t\t)(?<!\|)\|(?=\s*((\S*\b(not|env)|\w+=\S*)\s+){0,8}[^\s|]*\b(FileCheck|filecheck)\b)"
)


def check_output(config: Any, *flags: str) -> None:
    """Make each test fail if dllint has a finding on what the test pipes into FileCheck.

    Call it at the end of lit.cfg.py. `flags` are those of `dllint check`, such as "--target=...".
    """
    if not config.pipefail:
        raise DllintError("dllint.lit: without config.pipefail, a finding would fail no test")
    # Tests of error messages print diagnostics that quote layouts, so `unread-text` is off.
    words = [
        sys.executable,
        "-P",
        "-m",
        "dllint",
        "check",
        "--pass-through",
        "--ignore=unread-text",
    ]
    command = shlex.join([*words, *flags]).replace("%", "%%")
    config.substitutions += [(_PIPE, "| %{dllint}\t\t|"), ("%{dllint}", command)]
