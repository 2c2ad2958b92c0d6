from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from hyperpact.agents.lookup import DEFAULT
from hyperpact.api import negotiating
from hyperpact.cli.options import Json, Parties, Ray, Report, ScenarioPath, Seed, names
from hyperpact.cli.output import print_contract, print_result, print_table, say
from hyperpact.cli.stray_output import to_stderr
from hyperpact.errors import InputError
from hyperpact.protocol.negotiation.moves import WALK_AWAY
from hyperpact.protocol.negotiation.session import AGREEMENT, DEADLINE
from hyperpact.results.negotiation import Negotiation


def negotiate(
    scenario: ScenarioPath,
    seat: Annotated[
        list[str] | None, typer.Option(metavar="PARTY=STRATEGY", help="One party's strategy; repeat it.")
    ] = None,
    strategy: Annotated[str, typer.Option(metavar="S", help="The strategy of the other parties.")] = DEFAULT,
    rounds: Annotated[int | None, typer.Option(help="The deadline in rounds. Default: 180.")] = None,
    seconds: Annotated[float | None, typer.Option(help="The deadline in real time instead.")] = None,
    parties: Parties = None,
    seed: Seed = 0,
    ray: Ray = None,
    turn_seconds: Annotated[
        float | None, typer.Option(help="On Ray, in rounds: a longer move is a failure. Default: 30.")
    ] = None,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Let strategies negotiate by alternating offers.

    A strategy is a name from `hyperpact strategies`, path.py:Class, module:Class or negmas:module.Class.
    Parameters follow in brackets, as in 'boulware(exponent=3)'.

    Example: hyperpact negotiate scenarios/lease.yaml --seat owner=boulware --rounds 100
    """
    console = Console(stderr=True)
    with to_stderr(), Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Negotiating", total=1)
        result = negotiating.negotiate(
            scenario,
            _seats(seat or []),
            strategy=strategy,
            parties=names(parties),
            rounds=rounds,
            seconds=seconds,
            seed=seed,
            ray=ray,
            turn_seconds=turn_seconds,
            report=report,
            watch=lambda _, time: setattr(bar.tasks[task], "completed", time),
        )
    if as_json:
        print_result(result, notes=result.notes, trace=list(result.trace))
    else:
        _show(result)


def _seats(options: list[str]) -> dict[str, str]:
    seats: dict[str, str] = {}
    for option in options:
        party, _, strategy = map(str.strip, option.partition("="))
        if not strategy:
            raise InputError(f"--seat takes PARTY=STRATEGY, not {option!r}")
        if party in seats:
            raise InputError(f"--seat names the party {party!r} twice")
        seats[party] = strategy
    return seats


def _show(result: Negotiation) -> None:
    when = f"round {result.rounds:,}, after {result.seconds:.3g} s"
    if result.ending == AGREEMENT:
        say(f"Agreement in {when}.")
        print_contract(result.contract or {})
    elif result.ending == DEADLINE:
        say(f"No agreement: the deadline came in {when}.")
    elif result.ending == WALK_AWAY:
        say(f"No agreement: {result.trace[-1].party} walked away in {when}.")
    if result.culprit is not None:
        say(f"The strategy of {result.culprit}, {result.strategies[result.culprit]}, failed:\n{result.error}")
    rows = (
        (party, result.strategies[party], result.utilities[party] if result.utilities else "-", payoff)
        for party, payoff in result.payoffs.items()
    )
    print_table(["Party", "Strategy", "Utility", "Payoff"], rows)
