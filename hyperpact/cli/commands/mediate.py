from typing import Annotated

import typer

from hyperpact.api import mediating
from hyperpact.cli.options import Actors, Json, Parties, Ray, Report, ScenarioPath, Seed, names
from hyperpact.cli.output import plain, print_contract, print_result, print_table, say, working
from hyperpact.errors import InputError
from hyperpact.phrases import counted
from hyperpact.protocol.mediation.mediators import MEDIATORS
from hyperpact.results.mediation import WELFARE_NAMES, Mediation


def mediate(
    scenario: ScenarioPath,
    mediator: Annotated[
        str, typer.Option(metavar="M", help=f"{', '.join(MEDIATORS)}, module:Class or path.py:Class.")
    ] = "max-sum",
    objective: Annotated[str, typer.Option(metavar="sum|nash|min", help="The welfare to maximise.")] = "sum",
    weights: Annotated[
        str | None, typer.Option(metavar="A=2,B=0.5", help="For sum and nash. Other parties weigh 1.")
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="R", help="The most proposals. Default: the mediator's own.")
    ] = None,
    parties: Parties = None,
    seed: Seed = 0,
    ray: Ray = None,
    actors: Actors = None,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Find one contract that all parties accept, while each keeps its constraints to itself.

    Example: hyperpact mediate scenarios/lease.yaml --objective nash
    """
    with working("Mediating"):
        result = mediating.mediate(
            scenario,
            parties=names(parties),
            mediator=mediator,
            objective=objective,
            weights=_weights(weights),
            rounds=rounds,
            seed=seed,
            ray=ray,
            actors=actors,
            report=report,
        )
    if as_json:
        print_result(result)
    else:
        _show(result)


def _weights(listed: str | None) -> dict[str, float]:
    weights = {}
    for pair in names(listed) or []:
        name, _, number = (part.strip() for part in pair.rpartition("="))
        if name in weights:
            raise InputError(f"--weights names {name!r} twice")
        try:
            weights[name] = float(number if name else "")
        except ValueError:
            raise InputError(f"--weights takes PARTY=NUMBER, not {pair!r}") from None
    return weights


def _show(result: Mediation) -> None:
    parties = result.scenario.parties
    effort = f"{counted(result.rounds, 'round')} and {result.seconds:.3g} s"
    if result.contract is not None and result.utilities is not None:
        print_contract(result.contract)
        rows = ((name, utility, parties[name].reservation) for name, utility in result.utilities.items())
        print_table(["Party", "Utility", "Reservation value"], rows)
        welfare = f"the {WELFARE_NAMES[result.objective]}: {plain(result.welfare)}"
        say(f"Agreement after {effort}. Welfare, {welfare}.")
    elif result.error is not None:
        say(f"No agreement. The mediator failed:\n{result.error}")
    else:
        say(f"No agreement after {effort}.")
        if result.short:
            rows = ((name, gap, parties[name].reservation) for name, gap in result.short.items())
            print_table(["Party", "Short at the last proposal by", "Reservation value"], rows)
