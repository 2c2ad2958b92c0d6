"""Changing this process's environment variables for the length of a block."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

Variables = Mapping[str, str | None]  # None stands for a variable that is not set.


@contextmanager
def setting(variables: Variables) -> Iterator[None]:
    """Set these variables, and put them back as they were when the block ends."""
    before = {name: os.environ.get(name) for name in variables}
    try:
        _set(variables)
        yield
    finally:
        _set(before)


def _set(variables: Variables) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
