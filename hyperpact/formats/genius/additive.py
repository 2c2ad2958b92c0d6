"""Additive profiles: a weight and an evaluator for each issue."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hyperpact.errors import unknown
from hyperpact.formats.genius.issues import Issue, by_index, kind_of
from hyperpact.formats.genius.markup import Element
from hyperpact.formats.tables import WEIGHT_TOLERANCE
from hyperpact.model.domains import Domain
from hyperpact.model.graph import Floats

_LEAST_TOP_EVALUATION = 0.00001  # Below this, Genius scores the whole issue 0.


class Evaluator(NamedTuple):
    scores: Callable[[Domain], Floats]  # From 0 to 1, for each value.
    breakpoints: Sequence[float] = ()  # A real issue's score is linear between these.


def paired(
    root: Element, issues: dict[int, Issue], notes: list[str]
) -> Iterator[tuple[Issue, Element, float]]:
    """Each issue of the domain, with its element and its weight in the profile."""
    elements, weights = by_index(root, "issue"), by_index(root, "weight")
    if any(root.under_objectives("utility")):
        raise root.fault('a profile with a <utility> needs type="nonlinear"')
    for index, element in elements.items():
        if index not in issues:
            name = element.attributes.get("name", "")
            notes.append(
                element.note(f"the domain has no issue {index}; as in Genius, {name!r} does not count")
            )
    for index, issue in issues.items():
        if index not in elements:
            raise root.fault(f"the profile has no <issue> with index {index}, for {issue.name!r}")
        if index not in weights:
            raise elements[index].fault(f"the profile has no <weight> with index {index}, for {issue.name!r}")
        yield issue, elements[index], weights[index].number("value")


def read_evaluators(
    root: Element, issues: dict[int, Issue], notes: list[str]
) -> dict[str, tuple[float, Evaluator]]:
    """The weight and the evaluator of each issue, by its name."""
    evaluators = {}
    for issue, element, weight in paired(root, issues, notes):
        if kind_of(element) != issue.kind:
            raise element.fault(f"{issue.name!r} is {issue.kind} in the domain, but {kind_of(element)} here")
        read = {"discrete": _discrete, "integer": _integer, "real": _real}[issue.kind]
        evaluators[issue.name] = weight, read(element, issue, notes)
    if abs((total := sum(weight for weight, _ in evaluators.values())) - 1) > WEIGHT_TOLERANCE:
        notes.append(root.note(f"the weights sum to {total:.4g}; as in Genius, they are not rescaled"))
    return evaluators


def _discrete(element: Element, issue: Issue, notes: list[str]) -> Evaluator:
    items = [item for item in element.all("item") if item.attributes.get("evaluation", "null") != "null"]
    evaluations = {item.text("value"): item.number("evaluation") for item in items}
    if len(evaluations) < len(items):
        notes.append(element.note("a value is listed twice; as in Genius, its last evaluation counts"))
    strangers = evaluations.keys() - set(issue.domain)
    for value in issue.domain:
        if value not in evaluations:
            problem = f"the value {value!r} of {issue.name!r} has no evaluation"
            if strangers:
                problem += f" ({unknown('value', min(strangers), issue.domain)})"
            raise element.fault(problem)
    if strangers:
        notes.append(element.note(f"the domain has no value {min(strangers)!r}, so it is never offered"))
    top = max(evaluations.values())
    if top < _LEAST_TOP_EVALUATION:
        notes.append(element.note(f"no value of {issue.name!r} is evaluated above 0, so all score 0"))
        top = math.inf
    return Evaluator(lambda labels: np.array([evaluations[str(value)] for value in labels]) / top)


def _integer(element: Element, issue: Issue, notes: list[str]) -> Evaluator:
    if not element.all("evaluator"):
        notes.append(element.note(f"{issue.name!r} has no <evaluator>, so all its values score 0"))
        return Evaluator(lambda grid: np.zeros(len(grid)))
    slope, offset = (element.first("evaluator").number(name) for name in ("slope", "offset"))
    low, first = element.whole("lowerbound"), float(issue.domain[0])
    if low != first:
        notes.append(
            element.note(f"the lowerbound differs from the domain's; as in Genius, scores start at {low}")
        )
    return Evaluator(lambda grid: np.clip(offset + slope * (np.arange(len(grid)) + (first - low)), 0, 1))


def _real(element: Element, issue: Issue, notes: list[str]) -> Evaluator:
    evaluator = element.first("evaluator")
    shape = evaluator.text("ftype").lower()
    if shape == "constant":
        constant = evaluator.number("parameter0")
        return Evaluator(lambda points: np.full(len(points), constant))
    if shape == "linear":
        offset, slope = evaluator.number("parameter0"), evaluator.number("parameter1")
        clipped_at = [-offset / slope, (1 - offset) / slope] if slope else []
        return Evaluator(lambda points: np.clip(offset + slope * np.array(list(points)), 0, 1), clipped_at)
    if shape == "triangular":
        return _triangle(evaluator)
    raise evaluator.fault(f"a real issue's ftype is linear, triangular or constant, not {shape!r}")


def _triangle(evaluator: Element) -> Evaluator:
    left, right, peak = (evaluator.number(f"parameter{number}") for number in range(3))
    if not left <= peak <= right:
        raise evaluator.fault("a triangle's peak, parameter2, must be from parameter0 to parameter1")

    # With its peak on a foot, the score jumps there.
    jump = [math.nextafter(peak, -math.inf)] if peak in (left, right) else []
    corners = left, right, peak
    return Evaluator(
        lambda points: np.array([triangle(float(x), *corners) for x in points]), [*corners, *jump]
    )


def triangle(x: float, left: float, right: float, peak: float) -> float:
    if not left <= x < right:
        return 0.0
    return (x - left) / (peak - left) if x < peak else (right - x) / (right - peak)
