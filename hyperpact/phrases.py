"""Counts and lists in words, for messages and pages."""

from collections.abc import Callable, Sequence
from typing import Any


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def abridged(items: Sequence[Any], most: int, text: Callable[[Any], str] = str) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(text, items[:most])) + more
