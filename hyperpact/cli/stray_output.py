"""Keeping what users' code prints out of a command's own output."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

_STDOUT, _STDERR = 1, 2


@contextmanager
def to_stderr() -> Iterator[None]:
    """Send standard output to standard error, also that of compiled code and child processes."""
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, _STDOUT)
        os.close(saved)
