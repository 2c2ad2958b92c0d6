"""The errors that users see."""

import difflib
import itertools
import math
import numbers
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_MOST_NAMES_COMPARED = 20_000
_MOST_NAMES_LISTED = 6
_LEAST_SIMILARITY = 0.65  # Two swapped letters of three give 0.67.
_MOST_LETTERS_CHANGED = 6  # Long names are not alike just because they share an ending.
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


class InputWarning(UserWarning):
    """Input that may not mean what it is taken to. Commands print the message and go on."""


@contextmanager
def at(*keys: str | int) -> Iterator[None]:
    """Put `keys` in front of the place of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(error.problem, (*keys, *error.place)) from None


def unknown(what: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that is not among `known`, with one that is near it, or else all of a few."""
    options, hint = list(itertools.islice(known, _MOST_NAMES_COMPARED)), ""
    if (near := nearest(name, options)) is not None:
        hint = f"; the nearest is {_brief.repr(near)}"
    elif 0 < len(options) <= _MOST_NAMES_LISTED:
        hint = f"; expected {' or '.join(map(_brief.repr, options))}"
    return InputError(f"unknown {what} {_brief.repr(name)}{hint}")


def nearest(name: Any, options: Sequence[Any]) -> Any:
    """The closest number to a number, or the option that text misspells or abbreviates, or None."""
    if _is_number(name) and (values := list(filter(_is_number, options))):
        return min(values, key=lambda value: abs(value - name))
    text = str(name)[:200].casefold().strip()
    by_text = {str(option).casefold().strip(): option for option in options}
    similar = difflib.get_close_matches(text, by_text, cutoff=_LEAST_SIMILARITY)
    near = [other for other in similar if _letters_changed(text, other) <= _MOST_LETTERS_CHANGED]
    near = near or [other for other in by_text if len(text) >= 3 and other.startswith(text)]
    return by_text[near[0]] if near else None


def _letters_changed(one: str, other: str) -> int:
    shared = sum(block.size for block in difflib.SequenceMatcher(None, one, other).get_matching_blocks())
    return max(len(one), len(other)) - shared


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and abs(value) <= _LARGEST_NUMBER  # type: ignore[operator]


def finite(number: object, what: str) -> float:
    """`number` as a float, or an error that calls it `what`."""
    if isinstance(number, bool) or not isinstance(number, (float, int, numbers.Real)):
        raise InputError(f"{what} must be a number, not {_brief.repr(number)}")
    if not abs(number) <= _LARGEST_NUMBER:  # type: ignore[operator]
        raise InputError(f"{what} must be a finite number within ±{_LARGEST_NUMBER:g}")
    return float(number)


def whole(number: object, what: str, least: int = 1, most: float = math.inf) -> int:
    """`number` as an int from `least` to `most`, or an error that calls it `what`."""
    if isinstance(number, bool) or not isinstance(number, (int, numbers.Integral)) or int(number) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {_brief.repr(number)}")
    if int(number) > most:
        raise InputError(f"{what} must be at most {most:,}")
    return int(number)


def positive(number: object, what: str) -> float:
    """`number` as a float above 0, or an error that calls it `what`."""
    if (checked := finite(number, what)) <= 0:
        raise InputError(f"{what} must be above 0, not {number}")
    return checked
