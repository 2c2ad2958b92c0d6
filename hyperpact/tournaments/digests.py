"""Digests that change when a scenario does, or any code that decides a negotiation."""

import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from hyperpact.agents.lookup import Factory
from hyperpact.preferences.scenario import Scenario
from hyperpact.tournaments.isolation import play_isolated
from hyperpact.tournaments.store import PROTOCOL
from hyperpact.user_code.digests import Digests, data_digests, dependency_digests
from hyperpact.user_code.importing import Origin
from hyperpact.user_code.sources import SourceFile, source_of


def code_digests(scenarios: dict[str, Scenario], factories: list[Factory], caller: str) -> dict[str, Digests]:
    """Digests of the protocol's files, and of the further files that each scenario and strategy needs.

    A script may define a strategy and also run the tournament. That does not make the module `caller`, which
    runs it, part of the strategy.
    """
    follow = dependency_digests(without=source_of(caller))

    def files(thing: object) -> Digests:
        found: Digests = {}
        for part in dict.fromkeys(_described(thing)):
            found |= follow(part) if isinstance(part, SourceFile) else data_digests([part.strip("'")])
        return found

    shared = files(play_isolated)
    things: dict[str, object] = {
        f"the strategy {one.name}": (one.origin, one.parameters) for one in factories
    }
    for name, scenario in scenarios.items():
        customs = [custom.constraint for party in scenario.parties.values() for custom in party.graph.customs]
        things[f"the scenario {name}"] = customs
    own = {owner: dict(sorted(files(thing).items() - shared.items())) for owner, thing in things.items()}
    return {PROTOCOL: shared} | own


def scenario_digest(scenario: Scenario) -> str:
    digest = hashlib.sha256(repr(list(scenario.space.items())).encode())
    for party in scenario.parties.values():
        fields = party.name, party.reservation, party.discount, party.given_min, party.given_max, party.cap
        graph = party.graph
        columns = graph.kind, graph.height, graph.first, graph.issue, graph.low, graph.high, graph.slope
        customs = [(custom.weight, *_texts(custom.constraint)) for custom in graph.customs]
        digest.update(repr((fields, customs)).encode())
        for column in (*columns, graph.holes, graph.cells):
            digest.update(np.ascontiguousarray(column).data)
    return digest.hexdigest()


def strategy_digest(factory: Factory) -> str:
    """Of its parameters, and of any code that has no file."""
    return hashlib.sha256("\n".join(_texts((factory.origin, factory.parameters))).encode()).hexdigest()


def _texts(thing: object) -> list[str]:
    return [part for part in _described(thing) if isinstance(part, str)]


def _described(thing: Any, within: tuple[int, ...] = ()) -> Iterator[str | SourceFile]:
    """The data of an object, in a form that is the same in every process, and the files of its code."""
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


def _code(definition: Any) -> Iterator[str | SourceFile]:
    if _is_standard(definition):
        return
    if source := source_of(definition.__module__ or ""):
        yield source
        return
    # A notebook has no file.
    for member in vars(definition).values() if isinstance(definition, type) else [definition]:
        if inspect.isfunction(member):
            yield from _compiled(member.__code__)
        elif isinstance(member, str | int | float):
            yield repr(member)


def _compiled(code: Any) -> Iterator[str | SourceFile]:
    yield repr((code.co_code, code.co_names))
    for constant in code.co_consts:
        yield from _compiled(constant) if inspect.iscode(constant) else _described(constant)
