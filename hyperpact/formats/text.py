"""The text of a file, and errors that name the file."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from hyperpact.errors import InputError
from hyperpact.formats.limits import MAX_FILE_BYTES


def fault_in(path: Path, problem: object, line: int | None = None) -> InputError:
    return InputError(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


def read_text(path: Path) -> str:
    data = _first_bytes(path, MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise fault_in(path, f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB for a text file")
    return _decoded(data)


def read_opening(path: Path) -> str:
    """Enough of the text to tell what kind of file it is."""
    return _decoded(_first_bytes(path, 2**16))


def _first_bytes(path: Path, count: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise fault_in(path, f"cannot read it: {error.strerror}") from None


def _decoded(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
