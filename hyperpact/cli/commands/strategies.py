from hyperpact.api import negotiating
from hyperpact.cli.options import Json
from hyperpact.cli.output import print_json, print_table


def strategies(as_json: Json = False) -> None:
    """List the built-in strategies.

    Example: hyperpact strategies
    """
    lines = negotiating.strategies()
    if as_json:
        print_json(lines)
    else:
        print_table(["Strategy", "How it plays"], lines.items())
