"""The three kinds of compiled function."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast, get_args, get_origin

from numba import njit
from numba.core.registry import CPUDispatcher

from hyperpact.compiled.cache import KernelCache
from hyperpact.compiled.signals import call_shielded
from hyperpact.compiled.threads import compile_in_background

F = TypeVar("F", bound=Callable[..., Any])

_INNER: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


class _Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions={"nopython": True, "error_model": "numpy"})
        with suppress(RuntimeError):  # No folder for the cache can be written, so each process compiles.
            self._cache = KernelCache(function)

    def _compile_for_args(self, *arguments: Any, **keywords: Any) -> Any:
        inherited = super()._compile_for_args  # type: ignore[misc]
        return compile_in_background(partial(inherited, *arguments, **keywords))


class _ShieldedKernel(_Kernel):
    def __call__(self, *arguments: Any) -> Any:
        return call_shielded(super().__call__, arguments)


def kernel(function: F) -> F:
    """A compiled function that Python calls. One that can run for long must call `check_signals`."""
    result = function.__annotations__["return"]
    is_plain = set(get_args(result) if get_origin(result) is tuple else [result]) <= {None, bool, int, float}
    return cast(F, _Kernel(function) if is_plain else _ShieldedKernel(function))


def inner(function: F) -> F:
    """A compiled function that only other compiled functions call, and that allocates nothing.

    That lets it skip reference counting, which costs more than a message does.
    """
    return cast(F, njit(**_INNER)(function))


def inline(function: F) -> F:
    """An inner function that is copied into its callers, since passing its arrays would cost more than it."""
    return cast(F, njit(forceinline=True, **_INNER)(function))
