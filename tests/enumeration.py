"""Random parties of every kind, and their values by the manual's formulas, in plain Python."""

import itertools
import math

import numpy as np

import hyperpact as hp

KINDS = ("cube", "penalty", "unless", "plane", "falling plane", "bell", "pit", "table")


def random_space(rng, issues, most_values=5):
    lows = rng.integers(-3, 4, issues).tolist()
    return hp.Space(
        {f"x{k}": range(low, low + rng.integers(2, most_values + 1)) for k, low in enumerate(lows)}
    )


def random_constraint(rng, space, scope, kind):
    height = float(rng.integers(1, 50))
    intervals = {name: sorted(rng.choice(list(space[name]), 2).tolist()) for name in scope}
    box = {name: {"min": low, "max": high} for name, (low, high) in intervals.items()}
    sets = {name: rng.choice(list(space[name]), len(space[name])).tolist() for name in scope}
    slopes = {name: float(rng.normal() * 5) for name in scope}
    return {
        "cube": lambda: hp.Cube(height, sets),
        "penalty": lambda: hp.Cube(-height, sets),
        "unless": lambda: hp.Cube(height * rng.choice([-1, 1]), unless=sets),
        "plane": lambda: hp.Plane(height + 200, slopes, box),
        "falling plane": lambda: hp.Plane(height - 25, slopes, box),
        "bell": lambda: hp.Bell(height, box),
        "pit": lambda: hp.Bell(-height, box),
        "table": lambda: hp.Table(scope, rng.normal(size=[len(space[name]) for name in scope]) * 20),
    }[kind]()


def random_party(seed, kinds=KINDS, issues=5, constraints=12, **settings):
    """The party, and its constraints as they were described."""
    rng = np.random.default_rng(seed)
    space = random_space(rng, issues)
    scopes = (rng.choice(space.names, rng.integers(1, 5), replace=False).tolist() for _ in range(constraints))
    described = [random_constraint(rng, space, scope, rng.choice(kinds)) for scope in scopes]
    return hp.Party("p", space, described, **settings), described


def _inside(box, contract):
    return all(
        allowed["min"] <= contract[name] <= allowed["max"]
        if isinstance(allowed, dict)
        else contract[name] in allowed
        for name, allowed in box.items()
    )


def pays(constraint, space, contract):
    match constraint:
        case hp.Cube(value, when, None):
            return value * _inside(when, contract)
        case hp.Cube(value, None, unless):
            return value * (not _inside(unless, contract))
        case hp.Plane(value, slopes, when):
            return (value + sum(slope * contract[name] for name, slope in slopes.items())) * _inside(
                when, contract
            )
        case hp.Bell(value, when):
            sides = [(contract[name], side["min"], side["max"]) for name, side in when.items()]
            distance = math.hypot(
                *((x - (low + high) / 2) / ((high - low + 1) / 2) for x, low, high in sides)
            )
            return value * (1 - 2 * distance**2 if distance < 0.5 else 2 * max(1 - distance, 0) ** 2)
        case hp.Table(issues, values):
            return values[tuple(contract[name] - space[name][0] for name in issues)]


def all_contracts(space):
    return [dict(zip(space, values, strict=True)) for values in itertools.product(*space.values())]


def true_values(space, described):
    """One value per contract, with one axis per issue."""
    total = np.zeros(space.sizes)
    for constraint in described:
        scope = (
            constraint.issues if isinstance(constraint, hp.Table) else constraint.when or constraint.unless
        )
        own = {name: list(domain) if name in scope else [domain[0]] for name, domain in space.items()}
        paid = [pays(constraint, space, contract) for contract in all_contracts(own)]
        total += np.reshape(paid, [len(values) for values in own.values()])
    return total
