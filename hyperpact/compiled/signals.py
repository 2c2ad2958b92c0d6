"""Letting Ctrl-C out of compiled code.

Python runs a signal's handler at its next instruction. After a kernel that returns an array or a named tuple,
that is in a helper which Numba calls to build the result, and Numba crashes if the helper raises.
"""

import _signal  # The wrappers in `signal` take ten times as long, which is more than a small kernel does.
import threading
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

_NUMBA_HELPERS = ("numba.", "namedtuple_")

# Callers do not pass an intrinsic's first parameter, which a type checker cannot know.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


def is_unsafe_to_raise(frame: FrameType | None) -> bool:
    """Whether a handler that runs in this frame would raise into Numba."""
    modules = (caller.f_globals.get("__name__", "") for caller, _ in traceback.walk_stack(frame))
    return any(module.startswith(_NUMBA_HELPERS) for module in modules)


def call_shielded(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call a kernel. A Ctrl-C that comes at an unsafe moment is handled when it has returned."""
    handler: Any = _signal.getsignal(_signal.SIGINT)
    if not callable(handler) or threading.get_ident() != threading.main_thread().ident:
        return function(*arguments)
    deferred = False

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal deferred
        if is_unsafe_to_raise(frame):
            deferred = True
        else:
            _signal.signal(_signal.SIGINT, handler)  # If it raises, the line below may never run.
            handler(number, frame)
            _signal.signal(_signal.SIGINT, handle)

    try:
        _signal.signal(_signal.SIGINT, handle)
        return function(*arguments)
    finally:
        _signal.signal(_signal.SIGINT, handler)
        if deferred:
            _signal.raise_signal(_signal.SIGINT)


@intrinsic
def check_signals(_: Any) -> Any:
    """Run the handlers of pending signals, and leave the kernel if one raises. It takes a few nanoseconds."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        check = ir.FunctionType(ir.IntType(32), [])
        raised = builder.call(cgutils.get_or_insert_function(builder.module, check, "PyErr_CheckSignals"), [])
        with builder.if_then(cgutils.is_not_null(builder, raised), likely=False):
            context.call_conv.return_exc(builder)

    return types.none(), build
