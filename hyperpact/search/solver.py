"""The search for a graph's best contract."""

import time
from typing import NamedTuple

import numpy as np

from hyperpact.compiled import kernel
from hyperpact.model.graph import Floats
from hyperpact.model.space import Point
from hyperpact.search.layout import Layout, aligned_zeros
from hyperpact.search.scoring import value_of
from hyperpact.search.sweeps import Rule, decode, sweep_times
from hyperpact.search.walks import polished


class Progress(NamedTuple):
    seconds: float
    value: float
    bound: float


class Found(NamedTuple):
    point: Point
    value: float
    bound: float
    proved: bool
    sweeps: float
    trace: tuple[Progress, ...]


@kernel
def _decoded(layout: Layout, beliefs: Floats) -> Point:
    point = np.empty(len(layout.issues), np.int32)
    decode(layout, beliefs, point)
    return point


def search(layout: Layout, *, seconds: float | None = None, seed: int = 0, prove: bool = False) -> Found:
    started, rng = time.perf_counter(), np.random.default_rng(seed)
    order = np.arange(len(layout.constraints), dtype=np.uint32)
    best, best_value, sweeps = np.zeros(len(layout.issues), np.int32), -np.inf, 0
    scale = np.abs(layout.constraints["height"]).mean() if len(order) else 0.0
    for damping in (0.3, 0.5, 0.7) if len(order) else (0.0,):
        messages, beliefs = (
            aligned_zeros(layout.slots),
            layout.unary + rng.random(len(layout.unary)) * scale * 1e-4,
        )
        for _ in range(12):
            sweep_times(layout, order, messages, beliefs, Rule(damping), 3)
            point, sweeps = polished(layout, _decoded(layout, beliefs)), sweeps + 3
            if (value := value_of(layout, point)) > best_value:
                best, best_value = point, value
    messages, beliefs = aligned_zeros(layout.slots), layout.unary.copy()
    sweep_times(layout, order, messages, beliefs, Rule(bounding=True), 20)
    bound = max(best_value, layout.constant + float(np.maximum.reduceat(beliefs, layout.issues["at"]).sum()))
    proved = bound <= best_value + 1e-9 * abs(best_value)
    trace = (Progress(time.perf_counter() - started, best_value, bound),)
    return Found(best, best_value, bound, proved, sweeps, trace)
