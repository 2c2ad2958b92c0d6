"""Calls from compiled code to users' constraints that compute their own messages."""

import itertools
import weakref
from collections.abc import Sequence

import numpy as np
from numba import objmode

from hyperpact.compiled import kernel
from hyperpact.errors import InputError, finite
from hyperpact.model.graph import Custom, Floats
from hyperpact.model.space import Point
from hyperpact.search.lanes import LANES

_keys = itertools.count()
_registered: dict[int, tuple[Custom, Sequence[int]]] = {}


def register(custom: Custom, issues: Sequence[int], owner: np.ndarray) -> int:
    """A number by which compiled code can call `custom` for as long as `owner` lives."""
    key = next(_keys)
    _registered[key] = custom, issues
    weakref.finalize(owner, _registered.pop, key)
    return key


def _value(key: int, point: Point) -> float:
    custom, issues = _registered[key]
    values = [domain[point[issue]] for domain, issue in zip(custom.domains, issues, strict=True)]
    return custom.weight * finite(
        custom.constraint.value(*values), f"{type(custom.constraint).__name__}.value"
    )


def _message(key: int, scratch: Floats, outgoing_at: int) -> None:
    custom, _ = _registered[key]
    name = type(custom.constraint).__name__
    if custom.weight < 0:
        raise InputError(f"the worst value of {name} cannot be searched for; give its party a `min_value`")
    sizes = [len(domain) for domain in custom.domains]
    starts = np.cumsum([0, *(-(-size // LANES) * LANES for size in sizes)])
    incoming = [
        scratch[at : at + size] / (custom.weight or 1) for at, size in zip(starts, sizes, strict=False)
    ]
    outgoing = custom.constraint.message(incoming)
    if [len(message) for message in outgoing] != sizes:
        raise InputError(f"{name}.message must return one array per issue, of the lengths {sizes}")
    for at, message, scores in zip(starts + outgoing_at, outgoing, incoming, strict=False):
        allowed = np.where(scores > -np.inf, message, 0.0)
        finite(np.abs(allowed).max(), f"each number from {name}.message")
        scratch[at : at + len(message)] = custom.weight * allowed


@kernel
def custom_value(key: int, point: Point) -> float:
    with objmode(value="float64"):
        value = _value(key, point)
    return value


@kernel
def custom_message(key: int, scratch: Floats, outgoing_at: int) -> None:
    with objmode():
        _message(key, scratch, outgoing_at)
