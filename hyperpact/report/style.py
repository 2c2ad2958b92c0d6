"""How plots look, and how names from users' files get into them as plain text."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

from hyperpact.model.graph import Indices

# After Okabe and Ito, whose colours stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a51a3", "#8c6d31")
BLUE, RED, GREEN, PINK, AMBER = COLOURS[:5]
INK, GREY, PALE = "#1d2733", "#7b8794", "#d5dae0"
WIDTH = 8.0  # Inches.

DEAL: dict[str, Any] = {"marker": "*", "ms": 17, "mfc": "#ffd23f", "mec": INK, "ls": "", "zorder": 9}
RESERVATION: dict[str, Any] = {"color": GREY, "ls": (0, (4, 3)), "lw": 0.9}

_WIDE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")


@functools.cache
def settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    return {
        "font.family": ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed), "sans-serif"],
        "font.sans-serif": ["DejaVu Sans"],
        "font.size": 9,
        "text.color": INK,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 9.5,
        "axes.titlelocation": "left",
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#eef0f3",
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "legend.frameon": False,
        "lines.linewidth": 1.5,
        "svg.fonttype": "none",  # The browser draws the text, so every script has a font.
        "svg.hashsalt": "hyperpact",
    }


def printable(text: object) -> str:
    """The text with a mark in place of what XML or UTF-8 cannot hold."""
    return "".join(
        "\ufffd" if unicodedata.category(char) in ("Cc", "Cs", "Cn") and char not in "\n\t" else char
        for char in str(text)
    )


def label(name: object, width: int = 28) -> str:
    """A name on one line, cut in the middle to about `width` letters, that Matplotlib reads nothing into."""
    text = " ".join(printable(name).split())
    if any(unicodedata.east_asian_width(char) == "W" for char in text):
        width = width * 2 // 3
    if len(text) > width:
        text = f"{text[: width * 3 // 5]}…{text[-((width - 1) * 2 // 5) :]}"
    # Dollars enclose mathematics, and legends skip a label that starts with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def legend(figure: Figure, handles: Sequence[Artist] | None = None) -> None:
    """One legend under the figure: of `handles`, or else of what the first axes have labelled."""
    handles = figure.axes[0].get_legend_handles_labels()[0] if handles is None else handles
    if handles:
        longest = max(len(str(handle.get_label())) for handle in handles)
        columns = max(1, min(len(handles), int(14 * figure.get_figwidth()) // (longest + 7)))
        figure.legend(handles=handles, loc="outside lower center", ncols=columns)


def far_below(low: float, high: float) -> float:
    """The level under which a number would flatten a plot of those from `low` to `high`."""
    return low - 2 * (high - low)


def pin_far_below(panels: Sequence[Axes], axis: str, low: float, high: float = 1.0) -> None:
    """Move points such as a "never", on the panels' common axis "x" or "y", to a tick at its low end."""
    lines = [line for axes in panels for line in axes.lines]
    columns = [np.asarray(line.get_xydata())[:, "xy".index(axis)] for line in lines]
    numbers = np.concatenate(columns)
    high = np.nanmax(numbers, initial=high)
    floor = far_below(low, high)
    if not (numbers < floor).any():
        return
    low = numbers[numbers >= floor].min(initial=low)
    step = (high - low or 1) / 16
    for line, column in zip(lines, columns, strict=True):
        line.set(**{f"{axis}data": np.where(column < floor, low - 4 * step, column)})
    ticks = [tick for tick in MaxNLocator(3, steps=[1, 2, 5]).tick_values(low, high) if low <= tick <= high]
    limits, labels = (low - 5 * step, high + step), ["far\nbelow", *(f"{tick:.8g}" for tick in ticks)]
    panels[0].set(**{f"{axis}ticks": [low - 4 * step, *ticks], f"{axis}ticklabels": labels})
    panels[0].set(**{f"{axis}lim": limits})


def compact(number: float, digits: int = 3) -> str:
    """With so many decimals, unless that would be too long for a plot."""
    return f"{number:z.{digits}f}" if abs(number) < 1e4 else f"{number:.3g}"


def spaced(count: int, most: int) -> Indices:
    """At most `most` of the numbers below `count`, evenly spread, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
