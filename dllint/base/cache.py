"""A cache of function results that belongs to one run or server, and has a size limit.

It pays because compilers print the same spec in every file, and the same struct on every line.
"""

from __future__ import annotations

from contextvars import ContextVar
from functools import wraps

TYPE_CHECKING = False  # importing `typing` would slow down runs that find no layout
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar, TypeVarTuple

    Arguments = TypeVarTuple("Arguments")
    Result = TypeVar("Result")

# Estimates, on the high side. A parsed text takes far more room than its characters do.
_BYTES_PER_RESULT, _BYTES_PER_CHARACTER, _BYTES_PER_ITEM = 600, 120, 300
_ACTIVE: ContextVar[Cache | None] = ContextVar("cache", default=None)


class Cache:
    """Holds the results of `memoised` functions that are called inside `with cache:`.

    A cache that has outgrown `most_bytes` is emptied when the block ends and never sooner, so that
    the work on one file stays linear.
    """

    def __init__(self, most_bytes: int = 8 * 2**20) -> None:
        self.most_bytes, self.estimated_bytes = most_bytes, 0
        self.results: dict[tuple[object, ...], Any] = {}

    def __enter__(self) -> None:
        self._token = _ACTIVE.set(self)

    def __exit__(self, *_: object) -> None:
        _ACTIVE.reset(self._token)
        del self._token
        if self.estimated_bytes > self.most_bytes:
            self.results, self.estimated_bytes = {}, 0


def memoised(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Make a function keep its results in the active `Cache`. With none active, nothing is kept."""

    @wraps(function)
    def look_up(*arguments: *Arguments) -> Result:
        cache = _ACTIVE.get()
        if cache is None:
            return function(*arguments)
        key = function, arguments
        if key not in cache.results:
            cache.results[key] = function(*arguments)
            cache.estimated_bytes += _BYTES_PER_RESULT + sum(map(_weight, arguments))
        result: Result = cache.results[key]
        return result

    return look_up


def _weight(argument: object) -> int:
    """Estimate how many bytes an argument, and what was parsed from it, take up in the cache."""
    if isinstance(argument, bytes | str):
        return _BYTES_PER_CHARACTER * len(argument)
    return _BYTES_PER_ITEM * len(argument) if isinstance(argument, tuple) else 0


def charge(items: int) -> None:
    """Tell the active cache that an object which it holds has grown by this many items."""
    if cache := _ACTIVE.get():
        cache.estimated_bytes += _BYTES_PER_ITEM * items
