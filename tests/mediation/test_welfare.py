import numpy as np
import pytest

from hyperpact.protocol.welfare import Objective, nash, rank_weighted


def test_nash_is_the_root_of_the_product_of_gains():
    utilities, reservations = np.array([[0.9, 0.6], [0.1, 1.0], [0.0, 0.1]]), np.array([0.1, 0.4])
    assert nash(utilities, reservations) == pytest.approx([(0.8 * 0.2) ** 0.5, 0, 0])
    assert nash(utilities[0], reservations, np.array([3, 1])) == pytest.approx((0.8**3 * 0.2) ** 0.25)


def test_nash_does_not_underflow():
    assert nash(np.full(5000, 0.3), np.full(5000, 0.2)) == pytest.approx(0.1)


def test_rank_weights_favour_the_worst_off():
    assert rank_weighted(np.array([[0.5, 0.5], [1.0, 0.0]])) == pytest.approx([1, 2 / 3])


def test_ranking_puts_acceptable_contracts_first_and_breaks_ties_by_the_sum():
    utilities = np.array([[0.0, 9.0], [0.3, 0.4], [0.19, 9.0], [0.3, 0.8], [0.4, 0.4]])
    assert Objective("min", np.array([0.2, 0.2])).ranking(utilities).tolist() == [4, 3, 1, 2, 0]
