"""A page of facts, plots and tables, as Matplotlib figures or as HTML."""

import base64
import io
import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import jinja2
import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from hyperpact.analysis.statistics import Estimate
from hyperpact.process_state import SharedChange
from hyperpact.report.style import WIDTH, printable, settings

MOST_ROWS = 1000
_OPEN_ROWS = 20
_LONGEST_TEXT = 5000
_VECTOR_POINTS = 150  # More markers than these go into a page as a picture, which keeps it small.


@SharedChange
@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", settings()]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class _NotebookFigure(Figure):
    """Shows itself in a notebook, which a figure made without pyplot otherwise does not."""

    def _repr_svg_(self) -> str:
        svg = io.StringIO()
        with _styled():
            self.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
        return svg.getvalue()


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    draw: Callable[[Figure], None]
    height: float = 3.6  # Inches.

    def figure(self) -> _NotebookFigure:
        with _styled():
            figure = _NotebookFigure(figsize=(WIDTH, self.height), layout="constrained")
            self.draw(figure)
            # Ticks are made when first asked for, in the style of that moment.
            for axes in figure.axes:
                axes.xaxis.get_major_ticks(), axes.yaxis.get_major_ticks()
        return figure

    def image(self) -> str:
        figure = self.figure()
        for axes in figure.axes:
            for line in axes.lines:
                line.set_rasterized(
                    np.size(line.get_xdata()) > _VECTOR_POINTS and line.get_marker() != "None"
                )
        return "data:image/svg+xml;base64," + base64.b64encode(figure._repr_svg_().encode()).decode()


class DataTable:
    """A long one starts folded, and has only the first `MOST_ROWS` rows."""

    def __init__(
        self, title: str, headings: Sequence[str], rows: Iterable[Sequence[object]], caption: str = ""
    ) -> None:
        self.title, self.headings, self.caption = title, headings, caption
        self.rows = list(itertools.islice(rows, MOST_ROWS + 1))
        if len(self.rows) > MOST_ROWS:
            del self.rows[MOST_ROWS:]
            self.caption += f" Only the first {MOST_ROWS:,} rows are shown."
        self.folded = len(self.rows) > _OPEN_ROWS
        self.numeric = [
            any(isinstance(row[column], int | float | Estimate) for row in self.rows)
            for column in range(len(headings))
        ]


@dataclass(frozen=True)
class Listing:
    """Text that keeps its lines, such as a traceback."""

    title: str
    text: str
    folded: bool = False


Block = Plot | DataTable | Listing


@dataclass(frozen=True)
class Page:
    kind: str
    title: str
    summary: str
    facts: dict[str, object]  # Those that are None are left out.
    blocks: Sequence[Block]
    warnings: Sequence[str] = ()

    def figures(self) -> dict[str, Figure]:
        return {block.name: block.figure() for block in self.blocks if isinstance(block, Plot)}

    def document(self) -> str:
        return _templates.get_template("document.html").render(page=self)

    def fragment(self) -> str:
        return _templates.get_template("fragment.html").render(page=self)


def shown(value: Any) -> str:
    """A number or a text as a page gives it."""
    if value is None:
        return "\N{EN DASH}"
    if isinstance(value, Estimate):
        return shown(value.mean) + ("" if value.margin is None else f"\u00a0±{shown(value.margin)}")
    if isinstance(value, float):
        return f"{value:z,.3f}" if abs(value) < 1e12 else f"{value:.4g}"
    if isinstance(value, int):
        return f"{value:,}"
    text = str(value)
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]} … {text[-_LONGEST_TEXT // 2 :]}"
    return printable(text)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("hyperpact.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["shown"] = shown
_templates.tests |= {
    "plot": lambda block: isinstance(block, Plot),
    "table": lambda b: isinstance(b, DataTable),
}
