"""The files that some code depends on, found by following its imports."""

import ast
import functools
import hashlib
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hyperpact.user_code.importing import INSTALLED

_PACKAGE = __name__.partition(".")[0]
_NOT_RUN = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")
# Other suffixes, such as .txt and .csv, are often logs, which change as the tournament is played.
_DATA = (".json", ".yaml", ".yml", ".toml", ".npy", ".npz", ".pkl", ".pickle", ".joblib")
_MODELS = (".pt", ".pth", ".onnx", ".safetensors", ".h5", ".keras")

Digests = dict[str, str]
"""By a name that is the same wherever the files are installed."""


class Source(NamedTuple):
    root: Path  # The folder that its package is imported from.
    file: Path

    @property
    def name(self) -> str:
        return self.file.relative_to(self.root).as_posix()

    @property
    def is_built_in(self) -> bool:
        return self.file.parts[len(self.root.parts)] == _PACKAGE

    @property
    def is_library(self) -> bool:
        return str(self.file).startswith(INSTALLED) and not self.is_built_in


class _Mentions(NamedTuple):
    imports: list[tuple[int, str]]  # What may be a module, with its number of leading dots.
    attributes: set[str]
    texts: set[str]


def source_of(module: str) -> Source | None:
    """None for a module that has no Python file, as in a notebook."""
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "").absolute()
    if file.suffix != ".py" or not file.is_file():
        return None
    return Source(file.parents[module.count(".") + (file.stem == "__init__")], file)


class Dependencies:
    """Reads each file once, so make a new one when files may have changed."""

    def __init__(self, without: Source | None) -> None:
        """Imports of `without` are ignored."""
        self._without = without
        self._direct = functools.cache(self._find_direct)
        self._modules = functools.cache(_modules)

    def of(self, first: Source) -> Digests:
        """A file, all that it imports, and the data files that they name.

        A library that a user's code imports counts by its version, and one that holds `first` by its code.
        """
        if first.is_library:
            package = first.name.partition("/")[0]
            return {package: _digest(*sorted((first.root / package).rglob("*.py")) or [first.file])}
        digests: Digests = {}
        seen, waiting = {first, self._without}, [first]
        while waiting:
            own, imported = self._direct(waiting.pop())
            digests |= own
            waiting += (source for source in imported if source not in seen)
            seen.update(imported)
        return digests

    def _find_direct(self, source: Source) -> tuple[Digests, list[Source]]:
        mentions = _mentions(source.file.read_bytes())
        folder, digests = source.file.parent, {source.name: _digest(source.file)}
        if source.is_built_in:  # Nothing is written into the package, so any file there is an input.
            digests |= _named_files((text for text in mentions.texts if not text.startswith("/")), [folder])
        else:
            digests |= data_files(mentions.texts, folder)
        imported = set()
        for level, module in [*mentions.imports, *_public_modules(source, mentions)]:
            if level:  # Relative to the file's own package.
                module = ".".join([*source.name.split("/")[:-level], module])
            # Hyperpact's own libraries may differ, as they do between installs.
            if not source.is_built_in or module.partition(".")[0] == _PACKAGE:
                imported.update(self._modules(module, source.root))
        for library in (found for found in imported if found.is_library):
            digests |= _versions(library)
        return digests, sorted(found for found in imported if not found.is_library)


def data_files(texts: Iterable[str], *beside: Path) -> Digests:
    """The texts that name a file of data in one of these folders, or in the current one."""
    return _named_files((text for text in texts if text.endswith(_DATA + _MODELS)), [*beside, Path.cwd()])


def _named_files(texts: Iterable[str], folders: list[Path]) -> Digests:
    # Unlike Path.is_file, this takes any text, however long.
    found = {text: [f for f in folders if os.path.isfile(f / text)] for text in texts}  # noqa: PTH113
    return {text: _digest(held[0] / text) for text, held in found.items() if held}


def _digest(*files: Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    return digest.hexdigest()


def _modules(name: str, own: Path) -> list[Source]:
    """The files that importing a dotted name runs. Its last part may be an attribute."""
    parts, found = name.split("."), []
    for root in _roots(parts[0], own):
        for place in (root.joinpath(*parts[: end + 1]) for end in range(len(parts))):
            found += [Source(root, f) for f in (Path(f"{place}.py"), place / "__init__.py") if f.is_file()]
    return found


def _public_modules(source: Source, mentions: _Mentions) -> list[tuple[int, str]]:
    """Names such as `hp.Strategy` are imported on first use, by no statement but those of the stub."""
    if source.is_built_in or not any(name.partition(".")[0] == _PACKAGE for _, name in mentions.imports):
        return []
    used = mentions.attributes | {name.rpartition(".")[2] for _, name in mentions.imports}
    stub = Path(sys.modules[_PACKAGE].__path__[0], "__init__.pyi").read_bytes()
    return [(0, f"{_PACKAGE}.{n}") for _, n in _mentions(stub).imports if n.rpartition(".")[2] in used]


def _roots(package: str, own: Path) -> list[Path]:
    """The folders that a top-level name may be imported from."""
    if package != _PACKAGE and (
        (own / f"{package}.py").is_file() or (own / package / "__init__.py").is_file()
    ):
        return [own]
    if package in sys.stdlib_module_names:
        return []
    try:
        spec = importlib.util.find_spec(package)
    except ValueError:  # It was made at run time, as __main__ is.
        return []
    if spec is None:
        return []
    return [Path(place).parent for place in spec.submodule_search_locations or [spec.origin or ""] if place]


def _versions(library: Source) -> Digests:
    package = library.name.partition("/")[0].removesuffix(".py")
    return {f"{name} {importlib.metadata.version(name)}": "" for name in _distributions().get(package, [])}


_distributions = functools.cache(importlib.metadata.packages_distributions)


@functools.cache
def _mentions(code: bytes) -> _Mentions:
    found = _Mentions([], set(), set())
    try:
        nodes: list[ast.AST] = [ast.parse(code)]
    except SyntaxError:  # Importing it reports that, with the file's name.
        return found
    for node in nodes:
        if isinstance(node, ast.Import):
            found.imports.extend((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = f"{node.module}." if node.module else ""
            found.imports.extend((node.level, package + alias.name) for alias in node.names)
        elif isinstance(node, ast.Attribute):
            found.attributes.add(node.attr)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.texts.add(node.value)
        if isinstance(node, ast.If) and ast.unparse(node.test) in _NOT_RUN:
            nodes += node.orelse
        else:
            nodes += ast.iter_child_nodes(node)
    return found
