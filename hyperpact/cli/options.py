"""The options that commands share."""

from pathlib import Path
from typing import Annotated

import typer

ScenarioPath = Annotated[
    Path, typer.Argument(metavar="SCENARIO", help="A scenario file, or another tool's folder.")
]
Parties = Annotated[str | None, typer.Option(metavar="A,B,C", help="Only these parties, in this order.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Ray = Annotated[
    str | None,
    typer.Option(
        metavar="local|auto|ADDRESS",
        help="Run on Ray: a private local one, the cluster this machine is in, or that address.",
    ),
]
Actors = Annotated[
    str | None,
    typer.Option(metavar="per-node|N", help="On Ray: an actor for each issue and constraint, or N groups."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page with the plots.")]


def names(listed: str | None) -> list[str] | None:
    return None if listed is None else [name.strip() for name in listed.split(",")]
