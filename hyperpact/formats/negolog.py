"""NegoLog JSON: additive profiles that each list the issues, and no domain file."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from hyperpact.errors import at, finite
from hyperpact.formats.documents import opened
from hyperpact.formats.limits import check_additive_size
from hyperpact.formats.tables import WEIGHT_TOLERANCE, check_issue_names, check_same_issues, scores_of
from hyperpact.formats.text import read_opening
from hyperpact.formats.validation import validated
from hyperpact.model.constraints import Table
from hyperpact.model.domains import Labels
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party


class _Profile(msgspec.Struct, rename="camel"):
    reservation_value: float
    issue_weights: dict[str, float]
    issues: dict[str, dict[str, float]]


def role(path: Path) -> str | None:
    opening = read_opening(path)
    if '"issueUtilities"' in opening:  # GeniusWeb's.
        return None
    if '"issueWeights"' in opening or '"reservationValue"' in opening:
        return "both"
    return "profile" if path.stem.casefold().startswith("profile") else None


def read(domain: Path, profiles: Mapping[str, Path], notes: list[str]) -> list[Party]:
    """The issues are those of the first party, so that a broken profile can be left out."""
    parties: list[Party] = []
    for name, path in profiles.items():
        with opened(path) as data:
            profile = validated(data, _Profile)
            with at("issues"):
                own = _space(profile)
                space = parties[0].space if parties else own
                check_same_issues(own, space)
            check_additive_size(space, len(profiles))
            parties.append(_party(name, space, profile))
        if abs((total := sum(profile.issue_weights.values())) - 1) > WEIGHT_TOLERANCE:
            notes.append(f"{path.name}: the weights sum to {total:.4g}; they are not rescaled")
    return parties


def _space(profile: _Profile) -> Space:
    domains = {}
    for issue, scores in profile.issues.items():
        with at(issue):
            domains[issue] = Labels(tuple(scores))
    return Space(domains)


def _party(name: str, space: Space, profile: _Profile) -> Party:
    with at("issueWeights"):
        check_issue_names(profile.issue_weights, space)
    tables = []
    for issue, domain in space.items():
        with at("issueWeights", issue):
            weight = finite(profile.issue_weights[issue], "a weight")
        with at("issues", issue):
            tables.append(Table(issue, weight * scores_of(domain, profile.issues[issue])))
    with at("reservationValue"):
        reservation = finite(profile.reservation_value, "it")
    return Party(name, space, tables, reservation=reservation, min_value=0, max_value=1)
