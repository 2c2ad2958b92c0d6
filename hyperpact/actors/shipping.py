"""Sending objects to actors together with the user's own code, which other machines do not have."""

import importlib.abc
import importlib.util
import os
import pickle
import re
import sys
import sysconfig
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ray import cloudpickle

from hyperpact.errors import InputError

_PYTHON_AND_HYPERPACT = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[1]}{os.sep}")
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")


class _Source(NamedTuple):
    file: str
    code: bytes
    is_package: bool


class Parcel:
    """Given to an actor's constructor or method, it arrives as its content, with arrays that are writable."""

    def __init__(self, content: object) -> None:
        try:
            self.pickled = cloudpickle.dumps(content)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"your class, or something that it uses, cannot be sent to Ray: {error}"
            ) from None
        self.sources = _own_sources()

    def __reduce__(self) -> tuple[Any, ...]:
        return _opened, (self.pickled, self.sources)


def _own_sources() -> dict[str, _Source]:
    """The imported modules that are not installed. What `__main__` defines travels inside the pickle."""
    sources = {}
    for name, module in list(sys.modules.items()):
        names = getattr(module, "__dict__", {})
        file = names.get("__file__")
        if name == "__main__" or not isinstance(file, str) or file.startswith(_PYTHON_AND_HYPERPACT):
            continue
        if file.endswith(".py") and not _INSTALLED.search(file) and Path(file).is_file():
            sources[name] = _Source(file, Path(file).read_bytes(), "__path__" in names)
            while name := name.rpartition(".")[0]:
                sources.setdefault(name, _Source(file, b"", is_package=True))
    return sources


class _ShippedModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the shipped modules that this machine cannot find by itself."""

    def __init__(self) -> None:
        self.sources: dict[str, _Source] = {}

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        source = self.sources.get(fullname)
        return ModuleSpec(fullname, self, is_package=source.is_package) if source else None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__, code, _ = self.sources[module.__name__]
        exec(compile(code, module.__file__, "exec"), vars(module))

    def get_source(self, fullname: str) -> str:
        """Tracebacks show lines from this."""
        return importlib.util.decode_source(self.sources[fullname].code)


_shipped = _ShippedModules()


def _opened(pickled: bytes, sources: dict[str, _Source]) -> object:
    _shipped.sources.update(sources)
    if _shipped not in sys.meta_path:
        sys.meta_path.append(_shipped)
    return pickle.loads(pickled)
