"""Ending a command on Ctrl-C, with status 130 and no traceback, wherever it lands.

A `KeyboardInterrupt` is lost in a finaliser, in a callback from C or in a bare `except`, and an extension
that is being imported turns it into another error. So it is raised again until the command unwinds.
"""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

INTERRUPTED = 130
_REPEAT_SECONDS = 0.1


class _Handler:
    def __init__(self) -> None:
        self.was_called = self._is_repeat = False
        self.ended = threading.Event()

    def __call__(self, number: int, frame: FrameType | None) -> None:
        is_repeat, self._is_repeat = self._is_repeat, False
        if not self.was_called:
            self.was_called = True
            threading.Thread(target=self._repeat, daemon=True).start()
        if not self.ended.is_set() and not (is_repeat and _is_unwinding()):
            raise KeyboardInterrupt

    def _repeat(self) -> None:
        while not self.ended.wait(_REPEAT_SECONDS):
            self._is_repeat = True
            _thread.interrupt_main()


def _is_unwinding() -> bool:
    """Whether the code that runs now is cleaning up after a `KeyboardInterrupt`."""
    error = sys.exception()
    while error is not None and not isinstance(error, KeyboardInterrupt | GeneratorExit | SystemExit):
        error = error.__context__
    return error is not None


@contextmanager
def ending_on_interrupt() -> Iterator[None]:
    earlier_handler, earlier_hook, handler = signal.getsignal(signal.SIGINT), sys.unraisablehook, _Handler()

    def report_unraisable(unraisable: Any) -> None:
        if not handler.was_called:
            earlier_hook(unraisable)

    if earlier_handler is signal.default_int_handler:  # A shell has background jobs ignore the signal.
        signal.signal(signal.SIGINT, handler)
    sys.unraisablehook = report_unraisable
    try:
        yield
    finally:
        handler.ended.set()
        if handler.was_called:
            _exit_now()
        signal.signal(signal.SIGINT, earlier_handler)
        sys.unraisablehook = earlier_hook


def _exit_now() -> None:
    """The job has cleaned up. Python's own exit would wait for the compiler, and free every object."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(INTERRUPTED)
