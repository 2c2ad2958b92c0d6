"""Digests of the files that some code depends on, to tell later whether any has changed."""

import functools
import hashlib
import importlib.metadata
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from hyperpact.user_code.sources import PACKAGE, SourceFile, files_of, imports_of, mentions, reachable

# Other suffixes, such as .txt and .csv, are often logs, which change as the code runs.
_DATA = (".json", ".yaml", ".yml", ".toml", ".npy", ".npz", ".pkl", ".pickle", ".joblib")
_MODELS = (".pt", ".pth", ".onnx", ".safetensors", ".h5", ".keras")

Digests = dict[str, str]
"""By a name that is the same wherever the files are installed."""


def dependency_digests(without: SourceFile | None) -> Callable[[SourceFile], Digests]:
    """A function that digests a file, all that it imports but `without`, and the data files that they name.

    A library that a user's code imports counts by its version, and one that holds the file by its code.
    The function reads each file once, so make a new one when files may have changed.
    """
    own_digests = functools.cache(_own_digests)

    @functools.cache
    def imports(source: SourceFile) -> set[SourceFile]:
        return set() if source.is_library else (imports_of(source) | _public_modules(source)) - {without}

    @functools.cache
    def digests(first: SourceFile) -> Digests:
        if first.is_library:
            package = first.name.partition("/")[0]
            return {package: _digest(*sorted((first.root / package).rglob("*.py")) or [first.file])}
        sources = first, *reachable([first], imports)
        return {name: digest for source in sources for name, digest in own_digests(source).items()}

    return digests


def data_digests(texts: Iterable[str], *beside: Path) -> Digests:
    """Of the data files that any of the texts name, in one of these folders or in the current one."""
    return _named_files((text for text in texts if text.endswith(_DATA + _MODELS)), [*beside, Path.cwd()])


def _own_digests(source: SourceFile) -> Digests:
    if source.is_library:
        names = _distributions(source.root).get(source.package, [])
        return {f"{name} {importlib.metadata.version(name)}": "" for name in names}
    texts, folder = mentions(source.file.read_bytes()).texts, source.file.parent
    if source.is_built_in:  # Nothing is written into the package, so any file there is an input.
        data = _named_files((text for text in texts if not text.startswith("/")), [folder])
    else:
        data = data_digests(texts, folder)
    return {source.name: _digest(source.file)} | data


@functools.cache
def _distributions(root: Path) -> dict[str, list[str]]:
    """Cached by folder, since one may join `sys.path` later."""
    return dict(importlib.metadata.packages_distributions())


def _public_modules(source: SourceFile) -> set[SourceFile]:
    """Names such as `hp.Strategy` are imported on first use, by no statement but those of the stub."""
    imports, attributes, _ = mentions(source.file.read_bytes())
    if source.is_built_in or not any(name.partition(".")[0] == PACKAGE for _, name in imports):
        return set()
    used = attributes | {name.rpartition(".")[2] for _, name in imports}
    stub = mentions(Path(sys.modules[PACKAGE].__path__[0], "__init__.pyi").read_bytes())
    names = [f"{PACKAGE}.{name}" for _, name in stub.imports if name.rpartition(".")[2] in used]
    return {found for name in names for found in files_of(name, source.root)}


def _named_files(texts: Iterable[str], folders: list[Path]) -> Digests:
    # Unlike Path.is_file, this takes any text, however long.
    found = {text: [f for f in folders if os.path.isfile(f / text)] for text in texts}  # noqa: PTH113
    return {text: _digest(held[0] / text) for text, held in found.items() if held}


def _digest(*files: Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    return digest.hexdigest()
