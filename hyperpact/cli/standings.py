"""Printing a tournament's results."""

from hyperpact.analysis import findings
from hyperpact.analysis.games import Mix
from hyperpact.analysis.statistics import Estimate
from hyperpact.cli.output import print_table, say, say_how_many_more
from hyperpact.results.tournament import Tournament

_MOST_FAILURES = 10


def document(result: Tournament) -> dict[str, object]:
    hidden = "table", "game", "warnings"
    fields = {name: value for name, value in vars(result).items() if not name.startswith(hidden)}
    return fields | {"headline": result.headline}


def print_ranking(result: Tournament) -> None:
    stored = f"{result.sessions:,}" + (f" of {result.planned:,}" if result.sessions < result.planned else "")
    say(f"{stored} negotiations, {result.seats} seats, {result.deadline}; {result.failed:,} failed.")
    if ranking := result.ranking:
        rows = (
            (
                findings.rank_range(standing),
                standing.strategy,
                _estimate(standing.scores["payoff"]),
                _rate(standing.scores["agreement"]),
                _estimate(standing.scores["welfare"]),
                standing.failures,
            )
            for standing in ranking
        )
        print_table(["Rank", "Strategy", "Payoff", "Agreement", "Welfare", "Failures"], rows)
        say(f"Each strategy is scored on the same {result.draws:,} draws, with 95% intervals.")
    say(result.headline)
    for failure in result.failures[:_MOST_FAILURES]:
        who = "Nobody's fault" if failure.strategy is None else f"{failure.strategy} failed"
        when = f"in {failure.count:,} of the negotiations, first in session {failure.session}"
        say(f"{who} {when}: {failure.reason}")
    say_how_many_more(len(result.failures) - _MOST_FAILURES, " kinds of failure")


def print_game(result: Tournament) -> None:
    played, *shown = findings.of_game(result.game, result.game_scenario, result.game_distinct)
    say(f"\n{played}")
    if mixes := sorted(result.game.mixes, key=lambda mix: (mix.regret_bound is None, mix.regret_bound)):
        rows = ((mix.name, _payoffs(mix), _number(mix.regret_bound), _verdict(mix)) for mix in mixes)
        print_table(["Mix", "Payoffs (draws)", "Regret, at most", "Switch that gains"], rows)
    for line in shown:
        say(line)


def _payoffs(mix: Mix) -> str:
    payoffs = map(mix.payoffs.get, mix.players)
    return "\n".join(f"{_estimate(one.estimate)} ({one.count})" if one else "-" for one in payoffs)


def _verdict(mix: Mix) -> str:
    if switch := mix.deviation:
        return f"{switch.old} → {switch.new}"
    return "none: equilibrium" if mix.verdict == "equilibrium" else "too little data"


def _estimate(score: Estimate | None) -> str:
    if score is None:
        return "-"
    return f"{_number(score.mean)} ±{'?' if score.margin is None else _number(score.margin)}"


def _rate(score: Estimate | None) -> str:
    if score is None or score.low is None or score.high is None:
        return "-"
    return findings.percentages(score.low, score.high)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if abs(value) < 1e12 else f"{value:.4g}"
