"""Writing Hyperpact's own scenario file, in YAML or JSON."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hyperpact.errors import InputError
from hyperpact.formats.limits import MAX_FILE_BYTES, TOO_LARGE_FOR_TEXT, check_size
from hyperpact.formats.schema import FORMAT
from hyperpact.formats.text import write_lines
from hyperpact.model.constraints import AnyConstraint, Bell, Cube, Plane, Table
from hyperpact.model.domains import Domain, Grid, Labels
from hyperpact.model.space import Space
from hyperpact.model.unpacking import unpack
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario

_PLAIN_TEXT = re.compile(r"(?:[^\W\d_]|[0-9]+ )[\w .+-]*(?<! )")
_RESERVED_WORDS = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}  # YAML 1.1's too.
_LONGEST_YAML_KEY = 1000
_LEAST_BYTES_PER_EDGE = 8


def write(scenario: Scenario, path: Path) -> None:
    graphs = [party.graph for party in scenario.parties.values()]
    check_size(scenario.space, len(graphs), sum(len(graph.cells) + len(graph.holes) for graph in graphs))
    if sum(len(graph.issue) for graph in graphs) * _LEAST_BYTES_PER_EDGE > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE_FOR_TEXT)
    write_lines({path: _json_lines(scenario) if path.suffix.lower() == ".json" else _yaml_lines(scenario)})


def described(domain: Domain) -> list[Any] | dict[str, Any]:
    """A domain as the file gives it."""
    if isinstance(domain, Labels):
        return [*map(_plain, domain)]
    if isinstance(domain, Grid):
        grid = {"min": _plain(domain.min), "max": _plain(domain.max)}
        return grid if domain.step == 1 else grid | {"step": _plain(domain.step)}
    return {"real": [*map(_plain, domain)]}


def _yaml_lines(scenario: Scenario) -> Iterator[str]:
    yield f"name: {_flow(scenario.name)}"
    yield "issues:"
    yield from (f"  {_key(name)}: {_flow(described(domain))}" for name, domain in scenario.space.items())
    yield "parties:"
    for party in scenario.parties.values():
        yield f"  {_key(party.name)}:"
        yield from (f"    {key}: {_flow(value)}" for key, value in _settings(party).items())
        yield "    constraints:" if len(party.graph) else "    constraints: []"
        yield from (f"      - {_flow(constraint)}" for constraint in _constraints(party))
    yield f"format: {FORMAT}  # Last, so that a file that is cut short does not load."


def _json_lines(scenario: Scenario) -> Iterator[str]:
    dumps: Callable[[Any], str] = json.JSONEncoder(ensure_ascii=False).encode
    yield f'{{"format": {FORMAT}, "name": {dumps(scenario.name)},\n "issues": {{'
    yield from _listed(
        f"  {dumps(name)}: {dumps(described(domain))}" for name, domain in scenario.space.items()
    )
    yield ' },\n "parties": {'
    for number, party in enumerate(scenario.parties.values(), 1):
        yield f'  {dumps(party.name)}: {dumps(_settings(party))[:-1]}, "constraints": ['
        yield from _listed(f"   {dumps(constraint)}" for constraint in _constraints(party))
        yield "  ]}," if number < len(scenario.parties) else "  ]}"
    yield " }\n}"


def _listed(lines: Iterator[str]) -> Iterator[str]:
    """With a comma after each but the last."""
    held = next(lines, "")
    for line in lines:
        yield held + ","
        held = line
    yield held


def _settings(party: Party) -> dict[str, Any]:
    keys = "reservation", "discount", "min_value", "max_value", "cap"
    values = party.reservation, party.discount, *party.ends_to_store(), True if party.cap else None
    return {key: _plain(value) for key, value in zip(keys, values, strict=True) if value is not None}


def _constraints(party: Party) -> Iterator[dict[str, Any]]:
    return (_constraint(party.space, constraint) for constraint in unpack(party.space, party.graph))


def _constraint(space: Space, constraint: AnyConstraint) -> dict[str, Any]:
    kind = type(constraint).__name__
    if isinstance(constraint, Table):
        names = constraint.issues
        values = _table([space[name] for name in names], np.asarray(constraint.values).tolist())
        return {
            "kind": "table",
            **({"issues": names} if names[1:] else {"issue": names[0]}),
            "values": values,
        }
    if isinstance(constraint, Cube | Plane | Bell):
        return {"kind": kind.lower()} | {k: _plain(v) for k, v in vars(constraint).items() if v is not None}
    raise InputError(f"a file cannot hold {kind}, which is Python code")


def _table(domains: Sequence[Domain], cells: Any) -> Any:
    if not domains:
        return _plain(cells)
    entries = [_table(domains[1:], row) for row in cells]
    return (
        dict(zip(map(_plain, domains[0]), entries, strict=True))
        if isinstance(domains[0], Labels)
        else entries
    )


def _plain(value: Any) -> Any:
    """Built-in types only, and 3 for 3.0."""
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [*map(_plain, value)]
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _flow(value: Any) -> str:
    """YAML on one line. PyYAML would follow YAML 1.1, and leave the text 1e3 without quotes."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_key(key)}: {_flow(entry)}' for key, entry in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    return _text(value) if isinstance(value, str) else str(value).lower()


def _key(key: Any) -> str:
    if len(written := _flow(key)) > _LONGEST_YAML_KEY:
        raise InputError(f"the name {written[:40]}... is too long for YAML; write a .json file")
    return written


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    if _PLAIN_TEXT.fullmatch(text) and text.lower() not in _RESERVED_WORDS:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in quoted)
