"""Runs a function on many files in forked processes."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread

from dllint.check.results import FileResult

_FEWEST_FILES_PER_TASK, _TASKS_PER_PROCESS = 20, 16
_OBJECTS_PER_COLLECTION = 5000
_check_file: Callable[[str], FileResult]  # set in each worker


def map_in_processes(
    check_file: Callable[[str], FileResult], paths: list[str], processes: int
) -> Iterator[FileResult]:
    """Yield each file's result in order. Forked workers inherit the imports and the cache."""
    pool = ProcessPoolExecutor(processes, get_context("fork"), _start_worker, (check_file,))
    share = max(len(paths) // (processes * _TASKS_PER_PROCESS), _FEWEST_FILES_PER_TASK)
    try:
        for path, result in zip(paths, pool.map(_work, paths, chunksize=share), strict=True):
            yield result or FileResult(path)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _start_worker(check_file: Callable[[str], FileResult]) -> None:
    global _check_file
    _check_file = check_file
    # Each file leaves cycles behind. They are quickest to collect while still in the CPU's cache.
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """End this worker when its parent ends, even if that is killed."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(path: str) -> FileResult | None:
    """Check a file.

    Return None if it is clean, as its result would take longer to send than to get.
    """
    result = _check_file(path)
    is_clean = not (result.diagnostics or result.failures or result.hidden or result.modules)
    is_clean &= not (result.skips or result.warnings)
    return None if is_clean and result.was_read else result
