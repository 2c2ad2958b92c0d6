import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from hyperpact.api import tournaments
from hyperpact.cli import standings
from hyperpact.cli.options import Json, Parties, Report, Seed, names
from hyperpact.cli.output import print_json, say
from hyperpact.cli.stray_output import to_stderr

_LOG_SECONDS = 30


def tournament(
    scenarios: Annotated[
        list[Path], typer.Argument(metavar="SCENARIO...", help="Scenario files or folders.")
    ],
    strategies: Annotated[str, typer.Option(metavar="A,B,...", help="The strategies to compare.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder that stores the results.")],
    seats: Annotated[
        int | None, typer.Option(help="Seats in a negotiation. Default: the fewest parties of a scenario.")
    ] = None,
    sessions: Annotated[
        int | None, typer.Option(help="Negotiations in all. Default: about 120 for each strategy.")
    ] = None,
    rounds: Annotated[int | None, typer.Option(help="The deadline in rounds. Default: 180.")] = None,
    seconds: Annotated[float | None, typer.Option(help="The deadline in real time instead.")] = None,
    turn_seconds: Annotated[
        float, typer.Option(help="A strategy that takes longer over one call fails that negotiation.")
    ] = tournaments.DEFAULT_TURN_SECONDS,
    parties: Parties = None,
    seed: Seed = 0,
    ray: Annotated[
        str,
        typer.Option(
            metavar="local|auto|ADDRESS|none",
            help="A private local Ray, this machine's cluster, that address, or this process, to debug.",
        ),
    ] = "local",
    workers: Annotated[int | None, typer.Option(help="Negotiations at once. Default: one per core.")] = None,
    as_json: Json = False,
    report: Report = None,
) -> None:
    """Rank strategies on the same draws. If it is stopped, the same command goes on where it was.

    A strategy is a name from `hyperpact strategies`, path.py:Class, module:Class or negmas:module.Class.

    Example: hyperpact tournament scenarios/lease.yaml --strategies pact,boulware,mine.py:Mine --out results
    """
    with to_stderr(), _progress() as progress:
        result = tournaments.tournament(
            scenarios,
            strategies,
            out,
            seats=seats,
            sessions=sessions,
            rounds=rounds,
            seconds=seconds,
            parties=names(parties),
            seed=seed,
            ray=None if ray == "none" else ray,
            workers=workers,
            turn_seconds=turn_seconds,
            report=report,
            progress=progress,
        )
    if as_json:
        print_json(standings.document(result))
        return
    if result.resumed:
        say(f"{result.resumed:,} negotiations were already stored.")
    standings.print_ranking(result)
    say(
        f"For the empirical game, the figures and every negotiation: hyperpact report {shlex.quote(str(out))}"
    )


@contextmanager
def _progress() -> Iterator[tournaments.ProgressCallback]:
    """A bar on a terminal, and now and then a line in a log."""
    console, logged = Console(stderr=True), 0.0
    columns = (
        "Negotiating",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        "left{task.description}",
    )
    bar = Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, speed_estimate_period=600
    )

    def show(stored: int, planned: int, failed: int) -> None:
        nonlocal logged
        if not bar.tasks:
            bar.add_task("", total=planned, completed=stored)
        task = bar.tasks[0]
        bar.update(task.id, completed=stored, description=f", {failed:,} failed" if failed else "")
        if bar.disable and task.time_remaining and (task.elapsed or 0) >= logged + _LOG_SECONDS:
            logged = task.elapsed or 0
            left = f"{task.time_remaining:,.0f} s left{task.description}"
            print(f"{stored:,} of {planned:,} negotiations, {left}", file=sys.stderr)

    try:
        with bar:
            yield show
    except KeyboardInterrupt:
        print("Stopped. What has finished is stored, and the same command goes on.", file=sys.stderr)
        raise
