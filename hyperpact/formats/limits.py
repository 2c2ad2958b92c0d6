"""How much a text file may ask of its reader. Each limit is checked before the work that it bounds."""

from hyperpact.errors import InputError
from hyperpact.model.space import Space

MAX_FILE_BYTES = 64 * 2**20
MAX_DEPTH = 100
MAX_ALIASED_ITEMS = 5_000_000
MAX_VALUES_IN_ALL = 20_000_000
MAX_VALUES_TIMES_PARTIES = 200_000_000
MAX_CELLS_IN_ALL = 50_000_000

TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
TOO_LARGE_FOR_TEXT = f"the scenario needs over {MAX_FILE_BYTES // 2**20} MiB as text; write a .msgpack file"


def check_size(space: Space, parties: int, cells: int) -> None:
    """Refuse a scenario whose few lines would unfold into too many numbers."""
    values = int(space.starts[-1])
    for count, most, what in (
        (values, MAX_VALUES_IN_ALL, "values in all the issues"),
        (values * parties, MAX_VALUES_TIMES_PARTIES, "values of issues times parties"),
        (cells, MAX_CELLS_IN_ALL, "cells in all the tables and lists of values"),
    ):
        if count > most:
            raise InputError(f"the scenario is too large: the limit is {most:,} {what}")


def check_additive_size(space: Space, parties: int) -> None:
    """The same, where each party may have a table on every issue."""
    check_size(space, parties, parties * int(space.starts[-1]))
