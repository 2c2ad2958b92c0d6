"""Scenario files: reading, writing, checking and scoring."""

from collections.abc import Sequence
from pathlib import Path

from hyperpact.files import PathLike
from hyperpact.preferences.scenario import Scenario


def load(path: PathLike, parties: Sequence[str] | None = None) -> Scenario:
    """Read a scenario file, or a Genius, GeniusWeb or NegMAS folder; perhaps only some parties, in order."""
    source = Path(path)
    if source.is_dir():
        from hyperpact.formats import folders

        return folders.read(source, parties)
    if source.suffix.lower() == ".msgpack":
        from hyperpact.formats import packed

        return packed.read(source, parties)
    from hyperpact.formats import native

    return native.read(source, parties)
