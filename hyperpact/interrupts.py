"""Making Ctrl-C end a job promptly and cleanly, wherever it lands.

A `KeyboardInterrupt` is lost in a finaliser, in a callback from C or in a bare `except`, and an extension
that is being imported turns it into another error.
"""

import _thread
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

INTERRUPTED = 130
_REPEAT_SECONDS = 0.1


@contextmanager
def _intercepted(handle: Callable[[Callable[[], object]], object]) -> Iterator[None]:
    """On Ctrl-C in the block, call `handle` with a function that does what Ctrl-C did before."""
    earlier: Any = signal.getsignal(signal.SIGINT)
    # Other threads get no signals, and a shell has its background jobs ignore this one.
    if threading.current_thread() is not threading.main_thread() or not callable(earlier):
        yield
        return

    def handler(number: int, frame: FrameType | None) -> None:
        handle(lambda: earlier(number, frame))

    try:
        signal.signal(signal.SIGINT, handler)
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


@contextmanager
def deferring_interrupts() -> Iterator[None]:
    """For a short step that cannot be left half done: Ctrl-C takes effect after it."""
    pending: list[Callable[[], object]] = []
    try:
        with _intercepted(pending.append):
            yield
    finally:
        if pending:
            pending[0]()


@contextmanager
def remembering_interrupts() -> Iterator[Callable[..., None]]:
    """For code that may catch Ctrl-C. The function that this gives raises it again, as does the end."""
    interrupted = False

    def handle(interrupt: Callable[[], object]) -> None:
        nonlocal interrupted
        try:
            interrupt()
        except KeyboardInterrupt:
            interrupted = True
            raise

    def check(*_: object) -> None:
        if interrupted:
            raise KeyboardInterrupt

    try:
        with _intercepted(handle):
            yield check
    finally:
        check()


def raise_if_interrupted(error: BaseException) -> None:
    """Ctrl-C is nobody's failure, even if code that it passed through turned it into another error."""
    errors, callers = [error], [frame for frame, _ in traceback.walk_stack(sys._getframe())]
    for each in errors:
        if isinstance(each, KeyboardInterrupt):
            if each.__traceback__ and each.__traceback__.tb_frame in callers:
                continue  # The job was started by code that is handling an earlier one.
            raise KeyboardInterrupt from None
        grouped = each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        linked = (each.__cause__, each.__context__, *grouped)
        errors += [other for other in linked if other is not None and other not in errors]


@contextmanager
def exiting_on_interrupt() -> Iterator[None]:
    """For a command: Ctrl-C is raised again until the block unwinds, and then exits with status 130."""
    interrupted = is_repeat = False
    ended, earlier_hook = threading.Event(), sys.unraisablehook

    def handle(interrupt: Callable[[], object]) -> None:
        nonlocal interrupted, is_repeat
        was_repeat, is_repeat = is_repeat, False
        if not interrupted:
            interrupted = True
            threading.Thread(target=repeat, daemon=True).start()
        if not ended.is_set() and not (was_repeat and _is_unwinding()):
            interrupt()

    def repeat() -> None:
        nonlocal is_repeat
        while not ended.wait(_REPEAT_SECONDS):
            is_repeat = True
            _thread.interrupt_main()

    with _intercepted(handle):
        sys.unraisablehook = lambda unraisable: None if interrupted else earlier_hook(unraisable)
        try:
            yield
        finally:
            ended.set()
            if interrupted:
                _exit_now()
            sys.unraisablehook = earlier_hook


def _is_unwinding() -> bool:
    """Whether the code that runs now is cleaning up after a `KeyboardInterrupt`."""
    error = sys.exception()
    while error is not None and not isinstance(error, KeyboardInterrupt | GeneratorExit | SystemExit):
        error = error.__context__
    return error is not None


def _exit_now() -> None:
    """The job has cleaned up. Python's own exit would wait for the compiler, and free every object."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(INTERRUPTED)
