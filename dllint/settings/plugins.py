"""Runs a project's plugins, and collects the rules that they declare."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from types import ModuleType

from dllint.base.errors import DllintError
from dllint.base.wording import clip
from dllint.settings.declared_rules import DECLARED_RULES, DeclaredRule

_NAME = r"[\w.-]+(/[\w.-]+)+"  # what a flag and a suppression comment can hold


def load(paths: list[str]) -> dict[str, DeclaredRule]:
    """Run the plugins, and return their rules by name. Call this only with the user's consent."""
    rules: dict[str, DeclaredRule] = {}
    for path in dict.fromkeys(map(os.path.abspath, paths)):
        try:
            with open(path, "rb") as file:
                source = file.read()
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise DllintError(f"{path}: cannot read the plugin: {reason}") from None
        for rule in _rules_of(path, source):
            place = f"{rule.path}:{rule.line}"
            if not re.fullmatch(_NAME, rule.name):
                raise DllintError(
                    f"{place}: a plugin's rule needs a name with a slash, such as "
                    f"'npu/dma-alignment'; found {clip(rule.name)!r}"
                )
            if rule.per != "scope":
                raise DllintError(f"{place}: a plugin's rule takes a scope; remove per=")
            if (first := rules.setdefault(rule.name, rule)) is not rule:
                raise DllintError(
                    f"{place}: the rule {rule.name} is already defined at {first.path}:{first.line}"
                )
    return rules


@lru_cache(maxsize=64)  # the server reads the settings at every edit
def _rules_of(path: str, source: bytes) -> list[DeclaredRule]:
    """Return the rules that a plugin declares, and those that it imports from another."""
    module, before = ModuleType(f"<plugin {path}>"), len(DECLARED_RULES)
    module.__file__ = path
    sys.modules[module.__name__] = module  # where dataclasses and Pydantic look a class up
    with blaming(path, 1, "the plugin"):
        exec(compile(source, path, "exec"), vars(module))
    held = {id(var) for var in vars(module).values()}
    imported = [rule for rule in DECLARED_RULES[:before] if id(rule.function) in held]
    rules = [rule for rule in imported + DECLARED_RULES[before:] if not rule.is_shipped]
    if not rules:
        raise DllintError(f"{path}:1: the plugin defines no rule; mark a function with @rule")
    return rules


@contextmanager
def blaming(path: str, line: int, what: str) -> Iterator[None]:
    """Turns what a plugin raises into an error at its innermost line in the file, else at `line`.

    What it prints goes to standard error, as standard output carries a report or a protocol.
    """
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # `sys.exit(0)` must not pass the run
        from traceback import walk_tb

        frames = walk_tb(error.__traceback__)
        line = [line, *(at for frame, at in frames if frame.f_code.co_filename == path)][-1]
        text = str(error)
        if isinstance(error, SyntaxError) and error.filename == path:
            line, text = error.lineno or line, error.msg
        reason = f"{type(error).__name__}: {clip(text, 300)}" if text else type(error).__name__
        raise DllintError(f"{path}:{line}: {what} raised {reason}") from None
