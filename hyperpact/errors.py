"""The errors that users see."""

import difflib
import itertools
import math
import numbers
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MOST_NAMES_COMPARED = 20_000
_LARGEST_NUMBER = 1e100  # Sums of such numbers cannot overflow.

_brief = reprlib.Repr()
_brief.maxstring = 120


class HyperpactError(Exception):
    """A job could not be done. Commands print the message and exit with status 1."""


class InputError(HyperpactError, ValueError):
    """Bad input. Commands print the message and exit with status 2."""

    def __init__(self, problem: str, place: tuple[str | int, ...] = ()) -> None:
        super().__init__(problem, place)
        self.problem = problem
        self.place = place

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.place)
        return f"{path.removeprefix('.')}: {self.problem}" if path else self.problem


@contextmanager
def at(*keys: str | int) -> Iterator[None]:
    """Put `keys` in front of the place of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(error.problem, (*keys, *error.place)) from None


def unknown(what: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = {str(option).casefold(): option for option in itertools.islice(known, _MOST_NAMES_COMPARED)}
    nearest = difflib.get_close_matches(str(name)[:200].casefold(), names, n=1, cutoff=0)
    hint = f"; the nearest is {_brief.repr(names[nearest[0]])}" if nearest else ""
    return InputError(f"unknown {what} {_brief.repr(name)}{hint}")


def finite(number: object, what: str) -> float:
    """`number` as a float, or an error that calls it `what`."""
    if isinstance(number, bool) or not isinstance(number, numbers.Real):
        raise InputError(f"{what} must be a number, not {_brief.repr(number)}")
    if not abs(number) <= _LARGEST_NUMBER:  # type: ignore[operator]
        raise InputError(f"{what} must be a finite number within ±{_LARGEST_NUMBER:g}")
    return float(number)


def whole(number: object, what: str, least: int = 1, most: float = math.inf) -> int:
    """`number` as an int from `least` to `most`, or an error that calls it `what`."""
    if isinstance(number, bool) or not isinstance(number, numbers.Integral) or int(number) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {_brief.repr(number)}")
    if int(number) > most:
        raise InputError(f"{what} must be at most {most:,}")
    return int(number)


def positive(number: object, what: str) -> float:
    """`number` as a float above 0, or an error that calls it `what`."""
    if (checked := finite(number, what)) <= 0:
        raise InputError(f"{what} must be above 0, not {number}")
    return checked
