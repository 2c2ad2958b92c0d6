"""GeniusWeb JSON: a domain, and linear additive profiles that each hold a copy of it."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from hyperpact.errors import InputError, at, finite, positive
from hyperpact.formats.documents import opened
from hyperpact.formats.limits import check_additive_size
from hyperpact.formats.tables import WEIGHT_TOLERANCE, check_issue_names, check_same_issues, scores_of
from hyperpact.formats.text import read_opening
from hyperpact.formats.validation import validated
from hyperpact.model.constraints import Table
from hyperpact.model.domains import Domain, Grid, Labels
from hyperpact.model.graph import Floats
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party

_ADDITIVE = "LinearAdditiveUtilitySpace"
_PROFILE_KINDS = (_ADDITIVE, "SumOfGroupsUtilitySpace", "DefaultPartialOrdering")

_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Record(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    pass


class _Range(_Record):
    low: float
    high: float
    step: float


class _Values(_Record):
    values: list[str] | None = None
    range: _Range | None = None


class _Domain(_Record):
    issues_values: dict[str, _Values]
    name: Any = None


class _Listed(_Record):
    value_utilities: dict[str, _Share]


class _Line(_Record):
    low_value: float
    low_utility: _Share
    high_value: float
    high_utility: _Share


class _Utilities(_Record):
    """One of these; the names in lower case are those of 2020."""

    listed: _Listed | None = msgspec.field(default=None, name="DiscreteValueSetUtilities")
    discreteutils: _Listed | None = None
    line: _Line | None = msgspec.field(default=None, name="NumberValueSetUtilities")
    numberutils: _Line | None = None


class _Bid(_Record):
    issuevalues: dict[str, str | float]


class _Profile(_Record):
    domain: _Domain
    issue_utilities: dict[str, _Utilities]
    issue_weights: dict[str, _Share]
    reservation_bid: _Bid | None = None
    name: Any = None


def role(path: Path) -> str | None:
    opening = "".join(read_opening(path).split())
    if opening.startswith(tuple(f'{{"{kind}"' for kind in _PROFILE_KINDS)):
        return "both"
    if '"issueUtilities"' in opening or f'{{"{_ADDITIVE}"'.startswith(opening) or "\0" in opening:
        return "profile"
    return "domain" if '"issuesValues"' in opening else None


def read(domain: Path, profiles: Mapping[str, Path], notes: list[str]) -> list[Party]:
    with opened(domain) as data:
        if role(domain) == "domain":
            space = _space(validated(data, _Domain))
        else:
            space = _space(_profile(data).domain)
        check_additive_size(space, len(profiles))
    parties = []
    for name, path in profiles.items():
        with opened(path) as data:
            profile = _profile(data)
            with at(_ADDITIVE):
                parties.append(_party(name, space, profile))
    return parties


def _profile(data: Any) -> _Profile:
    for kind in validated(data, dict[str, Any]) or [""]:
        if kind != _ADDITIVE:
            raise InputError(f"profiles of the kind {kind!r} are not supported, only {_ADDITIVE}")
    return validated(data, dict[str, _Profile])[_ADDITIVE]


def _space(domain: _Domain) -> Space:
    domains = {}
    for name, issue in domain.issues_values.items():
        with at("issuesValues", name):
            domains[name] = _domain(issue)
    return Space(domains)


def _domain(issue: _Values) -> Domain:
    if (issue.values is None) == (issue.range is None):
        raise InputError("an issue has either `values` or a `range`")
    if issue.range is None:
        return Labels(tuple(issue.values or ()))
    low, step = finite(issue.range.low, "low"), positive(issue.range.step, "step")
    # The steps need not end on `high`.
    steps = math.floor(finite((issue.range.high - low) / step, "the number of steps") + 1e-9)
    return Grid(low, float(f"{low + steps * step:.15g}"), step)


def _party(name: str, space: Space, profile: _Profile) -> Party:
    with at("domain"):
        check_same_issues(_space(profile.domain), space)
    with at("issueWeights"):
        check_issue_names(profile.issue_weights, space)
        if abs((total := sum(profile.issue_weights.values())) - 1) > WEIGHT_TOLERANCE:
            raise InputError(f"the weights must sum to 1, not {total:.6g}")
    scores = {}
    with at("issueUtilities"):
        check_issue_names(profile.issue_utilities, space)
        for issue, domain in space.items():
            with at(issue):
                scores[issue] = profile.issue_weights[issue] * _scores(domain, profile.issue_utilities[issue])
    with at("reservationBid", "issuevalues"):
        positions = space.positions(profile.reservation_bid.issuevalues if profile.reservation_bid else {})
    reservation = sum(scores[space.names[issue]][position] for issue, position in sorted(positions.items()))
    tables = [Table(issue, cells) for issue, cells in scores.items()]
    return Party(name, space, tables, reservation=reservation, min_value=0, max_value=1)


def _scores(domain: Domain, utilities: _Utilities) -> Floats:
    listed, line = utilities.listed or utilities.discreteutils, utilities.line or utilities.numberutils
    if isinstance(domain, Labels) and listed:
        with at("DiscreteValueSetUtilities" if utilities.listed else "discreteutils", "valueUtilities"):
            return scores_of(domain, listed.value_utilities)
    if isinstance(domain, Grid) and line:
        if not finite(line.low_value, "lowValue") < finite(line.high_value, "highValue"):
            raise InputError("highValue must be above lowValue")
        ends, heights = (line.low_value, line.high_value), (line.low_utility, line.high_utility)
        return np.interp(np.fromiter(domain, np.float64), ends, heights, left=0, right=0)
    raise InputError("`values` need DiscreteValueSetUtilities, and a `range` needs NumberValueSetUtilities")
