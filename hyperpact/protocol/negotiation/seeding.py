"""Repeatable play from code that ignores the generator it is given."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from hyperpact.process_state import SharedChange


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002


@contextmanager
def _restored() -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


globals_kept = SharedChange(_restored)
"""Puts `random` and `numpy.random` back as they were, when the last of the blocks that overlap ends."""


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed `random` and `numpy.random`, and put them back as they were afterwards."""
    with globals_kept(), _restored():  # The second is for a block around this one, whose draws go on.
        seed_globals(seed)
        yield
