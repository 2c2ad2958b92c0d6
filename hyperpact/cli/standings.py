"""Printing a tournament's results."""

from hyperpact.analysis.games import LEAST_DRAWS, Game, Mix
from hyperpact.api.tournaments import Tournament
from hyperpact.cli.common import print_table, say

_MOST_FAILURES = 10
_MOST_SINKS = 8


def document(result: Tournament) -> dict[str, object]:
    return {name: value for name, value in vars(result).items() if name not in ("table", "game")}


def print_ranking(result: Tournament) -> None:
    stored = f"{result.sessions:,}" + (f" of {result.planned:,}" if result.sessions < result.planned else "")
    say(f"{stored} negotiations, {result.seats} seats, {result.deadline}; {result.failed:,} failed.")
    if ranking := result.ranking:
        rows = (
            (
                standing.strategy,
                _number(standing.payoff),
                _number(standing.high and standing.high - standing.payoff),
                f"{standing.agreement:.0%}",
                _number(standing.welfare),
                standing.failures,
            )
            for standing in ranking
        )
        print_table(["Strategy", "Payoff", "± (95%)", "Agreement", "Welfare", "Failures"], rows)
        say(f"Each strategy is scored on the same {result.draws:,} draws.")
    if result.comparisons:
        top = result.comparisons[0]
        verdict = "significant" if top.significant else "not significant"
        say(f"{top.better} leads {top.worse} by {top.difference.mean:.3f}: {verdict} (p = {top.p:.2g}).")
    for failure in result.failures[:_MOST_FAILURES]:
        who = "Nobody's fault" if failure.strategy is None else f"{failure.strategy} failed"
        when = f"in {failure.count:,} of the negotiations, first in session {failure.session}"
        say(f"{who} {when}: {failure.reason}")
    if len(result.failures) > _MOST_FAILURES:
        say(
            f"... and {len(result.failures) - _MOST_FAILURES:,} more kinds of failure; --json gives them all."
        )


def print_game(game: Game) -> None:
    undecided = sum(mix.verdict == "undecided" for mix in game.mixes)
    say(f"\nThe empirical game: {len(game.mixes):,} of {game.possible:,} mixes were played.")
    if not game.mixes:
        return
    rows = (
        (mix.name, _payoffs(mix), _number(mix.regret), _verdict(mix))
        for mix in sorted(game.mixes, key=lambda mix: (mix.regret is None, mix.regret))
    )
    print_table(["Mix", "Payoffs (draws)", "Regret", "Best switch"], rows)
    sinks = [sink for sink in game.sinks if sink.kind != "undecided"]
    for sink in sinks[:_MOST_SINKS]:
        mixes = " → ".join(game.mixes[number].name for number in sink.mixes)
        say(f"{sink.kind.capitalize()}: {mixes}. {sink.basin:.0%} of the mixes lead there.")
    if len(sinks) > _MOST_SINKS:
        say(f"... and {len(sinks) - _MOST_SINKS:,} more; --json gives them all.")
    if undecided:
        say(
            f"There is too little data to tell for {undecided:,} of the mixes. "
            f"Each needs at least {LEAST_DRAWS} draws for every player, and close calls need many more."
        )
    if game.replicator:
        shares = (
            f"{name} {path[-1]:.0%}" for name, path in game.replicator.shares.items() if path[-1] >= 0.005
        )
        say(f"Replicator dynamics from equal shares reach: {', '.join(shares)}.")


def _payoffs(mix: Mix) -> str:
    payoffs = map(mix.payoffs.get, mix.players)
    return ", ".join(f"{payoff.mean:.3f} ({payoff.count})" if payoff else "-" for payoff in payoffs)


def _verdict(mix: Mix) -> str:
    if switch := mix.deviation:
        return f"{switch.old} → {switch.new}"
    return "none: equilibrium" if mix.verdict == "equilibrium" else "too little data"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
