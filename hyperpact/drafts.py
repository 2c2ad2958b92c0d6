"""Hidden folders for files that are being written, and clearing those that a killed process left."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX = ".draft-"
_NAME = re.compile(r"\.draft-[a-z0-9_]{8}")  # As `tempfile` makes them.
_LOCK_FILE = ".hyperpact-lock"
_OUTPUT_SUFFIXES = (".yaml", ".yml", ".json", ".msgpack", ".xml", ".html", ".htm", ".csv")
_IDLE_SECONDS = 3600


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A new folder, locked while it is in use. The system frees the lock however the process ends."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError, ImportError):  # It is in use, gone already, or another user's.
            if _is_stale(folder):
                shutil.rmtree(folder)
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX) as name,
        Path(name, _LOCK_FILE).open("wb", buffering=0) as lock,
    ):
        with suppress(OSError, ImportError):  # Some systems have no locks.
            _lock(lock)
            lock.write(b"locked")  # Until now, a free lock did not mean that the writer was gone.
        yield Path(name)


def _lock(file: BinaryIO) -> None:
    import fcntl

    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _is_stale(folder: Path) -> bool:
    if not _NAME.fullmatch(folder.name):
        return False
    if (lock_file := folder / _LOCK_FILE).exists() and lock_file.stat().st_size:
        with lock_file.open("r+b") as lock:
            _lock(lock)
        return True
    # With no lock to go by, it must look like a draft in every way, and have been idle for long.
    files = [path for path in folder.iterdir() if path != lock_file]
    return (
        folder.lstat().st_mode & 0o777 == 0o700
        and len(files) <= 1
        and all(path.is_file() and path.suffix.lower() in _OUTPUT_SUFFIXES for path in files)
        and all(time.time() - path.stat().st_mtime > _IDLE_SECONDS for path in (folder, *files))
    )
