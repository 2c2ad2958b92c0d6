"""What is derived from the stored rows: the table of draws, the failures, and the spreadsheet."""

import csv
import itertools
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from hyperpact.analysis.scores import Draws, with_normalised
from hyperpact.files import replacing
from hyperpact.protocol.negotiation.session import AGREEMENT
from hyperpact.tournaments.store import Row, TournamentConfig

_SCORES = ("payoff", "utility", "opponents", "welfare", "nash_product", "agreement", "time")
_DISTANCES = ("front_distance", "nash_distance")
_RAISED = re.compile(r"^(  File .*)\n(?:  (?!File ).*\n)*(\S.*)", re.MULTILINE)
_LONGEST_REASON = 200


@dataclass(frozen=True)
class Failure:
    """The negotiations that one strategy failed in one way."""

    strategy: str | None  # None if it was nobody's fault.
    reason: str
    count: int
    session: int  # The first of them.
    error: str  # Its error in full.


def draws_of(rows: Iterable[Row], config: TournamentConfig) -> Draws:
    """The draws that every strategy has finished. `rows` are in the plan's order."""
    strategies = {name: number for number, name in enumerate(config.strategies)}
    scenarios = {name: number for number, name in enumerate(config.scenarios)}
    numbers, settings = array("d"), array("q")
    for _, group in itertools.groupby(rows, lambda row: row.session // len(strategies)):
        if len(draw := list(group)) == len(strategies):
            first = draw[0]
            opponents = (name for seat, name in enumerate(first.strategies) if seat != first.tested)
            settings.extend((scenarios[first.scenario], *map(strategies.__getitem__, opponents)))
            for row in draw:
                numbers.extend((row.culprit == row.tested, *_scores(row)))
    names = _SCORES + _DISTANCES
    at_fault, *scores = np.moveaxis(np.reshape(numbers, (-1, len(strategies), 1 + len(names))), -1, 0)
    setting = np.reshape(settings, (-1, config.seats))
    by_name = dict(zip(names, scores, strict=True))
    return with_normalised(Draws(list(strategies), setting[:, 0], setting[:, 1:], by_name, at_fault > 0))


def _scores(row: Row) -> tuple[float, ...]:
    own, welfare, agreed = row.payoffs[row.tested], sum(row.payoffs), row.ending == AGREEMENT
    return (
        own,
        row.utilities[row.tested],
        (welfare - own) / (len(row.payoffs) - 1),
        welfare,
        row.nash_product,
        agreed,
        row.time if agreed else math.nan,
        row.front_distance,
        math.nan if row.nash_distance is None else row.nash_distance,
    )


def failures_of(failed: Iterable[Row]) -> list[Failure]:
    """The most frequent first. Exceptions of one type from one line are the same failure."""
    counts: Counter[tuple[str | None, str, str]] = Counter()
    first: dict[tuple[str | None, str, str], tuple[str, int, str]] = {}
    for row in failed:
        error = row.error or ""
        raised = _RAISED.findall(error) if error.startswith("Traceback") else []
        place, reason = raised[-1] if raised else ("", error.partition("\n")[0])
        kind = re.sub(r":.*|[\d.]+ s$", "", reason)  # Without an exception's message, or a duration.
        key = None if row.culprit is None else row.strategies[row.culprit], place, kind
        counts[key] += 1
        first.setdefault(key, (reason[:_LONGEST_REASON], row.session, error))
    return [Failure(key[0], first[key][0], count, *first[key][1:]) for key, count in counts.most_common()]


def write_csv(rows: Iterable[Row], seats: int, file: Path) -> None:
    """One line for each negotiation. Seats count from 1 here."""
    headings = ["session", "scenario", "seed", "tested_seat", "strategy", *_SCORES, *_DISTANCES]
    headings += ["ending", "rounds", "seconds", "culprit_seat", "culprit", "error", "contract"]
    by_seat = ("party", "strategy", "utility", "payoff")
    headings += [f"{name}_{seat}" for seat in range(1, seats + 1) for name in by_seat]
    # Without the byte order mark, Excel does not read UTF-8.
    with replacing(file) as draft, draft.open("w", encoding="utf-8-sig", newline="") as output:
        writer = csv.writer(output)
        writer.writerow(headings)
        writer.writerows(map(_cell, _line(row)) for row in rows)


def _line(row: Row) -> list[object]:
    culprit = (None, None) if row.culprit is None else (row.culprit + 1, row.strategies[row.culprit])
    contract = row.contract and msgspec.json.encode(row.contract).decode()
    return [
        *(row.session, row.scenario, row.seed, row.tested + 1, row.strategies[row.tested], *_scores(row)),
        *(row.ending, row.rounds, row.seconds, *culprit, row.error, contract),
        *itertools.chain(*zip(row.parties, row.strategies, row.utilities, row.payoffs, strict=True)),
    ]


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from reading text as a formula."""
    if isinstance(value, str):
        return (
            f"'{value}"
            if value.lstrip().startswith(tuple("=+-@")) or value.startswith(("\t", "\r"))
            else value
        )
    if isinstance(value, bool):
        return int(value)
    return None if value != value else value
