"""Making the user's modules importable in a process on a machine that lacks their files.

cloudpickle's `register_pickle_by_value` would miss imports inside methods and functions under
`functools.cache`. Ray's `py_modules` uploads local folders only in `ray.init`, which may be the user's call.
"""

import importlib.abc
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NamedTuple

from hyperpact.user_code.sources import is_installed, module_file, reachable, source_of, users_imports


class ShippedModule(NamedTuple):
    file: str
    code: bytes
    is_package: bool


def users_modules() -> dict[str, ShippedModule]:
    """By name, the user's modules that are imported here, and those that they may import later."""
    names = [name for name in list(sys.modules) if not is_installed(module_file(name))]
    imported = {name: source for name in names if (source := source_of(name)) and source.is_users}
    sources = {source.module: source for source in reachable(imported.values(), users_imports)} | imported
    sources.pop("__main__", None)  # cloudpickle sends what it defines by value.
    modules = {}
    for name, (_, file) in sources.items():
        modules[name] = ShippedModule(str(file), file.read_bytes(), file.stem == "__init__")
        while name := name.rpartition(".")[0]:  # A namespace package has no file.
            modules.setdefault(name, ShippedModule(str(file), b"", is_package=True))
    return modules


def make_importable(modules: dict[str, ShippedModule]) -> None:
    """They are used only where this machine has no module of that name."""
    _importer.modules.update(modules)
    if _importer not in sys.meta_path:
        sys.meta_path.append(_importer)


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self) -> None:
        self.modules: dict[str, ShippedModule] = {}

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        module = self.modules.get(fullname)
        return ModuleSpec(fullname, self, is_package=module.is_package) if module else None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__, code, _ = self.modules[module.__name__]
        exec(compile(code, module.__file__, "exec"), vars(module))

    def get_source(self, fullname: str) -> str:
        """Tracebacks show lines from this."""
        return importlib.util.decode_source(self.modules[fullname].code)


_importer = _Importer()
