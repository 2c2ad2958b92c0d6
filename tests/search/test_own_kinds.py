import numpy as np
import pytest

import hyperpact as hp
from tests.enumeration import random_party, true_values


class Agree(hp.Constraint):
    def __init__(self, scope):
        self.scope = scope

    def value(self, *values):
        return 40.0 * (len(set(values)) == 1)


class Peak(hp.Constraint):
    """Pays if every issue has its last value."""

    def __init__(self, space):
        self.scope, self.last = space.names, tuple(domain.max for domain in space.values())

    def value(self, *values):
        return 150.0 * (values == self.last)

    def message(self, incoming):
        outgoing = [np.zeros(len(scores)) for scores in incoming]
        for k, message in enumerate(outgoing):
            message[-1] = max(0, 150 + sum(scores[-1] for j, scores in enumerate(incoming) if j != k))
        return outgoing


def test_a_value_function_is_enough():
    space = hp.Space({name: range(4) for name in "abc"})
    solution = hp.solve(hp.Party("p", space, [hp.Cube(5, {"a": 2}), Agree(space.names)]))
    assert (solution.contract, solution.value) == ({"a": 2, "b": 2, "c": 2}, 45)


@pytest.mark.parametrize("settings", [{}, {"prove": True}, {"seconds": 1e-6}])
def test_a_kind_with_its_own_message_is_searched_and_bounded(settings):
    for seed in range(4):
        other, described = random_party(seed)
        values = true_values(other.space, described)
        values.flat[-1] += 150
        party = hp.Party("p", other.space, [*described, Peak(other.space)], min_value=-1000)
        solution = hp.solve(party, **settings)
        assert solution.value - 1e-9 <= values.max() <= solution.bound + 1e-9 < np.inf
        assert "seconds" in settings or solution.value == pytest.approx(values.max())


def test_an_error_in_a_kind_reaches_the_caller():
    class Broken(Peak):
        def message(self, incoming):
            raise KeyError("mine")

    space = hp.Space({name: range(4) for name in "abc"})
    with pytest.raises(KeyError, match="mine"):
        hp.solve(hp.Party("p", space, [Broken(space)], min_value=0))
