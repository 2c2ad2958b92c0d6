"""The forecasts that `spgp` leaves in its notes."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hyperpact.report.page import Plot
from hyperpact.report.style import BLUE, INK, label, legend

_MOST_PANELS = 30
_KEYS = {"seat", "time", "mean", "deviation", "observed_time", "observed"}

Panel = tuple[str, str, Mapping[str, Any]]  # Who forecasts, about whom, and the forecast.


def forecast_plots(notes: Mapping[str, Mapping[str, Any]]) -> list[Plot]:
    """One plot, or none. `notes` has every party, in the order of the seats."""
    names = list(notes)
    panels = [
        (party, names[forecast["seat"]], forecast)
        for party, noted in notes.items()
        if isinstance(noted.get("forecasts"), list)
        for forecast in noted["forecasts"]
        if isinstance(forecast, Mapping) and forecast.keys() >= _KEYS  # Users' strategies make notes too.
    ]
    if not panels:
        return []
    caption = "The last forecast of what an opponent's offers will be worth to the forecaster."
    if len(panels) > _MOST_PANELS:
        caption += f" These are the first {_MOST_PANELS} of {len(panels):,}."
    panels = panels[:_MOST_PANELS]
    rows = math.ceil(len(panels) / 3)
    return [Plot("forecasts", "SPGP forecasts", caption, partial(_draw, panels, rows), 1 + 2 * rows)]


def _draw(panels: list[Panel], rows: int, figure: Figure) -> None:
    columns = math.ceil(len(panels) / rows)
    for number, (party, opponent, forecast) in enumerate(panels):
        axes = figure.add_subplot(rows, columns, number + 1)
        time, mean, margin = (
            forecast["time"],
            np.array(forecast["mean"]),
            1.96 * np.array(forecast["deviation"]),
        )
        axes.fill_between(time, mean - margin, mean + margin, color=BLUE, alpha=0.18, lw=0, label="95% band")
        axes.plot(time, mean, color=BLUE, label="Forecast")
        observed = forecast["observed_time"], forecast["observed"]
        axes.plot(*observed, "o", ms=2.5, mew=0, color=INK, label="Mean offer in an interval")
        title = f"{label(party, 42 // columns)} on {label(opponent, 42 // columns)}"
        axes.set(title=title, xlim=(0, 1), ylim=(min(0, *observed[1]) - 0.05, max(1, *observed[1]) + 0.05))
        axes.set(xlabel="Share of the time" * (number >= len(panels) - columns))
        axes.set(ylabel="Utility" * (number % columns == 0))
    legend(figure)
