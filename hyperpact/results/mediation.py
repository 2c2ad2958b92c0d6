"""The result of `mediate`."""

from dataclasses import dataclass, field

from hyperpact.model.domains import Value
from hyperpact.model.graph import Floats
from hyperpact.preferences.scenario import Scenario
from hyperpact.results.reportable import Reportable

WELFARE_NAMES = {"sum": "sum of utilities", "nash": "geometric mean of gains", "min": "least utility"}


@dataclass(frozen=True)
class Mediation(Reportable):
    ending: str
    contract: dict[str, Value] | None
    utilities: dict[str, float] | None
    payoffs: dict[str, float]
    welfare: float | None  # By the objective.
    welfares: dict[str, float] | None  # The hyper-graph paper's three.
    short: dict[str, float]  # Without a deal: how far the last proposal fell below reservation values.
    rounds: int
    seconds: float
    mediator: str
    objective: str
    culprit: str | None
    error: str | None
    scenario: Scenario = field(repr=False)
    trace: Floats = field(repr=False, compare=False)  # The welfare of each round's proposal.
    utilities_by_round: Floats = field(repr=False, compare=False)
    actors: dict[str, int] | None = None
    messages: int | None = None
