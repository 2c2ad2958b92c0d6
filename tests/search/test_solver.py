import json

import numpy as np
import pytest

import hyperpact as hp
from hyperpact.search import budget
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.solver import proved_from, search
from tests.enumeration import KINDS, all_contracts, random_constraint, random_party, random_space, true_values

MIXES = [*((kind,) for kind in KINDS), KINDS]
SETTINGS = [{}, {"schedule": "sync"}, {"method": "anneal"}, {"seconds": 1e-6}, {"seconds": 3e-4}]


def test_values_follow_the_formulas():
    for seed in range(10):
        party, described = random_party(seed, issues=4)
        values = [party.value(contract) for contract in all_contracts(party.space)]
        assert values == pytest.approx(true_values(party.space, described).ravel())


@pytest.mark.parametrize("kinds", MIXES, ids=" ".join)
def test_the_optimum_lies_between_value_and_bound(kinds):
    for seed in range(8):
        party, described = random_party(seed, kinds, issues=7, constraints=25)
        optimum = true_values(party.space, described).max()
        for settings in SETTINGS:
            solution = hp.solve(party, seed=seed, **settings)
            assert solution.value == pytest.approx(party.value(solution.contract))
            assert solution.value - 1e-9 <= optimum <= solution.bound + 1e-8
            assert all(step.bound >= optimum - 1e-8 for step in solution.trace)
            assert not solution.proved or solution.value == pytest.approx(optimum)


@pytest.mark.parametrize("kinds", MIXES, ids=" ".join)
def test_a_proof_finds_the_optimum_from_a_poor_start(kinds):
    for seed in range(8):
        party, described = random_party(seed, kinds, issues=8, constraints=4 + 4 * seed)
        layout = lay_out(party.graph)
        found = proved_from(layout, search(layout, seconds=1e-9), 60)
        assert found.proved
        assert found.value == pytest.approx(true_values(party.space, described).max())


def test_a_large_negative_bell_keeps_the_bound_valid():
    space = hp.Space({name: range(9) for name in "abc"})
    box = {name: {"min": 0, "max": 8} for name in space}
    described = [hp.Bell(-30, box), hp.Bell(40, {name: {"min": 2, "max": 8} for name in space})]
    solution = hp.solve(hp.Party("p", space, described), prove=True)
    assert solution.proved
    assert solution.value == pytest.approx(true_values(space, described).max())


def test_forests_are_solved_and_proved():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        space, described, used = random_space(rng, 8, most_values=4), [], 1
        while used < len(space):
            fresh = space.names[used : used + rng.integers(1, 4)]
            scope = rng.permutation(
                [*fresh, *rng.choice(space.names[:used], int(rng.random() < 0.9))]
            ).tolist()
            described += [random_constraint(rng, space, on, rng.choice(KINDS)) for on in (scope, scope[:1])]
            used += len(fresh)
        solution = hp.solve(hp.Party("p", space, described))
        assert solution.proved
        assert solution.sweeps < 6
        assert solution.value == pytest.approx(true_values(space, described).max())


def test_ties_along_a_long_chain_are_broken_consistently():
    space = hp.Space({f"x{k}": range(2) for k in range(500)})
    links = zip(space.names, space.names[1:], strict=False)
    solution = hp.solve(hp.Party("p", space, [hp.Table(link, 1 - np.eye(2)) for link in links]))
    assert (solution.value, solution.proved) == (499, True)


@pytest.mark.parametrize("constraints", [[], [hp.Cube(3, {"a": 1})], [hp.Cube(3)]])
@pytest.mark.parametrize("method", ["max-sum", "anneal"])
def test_issues_without_constraints_get_values(constraints, method):
    party = hp.Party("p", hp.Space({"a": range(3), "b": ["x", "y"]}), constraints)
    solution = hp.solve(party, method=method)
    assert set(solution.contract) == {"a", "b"}
    assert (solution.value, solution.utility, solution.proved) == (3 * len(constraints), 1, True)


@pytest.mark.parametrize("method", ["max-sum", "anneal"])
@pytest.mark.parametrize("size", [(100, 400, 5), (6, 60, 4), (40, 25, 3)])
def test_a_seed_fixes_the_result_however_slow_the_machine(method, size, monkeypatch):
    party = hp.generate(*size).party("p1")
    first = hp.solve(party, seed=3, method=method)
    monkeypatch.setattr(budget, "_LONGEST_SLICE", 0)
    second = hp.solve(party, seed=3, method=method)
    assert (first.contract, first.sweeps, first.bound) == (second.contract, second.sweeps, second.bound)


def test_both_methods_come_close_to_a_proved_optimum():
    party = hp.generate(40, 100, 5, seed=1).party("p1")
    proof = hp.solve(party, prove=True)
    assert proof.proved
    for settings in SETTINGS[:3]:
        assert 0.99 * proof.value <= hp.solve(party, **settings).value <= proof.value + 1e-9


def test_an_unfinished_proof_says_so(command, tmp_path):
    hp.save(hp.generate(200, 2000, 10), tmp_path / "dense.msgpack")
    finished = command("solve", tmp_path / "dense.msgpack", "--prove", "--seconds", 0.02)
    assert finished.status == 0
    assert "The proof did not finish" in finished.out


@pytest.mark.parametrize(
    "settings",
    [
        {"seconds": 0},
        {"top": 0},
        {"apart": 6},
        {"method": "aneal"},
        {"schedule": "x"},
        {"actors": 2},
        {"seed": -1},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(hp.InputError, match=next(iter(settings))):
        hp.solve(random_party(0)[0], **settings)


def test_every_nonlinear_profile_reaches_its_reference_optimum(corpus):
    for folder, optima in json.loads((corpus / "reference/nonlinear-optima.json").read_text()).items():
        for name, party in hp.load(corpus / folder).parties.items():
            optimum = optima[f"{name}.xml"]["best_raw"]
            assert [hp.solve(party, seed=seed).value for seed in range(10)] == [optimum] * 10
            proof = hp.solve(party, prove=True)
            assert (proof.proved, proof.bound) == (True, optimum)
