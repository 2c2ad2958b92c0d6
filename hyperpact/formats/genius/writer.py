"""Writing a Genius folder, where Genius can express the scenario."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

from hyperpact.errors import InputError
from hyperpact.formats.genius.expressing import (
    boxes,
    check_cap,
    issue_utilities,
    line_through,
    triangle_through,
)
from hyperpact.formats.limits import check_additive_size
from hyperpact.formats.text import write_lines
from hyperpact.model.domains import Domain, Grid, Reals, spelling
from hyperpact.model.graph import Floats
from hyperpact.model.space import Space
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario

_DOMAIN_FILE = "domain.xml"
_FILE_STEM = re.compile(r'(?![.]|~\$)[^\x00-\x1f/\\:*?"<>|]{1,200}')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_OBJECTIVE = '<objective index="0" name="root" type="objective" etype="objective" description="">'
_LARGEST_INTEGER = 2**31 - 1


def write(scenario: Scenario, folder: Path) -> None:
    space = scenario.space
    check_additive_size(space, len(scenario.parties))
    _check_names(folder, list(scenario.parties))
    utilities = {name: issue_utilities(party) for name, party in scenario.parties.items()}
    kinds = [_kind(space.domains[index], index, list(utilities.values())) for index in range(len(space))]
    files = {folder / _DOMAIN_FILE: list(_domain(space, kinds))}
    for name, party in scenario.parties.items():
        try:
            files[folder / f"{name}.xml"] = list(_profile(party, kinds, utilities[name]))
        except InputError as error:
            raise InputError(f"Genius cannot express the party {name!r}: {error}") from None
    write_lines(files)


def _check_names(folder: Path, parties: list[str]) -> None:
    taken = {_DOMAIN_FILE}
    for name in parties:
        if not _FILE_STEM.fullmatch(name) or f"{name}.xml".casefold() in taken:
            raise InputError(f"the party {name!r} needs a name that can be a file's, and no other file's")
        taken.add(f"{name}.xml".casefold())
    written = {_DOMAIN_FILE, *(f"{name}.xml" for name in parties)}
    for path in folder.iterdir() if folder.is_dir() else ():
        if path.suffix.lower() == ".xml" and path.name not in written:
            raise InputError(f"{path.name} is already there, and would join the scenario; use a new folder")


def _kind(domain: Domain, index: int, utilities: list[list[Floats] | None]) -> str:
    if isinstance(domain, Reals):
        return "real"
    if not isinstance(domain, Grid) or domain.step != 1 or domain.min != int(domain.min):
        return "discrete"
    if max(-domain.min, domain.max) > _LARGEST_INTEGER:
        return "discrete"
    # Boxes need an integer issue, but its additive evaluators can only be straight.
    if all(utilities) and not all(_scored(domain, "integer", parts[index]) for parts in utilities if parts):
        return "discrete"
    return "integer"


def _tag(tag: str, end: str = "/>", /, **attributes: object) -> str:
    for value in attributes.values():
        if _NOT_IN_XML.search(str(value)):
            raise InputError(f"XML cannot hold the control character in {value!r}")
    listed = "".join(f' {name}="{escape(str(value), _ESCAPES)}"' for name, value in attributes.items())
    return f"<{tag}{listed}{end}"


def _issue(space: Space, index: int, kind: str, content: list[str]) -> Iterator[str]:
    domain = space.domains[index]
    bounds = {"lowerbound": domain[0], "upperbound": domain[len(domain) - 1]}
    named = {"index": index + 1, "name": space.names[index], "type": kind, "etype": kind, "vtype": kind}
    yield "  " + _tag("issue", ">", **named, **(bounds if kind == "integer" else {}))
    yield from (f"    {line}" for line in [*([_tag("range", **bounds)] if kind == "real" else []), *content])
    yield "  </issue>"


def _unscored_issues(space: Space, kinds: list[str]) -> Iterator[str]:
    for index, kind in enumerate(kinds):
        values = space.domains[index] if kind == "discrete" else ()
        yield from _issue(
            space, index, kind, [_tag("item", index=n, value=spelling(x)) for n, x in enumerate(values, 1)]
        )


def _domain(space: Space, kinds: list[str]) -> Iterator[str]:
    yield from ("<negotiation_template>", _tag("utility_space", ">", number_of_issues=len(space)), _OBJECTIVE)
    yield from _unscored_issues(space, kinds)
    yield from ("</objective>", "</utility_space>", "</negotiation_template>")


def _profile(party: Party, kinds: list[str], utilities: list[Floats] | None) -> Iterator[str]:
    check_cap(party)
    space = party.space
    scored = list(map(_scored, space.domains, kinds, utilities or ()))
    if utilities and all(scored):
        yield from ("<utility_space>", _OBJECTIVE)
        for index, kind in enumerate(kinds):
            yield from _issue(space, index, kind, scored[index])
        for index, part in enumerate(utilities, 1):
            yield "  " + _tag("weight", index=index, value=float(part.max()))
    else:
        yield from ('<utility_space type="nonlinear">', _OBJECTIVE)
        yield from _unscored_issues(space, kinds)
        yield from _nonlinear(party, kinds)
    yield "</objective>"
    yield _tag("discount_factor", value=party.discount)
    yield _tag("reservation", value=party.reservation)
    yield "</utility_space>"


def _scored(domain: Domain, kind: str, utilities: Floats) -> list[str]:
    """The elements that score an issue; none if no evaluator can."""
    scores = utilities / (utilities.max() or 1)
    if kind == "discrete":
        rows = enumerate(zip(map(spelling, domain), scores.tolist(), strict=True), 1)
        return [_tag("item", index=number, value=value, evaluation=score) for number, (value, score) in rows]
    if kind == "integer":
        line = line_through(np.arange(len(domain), dtype=np.float64), scores)
        return [_tag("evaluator", ftype="linear", offset=line[0], slope=line[1])] if line else []
    points = np.fromiter(domain, np.float64)
    for shape, fit in (("linear", line_through), ("triangular", triangle_through)):
        if parameters := fit(points, scores):
            return [_tag("evaluator", ftype=shape, **{f"parameter{n}": x for n, x in enumerate(parameters)})]
    return []


def _nonlinear(party: Party, kinds: list[str]) -> Iterator[str]:
    space = party.space
    for index in np.unique(party.graph.issue).tolist():
        if kinds[index] != "integer":
            raise InputError(
                "no evaluator for each issue gives its utility, as when issues interact or a real one scores "
                "below 0. That takes boxes, which Genius has only for whole numbers in steps of 1, "
                f"and {space.names[index]!r} is not such an issue"
            )
    yield "  " + _tag("utility", ">", maxutility=party.span or 1)
    yield '  <ufun type="PlainUfun" weight="1" aggregation="sum">'
    for payment, bound, sides in boxes(party) if party.span else [(1.0, "INCLUDES", [])]:
        yield "    " + _tag("hyperRectangle", ">", utility=payment)
        for index, first, last in sides:
            domain = space.domains[index]
            yield "      " + _tag(bound, index=index + 1, min=domain[first], max=domain[last])
        yield "    </hyperRectangle>"
    yield from ("  </ufun>", "  </utility>")
