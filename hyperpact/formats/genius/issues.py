"""The issues of a Genius domain."""

from dataclasses import dataclass

from hyperpact.formats.genius.markup import Element
from hyperpact.formats.tables import real_points
from hyperpact.model.domains import Domain, Grid, Labels, Reals

KINDS = {"discrete": Labels, "integer": Grid, "real": Reals}


@dataclass(frozen=True)
class Issue:
    name: str
    kind: str
    domain: Domain


def read_issues(root: Element, notes: list[str]) -> dict[int, Issue]:
    """By the index through which profiles name them."""
    issues, names = {}, set()
    for index, element in by_index(root.first("utility_space"), "issue").items():
        name = element.text("name")
        while name in names:
            notes.append(element.note(f"the name {name!r} is taken, so this issue is '{name} ({index})'"))
            name = f"{name} ({index})"
        names.add(name)
        issues[index] = Issue(name, kind_of(element), _domain(element, notes))
    if not issues:
        raise root.fault("the domain has no issues")
    return issues


def by_index(parent: Element, tag: str) -> dict[int, Element]:
    elements: dict[int, Element] = {}
    for element in parent.under_objectives(tag):
        earlier = elements.setdefault(element.whole("index"), element)
        if earlier is not element:
            raise element.fault(f"<{tag}> has the same index as the one on line {earlier.line}")
    return elements


def issue_of(element: Element, issues: dict[int, Issue]) -> Issue:
    if (index := element.whole("index")) not in issues:
        raise element.fault(f"<{element.tag}>: unknown issue index {index}")
    return issues[index]


def kind_of(issue: Element) -> str:
    kind = issue.attributes.get("type", "discrete").lower()
    if kind not in KINDS:
        raise issue.fault(f"an issue's type is discrete, integer or real, not {kind!r}")
    return kind


def _domain(issue: Element, notes: list[str]) -> Domain:
    arguments: tuple
    if kind_of(issue) == "discrete":
        values = [item.text("value") for item in issue.all("item")]
        arguments = (tuple(dict.fromkeys(values)),)
        if len(arguments[0]) < len(values):
            notes.append(issue.note("a value is listed twice, and counts once"))
    elif kind_of(issue) == "integer":
        if issue.all("range") and "lowerbound" not in issue.attributes:
            raise issue.fault("an integer issue has lowerbound and upperbound on <issue>, not on a <range>")
        arguments = issue.whole("lowerbound"), issue.whole("upperbound")
    else:
        low, high = (issue.first("range").number(end) for end in ("lowerbound", "upperbound"))
        if low > high:
            raise issue.fault(f"the interval is empty: lowerbound {low} is above upperbound {high}")
        arguments = (real_points(low, high),)
    with issue.blamed():
        return KINDS[kind_of(issue)](*arguments)
