"""The search for a graph's best contract: which method gets how much of the effort."""

import math

import numpy as np

from hyperpact.search.budget import Budget
from hyperpact.search.exact.branch_and_bound import BranchAndBound
from hyperpact.search.exact.dual_bound import DualBound
from hyperpact.search.exact.trees import solve_forest
from hyperpact.search.incumbent import Incumbent, SearchResult
from hyperpact.search.kernels.layout import Layout
from hyperpact.search.local.annealing import Cooling, anneal, quench
from hyperpact.search.multi_start import MultiStart, runs

PROOF_SECONDS = 60.0  # When a proof is asked for without a limit.

_BOUNDING_SWEEPS = 5
_SETTING_UP_SWEEPS = 4  # What fresh memory and the first decoding cost, in sweeps.
_PATIENCE = 5  # Without a time limit, it stops after so many runs in a row without a gain.
_FEWEST_SWEEPS, _MOST_SWEEPS, _MOST_SLOTS = 40, 125, 500_000_000
_ANNEALING_SWEEPS_PER_SWEEP = 16
_COOLING = Cooling()
_PROOF_SHARE = 4  # Sweeps for a proof, for each sweep of the search.
# A proof is tried unasked, briefly: in a small space, in a small graph of whole numbers, or where the
# bound is already close.
_SMALL_SPACE, _CLOSE_BOUND, _TRIAL_SLOTS = 1e6, 0.02, 1_500_000
_SMALL_SLOTS = 10_000  # In a graph this small, a proof also gets half of any time that is left over.


def search(
    layout: Layout,
    *,
    seconds: float | None = None,
    seed: int = 0,
    prove: bool = False,
    synchronous: bool = False,
) -> SearchResult:
    """Max-sum until `seconds` have passed or the result is proved. Without them, the effort is fixed."""
    incumbent = _incumbent(layout, seconds, prove)
    if not incumbent.proved:
        solve_forest(incumbent)
    if not incumbent.proved and _has_time_for_a_run(incumbent):
        _pass_messages(incumbent, MultiStart(incumbent, seed, synchronous), prove)
    return _found(incumbent)


def search_by_annealing(
    layout: Layout,
    *,
    seconds: float | None = None,
    seed: int = 0,
    prove: bool = False,
    cooling: Cooling = _COOLING,
) -> SearchResult:
    incumbent = _incumbent(layout, seconds, prove)
    if incumbent.goes_on:
        dual = DualBound(incumbent)
        dual.tighten(incumbent.budget.affordable(_BOUNDING_SWEEPS, 0.02))
        sweeps = _ANNEALING_SWEEPS_PER_SWEEP * _fixed_sweeps(layout) if seconds is None else None
        anneal(incumbent, seed, sweeps, 1 / (1 + _PROOF_SHARE) if prove else 1.0, cooling)
        if prove and incumbent.goes_on:
            BranchAndBound(incumbent, dual.messages).advance(2**62)
    return _found(incumbent)


def proved_from(layout: Layout, found: SearchResult, seconds: float) -> SearchResult:
    """Try for so long to prove, or to improve on, what shards found."""
    incumbent = Incumbent(layout, Budget(seconds))
    incumbent.offer(found.point, found.value)
    incumbent.limit(found.bound)
    if not incumbent.proved:
        BranchAndBound(incumbent, DualBound(incumbent).messages).advance(2**62)
    more, before = incumbent.found(), found.trace[-1].seconds
    last = more.trace[-1]._replace(seconds=before + more.trace[-1].seconds)
    return more._replace(sweeps=found.sweeps + more.sweeps, trace=(*found.trace, last))


def single_run(layout: Layout, seed: int = 0) -> SearchResult:
    """One run of max-sum, for callers that search many graphs."""
    incumbent = Incumbent(layout, Budget(None))
    if not incumbent.proved:
        MultiStart(incumbent, seed, False).run(next(runs()))
    return incumbent.found()


def _incumbent(layout: Layout, seconds: float | None, prove: bool) -> Incumbent:
    return Incumbent(layout, Budget(PROOF_SECONDS if prove and seconds is None else seconds))


def _found(incumbent: Incumbent) -> SearchResult:
    if incumbent.bound == math.inf:  # Only messages can bound a user's own kind, however late it is.
        incumbent.limit(DualBound(incumbent).after(1))
    return incumbent.found()


def _fixed_sweeps(layout: Layout) -> int:
    return min(max(_FEWEST_SWEEPS, _MOST_SLOTS // layout.slots), _MOST_SWEEPS)


def _has_time_for_a_run(incumbent: Incumbent) -> bool:
    """Whether a run of max-sum fits. If that is in doubt, local search first secures a fair contract."""
    budget, sweep_seconds = incumbent.budget, incumbent.budget.sweep_seconds
    needed = _SETTING_UP_SWEEPS * sweep_seconds
    # The cost of fresh memory for a large graph is hard to foresee.
    if budget.left < needed * (5 if incumbent.layout.slots > _SMALL_SLOTS else 1):
        quench(incumbent)
        budget.sweep_seconds = sweep_seconds
    return budget.left >= needed


def _pass_messages(incumbent: Incumbent, multi_start: MultiStart, prove: bool) -> None:
    budget, layout, settings = incumbent.budget, incumbent.layout, runs()
    multi_start.run(next(settings), share=0.7)
    dual = DualBound(incumbent)
    dual.tighten(budget.affordable(_BOUNDING_SWEEPS, 0.2))
    trial = budget.affordable(_TRIAL_SLOTS // layout.slots, 0.5)
    if trial > _BOUNDING_SWEEPS and not incumbent.proved and _looks_provable(incumbent):
        BranchAndBound(incumbent, dual.messages).advance(trial)
    idle = 0
    while incumbent.goes_on and idle < _PATIENCE and incumbent.sweeps < _fixed_sweeps(layout):
        idle = 0 if multi_start.run(next(settings)) else idle + 1
    if budget.seconds == math.inf or not incumbent.goes_on:
        return
    proof = BranchAndBound(incumbent, dual.messages) if prove or layout.slots <= _SMALL_SLOTS else None
    while incumbent.goes_on:
        run = next(settings)
        dual.tighten(run.length // (2 if prove else 8))
        if proof:
            proof.advance(run.length * (_PROOF_SHARE if prove else 1))
        if incumbent.goes_on:
            multi_start.run(run)


def _looks_provable(incumbent: Incumbent) -> bool:
    if incumbent.layout.whole and incumbent.layout.slots <= _SMALL_SLOTS:
        return True
    if incumbent.bound - incumbent.value <= _CLOSE_BOUND * abs(incumbent.value - incumbent.layout.constant):
        return True
    return bool(np.log(incumbent.layout.issues["size"]).sum() <= math.log(_SMALL_SPACE))
