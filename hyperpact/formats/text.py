"""Reading and writing text files, and errors that name the file."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from bs4.dammit import UnicodeDammit

from hyperpact.errors import InputError
from hyperpact.files import replacing_all
from hyperpact.formats.limits import MAX_FILE_BYTES, TOO_LARGE_FOR_TEXT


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
    if not data:  # It would be logged as a failure to decode.
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def write_lines(files: Mapping[Path, Iterable[str]]) -> None:
    """Write all the files or none, and none that is too large to read back."""
    with replacing_all(files) as drafts:
        for path, lines in zip(drafts, files.values(), strict=True):
            with path.open("wb") as draft:
                for line in lines:
                    draft.write(line.encode() + b"\n")
                    if draft.tell() > MAX_FILE_BYTES:
                        raise InputError(TOO_LARGE_FOR_TEXT)
