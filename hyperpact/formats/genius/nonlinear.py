"""Nonlinear profiles: boxes that pay inside or outside."""

from collections.abc import Iterator

from hyperpact.formats.genius.issues import Issue, issue_of
from hyperpact.formats.genius.markup import Element
from hyperpact.model.constraints import Cube
from hyperpact.model.domains import Grid


def read_boxes(root: Element, issues: dict[int, Issue], notes: list[str]) -> tuple[list[Cube], float]:
    """The constraints, and the raw value that counts as utility 1."""
    utility = next(root.under_objectives("utility"), None)
    if utility is None:
        raise root.fault("a nonlinear profile needs a <utility>")
    if (max_value := utility.number("maxutility")) <= 0:
        raise utility.fault(f"maxutility must be above 0, not {max_value:g}")
    function = utility.first("ufun")
    if len(utility.all("ufun")) > 1:
        notes.append(utility.note("as in Genius, only the first <ufun> counts"))
    if function.number("weight", 1) != 1:
        notes.append(function.note("as in Genius, the weight of the outermost <ufun> does not count"))
    return list(_cubes(function, 1, issues, notes)), max_value


def _cubes(function: Element, weight: float, issues: dict[int, Issue], notes: list[str]) -> Iterator[Cube]:
    aggregation = function.text("aggregation").lower()
    if aggregation in ("min", "max"):
        raise function.fault(f"a <ufun> with aggregation {aggregation!r} is not supported, only 'sum'")
    if aggregation != "sum":
        notes.append(function.note(f"as in Genius, the unknown aggregation {aggregation!r} means 'sum'"))
    for child in function.children:
        if child.tag == "ufun":
            yield from _cubes(child, weight * child.number("weight", 1), issues, notes)
        elif child.tag == "hyperRectangle":
            yield from _box(
                child, weight * child.number("weight", 1) * child.number("utility"), issues, notes
            )
        else:
            raise child.fault(f"a <ufun> holds <hyperRectangle> and <ufun>, not <{child.tag}>")


def _box(box: Element, value: float, issues: dict[int, Issue], notes: list[str]) -> Iterator[Cube]:
    for child in box.children:
        if child.tag not in ("INCLUDES", "EXCLUDES"):
            raise child.fault(f"a <hyperRectangle> holds <INCLUDES> or <EXCLUDES>, not <{child.tag}>")
    excludes = box.all("EXCLUDES")
    if excludes and box.all("INCLUDES"):
        notes.append(box.note("as in Genius, <INCLUDES> do not count in a box that has <EXCLUDES>"))
    sides: dict[str, dict[str, float]] = {}
    for bound in excludes or box.children:
        issue = issue_of(bound, issues)
        if not isinstance(issue.domain, Grid):
            raise bound.fault(f"a box bounds only integer issues, and {issue.name!r} is {issue.kind}")
        side = sides.setdefault(issue.name, {"min": issue.domain.min, "max": issue.domain.max})
        side.update(min=max(side["min"], bound.whole("min")), max=min(side["max"], bound.whole("max")))
    if all(side["min"] <= side["max"] for side in sides.values()):
        yield Cube(value, unless=sides) if excludes else Cube(value, when=sides)
    else:
        notes.append(
            box.note(f"no contract is inside this box, so it {'always' if excludes else 'never'} pays")
        )
        yield from [Cube(value)] if excludes else []
