"""The `@rule` decorator, which declares dllint's own rules and those of plugins alike."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args

from dllint.base.source import encode
from dllint.ir.readers import word_of
from dllint.lint.findings import Finding
from dllint.settings.declared_rules import DECLARED_RULES, DeclaredRule, Per, Severity

_Check = TypeVar("_Check", bound=Callable[[Any], Iterable[Finding] | None])


def rule(
    name: str,
    *,
    ops: Iterable[str] = (),
    keys: Iterable[str] = (),
    severity: Severity | None = None,
    per: Per = "scope",
    triggers: Iterable[str] = (),
    runs_last: bool = False,
    checks_xfail: bool = False,
) -> Callable[[_Check], _Check]:
    """Declare a function that takes a `Scope` and yields `Finding`s as a rule.

    The function is called for each scope of a text that has one of the `ops` or `keys`. With
    neither, it runs on every file. `severity` is "warning" or "error". Without it, a rule is a
    warning, unless it is in the group `verifier`.

    The other arguments are for dllint's own rules, and may change in any release:

    per: With "document", the function takes the internal `Document` of each text. With "program",
        it takes each linked `Program`. One rule may have a function of each kind.
    triggers: More words that make the rule run, wherever they stand in the text.
    runs_last: The rule runs after the others, and sees which suppressions they used.
    checks_xfail: The rule runs on lit tests that are marked XFAIL, too.
    """
    if not isinstance(name, str) or any(isinstance(words, str) for words in (ops, keys, triggers)):
        raise TypeError('write @rule("npu/name", ops=["npu.op"], keys=["npu.key"]), with lists')
    if severity not in (None, *get_args(Severity)):
        raise ValueError(f'severity is {severity!r}, but must be "warning" or "error"')
    words = (*map(word_of, ops), *map(_key_trigger, keys), *map(encode, triggers))
    if not all(words):  # Every text has the empty word.
        words = ()
    caller = sys._getframe(1)
    place = caller.f_globals.get("__name__", ""), caller.f_code.co_filename, caller.f_lineno

    def declare(function: _Check) -> _Check:
        DECLARED_RULES.append(
            DeclaredRule(name, function, per, words, severity, runs_last, checks_xfail, *place)
        )
        return function

    return declare


def _key_trigger(key: str) -> bytes:
    """Return a key up to its parameters or odd characters, which have several spellings."""
    return encode(re.split(r"[^\w.!-]", key, flags=re.ASCII)[0])
