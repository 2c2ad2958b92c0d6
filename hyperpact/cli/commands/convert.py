from pathlib import Path
from typing import Annotated

import typer

from hyperpact.api import scenarios
from hyperpact.cli.options import Json, Parties, ScenarioPath, names
from hyperpact.cli.output import print_json, say, working


def convert(
    scenario: ScenarioPath,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="A .yaml, .json or .msgpack file; with no extension, a Genius folder."
        ),
    ],
    parties: Parties = None,
    as_json: Json = False,
) -> None:
    """Write a scenario in another format, keeping every utility.

    Example: hyperpact convert scenarios/lease.yaml --out lease.json
    """
    with working("Converting"):
        converted = scenarios.convert(scenario, out, parties=names(parties))
    if as_json:
        print_json({"out": str(out), "parties": list(converted.parties), "notes": converted.notes})
        return
    for note in converted.notes:
        say(f"Note: {note}")
    say(f"Wrote {out}.")
