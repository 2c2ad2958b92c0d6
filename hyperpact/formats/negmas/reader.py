"""From a NegMAS outcome space and utility functions, which know issues only by position, to parties."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hyperpact.errors import InputError, at, finite
from hyperpact.formats.documents import located
from hyperpact.formats.limits import check_additive_size
from hyperpact.formats.negmas import curves, records
from hyperpact.formats.tables import check_same_issues, with_points
from hyperpact.formats.validation import validated
from hyperpact.model.constraints import Cube, Table
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party

# Keys are sorted, so a profile that was cut short before its `type` has only some of these.
_KEYS_BEFORE_TYPE = {"bias", "discount", "dynamic_reservation", "factor", "id", "name", "outcome_space"}
_KEYS_BEFORE_TYPE |= {"path", "reserved_outcome", "reserved_value", "stability", "type"}

_Place = tuple[str | int, ...]


class _Term(NamedTuple):
    """A summand of a utility function: a weighted curve on one issue or, with no issue, just the weight."""

    place: _Place
    weight: float
    issue: str | None = None
    curve: curves.Curve = curves.ConstFun(1)


def role(path: Path) -> str | None:
    if path.name.startswith("_"):  # NegMAS keeps statistics in such files.
        return None
    try:
        with records.document(path) as data:
            keys, kind = (data.keys(), str(data.get("type"))) if isinstance(data, dict) else (None, "")
    except InputError:
        return "profile"
    if keys is None:
        return "profile" if any(key.startswith(str(data)) for key in _KEYS_BEFORE_TYPE) else None
    if kind.endswith("OutcomeSpace"):
        return "domain"
    if kind.endswith(("Function", "UFun")) or keys & {"reserved_value", "ufun", "weights"}:
        return "profile" if _own_space(data) is None else "both"
    return "profile" if keys <= _KEYS_BEFORE_TYPE else None


def read(domain: Path, profiles: Mapping[str, Path], notes: list[str]) -> list[Party]:
    with records.document(domain) as data:
        place, outcomes = _own_space(data) or ((), data)
        with at(*place):
            space = records.space_of(validated(outcomes, records.OutcomeSpace))
        check_additive_size(space, len(profiles))
    breakpoints: dict[str | None, list[float]] = defaultdict(list)
    read_profiles = {}
    for name, path in profiles.items():
        with records.document(path) as data:
            profile = validated(data, records.Profile)
            terms = list(_terms(profile, space, (), 1))
        read_profiles[name] = profile, terms
        for term in terms:
            breakpoints[term.issue] += term.curve.breakpoints() or ()
    space = Space({issue: with_points(values, breakpoints[issue]) for issue, values in space.items()})
    parties = []
    for name, path in profiles.items():
        remarks: list[str] = []
        with located(path):
            parties.append(_party(name, space, *read_profiles[name], remarks))
        notes += (f"{path.name}: {remark}" for remark in remarks)
    return parties


def _own_space(data: Any) -> tuple[_Place, Any] | None:
    """The outcome space inside a profile, or inside the function that it discounts, and its place."""
    for place, function in (((), data), (("ufun",), data.get("ufun"))):
        if isinstance(function, dict) and function.get("outcome_space"):
            return (*place, "outcome_space"), function["outcome_space"]
    return None


def _terms(function: Any, space: Space, place: _Place, factor: float) -> Iterator[_Term]:
    if function.outcome_space is not None:  # Its own order of the issues is the one that its lists follow.
        with at(*place, "outcome_space"):
            own = records.space_of(function.outcome_space)
            check_same_issues(own, space)
        space = own
    if isinstance(function, records.ExpDiscountedUFun):
        yield from _terms(function.ufun, space, (*place, "ufun"), factor)
    elif isinstance(function, records.ConstUtilityFunction):
        yield _Term((*place, "value"), factor * function.value)
    elif isinstance(function, records.WeightedUtilityFunction):
        if len(function.weights) != len(function.ufuns):
            raise InputError("there must be one weight for each of `ufuns`", (*place, "weights"))
        for number, (part, weight) in enumerate(zip(function.ufuns, function.weights, strict=True)):
            yield from _terms(part, space, (*place, "ufuns", number), factor * weight)
    else:
        values = getattr(function, "values", [curves.IdentityFun()] * len(space))
        for key, listed in (("values", values), ("weights", function.weights)):
            if len(listed) != len(space):
                problem = f"the domain has {len(space)} issues, but this lists {len(listed)}"
                raise InputError(problem, (*place, key))
        for number, issue in enumerate(space):
            yield _Term((*place, "values", number), factor * function.weights[number], issue, values[number])
        yield _Term((*place, "bias"), factor * function.bias)


def _party(name: str, space: Space, profile: Any, terms: list[_Term], remarks: list[str]) -> Party:
    scores, bias = {issue: np.zeros(len(domain)) for issue, domain in space.items()}, 0.0
    for term in terms:
        with at(*term.place):
            if term.issue is None:
                bias += finite(term.weight, "it")
            else:
                weight = finite(term.weight, "its weight")
                scores[term.issue] += weight * curves.scores(space[term.issue], term.curve)
    worst, best = (bias + sum(float(end(cells)) for cells in scores.values()) for end in (np.min, np.max))
    if worst < -1e-6 or best > 1 + 1e-6:
        remarks.append(f"as in NegMAS, utility runs from {worst:.4g} to {best:.4g}; it is not rescaled")
    is_discounted = isinstance(profile, records.ExpDiscountedUFun)
    function, discount = (profile.ufun, profile.discount or 1) if is_discounted else (profile, 1)
    if discount != 1:
        remarks.append(f"the discount {discount:g} is for the whole negotiation here, not for each step")
        if not profile.dynamic_reservation:
            remarks.append("the reservation value is discounted too, though dynamic_reservation is false")
    reserved = (one.reserved_value for one in (profile, function))
    reservation = next((value for value in reserved if value not in (None, -math.inf)), None)
    if reservation is None:
        reservation = min(worst, 0.0)
        remarks.append(
            f"there is no finite reserved_value, so it becomes {reservation:.4g}: any deal will do"
        )
    constraints: list[Table | Cube] = [*map(Table, scores, scores.values()), *([Cube(bias)] if bias else [])]
    return Party(
        name, space, constraints, reservation=reservation, discount=discount, min_value=0, max_value=1
    )
