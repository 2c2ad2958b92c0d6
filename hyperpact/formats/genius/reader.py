"""From a Genius domain and its profiles to parties with Genius's own utilities."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hyperpact.errors import InputError, unknown
from hyperpact.formats.genius.additive import Evaluator, read_evaluators
from hyperpact.formats.genius.issues import Issue, read_issues
from hyperpact.formats.genius.markup import REMARK, Element, read_markup
from hyperpact.formats.genius.negmas_dialect import is_from_negmas, is_only_for_negmas, read_unscaled
from hyperpact.formats.genius.nonlinear import read_boxes
from hyperpact.formats.limits import check_additive_size
from hyperpact.formats.tables import with_points
from hyperpact.formats.text import read_opening
from hyperpact.model.constraints import Cube, Table
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party

_ROLES = {"negotiation_template": "domain", "utility_space": "profile"}
_FIRST_TAG = re.compile(r"<([^\W\d][\w.:-]*+)[\s/>]")


@dataclass
class _Profile:
    root: Element
    evaluators: dict[str, tuple[float, Evaluator]] = field(default_factory=dict)
    cubes: list[Cube] = field(default_factory=list)
    max_value: float = 1.0
    cap: bool = True


def role(path: Path) -> str | None:
    opening = REMARK.sub("", read_opening(path)).strip()
    if tag := _FIRST_TAG.search(opening):
        return _ROLES.get(tag[1], "profile" if "<objective " in opening else None)
    is_damaged = opening[:1] in ("", "<") or "\0" in opening
    return "profile" if is_damaged and path.stem.lower() != "pareto" else None


def read(domain: Path, profiles: Mapping[str, Path], notes: list[str]) -> list[Party]:
    root = read_markup(domain, notes)
    issues = read_issues(root, notes)
    read_profiles = {
        name: _profile(read_markup(path, notes), issues, notes) for name, path in profiles.items()
    }
    breakpoints: dict[str, list[float]] = defaultdict(list)
    for profile in read_profiles.values():
        for name, (_, evaluator) in profile.evaluators.items():
            breakpoints[name] += evaluator.breakpoints
    space = Space(
        {issue.name: with_points(issue.domain, breakpoints[issue.name]) for issue in issues.values()}
    )
    with root.blamed():
        check_additive_size(space, len(profiles))
    return [_party(name, space, profile, notes) for name, profile in read_profiles.items()]


def _profile(root: Element, issues: dict[int, Issue], notes: list[str]) -> _Profile:
    if root.tag != "utility_space":
        raise root.fault(unknown("root element", root.tag, _ROLES))
    kind = root.attributes.get("type", "linear").lower()
    if kind == "nonlinear":
        cubes, max_value = read_boxes(root, issues, notes)
        return _Profile(root, cubes=cubes, max_value=max_value)
    if kind not in ("linear", "uncertain"):
        raise root.fault(f"profiles of type {kind!r} are not supported, only additive and nonlinear ones")
    if kind == "uncertain":
        notes.append(root.note("an UNCERTAIN profile; its party knows the whole utility function"))
    if boxes := next(root.under_objectives("utility_function"), None):
        raise boxes.fault("NegMAS's HyperRectangleUtilityFunction is not supported")
    if is_from_negmas(root):
        notes += (cost.note("NegMAS's linear <cost> of time does not count") for cost in root.all("cost"))
    if is_only_for_negmas(root, issues):
        evaluators, bias = read_unscaled(root, issues, notes)
        return _Profile(root, evaluators, [Cube(bias)] if bias else [], cap=False)
    if is_from_negmas(root):
        remark = "as in Genius, each issue's best evaluation scores 1; for NegMAS's utilities, use its YAML"
        notes.append(root.note(remark))
    return _Profile(root, evaluators=read_evaluators(root, issues, notes))


def _party(name: str, space: Space, profile: _Profile, notes: list[str]) -> Party:
    tables = [
        Table(issue, weight * evaluator.scores(space[issue]))
        for issue, (weight, evaluator) in profile.evaluators.items()
    ]
    reservation = _setting(profile, "reservation", notes)
    discount = _setting(profile, "discount_factor", notes)
    settings: dict[str, Any] = {
        "reservation": reservation.number("value") if reservation else 0.0,
        "discount": _discount(discount, notes) if discount else 1.0,
    }
    with profile.root.blamed():
        constraints: list[Table | Cube] = [*tables, *profile.cubes]
        return Party(
            name, space, constraints, min_value=0, max_value=profile.max_value, cap=profile.cap, **settings
        )


def _setting(profile: _Profile, tag: str, notes: list[str]) -> Element | None:
    """The element that counts. In an additive profile, one inside an objective overrides the root's."""
    inner = [one for objective in profile.root.all("objective") for one in objective.under_objectives(tag)]
    outer = profile.root.all(tag)
    found = [*inner, *outer] if profile.evaluators else outer
    for element in (*inner, *outer):
        if not found or element is not found[0]:
            notes.append(element.note(f"as in Genius, this <{tag}> does not count"))
    return found[0] if found else None


def _discount(element: Element, notes: list[str]) -> float:
    with suppress(InputError):
        if 0 < (discount := element.number("value")) <= 1:
            return discount
    written = element.attributes.get("value", "")
    notes.append(element.note(f"the discount {written!r} is not in (0, 1]; as in Genius, it becomes 1"))
    return 1.0
