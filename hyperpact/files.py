"""Writing files without losing what was there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hyperpact.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(file: PathLike | None) -> None:
    """Make the file's folder, and fail now if the file could not be written after the work."""
    if file is None:
        return
    path = Path(file)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
        if path.exists():
            path.open("ab").close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def check_report(file: PathLike | None) -> None:
    """Also, `--report a.yaml b.yaml`, with the option mistaken for a flag, must not cost a scenario."""
    check_writable(file)
    if file is not None and Path(file).is_file() and Path(file).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report would replace {file}; give it a name that ends in .html")


@contextmanager
def replacing(file: PathLike) -> Iterator[Path]:
    """A draft to write, which takes the file's place only if the block ends without an error."""
    check_writable(file)
    path = Path(file).resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        draft = Path(folder, path.name)
        yield draft
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
