"""Seeded draws of scenarios and opponents, in a set for tuning `pact` and a set for reporting on it."""

import copy
import functools
import re
from typing import NamedTuple

import numpy as np
from harness import corpus_folder

import hyperpact as hp

PORTS = """Atlas3 Caduceus PonPokoAgent AgreeableAgent2018 AgentHerb TheFawkes MetaAgent2013 CUHKAgent
OMACAgent IAMhaggler2012 ParsAgent RandomDance YXAgent ParsCat CaduceusDC16 Rubick"""
OUTSIDE = [f"negmas_genius_agents.{name}" for name in PORTS.split()]
OUTSIDE += ["negmas.sao.MiCRONegotiator", "negmas.sao.BoulwareTBNegotiator"]
FIELD = [name for name in hp.strategies() if name != "pact"]

TUNING = ("*2015/*zoning_plan", "*2015/*car_domain", "*2015/*sporthal", "*2015/*robbery", "*other/Domain8")
TUNING_PAIRS = ("*2012/[A-D]*-A", "*2012/[F-R]*-A")
REPORT = ("*other/partydomain", "*2015/*tram", "*2015/*university", "*2015/*car_purchase")
REPORT_PAIRS = ("*2013/*", "*anl2022/*")
REPORT_NONLINEAR = ("*2014/50issues", "*2014/*withRV", "*nonlinear/*NAGUNL*")

_VARIANT = re.compile(r"[ABC]\d+$|utility(\d|_u)")  # A profile's copy with uncertain preferences.


class Draw(NamedTuple):
    scenario: hp.Scenario
    seats: dict  # A strategy for each party.
    own: str  # The party whose strategy is under test.
    seed: int


@functools.cache
def domains(patterns):
    corpus = corpus_folder()
    loaded = [hp.load(folder) for pattern in patterns for folder in sorted(corpus.glob(pattern))]
    return [[party for name, party in s.parties.items() if not _VARIANT.search(name)] for s in loaded]


@functools.cache
def discounted(party, discount):
    changed = copy.copy(party)
    changed.discount = discount
    return changed


def draws(patterns, count, seats, opponents=FIELD, discounts=(1.0,)):
    rng, listed = np.random.default_rng(seats), domains(patterns)
    for seed in range(count):
        profiles, discount = listed[seed % len(listed)], float(rng.choice(discounts))
        parties = [discounted(profiles[k], discount) for k in rng.permutation(len(profiles))[:seats]]
        strategies = {party.name: str(rng.choice(opponents)) for party in parties}
        yield Draw(hp.Scenario("draw", parties), strategies, parties[rng.integers(seats)].name, seed)


def play(draw, strategy, **deadline):
    return hp.negotiate(draw.scenario, draw.seats | {draw.own: strategy}, seed=draw.seed, **deadline)


def interval(differences):
    """The mean of paired differences, with its 95% interval."""
    return f"{np.mean(differences):+.3f} ± {1.96 * np.std(differences, ddof=1) / len(differences) ** 0.5:.3f}"
