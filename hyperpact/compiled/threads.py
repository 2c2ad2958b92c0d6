"""Compiling in a thread of its own.

One call to LLVM can take seconds, and an exception in the middle of Numba's work is swallowed or leaves it
broken. So the caller only waits, and after Ctrl-C the compiler finishes undisturbed.
"""

import atexit
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

from numba.core import event

_THREAD_NAME = "hyperpact-compiler"
_WAKE_SECONDS = 0.1  # A signal that lands in another thread does not end a wait.


class _Waited(threading.local):
    seconds = 0.0


_waited = _Waited()


def now() -> float:
    """Seconds on a clock that stands still while this thread's kernels are compiled or loaded."""
    return time.perf_counter() - _waited.seconds


def compile_in_background(compile_kernel: Callable[[], Any]) -> Any:
    compiled: Future[Any] = Future()

    def work() -> None:
        try:
            compiled.set_result(compile_kernel())
        except BaseException as error:
            compiled.set_exception(error)

    started = time.perf_counter()
    try:
        threading.Thread(target=work, name=_THREAD_NAME, daemon=True).start()
        # Not `join`: before Python 3.13, one that is interrupted marks the thread as ended.
        while not wait([compiled], _WAKE_SECONDS).done:
            pass
        return compiled.result()
    finally:
        _waited.seconds += time.perf_counter() - started


def compiler_threads() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


@atexit.register
def _finish_compiling() -> None:
    """An ordinary exit would destroy LLVM's state under it. After an uncaught Ctrl-C, Python makes none."""
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        for thread in compiler_threads():
            thread.join()


class _FirstCompile(event.Listener):
    def __init__(self, tell: Callable[[], None]) -> None:
        self._tell = cache(tell)

    def on_start(self, _: event.Event) -> None:
        self._tell()

    def on_end(self, _: event.Event) -> None:
        pass


def on_first_compile(tell: Callable[[], None]) -> None:
    """Call `tell` once, if a kernel turns out not to be in the cache."""
    event.register("numba:compile", _FirstCompile(tell))
