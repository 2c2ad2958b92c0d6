"""Sending objects to actors together with the user's own code, which other machines do not have."""

import importlib.abc
import importlib.util
import pickle
import site
import sys
import sysconfig
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any, NamedTuple

from ray import cloudpickle

from hyperpact.errors import InputError

_INSTALLED = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    f"{Path(__file__).parents[1]}/",
)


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
        if name == "__main__" or not isinstance(file, str) or file.startswith(_INSTALLED):
            continue
        if file.endswith(".py") and Path(file).is_file():
            sources[name] = _Source(file, Path(file).read_bytes(), "__path__" in names)
            while name := name.rpartition(".")[0]:
                sources.setdefault(name, _Source(file, b"", is_package=True))
    return sources


class _ShippedModules(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):
    """Imports the shipped modules that this machine cannot find by itself."""

    def __init__(self, sources: dict[str, _Source]) -> None:
        self.sources = sources

    def find_spec(self, fullname: str, *_where: object) -> ModuleSpec | None:  # type: ignore[override]
        return importlib.util.spec_from_loader(fullname, self) if fullname in self.sources else None

    def get_filename(self, fullname: str) -> str:
        return self.sources[fullname].file

    def is_package(self, fullname: str) -> bool:
        return self.sources[fullname].is_package

    def get_code(self, fullname: str) -> Any:
        source = self.sources[fullname]
        return compile(source.code, source.file, "exec")

    def get_data(self, path: str) -> bytes:
        return next(source.code for source in self.sources.values() if source.file == path and source.code)


_shipped = _ShippedModules({})


def _opened(pickled: bytes, sources: dict[str, _Source]) -> object:
    _shipped.sources.update(sources)
    if _shipped not in sys.meta_path:
        sys.meta_path.append(_shipped)
    return pickle.loads(pickled)
