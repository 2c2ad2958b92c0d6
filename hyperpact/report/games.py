"""The empirical game of a tournament: its deviation graph, its sinks and its replicator dynamics."""

import string
from collections import defaultdict
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from hyperpact.analysis.games import Game, Mix
from hyperpact.analysis.replicator import Replicator
from hyperpact.report.page import Plot, Table
from hyperpact.report.style import AMBER, COLOURS, GREEN, GREY, PALE, colour, label, legend

_MOST_SINKS, _FEW_SINKS = 20, 4
_MOST_MIXES = 56
_MOST_DEPTH = 7
_ROW_HEIGHT = 0.23
_KINDS = {
    "equilibrium": ("Equilibrium", GREEN + "70"),
    "cycle": ("In a cycle", AMBER + "70"),
    "undecided": ("Too little data to tell", "#ffffff"),
    "unstable": ("Unstable", "#e6eef6"),
}

Places = dict[int, tuple[int, float]]  # For each mix that is drawn: its steps to a sink, and its row.


def game_plots(game: Game) -> list[Plot]:
    places = _places(game)
    caption = (
        "A box is a mix of strategies, a letter for each seat. An arrow is the best switch by one player "
        f"that gains significantly. Mixes: {game.possible:,} possible, {len(game.mixes):,} played, "
        f"{len(places)} shown."
    )
    if not game.equilibria and not any(mix.deviation for mix in game.mixes):
        caption += " There is too little data to tell any switch from chance."
    rows = max(max(row for _, row in places.values()) + 1, 0.8 * len(_letters(game, places)))
    draw = partial(_draw_deviations, game, places)
    plots = [Plot("deviations", "The deviation graph", caption, draw, 0.9 + _ROW_HEIGHT * rows)]
    if game.replicator:
        caption = (
            "A population starts with equal shares, and each strategy grows by its payoff above the mean."
        )
        plots.append(
            Plot("replicator", "Replicator dynamics", caption, partial(_draw_shares, game.replicator))
        )
    return plots


def game_tables(game: Game) -> list[Table]:
    return [_sinks_table(game), _payoff_table(game)]


def _places(game: Game) -> Places:
    """At most one arrow leaves a mix, so each sink is the root of a tree.

    The mixes nearest the roots are kept. Undecided ones without arrows are kept only if there are no others.
    """
    sources = defaultdict(list)
    for number, mix in enumerate(game.mixes):
        if mix.deviation:
            sources[mix.deviation.to].append(number)
    decided_first = sorted(game.sinks, key=lambda sink: sink.kind == "undecided")
    telling = [sink for sink in decided_first if sink.kind != "undecided" or sources[sink.mixes[0]]]
    roots = [sink.mixes[0] for sink in telling[:_MOST_SINKS] or decided_first[:_FEW_SINKS]]
    depths, queue = dict.fromkeys(roots, 0), list(roots)
    for number in queue:
        for source in sources[number]:
            if source not in depths and len(depths) < _MOST_MIXES and depths[number] < _MOST_DEPTH:
                depths[source] = depths[number] + 1
                queue.append(source)
    places: Places = {}

    def place(number: int, first_row: int) -> int:
        """Place a mix beside the middle of those that lead to it, and return the next free row."""
        row = first_row
        for source in sources[number]:
            if depths.get(source) == depths[number] + 1:
                row = place(source, row)
        row = max(row, first_row + 1)
        places[number] = depths[number], (first_row + row - 1) / 2
        return row

    row = 0
    for root in roots:
        row = place(root, row)
    return places


def _draw_deviations(game: Game, places: Places, figure: Figure) -> None:
    axes, key = figure.subplots(1, 2, width_ratios=(3, 1))
    letters = _letters(game, places)
    cycling = {number for sink in game.sinks if sink.kind == "cycle" for number in sink.mixes}
    kinds = {number: "cycle" if number in cycling else game.mixes[number].verdict for number in places}
    boxes = {}
    for number, place in places.items():
        box = {"boxstyle": "round,pad=0.22", "fc": _KINDS[kinds[number]][1], "ec": GREY, "lw": 0.6}
        code = _code(game.mixes[number], letters)
        boxes[number] = axes.text(*place, code, ha="center", va="center", fontsize=8, bbox=box)
    for number in places:
        if (deviation := game.mixes[number].deviation) and deviation.to in places:
            _draw_arrow(axes, boxes[number], boxes[deviation.to])
    deepest, last_row = map(max, zip(*places.values(), strict=True))
    axes.set(xlim=(deepest + 0.4, -0.4), ylim=(last_row + 0.8, -0.8))
    lines = [f"{letter}: {label(name, 22)}" for name, letter in letters.items()]
    key.text(0, 1, "\n".join(lines), va="top", linespacing=1.35)
    axes.set_axis_off()
    key.set_axis_off()
    shown = [_KINDS[kind] for kind in _KINDS if kind in kinds.values()]
    legend(figure, [Patch(facecolor=shade, edgecolor=GREY, label=name) for name, shade in shown])


def _draw_arrow(axes: Axes, source: Text, target: Text) -> None:
    """From the right side of one box to the left of the next. The arrow that closes a cycle arches back."""
    back = target.get_position()[0] > source.get_position()[0]
    axes.annotate(
        "",
        (0.5, 1.2) if back else (-0.1, 0.5),
        (0.5, 1.2) if back else (1.1, 0.5),
        xycoords=target,
        textcoords=source,
        arrowprops={
            "arrowstyle": "-|>",
            "color": AMBER if back else GREY,
            "lw": 0.7,
            "mutation_scale": 7,
            "connectionstyle": f"arc3,rad={0.15 * back}",
        },
    )


def _letters(game: Game, places: Places) -> dict[str, str]:
    drawn = {name for number in places for name in game.mixes[number].players}
    names = [name for name in game.strategies if name in drawn]
    return {name: string.ascii_uppercase[k % 26] + "'" * (k // 26) for k, name in enumerate(names)}


def _code(mix: Mix, letters: dict[str, str]) -> str:
    if sum(mix.players.values()) <= 6:
        return " ".join(letters[name] for name, seats in mix.players.items() for _ in range(seats))
    return label(" ".join(f"{seats}{letters[name]}" for name, seats in mix.players.items()), 30)


def _sinks_table(game: Game) -> Table:
    rows = (
        [
            " → ".join(game.mixes[number].name for number in sink.mixes),
            _KINDS[sink.kind][0],
            sink.basin,
            max((r for number in sink.mixes if (r := game.mixes[number].regret) is not None), default=None),
        ]
        for sink in game.sinks
    )
    caption = (
        "A basin is the share of mixes that lead here. Regret is the most that a switch gained on average."
    )
    return Table("Where the switches end", ["Mix", "Verdict", "Basin", "Regret"], rows, caption)


def _payoff_table(game: Game) -> Table:
    rows = (
        [mix.name, name, payoff.mean, payoff.variance, payoff.count, mix.regret, _KINDS[mix.verdict][0]]
        for mix in game.mixes
        for name, payoff in mix.payoffs.items()
    )
    return Table(
        "The payoff table", ["Mix", "Strategy", "Payoff", "Variance", "Count", "Regret", "Verdict"], rows
    )


def _draw_shares(replicator: Replicator, figure: Figure) -> None:
    axes = figure.subplots()
    by_peak = sorted(replicator.shares, key=lambda name: -sum(replicator.shares[name]))
    for number, name in enumerate(by_peak):
        named = number < len(COLOURS)
        style = {"color": colour(number), "label": label(name)} if named else {"color": PALE, "zorder": 1}
        axes.plot(replicator.times, replicator.shares[name], **style)
    axes.set(xlabel="Time", ylabel="Share of the population", ylim=(-0.02, 1.02), xmargin=0)
    legend(figure)
