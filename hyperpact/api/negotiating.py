"""`negotiate`: strategies exchange offers until they agree or time runs out."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from hyperpact import warm_up
from hyperpact.agents.lookup import BUILT_IN, DEFAULT, StrategyLike, find_strategy, summary
from hyperpact.api.scenarios import as_scenario
from hyperpact.errors import InputError, positive, whole
from hyperpact.files import PathLike, check_report
from hyperpact.preferences.scenario import Scenario
from hyperpact.protocol.negotiation.referee import Watch, referee
from hyperpact.protocol.negotiation.seats import local_seats
from hyperpact.protocol.negotiation.seeding import seeded_globals
from hyperpact.protocol.negotiation.session import deadline_of
from hyperpact.protocol.negotiation.trace import Trace
from hyperpact.results.negotiation import Negotiation
from hyperpact.user_code.importing import import_path_kept


@import_path_kept()
def negotiate(
    scenario: Scenario | PathLike,
    seat: Mapping[str, StrategyLike] | None = None,
    *,
    strategy: StrategyLike = DEFAULT,
    parties: Sequence[str] | None = None,
    rounds: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    ray: str | None = None,
    turn_seconds: float | None = None,
    report: PathLike | None = None,
    watch: Watch = lambda seat, time: None,
) -> Negotiation:
    """Run stacked alternating offers, for 180 rounds unless `rounds` or `seconds` is given.

    `seat` maps parties to their strategies, and `strategy` plays for the rest. `watch(seat, time)` is called
    before each move, for showing progress.
    """
    if seat is not None and not isinstance(seat, Mapping):
        raise InputError("seat must map parties to strategies; for one in every seat, use strategy=")
    scenario = as_scenario(scenario, parties)
    names, seated = list(scenario.parties), list(scenario.parties.values())
    if len(names) < 2:
        raise InputError(f"a negotiation needs at least two parties, and there is only {names[0]!r}")
    deadline, seed = deadline_of(rounds, seconds), whole(seed, "seed", least=0)
    chosen = {scenario.party(name).name: find_strategy(given) for name, given in (seat or {}).items()}
    others = find_strategy(strategy)
    factories = [chosen.get(name, others) for name in names]
    limit = {} if turn_seconds is None else {"turn_seconds": positive(turn_seconds, "turn_seconds")}
    if limit and ray is None:
        raise InputError(
            "turn_seconds needs ray; in one process, a deadline in seconds stops a slow strategy"
        )
    check_report(report)

    warm_up.opponent_models()
    actors = messages = None
    if ray is None:
        for party in seated if deadline.seconds else ():
            warm_up.queries(party)
        # Built-in strategies never draw from the global generators, which other threads may be using.
        are_built_in = all(factory.is_built_in for factory in factories)
        with nullcontext() if are_built_in else seeded_globals(seed):
            session = referee(local_seats(factories, seated, deadline, seed), scenario.space, deadline, watch)
    else:
        from hyperpact.actors.negotiation import negotiate_on_ray

        session, actors, messages = negotiate_on_ray(
            factories, seated, deadline, seed, ray=ray, watch=watch, **limit
        )

    def by_party(values: Sequence[Any]) -> dict[str, Any]:
        return dict(zip(names, values, strict=True))

    assert session.ending
    contract, (utilities, payoffs) = session.agreement, session.scores(seated)
    result = Negotiation(
        ending=session.ending,
        contract=None if contract is None else contract.as_dict(),
        utilities=None if utilities is None else by_party(utilities),
        payoffs=by_party(payoffs),
        rounds=session.round,
        time=session.time,
        seconds=session.seconds,
        strategies=by_party([factory.name for factory in factories]),
        culprit=None if session.culprit is None else names[session.culprit],
        error=session.error,
        actors=actors,
        messages=messages,
        trace=Trace(session.records, names, scenario.space),
        notes=by_party(session.notes),
        scenario=scenario,
    )
    if report is not None:
        result.save_report(report)
    return result


def strategies() -> dict[str, str]:
    """Each built-in strategy's name, with one line on it."""
    return {name: summary(name) for name in BUILT_IN}
