"""Loading a user's class from `module:Class` or `path.py:Class`, here or in another process."""

import functools
import hashlib
import importlib
import importlib.util
import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from hyperpact.errors import InputError, unknown
from hyperpact.interrupts import raise_if_interrupted
from hyperpact.process_state import SharedChange
from hyperpact.protocol.negotiation.seeding import globals_kept
from hyperpact.user_code.sources import SourceFile, is_installed, reachable, users_imports

_added_folders: list[str] = []


@dataclass(frozen=True)
class Origin:
    """Where a class is. It carries a file's source, so that it loads on a machine that lacks the file."""

    module: str  # A module's name, or the path of the file.
    name: str
    folder: str  # Searched for imports, after the installed packages.
    source: bytes | None = field(default=None, repr=False)

    @property
    def is_built_in(self) -> bool:
        return self.module.startswith("hyperpact.")

    def load(self) -> Any:
        self.add_folder()
        return _load(self)

    def add_folder(self) -> None:
        """It stays in `sys.path` until the job ends, since a method may import a module when it runs."""
        if self.folder not in sys.path and not self.is_built_in:
            _added_folders.append(self.folder)
            sys.path.append(self.folder)


@SharedChange
@contextmanager
def import_path_kept() -> Iterator[None]:
    """Around a job that loads users' classes: takes their folders out of `sys.path` afterwards."""
    try:
        yield
    finally:
        while _added_folders:
            _load.cache_clear()  # The next job checks again which modules a file's imports would give.
            with suppress(ValueError):
                sys.path.remove(_added_folders.pop())


def locate(target: str) -> Origin:
    """Find the class that `module:Class` or `path.py:Class` names, without running any of its code."""
    where, _, name = target.rpartition(":")
    if not where or not name:
        raise InputError(f"{target!r} must have the form module:Class or path.py:Class")
    path = Path(where).expanduser().absolute()
    if not where.lower().endswith(".py"):
        path = Path(f"{where}.py").absolute()
        if where in sys.modules or not path.is_file():
            return Origin(where, name, str(Path.cwd()))
    try:
        return Origin(str(path), name, str(path.parent), path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {where}: {error.strerror}") from None


@functools.cache
def _load(origin: Origin) -> Any:
    try:
        with nullcontext() if origin.is_built_in else globals_kept():  # Files often seed them at the top.
            if origin.source is None:
                module = importlib.import_module(origin.module)
            else:
                _check_helpers(Path(origin.module))
                module = _run_file(origin.module, origin.source)
    except (Exception, SystemExit) as error:
        raise_if_interrupted(error)
        frames = [f for f in traceback.extract_tb(error.__traceback__) if _is_users(f.filename)]
        lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
        raise InputError(f"cannot import {origin.module}:\n{''.join(lines).rstrip()}") from None
    if not hasattr(module, origin.name):
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        raise InputError(f"{origin.module}: {unknown('class', origin.name, classes)}")
    return getattr(module, origin.name)


@functools.cache
def _run_file(path: str, source: bytes) -> ModuleType:
    # The name is unique, so that a file called random.py hides nothing and two called agent.py can meet.
    module = ModuleType(f"hyperpact_user_{hashlib.sha256(path.encode() + source).hexdigest()[:16]}")
    module.__file__ = path
    code = compile(source, path, "exec", dont_inherit=True)
    linecache.cache[path] = (len(source), None, importlib.util.decode_source(source).splitlines(True), path)
    sys.modules[module.__name__] = module
    try:
        exec(code, vars(module))
    except BaseException:
        sys.modules.pop(module.__name__, None)
        raise
    return module


def _check_helpers(file: Path) -> None:
    """A process has one module of each name, so v2/agent.py would silently get the helper of v1/agent.py."""
    for own in reachable([SourceFile(file.parent, file)] if file.is_file() else [], users_imports):
        is_beside = own.root == file.parent and own.module == own.package
        spec = importlib.util.find_spec(own.module) if is_beside else None
        if not spec or not spec.has_location or is_installed(str(spec.origin)):
            continue
        found, code = Path(str(spec.origin)), own.file.read_bytes()
        is_copy = own.file.parent == own.root and found.is_file() and found.read_bytes() == code
        if not is_copy and found.resolve() != own.file.resolve():
            raise ImportError(f"`import {own.module}` would give {found}, not {own.file}; rename one of them")


def _is_users(filename: str) -> bool:
    return filename not in (__file__, importlib.__file__) and not filename.startswith("<frozen")
