"""The msgpack form of the messages that actors exchange."""

from typing import Any

import msgpack
import numpy as np

_ARRAY, _LONG_INTEGER = 1, 2


def encode(message: object) -> bytes:
    """A message of plain data and NumPy arrays, as bytes. Anything else is a `TypeError`."""
    return msgpack.packb(message, default=_plain, unicode_errors="surrogatepass")


def decode(data: bytes) -> Any:
    """The message again. Tuples, named or not, come back as lists."""
    return msgpack.unpackb(data, ext_hook=_extended, strict_map_key=False, unicode_errors="surrogatepass")


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return msgpack.ExtType(_ARRAY, msgpack.packb((value.dtype.str, value.shape, value.tobytes())))
    if isinstance(value, int):  # Beyond 64 bits, as a count of contracts may be.
        return msgpack.ExtType(_LONG_INTEGER, hex(value).encode())
    raise TypeError(f"a message cannot hold a {type(value).__name__}")


def _extended(code: int, data: bytes) -> np.ndarray | int:
    if code == _LONG_INTEGER:
        return int(data, 16)
    dtype, shape, cells = msgpack.unpackb(data)
    # The copy is writable. Numba would compile each kernel again for a read-only array.
    return np.frombuffer(cells, dtype).reshape(shape).copy()
