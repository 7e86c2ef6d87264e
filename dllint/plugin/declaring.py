"""Makes a rule of a function that takes a scope."""

import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from inspect import getdoc
from typing import TypeVar

from dllint import lint
from dllint.base.source import encode
from dllint.ir.mlir.table import SHORT_NAME_OF
from dllint.plugin.results import Finding, translated
from dllint.plugin.views import Scope, scopes_of
from dllint.settings import plugins

_Check = Callable[[Scope], Iterable[Finding] | None]
_C = TypeVar("_C", bound=_Check)


def rule(name: str, *, ops: Iterable[str] = (), keys: Iterable[str] = ()) -> Callable[[_C], _C]:
    """The function is called for each scope of a text that has one of the ops or the keys.

    With neither, it runs on every file. Its docstring is the rule's page.
    """
    if not isinstance(name, str) or isinstance(ops, str) or isinstance(keys, str):
        raise TypeError('write @rule("npu/name", ops=["npu.op"], keys=["npu.key"]), with lists')
    words = (*map(_op_trigger, ops), *map(_key_trigger, keys))
    caller = sys._getframe(1)
    place = caller.f_code.co_filename, caller.f_lineno

    def declare(function: _C) -> _C:
        page, check = getdoc(function) or "", partial(_findings, function)
        triggers = words if all(words) else ()
        plugins.declared.append(plugins.DeclaredRule(name, function, triggers, page, check, *place))
        return function

    return declare


def _op_trigger(name: str) -> bytes:
    """None for the LLVM dialect, whose ops LLVM IR spells in its own words."""
    return b"" if name.startswith("llvm.") else SHORT_NAME_OF.get(name, encode(name))


def _key_trigger(key: str) -> bytes:
    """A type's parameters have several spellings, and a string may have escapes."""
    return encode(re.split(r"[^\w.!-]", key, flags=re.ASCII)[0])


def _findings(function: _Check, document: lint.Document) -> Iterator[lint.Finding]:
    for scope in document.derived(scopes_of):
        results = function(scope) or ()
        for result in results:
            try:
                finding = translated(result, document)
            except (TypeError, ValueError) as error:
                if isinstance(results, Generator):
                    results.throw(error)  # so that it has the line of the `yield`
                raise
            yield finding
