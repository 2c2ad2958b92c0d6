from pathlib import Path
from typing import Annotated

import typer

from hyperpact.api.scenarios import check_destination, save
from hyperpact.cli.options import Json, Seed, names
from hyperpact.cli.output import print_json, say, working
from hyperpact.preferences import generator


def generate(
    issues: Annotated[int, typer.Option(metavar="N", help="How many issues.")],
    constraints: Annotated[int, typer.Option(metavar="M", help="How many constraints each party has.")],
    arity: Annotated[int, typer.Option(metavar="P", help="The most issues in one constraint.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .yaml, .json or, if large, .msgpack file.")],
    party_count: Annotated[int, typer.Option(metavar="K", help="How many parties: p1 to pK.")] = 1,
    values: Annotated[int, typer.Option(help="How many values each issue has.")] = 10,
    kinds: Annotated[str, typer.Option(help="The kinds of constraint to draw.")] = ",".join(generator.KINDS),
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Write a random scenario.

    Example: hyperpact generate --issues 40 --constraints 100 --arity 5 --party-count 3 --out random.yaml
    """
    check_destination(out)
    with working("Generating"):
        scenario = generator.generate(
            issues,
            constraints,
            arity,
            party_count=party_count,
            values=values,
            kinds=names(kinds) or (),
            seed=seed,
        )
        save(scenario, out)
    if as_json:
        print_json({"out": str(out), "parties": list(scenario.parties)})
    else:
        say(f"Wrote {out}.")
