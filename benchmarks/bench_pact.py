"""How well `pact` negotiates, on scenarios that it was not tuned on. Needs the `peers` extra."""

import importlib
import warnings

import numpy as np
from harness import print_heading, print_row, run
from pact_draws import FIELD, OUTSIDE, REPORT, REPORT_NONLINEAR, REPORT_PAIRS, domains, draws, interval, play

import hyperpact as hp
from hyperpact.agents.pact.strategy import Pact

RIVALS = [name for name in OUTSIDE if name.endswith(("2018", "Herb", "Atlas3", "BoulwareTBNegotiator"))]
DISCOUNTS = (0.3, 0.5, 0.75, 0.9)
SETTINGS = [(seats, discounts) for seats in (2, 3) for discounts in ((1.0,), DISCOUNTS)]


def in_negmas(draw, contestant):
    """The contestant's utility, whether there was an agreement, and the sum of the utilities."""
    import negmas

    from hyperpact.interop.negmas.preferences import ufun_of
    from hyperpact.negmas import as_negmas
    from hyperpact.protocol.negotiation.seeding import seeded_globals

    def negotiator(name):
        module, _, member = name.rpartition(".")
        return (
            getattr(importlib.import_module(module), member)() if module else as_negmas(name, seed=draw.seed)
        )

    ufuns = {name: ufun_of(party) for name, party in draw.scenario.parties.items()}
    with seeded_globals(draw.seed), warnings.catch_warnings(action="ignore"):
        mechanism = negmas.SAOMechanism(outcome_space=ufuns[draw.own].outcome_space, n_steps=180)
        for party, name in (draw.seats | {draw.own: contestant}).items():
            mechanism.add(negotiator(name), ufun=ufuns[party])
        agreement = mechanism.run().agreement
    return ufuns[draw.own](agreement), agreement is not None, sum(ufun(agreement) for ufun in ufuns.values())


def outside(count=200):
    drawn = list(draws(REPORT, count, 3, OUTSIDE))
    print_heading("In the seat", "Utility", "Agreement", "Welfare", "Ratio", "Utility lead", "Welfare lead")
    ours = np.array([in_negmas(draw, "pact") for draw in drawn])
    print_row("`pact`", *ours.mean(axis=0), "", "", "")
    for rival in RIVALS:
        theirs = np.array([in_negmas(draw, rival) for draw in drawn])
        leads = interval(ours[:, 0] - theirs[:, 0]), interval(ours[:, 2] - theirs[:, 2])
        print_row(rival.split(".")[-1], *theirs.mean(axis=0), ours[:, 0].mean() / theirs[:, 0].mean(), *leads)


def payoffs(drawn, strategy, **deadline):
    return np.array([play(draw, strategy, **deadline).payoffs[draw.own] for draw in drawn])


def setting(seats, discounts, count):
    return list(draws(REPORT if seats == 3 else REPORT_PAIRS, count, seats, discounts=discounts))


def field(count=150, rivals=lambda drawn: FIELD, **deadline):
    print_heading("Parties", "Discounts", "`pact`", "Best rival", "Its payoff", "Lead")
    for seats, discounts in SETTINGS:
        drawn = setting(seats, discounts, count)
        ours, others = (
            payoffs(drawn, "pact", **deadline),
            {n: payoffs(drawn, n, **deadline) for n in rivals(drawn)},
        )
        best = max(others, key=lambda name: others[name].mean())
        cells = ours.mean(), f"`{best}`", others[best].mean(), interval(ours - others[best])
        print_row(seats, "yes" if discounts == DISCOUNTS else "no", *cells)


def real_time():
    """Against the two rivals that do best in rounds on the same draws."""
    field(150, lambda drawn: sorted(FIELD, key=lambda name: payoffs(drawn, name).mean())[-2:], seconds=0.25)


def self_play(scenarios, strategy="pact", rounds=180):
    """Where a deal is possible: whether there was one, and its share of the best welfare."""
    for seed, scenario in enumerate(scenarios):
        front = hp.frontier(scenario)
        if front.nash is not None:
            result = hp.negotiate(scenario, strategy=strategy, rounds=rounds, seed=seed)
            floors = {name: party.reservation for name, party in scenario.parties.items()}
            deals = [p.utilities for p in front.points if all(p.utilities[n] >= floors[n] for n in floors)]
            best = max(sum(utilities.values()) for utilities in deals)
            yield result.ending == "agreement", sum(result.payoffs.values()) / best


def itself():
    generated = [
        hp.generate(issues, 3 * issues, 3, party_count=3, seed=100 + issues) for issues in range(6, 26)
    ]
    print_heading("Scenarios", "Rounds", "Sessions", "Agreement", "Share of the best welfare", "Median share")
    for name, rounds, scenarios in [
        ("Additive, 2 parties: ANAC 2013", 180, [draw.scenario for draw in draws(REPORT_PAIRS[:1], 64, 2)]),
        ("Additive, 2 parties: ANL 2022", 180, [draw.scenario for draw in draws(REPORT_PAIRS[1:], 40, 2)]),
        ("Additive, 3 parties", 180, [draw.scenario for draw in draws(REPORT, 120, 3)]),
        ("Nonlinear, 2 parties", 1000, [draw.scenario for draw in draws(REPORT_NONLINEAR, 15, 2)]),
        ("Nonlinear, 3 parties, generated", 1000, generated),
    ]:
        outcomes = np.array(list(self_play(scenarios, rounds=rounds)))
        print_row(name, rounds, len(outcomes), *outcomes.mean(axis=0), np.median(outcomes[:, 1]))
    shipped = domains(("*2012/*-[BC]", "*2013/*", "*2016/*"))
    scenarios = [
        hp.Scenario("shipped", parties) for parties in shipped if min(p.discount for p in parties) < 1
    ]
    played = np.array([np.mean(list(hp.negotiate(scenario).payoffs.values())) for scenario in scenarios])
    left = np.array(
        [np.mean([p.payoff(p.reservation, 1 / 181) for p in s.parties.values()]) for s in scenarios]
    )
    print_heading("Discounted scenarios", "`pact`", "Leaving at once", "Less", "By over 0.01", "Worst case")
    losses = ((played < left - margin).sum() for margin in (1e-9, 0.01))
    print_row(len(scenarios), played.mean(), left.mean(), *losses, (played - left).min())


class Unfair(Pact):
    def _estimate_values(self, *arguments):
        super()._estimate_values(*arguments)
        self._nash_utility = 0.0


class Shortsighted(Pact):
    def _estimate_values(self, view, scored, log_nash, later):
        super()._estimate_values(view, scored, log_nash, 0)


class Deaf(Pact):
    def _models(self, view):
        for refusals in self._history.refused:
            refusals.clear()
        return super()._models(view)


class Patient(Pact):
    def set_up(self, view):
        view.party.discount = 1.0
        super().set_up(view)


class Unforeseeing(Pact):
    def set_up(self, view):
        super().set_up(view)
        self._forecast.update = lambda now: None


def ablation(count=200):
    groups = [setting(2, d, count // 2) + setting(3, d, count // 2) for d in ((1.0,), DISCOUNTS)]
    scenarios = [draw.scenario for draw in draws(REPORT, 40, 3)]
    whole = [payoffs(drawn, Pact) for drawn in groups]
    print_heading(
        "Variant", "Payoff, no discount", "Payoff, discounts", "Share of the best welfare in self-play"
    )
    print_row("`pact`", *map(np.mean, whole), np.mean(list(self_play(scenarios)), axis=0)[1])
    for name, variant in {
        "No aim at the Nash point": Unfair,
        "No continuation value": Shortsighted,
        "No learning from refused contracts": Deaf,
        "No regard for the discount": Patient,
        "No SPGP forecast": Unforeseeing,
    }.items():
        changes = [
            interval(payoffs(drawn, variant) - ours) for drawn, ours in zip(groups, whole, strict=True)
        ]
        print_row(name, *changes, np.mean(list(self_play(scenarios, variant)), axis=0)[1])


if __name__ == "__main__":
    run(outside, field, real_time, itself, ablation)
