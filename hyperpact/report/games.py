"""The empirical game of a tournament: its deviation graph, its sinks and its replicator dynamics."""

import math
import string
from collections import defaultdict
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from hyperpact.analysis.findings import percentages, sink_name
from hyperpact.analysis.games import Game, Mix
from hyperpact.analysis.replicator import Replicator
from hyperpact.report.page import DataTable, Plot
from hyperpact.report.style import AMBER, BLUE, GREEN, GREY, label, legend

_MOST_SINKS, _FEW_SINKS = 20, 4
_MOST_MIXES = 56
_MOST_DEPTH = 7
_MOST_PANELS, _PANELS_IN_A_ROW = 12, 4
_ROW_HEIGHT = 0.23
_KINDS = {
    "equilibrium": ("Equilibrium", GREEN + "70"),
    "cycle": ("In a cycle", AMBER + "70"),
    "undecided": ("Too little data to tell", "#ffffff"),
    "unstable": ("Unstable", "#e6eef6"),
}

Places = dict[int, tuple[int, float]]  # For each mix that is drawn: its steps to a sink, and its row.


def game_plots(game: Game) -> list[Plot]:
    if not game.mixes:
        return []
    places = _places(game)
    caption = (
        "A box is a mix of strategies, a letter for each seat. An arrow is the switch by one player that "
        f"gained most, of those that gain significantly. {len(places)} mixes are shown."
    )
    if not game.equilibria and not any(mix.deviation for mix in game.mixes):
        caption += " There is too little data to tell any switch from chance."
    rows = max(max(row for _, row in places.values()) + 1, 0.8 * len(_letters(game, places)))
    draw = partial(_draw_deviations, game, places)
    plots = [Plot("deviations", "The deviation graph", caption, draw, 0.9 + _ROW_HEIGHT * rows)]
    return [*plots, _replicator_plot(game.replicator)] if game.replicator else plots


def game_tables(game: Game) -> list[DataTable]:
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


def _sinks_table(game: Game) -> DataTable:
    rows = (
        [sink_name(game, sink), _KINDS[sink.kind][0], percentages(sink.basin_low, sink.basin_high)]
        for sink in game.sinks
        if sink.kind != "undecided"
    )
    caption = "A basin is the share of mixes that lead here, over all the switches that may be the best."
    return DataTable("Where the switches end", ["Mix", "Verdict", "Basin"], rows, caption)


def _payoff_table(game: Game) -> DataTable:
    rows = (
        [mix.name, name, one.estimate, one.count, mix.regret_bound, _KINDS[mix.verdict][0]]
        for mix in game.mixes
        for name, one in mix.payoffs.items()
    )
    headings = ["Mix", "Strategy", "Payoff", "Draws", "Regret, at most", "Verdict"]
    return DataTable(
        "The payoff table", headings, rows, "Regret is the most that one player gains by a switch."
    )


def _replicator_plot(replicator: Replicator) -> Plot:
    names = sorted(replicator.high, key=lambda name: -sum(replicator.high[name]))[:_MOST_PANELS]
    caption = (
        "A population starts with equal shares, and each strategy grows by its payoff above the mean. "
        "A band is the 95% interval from resampled payoffs: the data allow any share within it."
    )
    if len(names) < len(replicator.high):
        caption += f" These are the {len(names)} strategies that may grow most."
    rows = math.ceil(len(names) / _PANELS_IN_A_ROW)
    draw = partial(_draw_shares, replicator, names, rows)
    return Plot("replicator", "Replicator dynamics", caption, draw, 0.8 + 1.5 * rows)


def _draw_shares(replicator: Replicator, names: list[str], rows: int, figure: Figure) -> None:
    """A panel for each strategy, since wide bands would hide each other."""
    columns = math.ceil(len(names) / rows)
    for number, name in enumerate(names):
        axes = figure.add_subplot(rows, columns, number + 1)
        band = replicator.times, replicator.low[name], replicator.high[name]
        axes.fill_between(*band, color=BLUE, alpha=0.25, lw=0, label="95% interval")
        axes.plot(replicator.times, replicator.shares[name], color=BLUE, lw=0.9, label="By the mean payoffs")
        axes.set(title=label(name, 22), ylim=(-0.03, 1.03), xmargin=0)
        axes.set(xlabel="Time" if number + columns >= len(names) else "")
        axes.tick_params(labelleft=number % columns == 0)
    figure.supylabel("Share of the population", fontsize="medium")
    legend(figure)
