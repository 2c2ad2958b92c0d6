import itertools
from decimal import Decimal
from typing import Any

from hyperpact.api import checking
from hyperpact.cli.options import Json, Parties, ScenarioPath, names
from hyperpact.cli.output import MOST_ROWS, print_result, print_table, say, say_how_many_more, working
from hyperpact.phrases import abridged
from hyperpact.results.scenario import Check

_MOST_LISTED = 8
_MOST_PARTIES_DETAILED = 12


def check(scenario: ScenarioPath, parties: Parties = None, as_json: Json = False) -> None:
    """Check a scenario, and describe its issues and parties.

    Example: hyperpact check scenarios/wind-farm.yaml
    """
    with working("Checking"):
        checked = checking.check(scenario, parties=names(parties))
    if as_json:
        print_result(checked)
    else:
        _show(checked)


def _show(checked: Check) -> None:
    count = f"{checked.contracts:,}" if checked.contracts < 10**15 else f"{Decimal(checked.contracts):.3g}"
    counts = f"Parties: {len(checked.parties):,}. Issues: {len(checked.issues):,}. Contracts: {count}."
    say(f"{checked.name} is valid. {counts}")
    print_table(["Issue", "Values"], ((name, _values(values)) for name, values in checked.issues.items()))
    print_table(
        ["Party", "Constraints", "Reservation", "Discount", "Value at 0", "Value at 1"],
        (
            (name, party.constraints, party.reservation, party.discount, party.min_value, party.max_value)
            for name, party in checked.parties.items()
        ),
    )
    for name, party in itertools.islice(checked.parties.items(), _MOST_PARTIES_DETAILED):
        if party.importance is not None and party.clusters is not None:
            shares = [f"{issue} {100 * share:.3g}%" for issue, share in party.importance.items() if share]
            say(f"{name}\n  Issues that matter: {abridged(shares, _MOST_LISTED) or 'none'}")
            say(f"  Independent clusters: {_clusters(party.clusters)}")
    if len(checked.parties) > _MOST_PARTIES_DETAILED:
        say("For the issues that matter to other parties, name them with --parties.")
    if checked.notes:
        say("\nNotes")
        for note in checked.notes[:MOST_ROWS]:
            say(f"  {note}")
        say_how_many_more(len(checked.notes) - MOST_ROWS)


def _values(described: list[Any] | dict[str, Any]) -> str:
    if isinstance(described, list):
        return abridged(described, _MOST_LISTED)
    if points := described.get("real"):
        return f"any number from {points[0]} to {points[-1]}, searched at {len(points)} points"
    steps = f" in steps of {described['step']}" if "step" in described else ""
    return f"{described['min']} to {described['max']}{steps}"


def _clusters(clusters: list[list[str]]) -> str:
    linked = [f"({abridged(cluster, _MOST_LISTED)})" for cluster in clusters if len(cluster) > 1]
    if not linked:
        return "each issue on its own"
    return abridged(linked, _MOST_LISTED) + (
        "; each other issue on its own" if len(linked) < len(clusters) else ""
    )
