"""Tables over the values of issues, as the formats hold them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hyperpact.errors import InputError, at, finite, unknown
from hyperpact.formats.yaml_data import scalar
from hyperpact.model.domains import Domain, Labels, Reals
from hyperpact.model.graph import Floats

WEIGHT_TOLERANCE = 0.001  # Of the sum of an additive profile's weights, from 1.
_REAL_POINTS = 21  # As many as Genius visits.


def keyed_by_value(domains: Sequence[Domain], values: Any) -> Any:
    """Nested mappings, keyed by the issues' own values."""
    if not domains or not isinstance(values, list | dict):
        return values
    domain, keyed = domains[0], {}
    if isinstance(values, list) and len(values) != len(domain):
        raise InputError(f"the list needs {len(domain)} entries, one for each value, not {len(values)}")
    labels = set(domain) if isinstance(domain, Labels) else set()
    for key, entry in enumerate(values) if isinstance(values, list) else values.items():
        with at(key):
            if isinstance(key, int):
                value = domain[key]
            else:  # Keys are always text, also those that stand for numbers.
                value = key if key in labels else domain[domain.position(scalar(key))]
            if value in keyed:
                raise InputError(f"the value {value!r} is listed twice")
            keyed[value] = keyed_by_value(domains[1:], entry)
    return keyed


def scores_of(domain: Domain, table: dict[str, float]) -> Floats:
    """The numbers of a table that must list every value of one issue."""
    keyed = keyed_by_value([domain], table)
    for value in domain:
        if value not in keyed:
            raise InputError(f"the table has no entry for the value {value!r}")
    return np.array([finite(keyed[value], f"the entry for {value!r}") for value in domain])


def labels_of(values: Iterable[Any]) -> Labels:
    """`true` and `false` are labels like any other."""
    return Labels(tuple(str(value).lower() if isinstance(value, bool) else value for value in values))


def check_issue_names(given: Collection[str], space: Mapping[str, Domain]) -> None:
    for name in given:
        if name not in space:
            raise unknown("issue", name, space)
    for name in space:
        if name not in given:
            raise InputError(f"the issue {name!r} is missing")


def check_same_issues(own: Mapping[str, Domain], space: Mapping[str, Domain]) -> None:
    """A profile's own copy of the domain may differ from the scenario's only in order."""
    check_issue_names(own, space)
    for name, domain in own.items():
        if _unordered(domain) != _unordered(space[name]):
            raise InputError("these are not the values that the issue has in the rest of the folder", (name,))


def _unordered(domain: Domain) -> object:
    return set(domain) if isinstance(domain, Labels) else domain


def with_points(domain: Domain, breakpoints: Iterable[float]) -> Domain:
    """The domain; for a real issue, with those of the breakpoints that are in its range."""
    if not isinstance(domain, Reals):
        return domain
    points = domain.points
    return Reals(tuple(sorted({*points, *(x for x in breakpoints if points[0] < x < points[-1])})))


def real_points(low: float, high: float) -> tuple[float, ...]:
    """Evenly spaced points at which to tabulate, and search, a real issue."""
    steps = (float(f"{x:.15g}") for x in np.linspace(low, high, _REAL_POINTS)[1:-1])
    return tuple(sorted({low, high, *(x for x in steps if low < x < high)}))
