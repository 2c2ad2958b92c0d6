"""Hearing a Ctrl-C that a strategy catches."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def interrupts_kept() -> Iterator[Callable[..., None]]:
    """A Ctrl-C that was caught inside is raised again by the function that this gives, and at the end.

    A bare `except:` would otherwise turn it into a move or a failure, which would be stored.
    """
    handler, interrupted = signal.getsignal(signal.SIGINT), False

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal interrupted
        assert callable(handler)
        try:
            handler(number, frame)
        except KeyboardInterrupt:
            interrupted = True
            raise

    def check(*_: object) -> None:
        if interrupted:
            raise KeyboardInterrupt

    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield check
        return
    try:
        signal.signal(signal.SIGINT, handle)
        yield check
    finally:
        signal.signal(signal.SIGINT, handler)
        check()
