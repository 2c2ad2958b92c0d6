"""Calls from compiled code to users' constraints that compute their own messages."""

import ctypes
import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from hyperpact.compiled.signals import intrinsic
from hyperpact.errors import InputError, finite
from hyperpact.model.graph import Custom
from hyperpact.search.kernels.simd import LANES

_keys = itertools.count()
_registered: dict[int, tuple[Custom, Sequence[int]]] = {}
_largest: dict[int, float] = {}  # The largest number that each has sent.


def register(custom: Custom, issues: Sequence[int], owner: np.ndarray) -> int:
    """A number by which compiled code can call `custom` for as long as `owner` lives."""
    key = next(_keys)
    _registered[key], _largest[key] = (custom, issues), 0.0
    weakref.finalize(owner, lambda: (_registered.pop(key), _largest.pop(key)))
    return key


def largest_message(key: int) -> float:
    return _largest[key]


def _value(key: int, address: int, length: int) -> float:
    point = (ctypes.c_int32 * length).from_address(address)
    custom, issues = _registered[key]
    values = [domain[point[issue]] for domain, issue in zip(custom.domains, issues, strict=True)]
    return custom.weight * finite(
        custom.constraint.value(*values), f"{type(custom.constraint).__name__}.value"
    )


def _message(key: int, address: int, length: int) -> float:
    scratch = np.ctypeslib.as_array((ctypes.c_double * length).from_address(address))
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
    for at, message, scores in zip(starts + length // 3, outgoing, incoming, strict=False):
        allowed = np.where(scores > -np.inf, message, 0.0)
        size = finite(np.abs(allowed).max(), f"each number from {name}.message")
        _largest[key] = max(_largest[key], custom.weight * size)
        scratch[at : at + len(message)] = custom.weight * allowed
    return 0.0


def _compiled_call(name: str) -> Callable[[int, np.ndarray], float]:
    """An intrinsic that calls a function of this module with a key and an array's address and length.

    Numba's `objmode` would do, but its blocks get mixed up in kernels that different processes cached.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        array = context.make_array(signature.args[1])(context, builder, values[1])
        module = python.import_module(context.insert_const_string(builder.module, __name__))
        address = builder.ptrtoint(array.data, array.nitems.type)
        arguments = [python.long_from_ssize_t(number) for number in (values[0], address, array.nitems)]
        answer = python.call_method(module, name, arguments)
        for reference in (module, *arguments):
            python.decref(reference)
        with builder.if_then(cgutils.is_null(builder, answer), likely=False):
            context.call_conv.return_exc(builder)
        number = python.float_as_double(answer)
        python.decref(answer)
        return number

    return intrinsic(lambda _, key, array: (types.float64(types.intp, array), build))


custom_value = _compiled_call(_value.__name__)
custom_message = _compiled_call(_message.__name__)
