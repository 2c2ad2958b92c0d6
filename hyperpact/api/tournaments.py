"""`tournament` and `open_tournament`: many negotiations, stored as they finish, and what they show."""

import importlib.metadata
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from hyperpact import warm_up
from hyperpact.agents.lookup import Factory, StrategyLike, find_strategy, split_strategies
from hyperpact.analysis.scores import compare, rank
from hyperpact.api.scenarios import as_scenario
from hyperpact.errors import InputError, positive, whole
from hyperpact.files import PathLike, check_not_source, check_report, check_writable
from hyperpact.preferences.penalty_notes import unclear_penalties
from hyperpact.preferences.scenario import Scenario
from hyperpact.protocol.negotiation.session import deadline_of
from hyperpact.results.tournament import Tournament
from hyperpact.tournaments import store
from hyperpact.tournaments.digests import code_digests, scenario_digest, strategy_digest
from hyperpact.tournaments.plan import Plan
from hyperpact.tournaments.results import draws_of, failures_of, write_csv
from hyperpact.tournaments.runner import SessionRunner, play_here
from hyperpact.user_code.importing import import_path_kept

DEFAULT_DRAWS = 120
DEFAULT_TURN_SECONDS = 10.0
MAX_SESSIONS = 20_000_000
MAX_STRATEGIES = 200
MAX_WORKERS = 2_000

ProgressCallback = Callable[[int, int, int], None]
"""Told how many sessions are stored, how many are planned, and how many of this run's have failed."""


@import_path_kept()
def tournament(
    scenarios: Scenario | PathLike | Iterable[Scenario | PathLike],
    strategies: Iterable[StrategyLike] | Mapping[str, StrategyLike],
    out: PathLike | None = None,
    *,
    seats: int | None = None,
    sessions: int | None = None,
    rounds: int | None = None,
    seconds: float | None = None,
    parties: Sequence[str] | None = None,
    seed: int = 0,
    ray: str | None = "local",
    workers: int | None = None,
    turn_seconds: float = DEFAULT_TURN_SECONDS,
    report: PathLike | None = None,
    progress: ProgressCallback = lambda stored, planned, failed: None,
) -> Tournament:
    """Play `sessions` negotiations and store each in the folder `out`, where the same call resumes.

    A mapping gives the strategies names of your own. `ray=None` plays in this process, where nothing stops a
    strategy that hangs. On Ray, one that does not answer within `turn_seconds` fails that negotiation.
    """
    deadline = deadline_of(rounds, seconds)
    factories, places = _factories(strategies), _scenarios(scenarios, parties)
    plan = _plan(places, len(factories), seats, sessions, seed)
    if workers is not None and whole(workers, "workers", most=MAX_WORKERS) > 1 and ray is None:
        raise InputError("more than one worker needs Ray")
    seated = [(name, list(scenario.parties.values())) for name, scenario in places.items()]
    runner = SessionRunner(seated, factories, plan, deadline, positive(turn_seconds, "turn_seconds"))
    check_report(report)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary if out is None else out)
        check_writable(folder / store.FILE_NAME)
        with store.writing(folder, _config(runner, places)) as stored:
            check_report(report)  # Again, now that the results' own file is there.
            resumed = stored.count()
            elapsed = _play(runner, stored, ray, workers, progress)
            result = replace(_summary(stored), resumed=resumed, seconds=elapsed)
    if report is not None:
        result.save_report(report)
    return result


def open_tournament(folder: PathLike, *, csv: PathLike | None = None) -> Tournament:
    """The results stored in a folder, finished or not. `csv` is a file to write every negotiation to."""
    with store.reading(Path(folder)) as stored:
        if csv is not None:
            check_not_source(csv, [Path(folder, store.FILE_NAME)])
            write_csv(stored.rows(), stored.config.seats, Path(csv))
        return _summary(stored)


def _factories(strategies: Iterable[StrategyLike] | Mapping[str, StrategyLike]) -> list[Factory]:
    if isinstance(strategies, Mapping):
        factories = [replace(find_strategy(given), name=str(name)) for name, given in strategies.items()]
    elif isinstance(strategies, Iterable):
        listed = split_strategies(strategies) if isinstance(strategies, str) else strategies
        factories = [find_strategy(given) for given in listed]
    else:
        factories = [find_strategy(strategies)]
    names = [factory.name for factory in factories]
    whole(len(names), "the number of strategies", most=MAX_STRATEGIES)
    for name in (name for name in names if names.count(name) > 1):
        advice = "it meets itself anyway, and in Python a dict gives variants names of their own"
        raise InputError(f"the strategy {name!r} is listed twice; {advice}")
    return factories


def _scenarios(
    given: Scenario | PathLike | Iterable[Scenario | PathLike], parties: Sequence[str] | None
) -> dict[str, Scenario]:
    named: dict[str, Scenario] = {}
    for each in [given] if isinstance(given, Scenario | str | os.PathLike) else given:
        scenario = as_scenario(each, parties)
        name, copies = scenario.name, 1
        while name in named:
            name = f"{scenario.name} ({(copies := copies + 1)})"
        named[name] = scenario
    if not named:
        raise InputError("a tournament needs at least one scenario")
    return named


def _plan(
    scenarios: dict[str, Scenario], strategies: int, seats: int | None, sessions: int | None, seed: int
) -> Plan:
    counts = [len(scenario.parties) for scenario in scenarios.values()]
    seats = max(2, min(counts)) if seats is None else whole(seats, "seats", least=2)
    for name, scenario in scenarios.items():
        if len(scenario.parties) < seats:
            raise InputError(f"{seats} seats need {seats} parties, and {name} has {len(scenario.parties)}")
    if sessions is None:
        sessions = strategies * len(counts) * math.ceil(DEFAULT_DRAWS / len(counts))
    if whole(sessions, "sessions", most=MAX_SESSIONS) < strategies:
        raise InputError(f"sessions must be at least {strategies}, one for each strategy")
    return Plan(counts, strategies, seats, int(sessions), whole(seed, "seed", least=0))


def _config(runner: SessionRunner, scenarios: dict[str, Scenario]) -> store.TournamentConfig:
    return store.TournamentConfig(
        scenarios={name: scenario_digest(scenario) for name, scenario in scenarios.items()},
        strategies={factory.name: strategy_digest(factory) for factory in runner.factories},
        seats=runner.plan.seats,
        sessions=runner.plan.sessions,
        rounds=runner.deadline.rounds,
        seconds=runner.deadline.seconds,
        turn_seconds=runner.turn_seconds,
        seed=runner.plan.seed,
        draws=runner.plan.digest(),
        version=importlib.metadata.version("hyperpact"),
        code=code_digests(scenarios, runner.factories, caller=__name__),
        warnings=[
            f"{name}, {note}" for name, parties in runner.scenarios for note in unclear_penalties(parties)
        ],
    )


def _play(
    runner: SessionRunner,
    stored: store.Store,
    ray: str | None,
    workers: int | None,
    progress: ProgressCallback,
) -> float:
    """Play and store the missing sessions. Returns the seconds from the first result to the last."""
    planned = runner.plan.sessions
    done = bytearray(planned)
    for number in stored.numbers():
        done[number] = True
    progress(count := sum(done), planned, failed := 0)
    if count == planned:
        return 0.0
    for _, parties in runner.scenarios:
        for party in parties:
            party.find_scale()  # Once, for all workers.
    warm_up.opponent_models()  # Or else every worker would compile them.
    missing = (number for number in range(planned) if not done[number])
    if ray is None:
        batches = play_here(runner, missing)
    else:
        from hyperpact.actors.tournament import play_on_ray

        batches = play_on_ray(runner, missing, planned - count, ray, workers)
    began = ended = 0.0
    with closing(batches):
        for rows in batches:
            ended = time.perf_counter()
            began = began or ended - max(row.seconds for row in rows)
            stored.add(rows)
            count, failed = count + len(rows), failed + sum(row.error is not None for row in rows)
            progress(count, planned, failed)
    return ended - began


def _summary(stored: store.Store) -> Tournament:
    config, count = stored.config, stored.count()
    draws, failures = draws_of(stored.rows(), config), failures_of(stored.rows(only_failed=True))
    by_scenario = {
        name: rank(draws.of_scenario(number), len(config.scenarios))
        for number, name in enumerate(config.scenarios)
    }
    return Tournament(
        sessions=count,
        planned=config.sessions,
        resumed=count,
        failed=sum(failure.count for failure in failures),
        seconds=0.0,
        ranking=rank(draws),
        strategies=list(config.strategies),
        scenarios=list(config.scenarios),
        seats=config.seats,
        draws=len(draws),
        deadline=f"{config.rounds:,} rounds" if config.rounds else f"{config.seconds:g} s",
        seed=config.seed,
        by_scenario={name: ranking for name, ranking in by_scenario.items() if ranking},
        comparisons=compare(draws),
        failures=failures,
        table=draws,
        warnings=config.warnings,
    )
