"""NegMAS's additive profiles over numeric issues. Genius cannot score them, so NegMAS's rules hold."""

import numpy as np

from hyperpact.errors import InputError
from hyperpact.formats.genius.additive import Evaluator, paired
from hyperpact.formats.genius.issues import Issue, by_index, kind_of
from hyperpact.formats.genius.markup import Element
from hyperpact.formats.negmas import curves
from hyperpact.model.domains import Domain
from hyperpact.model.graph import Floats


def is_from_negmas(root: Element) -> bool:
    """NegMAS names the root objective "any"; Genius's editor names it "root"."""
    return any(
        (objective.attributes.get("name"), objective.attributes.get("index")) == ("any", "1")
        for objective in root.all("objective")
    )


def is_only_for_negmas(root: Element, issues: dict[int, Issue]) -> bool:
    """Genius fails on a table for an integer issue, and on each form that NegMAS gives a numeric issue."""
    for index, element in by_index(root, "issue").items():
        if index not in issues or issues[index].kind == "discrete":
            continue
        if issues[index].kind == "integer" and kind_of(element) == "discrete":
            return True
        if is_from_negmas(root) and not element.all("range") and "lowerbound" not in element.attributes:
            return True
    return False


def read_unscaled(
    root: Element, issues: dict[int, Issue], notes: list[str]
) -> tuple[dict[str, tuple[float, Evaluator]], float]:
    """The weight and the evaluator of each issue, and the bias, which NegMAS writes as one more weight."""
    notes.append(root.note("Genius cannot score this profile; as in NegMAS, nothing is rescaled or clipped"))
    evaluators = {
        issue.name: (weight, _evaluator(element)) for issue, element, weight in paired(root, issues, notes)
    }
    spare = by_index(root, "weight").get(max(issues) + 1)
    if spare is None or max(issues) + 1 in by_index(root, "issue"):
        return evaluators, 0.0
    bias = spare.number("value")
    # NegMAS writes the bias of an AffineUtilityFunction into every issue as well. It must count only once.
    if all(_is_value_plus(bias, issue.domain, *evaluators[issue.name]) for issue in issues.values()):
        bias -= bias * sum(weight != 0 for weight, _ in evaluators.values())
    return evaluators, bias


def _is_value_plus(bias: float, domain: Domain, weight: float, evaluator: Evaluator) -> bool:
    try:
        values = np.array(list(domain), np.float64)
    except ValueError:
        return False
    return np.allclose(
        evaluator.scores(domain), values + (bias / weight if weight else 0), rtol=1e-12, atol=0
    )


def _evaluator(element: Element) -> Evaluator:
    curve = _curve(element)

    def scores(domain: Domain) -> Floats:
        try:
            return curves.scores(domain, curve)
        except InputError as error:
            raise element.fault(error.problem) from None

    return Evaluator(scores, curve.breakpoints() or ())


def _curve(element: Element) -> curves.Curve:
    if kind_of(element) == "discrete":
        return curves.TableFun(
            {item.text("value"): item.number("evaluation") for item in element.all("item")}
        )
    evaluator = element.first("evaluator")
    shape = evaluator.text("ftype").lower()
    if shape == "linear":
        return curves.AffineFun(evaluator.number("parameter1"), bias=evaluator.number("parameter0"))
    if shape == "triangular":
        start, end, middle = (evaluator.number(f"parameter{number}") for number in range(3))
        return curves.TriangularFun(start, middle, end)
    raise evaluator.fault(f"the ftype {shape!r} is not supported in XML; have NegMAS write YAML or JSON")
