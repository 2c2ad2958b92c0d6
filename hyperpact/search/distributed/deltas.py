"""Keeping two shards' beliefs about their common issues in step, by sending only what has changed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats
from hyperpact.search.kernels.layout import Records

_SPAN = np.dtype([("belief", np.uint32), ("known", np.uint32), ("size", np.uint32)])
_ROUNDING = 1e-14
_HALF = np.uint64(32)

Words = NDArray[np.uint32]


class Changes(NamedTuple):
    issues: Words  # Their places in the link.
    # The change in each of their beliefs, as the upper half of a float or as both halves. A half keeps the
    # whole range of a float, and what it leaves out goes with a later change.
    words: Words


class Link:
    """One end of a link. Both ends list the same issues in the same order."""

    def __init__(self, issues: Records) -> None:
        self._spans = np.empty(len(issues), _SPAN)
        self._spans["belief"], self._spans["size"] = issues["at"], issues["size"]
        self._spans["known"] = np.cumsum(issues["size"]) - issues["size"]
        self._known = np.zeros(issues["size"].sum())  # The sum of all changes, sent and received.

    def forget(self) -> None:
        self._known[:] = 0

    def send(self, beliefs: Floats, tolerance: float, exact: bool) -> Changes:
        """The changes for each issue in which a belief is more than `tolerance` from what the other knows."""
        issues = np.empty(len(self._spans), np.uint32)
        words = np.empty(len(self._known) * (1 + exact), np.uint32)
        issue_count, word_count = _send(self._spans, self._known, beliefs, tolerance, exact, issues, words)
        return Changes(issues[:issue_count], words[:word_count])

    def receive(self, beliefs: Floats, changes: Changes, exact: bool) -> None:
        _receive(self._spans, self._known, beliefs, exact, *changes)


@kernel
def _send(
    spans: Records, known: Floats, beliefs: Floats, tolerance: float, exact: bool, issues: Words, words: Words
) -> tuple[int, int]:
    issue_count, at = 0, np.uint64(0)
    for place in range(len(spans)):
        span, changed = spans[place], False
        for x in range(span.size):
            belief = beliefs[span.belief + np.uint32(x)]
            changed |= abs(belief - known[span.known + np.uint32(x)]) > tolerance + _ROUNDING * abs(belief)
        if not changed:
            continue
        issues[issue_count] = place
        issue_count += 1
        for x in range(span.size):
            change = np.float64(beliefs[span.belief + np.uint32(x)] - known[span.known + np.uint32(x)])
            bits = change.view(np.uint64)
            words[at] = bits >> _HALF
            if exact:
                words[at + np.uint64(1)] = bits
            else:
                change = np.uint64(bits >> _HALF << _HALF).view(np.float64)
            known[span.known + np.uint32(x)] += change
            at += np.uint64(1 + exact)
    return issue_count, int(at)


@kernel
def _receive(
    spans: Records, known: Floats, beliefs: Floats, exact: bool, issues: Words, words: Words
) -> None:
    at = np.uint64(0)
    for place in issues:
        span = spans[place]
        for x in range(span.size):
            bits = np.uint64(words[at]) << _HALF
            if exact:
                bits |= np.uint64(words[at + np.uint64(1)])
            change = np.uint64(bits).view(np.float64)
            beliefs[span.belief + np.uint32(x)] += change
            known[span.known + np.uint32(x)] += change
            at += np.uint64(1 + exact)
