"""Digests that change when a scenario or a strategy's code does."""

import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hyperpact.agents.importing import Origin, import_statements
from hyperpact.agents.lookup import Maker
from hyperpact.preferences.scenario import Scenario


def scenario_digest(scenario: Scenario) -> str:
    digest = hashlib.sha256(repr(list(scenario.space.items())).encode())
    for party in scenario.parties.values():
        terms = party.name, party.reservation, party.discount, party.given_min, party.given_max, party.cap
        graph = party.graph
        columns = graph.kind, graph.height, graph.first, graph.issue, graph.low, graph.high, graph.slope
        customs = [(custom.weight, *_described(custom.constraint)) for custom in graph.customs]
        digest.update(repr((terms, customs)).encode())
        for column in (*columns, graph.holes, graph.cells):
            digest.update(np.ascontiguousarray(column).data)
    return digest.hexdigest()


def strategy_digest(maker: Maker) -> str:
    build = maker.origin.load() if isinstance(maker.origin, Origin) else maker.origin
    return hashlib.sha256(repr(list(_described((build, maker.parameters)))).encode()).hexdigest()


def _described(thing: Any, within: tuple[int, ...] = ()) -> Iterator[str]:
    """The code and the data of an object, in a form that is the same in every process."""
    parts: Any = ()
    if isinstance(thing, type):
        yield thing.__qualname__
        for ancestor in thing.__mro__:
            yield from _code(ancestor)
    elif inspect.isfunction(thing):
        yield thing.__qualname__
        yield from _code(thing)
        parts = thing.__defaults__, inspect.getclosurevars(thing).nonlocals
    elif isinstance(thing, np.ndarray):
        parts = [thing.tolist()]
    elif isinstance(thing, set | frozenset):
        parts = sorted(thing, key=repr)
    elif isinstance(thing, dict | list | tuple):
        parts = thing.items() if isinstance(thing, dict) else thing
    elif isinstance(thing, functools.partial):
        parts = thing.func, thing.args, thing.keywords
    elif isinstance(thing, Origin):
        parts = [thing.load()]
    elif hasattr(thing, "__dict__") and not _is_standard(type(thing)):
        parts = type(thing), vars(thing)
    else:
        yield re.sub(r" at 0x\w+", "", repr(thing))
    for part in () if id(thing) in within else parts:
        yield from _described(part, (*within, id(thing)))


def _is_standard(definition: Any) -> bool:
    return (definition.__module__ or "").partition(".")[0] in sys.stdlib_module_names


def _code(definition: Any) -> Iterator[str]:
    """The file that holds a class or a function, and the files beside it that it imports."""
    name = definition.__module__ or ""
    if name.startswith("hyperpact.") or _is_standard(definition):
        return
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    if file.suffix == ".py" and file.is_file():
        root = file.absolute().parents[name.count(".") + (file.stem == "__init__")]
        files = [file] if "site-packages" in file.parts else _with_imports(file, root)
        yield from (hashlib.sha256(each.read_bytes()).hexdigest() for each in files)
        return
    # A notebook has no file.
    for member in vars(definition).values() if isinstance(definition, type) else [definition]:
        if inspect.isfunction(member):
            yield from _compiled(member.__code__)
        elif isinstance(member, str | int | float):
            yield repr(member)


def _compiled(code: Any) -> Iterator[str]:
    yield repr((code.co_code, code.co_names))
    for constant in code.co_consts:
        yield from _compiled(constant) if inspect.iscode(constant) else _described(constant)


def _with_imports(first: Path, root: Path) -> list[Path]:
    files = [first]
    for file in files:
        for module in _imported(file, root):
            for found in (module.with_name(f"{module.name}.py"), module / "__init__.py"):
                if found.is_file() and found not in files and not found.is_relative_to(root / "hyperpact"):
                    files.append(found)
    return files


def _imported(file: Path, root: Path) -> Iterator[Path]:
    """Where each module that a file may import would be, without its suffix."""
    for node in import_statements(file.read_bytes()):
        level, package = getattr(node, "level", 0), getattr(node, "module", None)
        for alias in node.names:
            place = file.absolute().parents[level - 1] if level else root
            for part in filter(None, f"{package or ''}.{alias.name}".split(".")):
                yield (place := place / part)
