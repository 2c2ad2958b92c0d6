"""How kernels are compiled.

Numba's disk cache notices a change only in a kernel's own file. After editing a function that kernels in
other files call, run `make warm`.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

_INNER: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}

_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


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


def now() -> float:
    """Seconds on a clock that stands still while kernels are compiled or loaded."""
    return time.perf_counter() - (_compiling.duration if _compiling.done else 0.0)


def kernel(function: F) -> F:
    """A compiled function that Python calls."""
    dispatcher = njit(error_model="numpy")(function)
    with suppress(RuntimeError):  # Neither the install nor the home is writable, so each process compiles.
        dispatcher.enable_caching()
    return cast(F, dispatcher)


def inner(function: F) -> F:
    """A compiled function that only other compiled functions call, and that allocates nothing.

    That lets it skip reference counting, which costs more than a message does.
    """
    return cast(F, njit(**_INNER)(function))


def inline(function: F) -> F:
    """An inner function that is copied into its callers, since passing its arrays would cost more than it."""
    return cast(F, njit(forceinline=True, **_INNER)(function))
