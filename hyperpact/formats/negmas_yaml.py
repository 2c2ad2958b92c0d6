"""NegMAS YAML: an outcome space, and utility functions that know its issues only by position."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hyperpact.errors import InputError, at, finite
from hyperpact.formats.documents import opened
from hyperpact.formats.limits import check_additive_size
from hyperpact.formats.tables import real_points, scores_of
from hyperpact.formats.validation import validated
from hyperpact.model.constraints import Cube, Table
from hyperpact.model.domains import Domain, Grid, Labels, Reals
from hyperpact.model.graph import Floats
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party

_LISTED_ISSUES = ("CategoricalIssue", "DiscreteCardinalIssue", "DiscreteOrdinalIssue")
# Keys are sorted, so a profile that was cut short before its `type` has only some of these.
_KEYS_BEFORE_TYPE = {"bias", "discount", "dynamic_reservation", "factor", "id", "name", "path"}
_KEYS_BEFORE_TYPE |= {"reserved_outcome", "reserved_value", "stability", "type"}


class _Issue(msgspec.Struct):
    name: str | int
    type: str
    values: list[str | int | float | bool]


class _OutcomeSpace(msgspec.Struct):
    issues: list[_Issue]


class _Typed(msgspec.Struct, tag_field="type", tag=lambda name: name[1:], forbid_unknown_fields=True):
    pass


class _TableFun(_Typed):
    mapping: dict[str, float]


class _AffineFun(_Typed):
    slope: float
    bias: float = 0


class _LinearFun(_Typed):
    slope: float


class _ConstFun(_Typed):
    bias: float


class _IdentityFun(_Typed):
    pass


class _Function(_Typed, kw_only=True):
    reserved_value: float | None = None
    # These have no effect on utility.
    name: Any = None
    id: Any = None
    path: Any = None
    stability: Any = None
    reserved_outcome: Any = None


class _AffineUtilityFunction(_Function):
    weights: list[float]
    bias: float = 0


class _LinearUtilityFunction(_AffineUtilityFunction):
    pass


class _LinearAdditiveUtilityFunction(_Function):
    values: list[_TableFun | _AffineFun | _LinearFun | _ConstFun | _IdentityFun]
    weights: list[float]
    bias: float = 0


_Undiscounted = _LinearAdditiveUtilityFunction | _AffineUtilityFunction | _LinearUtilityFunction


class _ExpDiscountedUFun(_Function):
    ufun: _Undiscounted
    discount: float | None = None
    dynamic_reservation: bool = True
    factor: str = "step"


_Profile: Any = _Undiscounted | _ExpDiscountedUFun


def role(path: Path) -> str | None:
    if path.name.startswith("_"):  # NegMAS keeps statistics in such files.
        return None
    try:
        with opened(path) as data:
            keys, kind = (data.keys(), str(data.get("type"))) if isinstance(data, dict) else (None, "")
    except InputError:
        return "profile"
    if keys is None:
        return "profile" if any(key.startswith(str(data)) for key in _KEYS_BEFORE_TYPE) else None
    if kind.endswith("OutcomeSpace"):
        return "domain"
    is_function = kind.endswith(("Function", "UFun")) or keys & {"reserved_value", "ufun", "weights"}
    return "profile" if is_function or keys <= _KEYS_BEFORE_TYPE else None


def read(domain: Path, profiles: Mapping[str, Path], notes: list[str]) -> list[Party]:
    with opened(domain) as data:
        space = _space(validated(data, _OutcomeSpace))
        check_additive_size(space, len(profiles))
    parties = []
    for name, path in profiles.items():
        remarks: list[str] = []
        with opened(path) as data:
            parties.append(_party(name, space, validated(data, _Profile), remarks))
        notes += (f"{path.name}: {remark}" for remark in remarks)
    return parties


def _space(outcomes: _OutcomeSpace) -> Space:
    domains = {}
    for number, issue in enumerate(outcomes.issues):
        with at("issues", number):
            if str(issue.name) in domains:
                raise InputError(f"the issue {issue.name!r} is named twice")
            domains[str(issue.name)] = _domain(issue)
    return Space(domains)


def _domain(issue: _Issue) -> Domain:
    if issue.type in _LISTED_ISSUES:
        return Labels(
            tuple(str(value).lower() if isinstance(value, bool) else value for value in issue.values)
        )
    if issue.type not in ("ContiguousIssue", "ContinuousIssue"):
        raise InputError(f"issues of the type {issue.type!r} are not supported")
    ends = [finite(end, "an end of the range") for end in issue.values]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise InputError("`values` must be the lowest value, then the highest")
    return Grid(ends[0], ends[1]) if issue.type == "ContiguousIssue" else Reals(real_points(*ends))


def _party(name: str, space: Space, profile: Any, remarks: list[str]) -> Party:
    is_discounted = isinstance(profile, _ExpDiscountedUFun)
    function, discount = (profile.ufun, profile.discount or 1) if is_discounted else (profile, 1)
    with at(*["ufun"] * is_discounted):
        scores, bias = _scores(space, function), finite(function.bias, "bias")
    worst, best = (bias + sum(float(end(cells)) for cells in scores) for end in (np.min, np.max))
    if worst < -1e-6 or best > 1 + 1e-6:
        remarks.append(f"as in NegMAS, utility runs from {worst:.4g} to {best:.4g}; it is not rescaled")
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
    constraints: list[Table | Cube] = [*map(Table, space.names, scores), *([Cube(bias)] if bias else [])]
    return Party(
        name, space, constraints, reservation=reservation, discount=discount, min_value=0, max_value=1
    )


def _scores(space: Space, function: Any) -> list[Floats]:
    """For each issue, what each of its values adds to the utility."""
    curves = getattr(function, "values", [_IdentityFun()] * len(space))
    for key, listed in (("values", curves), ("weights", function.weights)):
        if len(listed) != len(space):
            raise InputError(f"the domain has {len(space)} issues, but this lists {len(listed)}", (key,))
    scores = []
    for number, (domain, curve) in enumerate(zip(space.domains, curves, strict=True)):
        with at("weights", number):
            weight = finite(function.weights[number], "a weight")
        with at("values", number):
            scores.append(weight * _curve(domain, curve))
    return scores


def _curve(domain: Domain, curve: Any) -> Floats:
    if isinstance(curve, _TableFun):
        if isinstance(domain, Reals):
            raise InputError("a table cannot score a continuous issue")
        with at("mapping"):
            return scores_of(domain, curve.mapping)
    bias = finite(getattr(curve, "bias", 0), "bias")
    if isinstance(curve, _ConstFun):
        return np.full(len(domain), bias)
    if not domain.ordered:
        raise InputError("a linear function cannot score an issue whose values are text")
    return bias + finite(getattr(curve, "slope", 1), "slope") * np.fromiter(domain, np.float64)
