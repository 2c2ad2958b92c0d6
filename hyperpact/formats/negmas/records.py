"""The outcome spaces and utility functions in a NegMAS file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from hyperpact.errors import InputError, at, finite, whole
from hyperpact.formats.documents import opened
from hyperpact.formats.negmas.curves import Curve, Typed
from hyperpact.formats.tables import labels_of, real_points
from hyperpact.formats.text import fault_in, read_text
from hyperpact.model.domains import Domain, Grid, Reals
from hyperpact.model.space import Space

_LISTED_ISSUES = ("CategoricalIssue", "DiscreteCardinalIssue", "DiscreteOrdinalIssue", "SingletonIssue")
_CARTESIAN_SPACES = ("CartesianOutcomeSpace", "DiscreteCartesianOutcomeSpace", "SingletonOutcomeSpace")
_TYPE_KEYS = ("type", "__python_class__")
_PICKLE = re.compile(
    r"!!binary|!!python/(?:object|name)|__(?:BYTES|LAMBDAOBJ|(?:FUNCTION|CLOUDPICKLE)_START)__:"
)
_OUTCOME_TABLE = re.compile(r"^ *type: [\w.]*MappingUtilityFunction", re.MULTILINE)


class _Issue(msgspec.Struct):
    name: str | int
    type: str
    values: list[str | int | float | bool] | int | None = None


class OutcomeSpace(msgspec.Struct):
    issues: list[_Issue]
    type: str = "CartesianOutcomeSpace"


class _Function(Typed, kw_only=True):
    reserved_value: float | None = None
    outcome_space: OutcomeSpace | None = None
    # These have no effect on utility.
    name: Any = None
    id: Any = None
    path: Any = None
    stability: Any = None
    reserved_outcome: Any = None


class ConstUtilityFunction(_Function):
    value: float


class AffineUtilityFunction(_Function):
    weights: list[float]
    bias: float = 0


class LinearUtilityFunction(AffineUtilityFunction):
    pass


class LinearAdditiveUtilityFunction(_Function):
    values: list[Curve]
    weights: list[float]
    bias: float = 0


Additive = (
    LinearAdditiveUtilityFunction | AffineUtilityFunction | LinearUtilityFunction | ConstUtilityFunction
)


class WeightedUtilityFunction(_Function):
    ufuns: list[Additive]
    weights: list[float]


class ExpDiscountedUFun(_Function):
    ufun: Additive | WeightedUtilityFunction
    discount: float | None = None
    dynamic_reservation: bool = True
    factor: str = "step"


Profile: Any = Additive | WeightedUtilityFunction | ExpDiscountedUFun


@contextmanager
def document(path: Path) -> Iterator[Any]:
    """The file's data, with short type names. The parser cannot tell why some files fail, so this does."""
    try:
        with opened(path) as data:
            yield _with_short_types(data)
    except InputError:
        text = read_text(path)
        if found := _PICKLE.search(text):
            problem = (
                "this is a pickled Python function, as in a LambdaFun, which is never loaded because it "
            )
            problem += "could run any code; give NegMAS a table or an AffineFun in its place"
        elif found := _OUTCOME_TABLE.search(text):
            problem = "functions of the type 'MappingUtilityFunction' are not supported"
        else:
            raise
        raise fault_in(path, problem, text.count("\n", 0, found.start()) + 1) from None


def _with_short_types(data: Any) -> Any:
    """`negmas.preferences.value_fun.TableFun` is `TableFun`. Another package's class keeps its full name."""
    if isinstance(data, list):
        return list(map(_with_short_types, data))
    if not isinstance(data, dict):
        return data
    short = {}
    for key, value in data.items():
        if key in _TYPE_KEYS and isinstance(value, str):
            short["type"] = value.rpartition(".")[2] if value.startswith("negmas.") else value
        else:
            short[key] = _with_short_types(value)
    return short


def space_of(outcomes: OutcomeSpace) -> Space:
    if outcomes.type not in _CARTESIAN_SPACES:
        raise InputError(f"outcome spaces of the type {outcomes.type!r} are not supported", ("type",))
    domains = {}
    for number, issue in enumerate(outcomes.issues):
        with at("issues", number):
            if str(issue.name) in domains:
                raise InputError(f"the issue {issue.name!r} is named twice")
            domains[str(issue.name)] = _domain(issue)
    return Space(domains)


def _domain(issue: _Issue) -> Domain:
    if issue.type not in (*_LISTED_ISSUES, "ContiguousIssue", "ContinuousIssue"):
        raise InputError(f"issues of the type {issue.type!r} are not supported")
    if issue.type == "ContiguousIssue" and isinstance(issue.values, int):
        return Grid(0, whole(issue.values, "the number of values") - 1)
    if not isinstance(issue.values, list):
        raise InputError("an issue needs a list of `values`")
    if issue.type in _LISTED_ISSUES:
        return labels_of(issue.values)
    ends = [finite(end, "an end of the range") for end in issue.values]
    step = whole(issue.values[2], "the step") if issue.type == "ContiguousIssue" and len(ends) == 3 else None
    if len(ends) != (3 if step else 2) or ends[0] > ends[1]:
        raise InputError("`values` must be the lowest value, then the highest")
    low, high = ends[:2]
    if step:
        return Grid(low, high - (high - low) % step, step)
    return Grid(low, high) if issue.type == "ContiguousIssue" else Reals(real_points(low, high))
