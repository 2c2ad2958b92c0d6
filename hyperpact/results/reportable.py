"""What every result can show of itself."""

import importlib
from typing import TYPE_CHECKING, Any

from hyperpact.files import PathLike, check_report, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Reportable:
    """Gives a result its figures, its report and its display in a notebook.

    The result `Name` is described by the function `page` of the module `hyperpact.report.name`, which is
    imported, with Matplotlib, only when it is needed. Nothing else in this layer looks up at `report`.
    """

    def figures(self) -> dict[str, "Figure"]:
        """The report's plots, by name."""
        return self._page().figures()

    def save_report(self, path: PathLike) -> None:
        """Write one self-contained HTML page."""
        check_report(path)
        with replacing(path) as draft:
            draft.write_text(self._page().document(), encoding="utf-8")

    def _repr_html_(self) -> str:
        return self._page().fragment()

    def _page(self) -> Any:
        return importlib.import_module(f"hyperpact.report.{type(self).__name__.lower()}").page(self)
