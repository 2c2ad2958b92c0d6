"""How commands print their results."""

import dataclasses
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hyperpact.cli.stray_output import to_stderr
from hyperpact.model.space import Contract

MOST_ROWS = 60

# Names come from users' files, so they are never read as markup or as terminal escapes.
_console = Console(markup=False, emoji=False, highlight=False)
_ESCAPED = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def plain(text: object) -> str:
    return (f"{text:.6g}" if isinstance(text, float) else str(text)).translate(_ESCAPED)


def say(text: str = "") -> None:
    _console.print(plain(text), soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table, listed = Table(box=box.SIMPLE_HEAD, pad_edge=False), list(rows)
    for heading in headings:
        table.add_column(Text(plain(heading)), overflow="fold")
    for row in listed[:MOST_ROWS]:
        table.add_row(*(Text(plain(cell)) for cell in row))
    _console.print(table)
    say_how_many_more(len(listed) - MOST_ROWS)


def say_how_many_more(count: int, what: str = "") -> None:
    if count > 0:
        say(f"... and {count:,} more{what}; --json gives them all.")


def print_contract(contract: Mapping[str, object]) -> None:
    print_table(["Issue", "Value"], ((name, str(value)) for name, value in contract.items()))


def print_json(document: object) -> None:
    """Print records, named tuples apart, as objects; NumPy values and contracts as plain data."""
    sys.stdout.buffer.write(msgspec.json.encode(document, enc_hook=_builtin) + b"\n")
    sys.stdout.flush()


def print_result(result: Any, **more: object) -> None:
    """Print a result as JSON: the fields of its repr, and then `more`."""
    fields = (field.name for field in dataclasses.fields(result) if field.repr)
    print_json({name: getattr(result, name) for name in fields} | more)


@contextmanager
def working(doing: str) -> Iterator[None]:
    """Show a spinner on a terminal, and keep what users' own code prints out of standard output."""
    with Console(stderr=True).status(doing), to_stderr():
        yield


def _builtin(value: Any) -> Any:
    return value.as_dict() if isinstance(value, Contract) else value.tolist()
