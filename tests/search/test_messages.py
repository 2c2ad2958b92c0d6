import numpy as np
import pytest

import hyperpact as hp
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.messages import BELL_EXCESS
from hyperpact.search.kernels.sweep import UpdateRule
from hyperpact.search.max_sum import MaxSum
from tests.enumeration import KINDS, random_constraint, random_space, true_values


def enumerated_messages(values, incoming):
    grids = np.meshgrid(*(scores - scores.max() for scores in incoming), indexing="ij")
    axes = range(values.ndim)
    return np.concatenate(
        [(values + sum(grids[:k] + grids[k + 1 :])).max(axis=tuple(j for j in axes if j != k)) for k in axes]
    )


@pytest.mark.parametrize("kind", KINDS)
def test_messages_equal_enumeration(kind):
    rng = np.random.default_rng(0)
    for _ in range(60):
        arity = rng.integers(2, 5)
        space = random_space(rng, arity, most_values=13 if arity == 2 else 4)
        constraint = random_constraint(rng, space, list(space), kind)
        layout = lay_out(hp.Party("p", space, [constraint]).graph)
        incoming = [rng.normal(size=size) * rng.choice([1, 20]) for size in space.sizes]
        for scores in incoming:
            scores[1:][rng.random(len(scores) - 1) < 0.1] = -np.inf
        outside = np.concatenate(incoming)

        max_sum = MaxSum(layout)
        max_sum.beliefs = outside
        max_sum.iterate(UpdateRule())
        sent = max_sum.beliefs - np.where(outside > -np.inf, outside, 0) + layout.constant

        true = enumerated_messages(true_values(space, [constraint]), incoming)
        excess = (sent - true)[outside > -np.inf]
        assert excess.min() > -1e-9
        assert excess.max() < 1e-9 + (BELL_EXCESS * constraint.value if kind == "bell" else 0)


@pytest.mark.parametrize("kind", [hp.Cube, hp.Bell])
def test_a_constraint_on_forty_issues_is_not_listed(kind):
    space = hp.Space({f"x{k}": range(10) for k in range(40)})
    party = hp.Party("p", space, [kind(7, {name: {"min": 2, "max": 8} for name in space})])
    solution = hp.solve(party)
    assert (solution.value, solution.proved) == (7, True)
