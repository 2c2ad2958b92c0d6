"""A growing set of utility vectors that quickly says whether one of them is as good as a new one.

The vectors are the nodes of a digital search tree: the path to one spells out the binary digits of its
utilities, party by party, so the tree is shallow in whatever order they come. Each node knows the best
utilities below it, which lets a search skip most branches.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import check_signals, inner, kernel
from hyperpact.model.graph import Floats, Indices

TIE = 1e-11  # Utilities this close differ only by rounding.
_DIGITS = 40
_LARGEST_SUMMED = 1000
COUNT, STEPS, _LAST_COVER = range(3)


class Archive(NamedTuple):
    utilities: Floats
    labels: NDArray[np.int32]  # A row per vector, which says where it came from.
    tops: Floats
    children: NDArray[np.int32]  # 0 for none.
    stack: NDArray[np.int32]
    counters: Indices  # The vectors held, the steps taken so far, and the row that last covered a vector.


def empty_archive(capacity: int, parties: int, label_width: int) -> Archive:
    return Archive(
        np.empty((capacity, parties)),
        np.empty((capacity, label_width), np.int32),
        np.empty((capacity, parties)),
        np.empty((capacity, 2), np.int32),
        np.empty(capacity + 1, np.int32),
        np.zeros(3, np.int64),
    )


@inner
def _reaches(table: Floats, row: int, vector: Floats, slack: float) -> bool:
    for p in range(len(vector)):  # noqa: SIM110 (Numba has no generator expressions)
        if table[row, p] + slack < vector[p]:
            return False
    return True


@inner
def _is_covered(archive: Archive, vector: Floats, slack: float) -> bool:
    if archive.counters[COUNT] == 0:
        return False
    if _reaches(archive.utilities, archive.counters[_LAST_COVER], vector, slack):
        return True
    archive.stack[0], depth = 0, 1
    while depth:
        depth -= 1
        node = archive.stack[depth]
        archive.counters[STEPS] += 3
        if not _reaches(archive.tops, node, vector, slack):
            continue
        if _reaches(archive.utilities, node, vector, slack):
            archive.counters[_LAST_COVER] = node
            return True
        for side in range(2):
            archive.stack[depth] = archive.children[node, side]
            depth += archive.children[node, side] > 0
    return False


@inner
def admit(archive: Archive, vector: Floats, label: NDArray[np.int32], slack: float) -> bool:
    """Add the vector, unless the archive is full or holds one that is nowhere worse by more than `slack`.

    Vectors that the new one beats stay.
    """
    row, parties = archive.counters[COUNT], len(vector)
    archive.counters[STEPS] += parties
    if row == len(archive.utilities) or _is_covered(archive, vector, slack):
        return False
    for p in range(parties):
        archive.utilities[row, p] = archive.tops[row, p] = vector[p]
    for k in range(len(label)):
        archive.labels[row, k] = label[k]
    archive.children[row, 0] = archive.children[row, 1] = 0
    archive.counters[COUNT] += 1
    node = depth = 0
    while node != row:
        for p in range(parties):
            archive.tops[node, p] = max(archive.tops[node, p], vector[p])
        side = int(vector[depth % parties] * (2 << depth // parties % _DIGITS)) & 1
        if archive.children[node, side] == 0:
            archive.children[node, side] = row
        node, depth = archive.children[node, side], depth + 1
    archive.counters[STEPS] += depth * parties
    return True


@kernel
def admit_all(archive: Archive, vectors: Floats, labels: NDArray[np.int32], slack: float) -> NDArray:
    """Whether each vector was added."""
    added = np.empty(len(vectors), np.bool_)
    for k in range(len(vectors)):
        check_signals()
        added[k] = admit(archive, vectors[k], labels[k], slack)
    return added


def emptied(archive: Archive) -> tuple[Floats, NDArray[np.int32], Indices]:
    """Take out all utilities and labels, with the rows that they had, the largest sums first.

    No vector beats an earlier one, so admitting them again leaves only those that none beats.
    """
    held = archive.utilities[: archive.counters[COUNT]]
    if len(held) and np.abs(held).max() > _LARGEST_SUMMED:  # It would round the other parties away.
        held = np.column_stack([np.unique(column.round(11), return_inverse=True)[1] for column in held.T])
    rows = np.argsort(-held.sum(axis=1), kind="stable")
    archive.counters[COUNT] = archive.counters[_LAST_COVER] = 0
    return archive.utilities[rows], archive.labels[rows], rows


def non_dominated(vectors: Floats) -> Indices:
    """The rows that no other beats, with one for each group that ties."""
    archive = empty_archive(len(vectors), vectors.shape[1], label_width=0)
    archive.utilities[:], archive.counters[COUNT] = vectors, len(vectors)
    ordered, labels, rows = emptied(archive)
    return np.sort(rows[admit_all(archive, ordered, labels, TIE)])
