"""Reading Hyperpact's own scenario file, in YAML or JSON."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET

from hyperpact.errors import InputError, at, unknown, whole
from hyperpact.formats import schema
from hyperpact.formats.documents import opened
from hyperpact.formats.limits import check_size
from hyperpact.formats.tables import keyed_by_value, labels_of
from hyperpact.formats.validation import validated
from hyperpact.model.constraints import AnyConstraint, Bell, Cube, Plane, Table
from hyperpact.model.domains import Domain, Labels, Reals, as_domain
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario


def read(path: Path, parties: Sequence[str] | None) -> Scenario:
    with opened(path) as data:
        _check_format(data)
        document = validated(data, schema.Scenario)
        with at("issues"):
            space = Space(dict(_domains(document.issues)))
        names = list(document.parties) if parties is None else parties
        for name in names:
            if name not in document.parties:
                raise unknown("party", name, document.parties)
        constraints = (one for name in names for one in document.parties[name].constraints)
        check_size(space, len(names), _cells(space, constraints))
        seated = [_party(name, space, document.parties[name]) for name in names]
        return Scenario(str(document.name or path.stem), seated)


def _check_format(data: Any) -> None:
    """A later format may have other keys, so this comes before any other check."""
    if not isinstance(data, dict) or not data.keys() & {"format", "name", "issues", "parties"}:
        raise InputError("this is not a scenario file; for GeniusWeb, NegMAS or NegoLog, give its folder")
    with at("format"):
        if (found := whole(data.get("format", schema.FORMAT), "it")) != schema.FORMAT:
            raise InputError(f"this version of Hyperpact reads format {schema.FORMAT}, not {found}")
    if "format" not in data and data.keys() <= {"name", "issues", "parties"}:
        raise InputError(f"the line `format: {schema.FORMAT}` is missing; is the file cut short?")


def _domains(issues: dict[str, list[schema.Value] | schema.Numbers]) -> Iterator[tuple[str, Domain]]:
    for name, issue in issues.items():
        with at(name):
            yield name, _domain(issue)


def _domain(issue: list[schema.Value] | schema.Numbers) -> Domain:
    if isinstance(issue, list):
        return labels_of(issue)
    given = msgspec.to_builtins(issue)
    if "real" not in given:
        return as_domain(given)
    if len(given) > 1:
        raise InputError("`real` lists the issue's points, and takes no min, max or step")
    return Reals(tuple(given["real"]))


def _cells(space: Space, constraints: Iterator[schema.Constraint]) -> int:
    """At least as many numbers as the tables, and the gaps in lists of values, unfold into."""
    sizes, cells = dict(zip(space.names, space.sizes.tolist(), strict=True)), 0
    for constraint in constraints:
        if isinstance(constraint, schema.Table):
            cells += math.prod(sizes.get(name, 0) for name in _scope(constraint)[:64])
            continue
        for name, condition in (constraint.when or getattr(constraint, "unless", None) or {}).items():
            is_gappy = isinstance(condition, list) and len(condition) > 1
            if is_gappy or (isinstance(condition, schema.Interval) and isinstance(space.get(name), Labels)):
                cells += sizes.get(name, 0)
    return cells


def _party(name: str, space: Space, party: schema.Party) -> Party:
    settings = msgspec.structs.asdict(party)
    with at("parties", name):
        constraints = []
        for number, constraint in enumerate(settings.pop("constraints")):
            with at("constraints", number):
                constraints.append(_constraint(space, constraint))
        seated = Party(name, space, constraints, **settings)
        if party.max_value is not None and party.max_value <= 0:
            seated.find_scale()  # It may be empty, and only here can the error name the line.
        return seated


def _constraint(space: Space, constraint: schema.Constraint) -> AnyConstraint:
    if isinstance(constraint, schema.Table):
        if (constraint.issue is UNSET) == (constraint.issues is UNSET):
            raise InputError("a table has either `issue` or `issues`")
        with at("issues" if constraint.issue is UNSET else "issue"):
            domains = [space.domains[space.index(name)] for name in _scope(constraint)]
        with at("values"):
            return Table(_scope(constraint), keyed_by_value(domains[:32], constraint.values))
    given = msgspec.to_builtins(constraint)
    kind = {"cube": Cube, "plane": Plane, "bell": Bell}[given.pop("kind")]
    return kind(given.pop("value", 0), **given)


def _scope(table: schema.Table) -> list[str]:
    return [str(name) for name in ([table.issue] if table.issue is not UNSET else table.issues or [])]
