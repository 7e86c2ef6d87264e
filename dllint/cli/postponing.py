"""Postpones the standard modules that Lark and Pydantic import, but never use for dllint.

They take about a seventh of the time of a run on one small file. Only the command postpones them:
a program that calls the API keeps its own imports as they are.
"""

from __future__ import annotations

import sys
from importlib.util import find_spec, module_from_spec

TYPE_CHECKING = False  # importing `typing` would slow down runs that find no layout
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Each module, and the functions that a library takes from it with `from ... import`.
_UNUSED = {
    "getpass": (),  # these five are for Lark's cache and its grammar files
    "hashlib": (),
    "pickle": (),
    "pkgutil": (),
    "tempfile": (),
    "random": ("randint",),  # for Lark's drawings of parse forests
    "importlib.metadata": ("entry_points",),  # for Pydantic's plugins, which the command turns off
    "base64": (),  # these two are for types of Pydantic that no schema has
    "secrets": (),
    "ast": (),  # these three are for reading source code, which `inspect` and `logging` can do
    "linecache": (),
    "tokenize": (),
    "traceback": (),  # for the exceptions that `logging` is given
}


def postpone_unused_imports() -> None:
    """Make each of the modules above run when it is first used, and not when it is imported."""
    for name, functions in _UNUSED.items():
        if name not in sys.modules:
            _postpone(name, functions)


def _postpone(name: str, functions: tuple[str, ...]) -> None:
    """Register an empty module, which runs its own code when a missing name is looked up.

    `importlib.util.LazyLoader` cannot do this job, since an `import` statement triggers it.
    """
    spec = find_spec(name)
    if spec is None or (loader := spec.loader) is None:
        return
    module = sys.modules[name] = module_from_spec(spec)
    package, _, own_name = name.rpartition(".")
    if package:
        setattr(sys.modules[package], own_name, module)

    def look_up(attribute: str) -> Any:
        if attribute == "__path__":  # every `from ... import` asks whether this is a package
            raise AttributeError(attribute)
        if vars(module).pop("__getattr__", None):
            loader.exec_module(module)
        return getattr(module, attribute)

    def stand_in(function: str) -> Callable[..., object]:
        return lambda *arguments, **keywords: look_up(function)(*arguments, **keywords)

    vars(module).update({name: stand_in(name) for name in functions}, __getattr__=look_up)
