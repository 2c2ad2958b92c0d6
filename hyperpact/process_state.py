"""Changes to the whole process, which jobs may hold at the same time and must leave as they found."""

import gc
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any


class SharedChange:
    """Decorates a context manager so that the first caller in enters it, and the last one out leaves it.

    If each caller saved and restored by itself, the second of two that overlap would restore the first's
    change. Only the first caller's arguments are used.
    """

    def __init__(self, change: Callable[..., AbstractContextManager[Any]]) -> None:
        self._change = change
        self._lock = threading.RLock()
        self._holders: dict[object, int] = {}  # Each with its thread.
        self._undo = ExitStack()
        if hasattr(os, "register_at_fork"):  # Not on Windows.
            os.register_at_fork(after_in_child=self._drop_other_threads)

    @contextmanager
    def __call__(self, *arguments: Any) -> Iterator[None]:
        holder = object()
        try:
            with self._lock:
                self._holders[holder] = threading.get_ident()
                if len(self._holders) == 1:
                    self._undo.enter_context(self._change(*arguments))
            yield
        finally:
            with self._lock:
                self._holders.pop(holder, None)
                if not self._holders:
                    self._undo.close()

    def _drop_other_threads(self) -> None:
        """They do not exist in a forked child, so they would never let go."""
        self._lock = threading.RLock()
        self._holders = {key: held for key, held in self._holders.items() if held == threading.get_ident()}
        if not self._holders:
            self._undo.close()


@SharedChange
@contextmanager
def collector_paused() -> Iterator[None]:
    """For code that makes millions of objects and no cycles; looking for cycles would double its time."""
    was_enabled = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()


@SharedChange
@contextmanager
def full_collections_paused() -> Iterator[None]:
    """A look for cycles among all of a program's objects takes long enough to cost a deal in real time."""
    thresholds = gc.get_threshold()
    try:
        gc.set_threshold(*thresholds[:2], 2**30)
        yield
    finally:
        gc.set_threshold(*gc.get_threshold()[:2], thresholds[2])
