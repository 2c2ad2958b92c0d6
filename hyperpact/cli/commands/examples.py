from pathlib import Path
from typing import Annotated

import typer

from hyperpact.api import scenarios
from hyperpact.cli.output import say


def examples(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to put them.")] = Path("scenarios"),
) -> None:
    """Copy the example scenarios into a folder. Files that are already there stay.

    Example: hyperpact examples
    """
    for path, is_written in scenarios.examples(folder).items():
        say(f"Wrote {path}." if is_written else f"Kept {path}, which was already there.")
