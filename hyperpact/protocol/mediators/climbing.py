"""Local search for many contracts at once, from the parties' per-issue answers."""

import numpy as np

from hyperpact.protocol.mediator import Hearing
from hyperpact.protocol.mediators.shortlist import Shortlist

P = dict(
    work=800,
    most=96,
    least=4,
    stay=0.6,
    cross=0.4,
    elite=0.3,
    kick=3,
    margin=1.0,
    push=2.0,
    age=12,
    lam=1.0,
    bold=2,
)


class Climbers:
    def __init__(self, hearing: Hearing, shortlist: Shortlist) -> None:
        self.hearing, self.shortlist, self.rng = hearing, shortlist, hearing.rng
        space, parties = hearing.space, len(hearing.parties)
        K = int(np.clip(P["work"] // parties, P["least"], P["most"]))
        self.K = K = max(1, min(K, 4_000_000 // (parties * space.starts[-1])))
        self.points = self.rng.integers(space.sizes, size=(K, len(space))).astype(np.int32)
        seeds = shortlist.points[: (K + 1) // 2]
        self.points[: len(seeds)] = seeds
        self.homes, self.home_utilities = self.points.copy(), np.full((K, parties), -1e200)
        self.frozen = np.zeros(self.points.shape, bool)
        self.pressure = np.ones((parties, K), np.float32)
        self.margin = np.zeros(K)
        self.age = np.zeros(K)
        self.issue_of = np.repeat(np.arange(len(space)), space.sizes)
        self.caps = np.where(hearing.capped, 1.0, np.inf)
        self.unit = None
        self.temper(np.arange(K))

    def temper(self, lines):
        self.pressure[:, lines] = P["lam"] * 10 ** self.rng.uniform(-0.5, 1, len(lines))
        self.margin[lines] = P["margin"] * 10 ** self.rng.uniform(-2, 0.3, len(lines))
        self.age[lines] = 0

    def floors(self):
        o = self.hearing.objective
        floors = np.repeat(o.reservations[:, None], self.K, 1)
        if not self.shortlist.has_deal:
            return floors + self.margin * self.unit * 0.3
        if o.name == "min":
            return np.maximum(floors, self.shortlist.utilities[0].min() + self.margin * self.unit)
        return floors

    def merit(self, u, floors, gains):
        o, f = self.hearing.objective, np.float32
        short = (floors - u).astype(f)[..., None] - gains
        np.maximum(short, 0, out=short)
        merit = -np.einsum("nk,nkv->kv", self.pressure, short)
        w = np.ones(len(u)) if o.weights is None else o.weights / o.weights.mean()
        if self.hearing.capped.any():
            gains = np.minimum(gains, (self.caps[:, None] - u).astype(f)[..., None])
        if not self.shortlist.has_deal or o.name == "min":
            w = w * 0.01 / len(w)
        elif o.name == "nash":
            best = self.shortlist.utilities[0] - o.reservations
            typical = max(np.median(best), self.unit * 0.01)
            gains = gains + (u - o.reservations[:, None]).astype(f)[..., None]
            np.maximum(gains, 0, out=gains)
            gains += (self.margin * typical * 0.1).astype(f)[:, None]
            np.log(gains, out=gains)
            w = w * typical
        return merit + np.einsum("n,nkv->kv", w.astype(f), gains)

    def step(self):
        hearing, rng, K = self.hearing, self.rng, self.K
        space, o = hearing.space, hearing.objective
        starts, n = space.starts[:-1], len(space)
        u, gains = map(np.array, zip(*hearing.panel.ask("nearby", self.points), strict=True))
        if self.unit is None:
            self.unit = float(np.abs(gains).mean()) or 1.0
        capped = np.minimum(u.T, self.caps)
        self.shortlist.add(self.points, capped)
        ranks = np.argsort(o.ranking(np.vstack((capped, self.home_utilities))))
        better = ranks[:K] < ranks[K:]
        self.homes[better], self.home_utilities[better] = self.points[better], capped[better]
        floors = self.floors()
        rows = np.arange(K)[:, None]
        merit = self.merit(u, floors, gains)
        merit -= merit[rows, self.points[:, :1]]
        merit *= 1 + 1e-3 * rng.random(merit.shape, np.float32)
        tops = np.maximum.reduceat(merit, starts, axis=1)
        columns = np.maximum.reduceat(
            (merit == tops[:, self.issue_of]) * np.arange(merit.shape[1]), starts, axis=1
        )
        good = tops > 1e-5 * self.unit
        self.frozen &= (good & ~self.frozen).any(axis=1, keepdims=True)
        good &= ~self.frozen
        order = np.argsort(-tops * good, axis=1)[:, : max(1, n // P["bold"])]
        columns, good = columns[rows, order], good[rows, order]
        m = order.shape[1]
        good &= np.arange(m) < (m + 1) ** rng.random((K, 1))
        together = self.merit(u, floors, np.cumsum(gains[:, rows, columns], axis=2))
        good &= np.arange(m) <= np.where(good, together, -np.inf).argmax(axis=1)[:, None]
        self.points = self.points.copy()
        self.points[rows, order] = np.where(good, columns - starts[order], self.points[rows, order])
        self.age += 1
        stuck = ~good.any(axis=1)
        short = u < floors
        stay = stuck & short.any(axis=0) & (rng.random(K) < P["stay"])
        self.pressure[short & stay] *= P["push"]
        self.respawn(np.flatnonzero(stuck & ~stay | (self.age > P["age"] + n)))

    def respawn(self, lines):
        rng, sizes, c = self.rng, self.hearing.space.sizes, len(lines)
        n = len(sizes)
        elite = self.shortlist.points[(len(self.shortlist.points) * rng.random(c) ** 2).astype(int)]
        base = np.where(rng.random((c, 1)) < P["elite"], elite, self.homes[lines])
        crossing = rng.random((c, 1)) < P["cross"]
        points = np.where(
            crossing & (rng.random((c, n)) < 0.5), self.homes[rng.integers(self.K, size=c)], base
        )
        kicked = rng.random((c, n)) < rng.uniform(0, 2 * P["kick"], (c, 1)) / n * ~crossing
        kicked[np.arange(c), rng.integers(n, size=c)] = True
        self.points[lines] = np.where(kicked, rng.integers(sizes, size=(c, n)), points)
        self.frozen[lines] = kicked
        self.temper(lines)
