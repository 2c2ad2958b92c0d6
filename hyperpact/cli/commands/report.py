from pathlib import Path
from typing import Annotated

import typer

from hyperpact.api.tournaments import open_tournament
from hyperpact.cli import standings
from hyperpact.cli.options import Json
from hyperpact.cli.output import print_json, say, working


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A tournament's folder, finished or not.")],
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="The game on this scenario alone.")
    ] = None,
    distinct: Annotated[
        bool, typer.Option("--distinct", help="The game in which no two seats have the same strategy.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show a tournament's ranking and empirical game, and write DIR/report.html and DIR/sessions.csv.

    Example: hyperpact report results
    """
    page, spreadsheet = folder / "report.html", folder / "sessions.csv"
    with working("Writing the report"):
        result = open_tournament(folder, csv=spreadsheet).with_game(scenario, distinct=distinct)
        result.save_report(page)
    if as_json:
        print_json(standings.document(result) | {"game": result.game})
    else:
        standings.print_ranking(result)
        standings.print_game(result)
        say(f"\nWrote {page} and {spreadsheet}.")
