"""The search for a graph's best contract: which method gets how much of the effort."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from hyperpact.search.annealing import Cooling, anneal, quench
from hyperpact.search.bounds import Dual
from hyperpact.search.budget import Budget
from hyperpact.search.layout import Layout
from hyperpact.search.maxsum import MaxSum, Run
from hyperpact.search.proofs import Proof
from hyperpact.search.standing import Found, Standing
from hyperpact.search.trees import solve_forest

PROOF_SECONDS = 60.0  # When a proof is asked for without a limit.

_BOUNDING_SWEEPS = 5
_SETTING_UP_SWEEPS = 4  # What fresh memory and the first decoding cost, in sweeps.
_PATIENCE = 5  # Without a time limit, it stops after so many runs in a row without a gain.
_FEWEST_SWEEPS, _MOST_SWEEPS, _MOST_SLOTS = 40, 125, 500_000_000
_ANNEALING_SWEEPS_PER_SWEEP = 16
_COOLING = Cooling()
_PROOF_SHARE = 4  # Sweeps for a proof, for each sweep of the search.
# A proof is tried unasked, for a moment: in a small space, in a small graph of whole numbers, or where the
# bound is already close.
_SMALL_SPACE, _CLOSE_BOUND, _MOMENT_SLOTS = 1e6, 0.02, 1_500_000
_SMALL_SLOTS = 10_000  # In a graph this small, a proof also gets half of any time that is left over.


def search(
    layout: Layout,
    *,
    seconds: float | None = None,
    seed: int = 0,
    prove: bool = False,
    synchronous: bool = False,
) -> Found:
    """Max-sum until `seconds` have passed or the result is proved. Without them, the effort is fixed."""
    standing = _standing(layout, seconds, prove)
    if not standing.proved:
        solve_forest(standing)
    if not standing.proved and _has_time_for_a_run(standing):
        _pass_messages(standing, MaxSum(standing, seed, synchronous), prove)
    return _found(standing)


def search_by_annealing(
    layout: Layout,
    *,
    seconds: float | None = None,
    seed: int = 0,
    prove: bool = False,
    cooling: Cooling = _COOLING,
) -> Found:
    standing = _standing(layout, seconds, prove)
    if standing.goes_on:
        dual = Dual(standing)
        dual.tighten(standing.budget.affordable(_BOUNDING_SWEEPS, 0.02))
        sweeps = _ANNEALING_SWEEPS_PER_SWEEP * _fixed_sweeps(layout) if seconds is None else None
        anneal(standing, seed, sweeps, 1 / (1 + _PROOF_SHARE) if prove else 1.0, cooling)
        if prove and standing.goes_on:
            Proof(standing, dual.messages).advance(2**62)
    return _found(standing)


def proved_from(layout: Layout, found: Found, seconds: float) -> Found:
    """Try for so long to prove, or to better, what was found elsewhere."""
    standing = Standing(layout, Budget(seconds))
    standing.offer(found.point, found.value)
    standing.limit(found.bound)
    if not standing.proved:
        Proof(standing, Dual(standing).messages).advance(2**62)
    more, before = standing.found(), found.trace[-1].seconds
    last = more.trace[-1]._replace(seconds=before + more.trace[-1].seconds)
    return more._replace(sweeps=found.sweeps + more.sweeps, trace=(*found.trace, last))


def glance(layout: Layout, seed: int = 0) -> Found:
    """One run of max-sum, for callers that search many graphs."""
    standing = Standing(layout, Budget(None))
    if not standing.proved:
        MaxSum(standing, seed, False).run(next(_runs()))
    return standing.found()


def _standing(layout: Layout, seconds: float | None, prove: bool) -> Standing:
    return Standing(layout, Budget(PROOF_SECONDS if prove and seconds is None else seconds))


def _found(standing: Standing) -> Found:
    if standing.bound == math.inf:  # Only messages can bound a user's own kind, however late it is.
        standing.limit(Dual(standing).after(1))
    return standing.found()


def _fixed_sweeps(layout: Layout) -> int:
    return min(max(_FEWEST_SWEEPS, _MOST_SLOTS // layout.slots), _MOST_SWEEPS)


def _runs() -> Iterator[Run]:
    """Short runs first. Later ones vary, since no one setting suits every graph."""
    yield Run(9, 0.1, 0.2, 1e-4, 0.0)
    for _ in range(2):
        yield Run(15, 0.1, 0.2, 0.08, 0.5)
        yield Run(15, 0.1, 0.05, 0.08, 0.0)
        yield Run(15, 0.3, 0.2, 0.02, 0.5)
    lengths, dampings = itertools.cycle((30, 15, 60, 15, 30, 120, 15)), itertools.cycle((0.1, 0.3, 0.0, 0.5))
    noises, memories = itertools.cycle((0.08, 0.02, 0.05, 0.3, 0.12)), itertools.cycle((0.5, 0.5, 0.0))
    yield from map(Run, lengths, dampings, itertools.repeat(0.2), noises, memories)


def _has_time_for_a_run(standing: Standing) -> bool:
    """Where that is in doubt it climbs first, so that there is a fair contract in any case."""
    budget, sweep_seconds = standing.budget, standing.budget.sweep_seconds
    needed = _SETTING_UP_SWEEPS * sweep_seconds
    # The cost of fresh memory for a large graph is hard to foresee.
    if budget.left < needed * (5 if standing.layout.slots > _SMALL_SLOTS else 1):
        quench(standing)
        budget.sweep_seconds = sweep_seconds
    return budget.left >= needed


def _pass_messages(standing: Standing, max_sum: MaxSum, prove: bool) -> None:
    budget, layout, runs = standing.budget, standing.layout, _runs()
    max_sum.run(next(runs), share=0.7)
    dual = Dual(standing)
    dual.tighten(budget.affordable(_BOUNDING_SWEEPS, 0.2))
    moment = budget.affordable(_MOMENT_SLOTS // layout.slots, 0.5)
    if moment > _BOUNDING_SWEEPS and not standing.proved and _looks_provable(standing):
        Proof(standing, dual.messages).advance(moment)
    idle = 0
    while standing.goes_on and idle < _PATIENCE and standing.sweeps < _fixed_sweeps(layout):
        idle = 0 if max_sum.run(next(runs)) else idle + 1
    if budget.seconds == math.inf or not standing.goes_on:
        return
    proof = Proof(standing, dual.messages) if prove or layout.slots <= _SMALL_SLOTS else None
    while standing.goes_on:
        run = next(runs)
        dual.tighten(run.length // (2 if prove else 8))
        if proof:
            proof.advance(run.length * (_PROOF_SHARE if prove else 1))
        if standing.goes_on:
            max_sum.run(run)


def _looks_provable(standing: Standing) -> bool:
    if standing.layout.whole and standing.layout.slots <= _SMALL_SLOTS:
        return True
    if standing.bound - standing.value <= _CLOSE_BOUND * abs(standing.value - standing.layout.constant):
        return True
    return bool(np.log(standing.layout.issues["size"]).sum() <= math.log(_SMALL_SPACE))
