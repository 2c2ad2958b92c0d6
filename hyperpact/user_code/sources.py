"""Finding the files that some code imports, without running it, and telling a user's files from libraries."""

import ast
import csv
import functools
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

PACKAGE = __name__.partition(".")[0]

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_NOT_RUN = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")


class SourceFile(NamedTuple):
    root: Path  # The folder that its package is imported from.
    file: Path

    @property
    def name(self) -> str:
        """The same wherever it is installed, such as `helpers/model.py`."""
        return self.file.relative_to(self.root).as_posix()

    @property
    def module(self) -> str:
        return self.name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    @property
    def is_built_in(self) -> bool:
        return self.package == PACKAGE

    @property
    def is_library(self) -> bool:
        return not self.is_built_in and is_installed(str(self.file))

    @property
    def is_users(self) -> bool:
        return not (self.is_built_in or is_installed(str(self.file)))


class Mentions(NamedTuple):
    """What the text of a file names."""

    imports: list[tuple[int, str]]  # What may be a module, with its number of leading dots.
    attributes: set[str]
    texts: set[str]


@functools.cache
def is_installed(file: str) -> bool:
    """Whether the file belongs to Python or to a library, wherever that was installed."""
    path = Path(file)
    return file.startswith(_INSTALLED) or any(
        path.relative_to(folder).as_posix() in _installed_in(folder) for folder in path.parents
    )


@functools.cache
def _installed_in(folder: Path) -> set[str]:
    """The files that installers have recorded here. An editable install records none of its sources."""
    records = (file.read_text("utf-8", "replace") for file in folder.glob("*.dist-info/RECORD"))
    return {row[0] for record in records for row in csv.reader(record.splitlines()) if row}


def module_file(module: str) -> str:
    """The path of an imported module, or "". Unlike `getattr`, this wakes no lazy module."""
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


def source_of(module: str) -> SourceFile | None:
    """None for a module that has no Python file, as in a notebook."""
    file = Path(module_file(module)).absolute()
    if file.suffix != ".py" or not file.is_file():
        return None
    return SourceFile(file.parents[: 1 + module.count(".") + (file.stem == "__init__")][-1], file)


def reachable(
    firsts: Iterable[SourceFile], imports: Callable[[SourceFile], Iterable[SourceFile]]
) -> list[SourceFile]:
    """What these files import, directly or not. `imports` gives the imports of one file to follow."""
    found: dict[SourceFile, None] = {}
    waiting = list(firsts)
    for source in waiting:
        new = sorted(set(imports(source)) - found.keys())
        found |= dict.fromkeys(new)
        waiting += new
    return list(found)


def users_imports(source: SourceFile) -> list[SourceFile]:
    return [found for found in imports_of(source) if found.is_users]


def imports_of(source: SourceFile) -> set[SourceFile]:
    """The files that its imports run, also those in functions, but not Hyperpact's libraries."""
    names = {
        ".".join([*source.name.split("/")[:-level], name]) if level else name
        for level, name in mentions(source.file.read_bytes()).imports
    }
    if source.is_built_in:
        names = {name for name in names if name.partition(".")[0] == PACKAGE}
    return {found for name in names for found in files_of(name, source.root)}


def files_of(name: str, own: Path) -> list[SourceFile]:
    """The files that a dotted name imports from the folder `own`. Its last part may be an attribute."""
    parts, found = name.split("."), []
    for root in _roots(parts[0], own):
        for place in (root.joinpath(*parts[: end + 1]) for end in range(len(parts))):
            files = Path(f"{place}.py"), place / "__init__.py"
            found += [SourceFile(root, file) for file in files if file.is_file()]
    return found


def _roots(package: str, own: Path) -> list[Path]:
    """The folders that a top-level name may be imported from."""
    is_beside = (own / f"{package}.py").is_file() or (own / package / "__init__.py").is_file()
    if is_beside and package != PACKAGE:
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


@functools.cache
def mentions(code: bytes) -> Mentions:
    found = Mentions([], set(), set())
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
