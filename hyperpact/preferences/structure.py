"""Which issues matter to a party, and which depend on each other."""

import numpy as np

from hyperpact.model.graph import Graph
from hyperpact.preferences.party import Party
from hyperpact.search.exact.components import component_labels
from hyperpact.search.local.moves import move_gains
from hyperpact.search.solver import single_run

_MOST_SAMPLES = 64
_SAMPLED_SLOTS = 20_000_000


def importance(party: Party) -> dict[str, float]:
    """Each issue's share of the effect on the party's value, largest first.

    An issue's effect is the gap between its best and worst value while the other issues stay: half at a
    top contract, half on average over random ones. For an additive party that is its weight.
    """
    space, layout, firsts = party.space, party.layout, party.space.starts[:-1]
    samples = np.clip(_SAMPLED_SLOTS // (layout.slots + len(layout.unary)), 1, _MOST_SAMPLES)
    points = np.random.default_rng(0).integers(space.sizes, size=(samples, len(space)), dtype=np.int32)
    gains = np.array([move_gains(layout, point) for point in (single_run(layout).point, *points)])
    gaps = np.maximum.reduceat(gains, firsts, axis=1) - np.minimum.reduceat(gains, firsts, axis=1)
    effects = gaps[0] + gaps[1:].mean(axis=0)
    shares = effects / (effects.sum() or 1.0)
    return {space.names[issue]: float(shares[issue]) for issue in np.argsort(-shares, kind="stable")}


def clusters(party: Party) -> list[list[str]]:
    """The groups of issues that the party can settle independently of each other, largest first."""
    graph, count = party.graph, len(party.space)
    binding = _binding_edges(graph)
    owners = (count + graph.owner[binding]).astype(np.int32)
    labels = component_labels(count + len(graph), graph.issue[binding], owners)
    members: dict[int, list[str]] = {}
    for name, label in zip(party.space.names, labels.tolist(), strict=False):
        members.setdefault(label, []).append(name)
    return sorted(members.values(), key=len, reverse=True)


def _binding_edges(graph: Graph) -> np.ndarray:
    """Per edge: False for a flat side of a box that allows every value."""
    binding = (graph.low > 0) | (graph.high < graph.sizes[graph.issue] - 1) | (graph.slope != 0)
    binding[graph.holes[:, 0]] = True
    return binding | ~graph.is_box[graph.owner]
