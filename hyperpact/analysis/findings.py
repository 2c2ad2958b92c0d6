"""What a tournament shows, in the sentences that both the terminal and the page give."""

from collections.abc import Sequence

from hyperpact.analysis.games import Game, Sink
from hyperpact.analysis.scores import Standing
from hyperpact.analysis.statistics import LEAST_DRAWS

_MOST_NAMES = 4
_MOST_SINKS = 8
_LEAST_SHARE = 0.005  # A smaller one would print as 0%.


def leader(ranking: Sequence[Standing]) -> str:
    """Names a strategy as the best only if it beats every other significantly."""
    if not ranking:
        return "There is no ranking yet: no draw has been played by every strategy."
    best = ranking[0]
    margin = "" if best.high is None else f" ±{best.high - best.payoff:.3f}"
    payoff = f"a mean payoff of {best.payoff:z.3f}{margin}"
    if len(ranking) == 1:
        return f"{best.strategy} is the only strategy, with {payoff}."
    if best.worst_rank == 1:
        return (
            f"{best.strategy} ranks first, with {payoff}. Its lead over every other strategy is significant."
        )
    unbeaten = sorted(standing.strategy for standing in ranking if standing.best_rank == 1)
    if len(unbeaten) in (1, len(ranking)):
        return "No strategy is shown to be the best: no lead over all the others is significant."
    rivals = " or ".join(unbeaten) if len(unbeaten) <= _MOST_NAMES else f"any of {len(unbeaten)}"
    return f"No strategy is shown to be the best: it may be {rivals}."


def of_game(game: Game, scenario: str | None, distinct: bool) -> list[str]:
    """Which game this is and how much of it was played, and then what it shows."""
    where = "" if scenario is None else f" on {scenario}"
    which = " with no strategy in two seats" if distinct else ""
    played = f"The empirical game{where}{which}: {len(game.mixes):,} of {game.possible:,} mixes were played."
    return [played, *_stability(game), *([] if distinct else [_dynamics(game)])]


def _stability(game: Game) -> list[str]:
    """The equilibria and cycles, and how many mixes are undecided."""
    sinks = [sink for sink in game.sinks if sink.kind != "undecided"]
    lines = [
        f"{sink.kind.capitalize()}: {sink_name(game, sink)}. "
        f"{percentages(sink.basin_low, sink.basin_high)} of the mixes lead there."
        for sink in sinks[:_MOST_SINKS]
    ] or ["No equilibrium or cycle is shown."]
    if len(sinks) > _MOST_SINKS:
        lines.append(f"There are {len(sinks) - _MOST_SINKS:,} more.")
    if undecided := sum(mix.verdict == "undecided" for mix in game.mixes):
        lines.append(
            f"There is too little data to tell for {undecided:,} of the mixes. "
            f"Each needs at least {LEAST_DRAWS} draws for every player, and close calls need many more."
        )
    return lines


def _dynamics(game: Game) -> str:
    """Where replicator dynamics end. It gives intervals alone, since a share in a wide one is chance."""
    if game.replicator is None:
        return f"Replicator dynamics need at least {LEAST_DRAWS} draws against every mix of opponents."
    low, high = game.replicator.low, game.replicator.high
    shares = ", ".join(
        f"{name} {percentages(low[name][-1], high[name][-1])}"
        for name in game.strategies
        if high[name][-1] >= _LEAST_SHARE
    )
    return f"Replicator dynamics from equal shares reach (95% intervals): {shares}."


def rank_range(standing: Standing) -> str:
    best, worst = standing.best_rank, standing.worst_rank
    return str(best) if best == worst else f"{best} to {worst}"


def sink_name(game: Game, sink: Sink) -> str:
    return " → ".join(game.mixes[number].name for number in sink.mixes)


def percentages(low: float, high: float) -> str:
    first, last = f"{low:.0%}", f"{high:.0%}"
    return first if first == last else f"{first} to {last}"
