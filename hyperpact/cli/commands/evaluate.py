from pathlib import Path
from typing import Annotated

import typer

from hyperpact.api import scenarios
from hyperpact.cli.options import Json, Parties, ScenarioPath, names
from hyperpact.cli.output import print_result, print_table, working

_MOST_COLUMNS = 6


def evaluate(
    scenario: ScenarioPath,
    contracts: Annotated[
        Path, typer.Argument(metavar="CONTRACTS.json", help="A list of contracts, in JSON or YAML.")
    ],
    parties: Parties = None,
    as_json: Json = False,
) -> None:
    """Give each party's utility of each contract.

    Example, where contracts.json holds [{"rent": 4, "term": "3 years"}]:
    hyperpact evaluate scenarios/lease.yaml contracts.json
    """
    with working("Scoring"):
        evaluation = scenarios.evaluate(scenario, contracts, parties=names(parties))
    utilities = evaluation.utilities
    by_contract = list(enumerate(zip(*utilities.values(), strict=True), 1))
    if as_json:
        print_result(evaluation)
    elif len(utilities) <= _MOST_COLUMNS:
        print_table(["Contract", *utilities], ((number, *row) for number, row in by_contract))
    else:
        rows = ((number, *pair) for number, row in by_contract for pair in zip(utilities, row, strict=True))
        print_table(["Contract", "Party", "Utility"], rows)
