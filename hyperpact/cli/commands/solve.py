from typing import Annotated

import typer

from hyperpact.api import solving
from hyperpact.api.scenarios import load
from hyperpact.cli.options import Actors, Json, Ray, Report, ScenarioPath, Seed
from hyperpact.cli.output import plain, print_contract, print_result, print_table, say, working
from hyperpact.errors import InputError
from hyperpact.results.solution import Solution


def solve(
    scenario: ScenarioPath,
    party: Annotated[str | None, typer.Option(help="Whose preferences; needed if there are several.")] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Search this long, or until proved. Default: a fixed effort.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", help="How many contracts to give, best first.")] = 1,
    apart: Annotated[int, typer.Option(help="The fewest issues in which any two of them differ.")] = 1,
    method: Annotated[str, typer.Option(metavar="max-sum|anneal", help="How to search.")] = "max-sum",
    schedule: Annotated[str, typer.Option(metavar="async|sync", help="How messages are passed.")] = "async",
    prove: Annotated[bool, typer.Option("--prove", help="Close the gap by branch and bound.")] = False,
    seed: Seed = 0,
    ray: Ray = None,
    actors: Actors = None,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Find a party's best contracts.

    Example: hyperpact solve scenarios/lease.yaml --party tenant --top 3
    """
    with working("Searching"):
        parties = load(scenario, parties=None if party is None else [party]).parties
        if len(parties) > 1:
            raise InputError(f"say whose preferences to search, such as --party {next(iter(parties))}")
        solution = solving.solve(
            *parties.values(),
            seconds=seconds,
            top=top,
            apart=apart,
            method=method,
            schedule=schedule,
            prove=prove,
            seed=seed,
            ray=ray,
            actors=actors,
            report=report,
        )
    if as_json:
        print_result(solution)
    else:
        _show(solution, top, prove)


def _show(solution: Solution, top: int, prove: bool) -> None:
    print_contract(solution.contract)
    say(f"Value {solution.value:.10g}, utility {plain(solution.utility)}, in {solution.seconds:.3g} s.")
    if solution.proved:
        say("Proved: no contract is better.")
    else:
        advice = "The proof did not finish; give it more --seconds." if prove else "--prove closes the gap."
        say(f"Not proved: no contract is worth more than {solution.bound:.10g}. {advice}")
    if not solution.bundle:
        say("No contract was found that reaches the reservation value.")
    elif top > 1:
        rows = ((bid.value, bid.utility, ", ".join(solution.differences(bid))) for bid in solution.bundle)
        print_table(["Value", "Utility", "Differs from the best in"], rows)
