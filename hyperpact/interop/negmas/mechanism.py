"""A NegMAS mechanism that lets its negotiators' errors out.

NegMAS's own swallows errors in hooks, takes a `TimeoutError` for the deadline, and makes a call again when it
fails, in case the callee lacks an optional argument.
"""

import functools
from collections.abc import Callable
from typing import Any

from hyperpact.interop.negmas.preferences import negmas
from hyperpact.protocol.negotiation.moves import IllegalMove


class _Unretried(BaseException):
    """Carries a `TypeError` past NegMAS's handlers."""


class StrictMechanism(negmas.SAOMechanism):
    def add(self, negotiator: negmas.Negotiator, **options: Any) -> bool | None:
        if isinstance(negotiator, negmas.SAONegotiator):
            negotiator.propose = _not_retried(negotiator.propose)
            negotiator.respond = _not_retried(negotiator.respond)
        return super().add(negotiator, **options)

    def step(self, action: dict[str, negmas.SAOResponse]) -> negmas.SAOState:
        return _unwrapped(super().step, action)

    def __call__(self, state: negmas.SAOState, action: dict[str, negmas.SAOResponse]) -> Any:
        try:
            return super().__call__(state, action)
        except TypeError as error:
            raise _Unretried(error) from None

    def on_negotiation_end(self) -> None:
        """Left to `finish`, so that an error in an end hook does not undo the move that ended it."""

    def finish(self) -> None:
        _unwrapped(super().on_negotiation_end)

    def _call(
        self, negotiator: negmas.Negotiator, hook: Callable[..., Any], *args: Any, **kwargs: Any
    ) -> Any:
        return hook(*args, **kwargs)

    def _safe_counter(
        self, negotiator: Any, state: Any, times: Any, action: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if negotiator.id not in action:
            action[negotiator.id] = _response(negotiator, kwargs["kwargs"]["state"], kwargs["dest"])
        return super()._safe_counter(negotiator, state, times, action, *args, **kwargs)


def _unwrapped(method: Callable[..., Any], *args: Any) -> Any:
    try:
        return method(*args)
    except _Unretried as carrier:
        error = carrier.args[0]
    raise error  # Outside the handler, so that the carrier is not in its traceback.


def _response(negotiator: Any, state: negmas.SAOState, dest: str) -> Any:
    try:
        response = _not_retried(negotiator.__call__)(state=state, dest=dest)
    except TypeError:
        response = negotiator(state=state)
    if response is None:
        raise IllegalMove("illegal move: the negotiator returned None, not an SAOResponse")
    return response


def _not_retried(method: Callable[..., Any]) -> Callable[..., Any]:
    return functools.update_wrapper(functools.partial(_call_once, method), method)


def _call_once(method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Lets NegMAS see a `TypeError` only if it is about an argument that a negotiator need not take."""
    try:
        return method(*args, **kwargs)
    except TypeError as error:
        if any(f"unexpected keyword argument '{name}'" in str(error) for name in ("dest", "source")):
            raise
        raise _Unretried(error) from None
