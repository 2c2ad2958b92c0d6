"""Stopping Python code that runs past its time."""

import signal
import threading
from collections.abc import Callable
from time import perf_counter
from types import FrameType
from typing import TypeVar

from hyperpact.compiled.signals import is_unsafe_to_raise

T = TypeVar("T")

_REPEAT_SECONDS = 0.01  # For an alarm that was swallowed, or that came at an unsafe moment.


class Overtime(BaseException):
    """Not an `Exception`, so that a strategy's own handlers let it pass."""


def call_within(seconds: float, function: Callable[..., T], *arguments: object) -> T:
    """Call `function`, and raise `Overtime` if it takes longer than `seconds`.

    Only the main thread gets signals, and only on Unix. Elsewhere the call runs to its end first.
    """
    began = perf_counter()
    if threading.current_thread() is threading.main_thread() and hasattr(signal, "setitimer"):
        result = _call_with_alarm(seconds, function, arguments)
    else:
        result = function(*arguments)
    if perf_counter() - began > seconds:
        raise Overtime
    return result


def _call_with_alarm(seconds: float, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    def ring(number: int, frame: FrameType | None) -> None:
        if armed and not is_unsafe_to_raise(frame):
            raise Overtime

    armed, began = False, perf_counter()
    earlier_handler = signal.signal(signal.SIGALRM, ring)
    earlier_delay, earlier_repeat = signal.setitimer(signal.ITIMER_REAL, max(seconds, 1e-6), _REPEAT_SECONDS)
    try:
        armed = True
        return function(*arguments)
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier_handler)
        if earlier_delay:
            remaining = max(earlier_delay - (perf_counter() - began), 1e-6)
            signal.setitimer(signal.ITIMER_REAL, remaining, earlier_repeat)
