"""Compiled kernels on disk.

Numba's own cache notices a change only in the kernel's own file, and hands a damaged file to LLVM, which
aborts. Here each entry has a checksum over its content and over every source that the kernel could use.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy
from numba.core import serialize
from numba.core.caching import FunctionCache

from hyperpact.files import replacing

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^(?:from|import) hyperpact\.([\w.]+)", re.MULTILINE)
_VERSIONS = f"{sys.version} {numba.__version__} {llvmlite.__version__} {numpy.__version__}".encode()
_CHECKSUM_BYTES = 32


class KernelCache(FunctionCache):
    """Numba chooses the folder, and turns a kernel into data and back."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._stem = f"{function.__module__}.{function.__qualname__}"
        self._sources = _digest_with_imports(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != self._checksum(signature, content):
            return None
        return self._impl.rebuild(context, pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._impl.check_cachable(compiled):
            content = serialize.dumps(self._impl.reduce(compiled))
            # A full disk only means that the next process compiles again.
            with suppress(OSError, ValueError), replacing(self._path(signature, compiled.codegen)) as draft:
                draft.write_bytes(self._checksum(signature, content) + content)

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = repr((signature, codegen.magic_tuple(), sys.version_info[:2])).encode()
        return Path(self.cache_path, f"{self._stem}.{hashlib.sha256(variant).hexdigest()[:16]}.nbc")

    def _checksum(self, signature: Any, content: bytes) -> bytes:
        entry = f"{self._stem}{signature}".encode()
        return hashlib.sha256(self._sources + _VERSIONS + entry + content).digest()


@cache
def _digest_with_imports(file: Path) -> bytes:
    """A digest of the file and of all that it imports from this package, directly or not."""
    reached, pending = {file}, [file]
    while pending:
        fresh = _read(pending.pop())[1] - reached
        reached |= fresh
        pending += fresh
    return hashlib.sha256(b"".join(sorted(_read(each)[0] for each in reached))).digest()


@cache
def _read(file: Path) -> tuple[bytes, set[Path]]:
    """A file's digest, and the files that it imports. A package stands for all its modules."""
    source, imported = file.read_bytes(), set()
    for name in _IMPORT.findall(source):
        path = _PACKAGE.joinpath(*name.decode().split("."))
        imported |= set(path.glob("*.py")) if path.is_dir() else {path.with_suffix(".py")}
    return hashlib.sha256(source).digest(), imported
