"""`mediate`: one contract for all parties, found without seeing their constraints."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hyperpact.agents.lookup import Registry, find
from hyperpact.api.scenarios import as_scenario
from hyperpact.errors import InputError, at, positive, unknown, whole
from hyperpact.files import PathLike, check_report
from hyperpact.model.graph import Floats
from hyperpact.preferences.scenario import Scenario
from hyperpact.protocol.mediation.agent import Agent
from hyperpact.protocol.mediation.mediator import Mediator
from hyperpact.protocol.mediation.mediators import MEDIATORS
from hyperpact.protocol.mediation.panel import LocalPanel
from hyperpact.protocol.mediation.session import MediationRecord, MediationSetup, run_mediation
from hyperpact.protocol.welfare import OBJECTIVES, Objective, rank_weighted, utilitarian
from hyperpact.results.mediation import Mediation
from hyperpact.user_code.importing import import_path_kept

MAX_ROUNDS = 1_000_000


@import_path_kept()
def mediate(
    scenario: Scenario | PathLike,
    *,
    parties: Sequence[str] | None = None,
    mediator: str | Mediator | Callable[[], Mediator] = "max-sum",
    objective: str = "sum",
    weights: Mapping[str, float] | None = None,
    rounds: int | None = None,
    seed: int = 0,
    ray: str | None = None,
    actors: str | int | None = None,
    report: PathLike | None = None,
) -> Mediation:
    """Find a contract that every party accepts, with as much welfare as the mediator can reach.

    `objective` is `sum`, `nash` or `min`. `weights` gives some parties another weight than 1.
    """
    scenario = as_scenario(scenario, parties)
    if objective not in OBJECTIVES:
        raise unknown("objective", objective, OBJECTIVES)
    if actors is not None and ray is None:
        raise InputError("actors are for Ray: add --ray local")
    factory = find(mediator, Registry("mediator", Mediator, MEDIATORS))
    setup = MediationSetup(
        scenario.space,
        tuple(scenario.parties),
        factory,
        objective,
        _checked_weights(scenario, weights, objective),
        None if rounds is None else whole(rounds, "rounds", 1, MAX_ROUNDS),
        whole(seed, "seed", 0),
    )
    check_report(report)
    counts = messages = None
    if ray is None:
        record = run_mediation(LocalPanel([Agent(party) for party in scenario.parties.values()]), setup)
    else:
        from hyperpact.actors.mediation import mediate_on_ray

        record, counts, messages = mediate_on_ray(scenario, setup, ray=ray, actors=actors)
    result = _result(scenario, setup, record, mediator=factory.name, actors=counts, messages=messages)
    if report is not None:
        result.save_report(report)
    return result


def _checked_weights(
    scenario: Scenario, weights: Mapping[str, float] | None, objective: str
) -> Floats | None:
    if not weights:
        return None
    if not isinstance(weights, Mapping):
        raise InputError("weights must map the names of parties to numbers")
    if objective == "min":
        raise InputError("weights are for the objectives sum and nash, not min")
    with at("weights"):
        given = {
            scenario.party(name).name: positive(weights[name], f"the weight of {name!r}") for name in weights
        }
    return np.array([given.get(name, 1.0) for name in scenario.parties])


def _result(scenario: Scenario, setup: MediationSetup, record: MediationRecord, **setting: Any) -> Mediation:
    def by_party(numbers: Floats) -> dict[str, float]:
        return dict(zip(scenario.parties, numbers.tolist(), strict=True))

    reservations = scenario.reservations
    trace = Objective(setup.objective, reservations, setup.weights).welfare(record.utilities)
    agreed, failed = record.agreed, record.error is not None
    utilities = reservations if agreed is None else record.utilities[agreed]
    gaps = by_party(reservations - record.utilities[-1]) if agreed is None and len(trace) else {}
    return Mediation(
        ending="failure" if failed else "deadline" if agreed is None else "agreement",
        contract=None if agreed is None else scenario.space.values_at(record.proposals[agreed].tolist()),
        utilities=None if agreed is None else by_party(utilities),
        payoffs=by_party(utilities),
        welfare=None if agreed is None else float(trace[agreed]),
        welfares=None if agreed is None else _paper_welfares(utilities, record.best_utilities, setup.weights),
        short={name: gap for name, gap in gaps.items() if gap > 0},
        rounds=len(trace),
        seconds=record.seconds,
        objective=setup.objective,
        culprit="mediator" if failed else None,
        error=record.error,
        scenario=scenario,
        trace=trace,
        utilities_by_round=record.utilities,
        **setting,
    )


def _paper_welfares(utilities: Floats, best_utilities: Floats, weights: Floats | None) -> dict[str, float]:
    return {
        "utilitarian": float(utilitarian(utilities)),
        "weighted": float(rank_weighted(utilities) if weights is None else utilitarian(utilities, weights)),
        "differential": float(utilitarian(utilities - best_utilities)),
    }
