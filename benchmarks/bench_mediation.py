"""Mediation: welfare, what each phase adds, what parties are asked, and speed."""

import json
from dataclasses import replace

import numpy as np
from harness import corpus_folder, print_table, run, timed

import hyperpact as hp
from hyperpact.model.graph import additive, joined
from hyperpact.protocol.mediation.mediators import MEDIATORS, max_sum
from hyperpact.protocol.mediation.mediators.ties import break_ties
from hyperpact.protocol.mediation.panel import Panel
from hyperpact.protocol.welfare import OBJECTIVES, Objective, acceptable
from hyperpact.search.kernels.layout import lay_out
from hyperpact.search.kernels.scoring import all_values
from hyperpact.search.solver import search
from hyperpact.user_code.importing import locate

SEED = 52_000
SHAPES = (10, 50, 5), (40, 100, 5)


class Phases(max_sum.MaxSum):
    """The max-sum mediator with only some of its phases."""

    def __init__(self, messages=False, local=False, ties=False):
        self.messages, self.local, self.ties = messages, local, ties

    def candidates(self, hearing, elite):
        if self.messages:
            yield from max_sum.pass_messages(hearing)
        else:
            start = hearing.rng.integers(hearing.space.sizes)[None]
            yield start, hearing.utilities(start)
        if self.local:
            yield from max_sum.search_locally(hearing, elite)
        if self.ties:
            yield from break_ties(hearing, elite)


PHASES = {
    "A random contract": Phases(),
    "Messages alone": Phases(messages=True),
    "Local search alone": Phases(local=True),
    "Both": Phases(messages=True, local=True),
    "Both, and ties": Phases(messages=True, local=True, ties=True),
}


class CountingPanel(Panel):
    """Counts the numbers in the first party's answers."""

    def __init__(self, panel):
        self.panel, self.numbers = panel, 0

    def ask(self, topic, *shared, each=None):
        answers = self.panel.ask(topic, *shared, each=each)
        self.numbers += sum(map(np.size, answers[0] if isinstance(answers[0], tuple) else answers[:1]))
        return answers


def counted(scenario, mediator, objective="sum"):
    """The welfare, and how many numbers the mediator asked of a party."""
    panels = []

    class Counted(hp.Mediator):
        default_rounds = mediator.default_rounds

        def proposals(self, hearing):
            panels.append(CountingPanel(hearing.panel))
            return mediator.proposals(replace(hearing, panel=panels[0]))

    return hp.mediate(scenario, mediator=Counted, objective=objective).welfare, panels[0].numbers


def best_disclosed_sum(scenario):
    parties = scenario.parties.values()
    together = lay_out(joined([party.graph.scaled(1 / party.span) for party in parties]))
    best = np.array([search(together).point, search(together, seconds=0.5, seed=1).point])
    return sum(party.utilities(best) for party in parties).max()


def shares_of_the_best(shape, count, seed):
    scenario = hp.generate(*shape, party_count=count, seed=seed)
    sums = [hp.mediate(scenario, mediator=name).welfare for name in MEDIATORS]
    sums.append(
        sum(party.utilities(scenario.space.sizes[None] // 2)[0] for party in scenario.parties.values())
    )
    return np.array(sums) / max(*sums, best_disclosed_sum(scenario))


def disclosed():
    def rows():
        for shape in SHAPES:
            for count, trials in (3, 8), (10, 8), (100, 2), (1000, 1):
                shares = np.array([shares_of_the_best(shape, count, SEED + k) for k in range(trials)])
                ours, *others = shares.mean(axis=0)
                worst = f"{ours:.2%} ({shares[:, 0].min():.2%})"
                yield shape, count, trials, worst, *(f"{share:.1%}" for share in others)

    names = ["`max-sum` (worst)", *(f"`{name}`" for name in list(MEDIATORS)[1:]), "Middle contract"]
    print_table(["Each party", "Parties", "Scenarios", *names], rows())


def generated(shape, count, trials):
    return [hp.generate(*shape, party_count=count, seed=SEED + k) for k in range(trials)]


def phases():
    def row(objective, shape, count, trials):
        scenarios = generated(shape, count, trials)
        runs = np.array([[counted(one, part, objective) for part in PHASES.values()] for one in scenarios])
        best = runs[..., 0].max(axis=1)
        if objective == "sum":
            best = np.maximum(best, list(map(best_disclosed_sum, scenarios)))
        shares, numbers = (runs[..., 0] / best[:, None]).mean(axis=0), runs[..., 1].mean(axis=0)
        cells = (f"{share:.2%} ({number:,.0f})" for share, number in zip(shares, numbers, strict=True))
        return f"`{objective}`", shape, count, trials, *cells

    cases = [(shape, count, trials) for shape in SHAPES for count, trials in ((3, 8), (10, 8), (100, 2))]
    cases += [((200, 1000, 5), 3, 4), ((1000, 5000, 5), 3, 2)]
    rows = [("sum", *case) for case in cases] + [(name, *cases[k]) for name in OBJECTIVES[1:] for k in (4, 7)]
    print_table(["Objective", "Each party", "Parties", "Scenarios", *PHASES], (row(*each) for each in rows))


def ties():
    def estate(heirs, items, seed):
        worths, names = np.random.default_rng(seed).integers(1, 100, items), [f"p{k}" for k in range(heirs)]
        space = hp.Space({f"item{k}": names for k in range(items)})
        tables = [
            [hp.Table(item, worth * row) for item, worth in zip(space, worths, strict=True)]
            for row in np.eye(heirs)
        ]
        return hp.Scenario(
            "estate", [hp.Party(name, space, own) for name, own in zip(names, tables, strict=True)]
        )

    def row(heirs, items):
        reached = np.zeros(len(PHASES), int)
        for seed in range(SEED, SEED + 20):
            scenario = estate(heirs, items, seed)
            points = np.indices(scenario.space.sizes).reshape(items, -1).T
            best = np.min([party.utilities(points) for party in scenario.parties.values()], axis=0).max()
            results = [hp.mediate(scenario, mediator=part) for part in PHASES.values()]
            reached += [min(result.utilities.values()) > best - 1e-9 for result in results]
        return heirs, items, *reached

    print_table(["Parties", "Items", *PHASES], (row(*size) for size in ((2, 16), (3, 11), (4, 9))))


def asked():
    def row(shape, count, trials):
        scenarios, makers = (
            generated(shape, count, trials),
            [locate(path).load() for path in MEDIATORS.values()],
        )
        numbers = [np.mean([counted(one, maker())[1] for one in scenarios]) for maker in makers]
        return shape, count, *(f"{number:,.0f}" for number in numbers)

    rows = (row(shape, *size) for shape in SHAPES for size in ((3, 8), (10, 8), (100, 2)))
    print_table(["Each party", "Parties", *(f"`{name}`" for name in MEDIATORS)], rows)


def listed_case(kind, count, rng):
    """A scenario with binding caps and reservation values, and the utilities of its acceptable contracts."""
    drawn = hp.generate(6, 20, 4, party_count=count, seed=int(rng.integers(2**31)))
    space, graphs = drawn.space, [party.graph for party in drawn.parties.values()]
    if kind == "Penalties":
        graphs = [replace(graph, height=graph.height * rng.choice([1, -1], len(graph))) for graph in graphs]
    elif kind == "Additive":
        graphs = [additive(space.sizes, (rng.random((6, 10)) * rng.random((6, 1))).ravel()) for _ in graphs]
    values = np.column_stack([all_values(lay_out(graph), space.contract_count) for graph in graphs])
    low = np.minimum(values.min(axis=0), 0)
    high = low + (values.max(axis=0) - low) * rng.uniform(0.6, 1, count)
    utilities = np.minimum((values - low) / (high - low), 1)
    lopsided = utilities[np.argpartition(-utilities @ rng.dirichlet(np.ones(count)), 20)[rng.integers(20)]]
    floors = lopsided * (1 if kind == "Narrow" else rng.uniform(0.8, 1, count))
    parties = [
        hp.Party(f"p{k}", space, graph, reservation=floors[k], min_value=low[k], max_value=high[k], cap=True)
        for k, graph in enumerate(graphs)
    ]
    return hp.Scenario(kind, parties), floors, utilities[acceptable(utilities, floors)]


def enumerated():
    def rows():
        rng = np.random.default_rng(SEED)
        for kind in "Generated", "Penalties", "Additive", "Narrow":
            cases = [listed_case(kind, count, rng) for count in (2, 3, 5, 10, 20) * 2]
            cells, deals = [], 0
            for objective in OBJECTIVES:
                shares = []
                for scenario, floors, utilities in cases:
                    best = Objective(objective, floors).welfare(utilities).max()
                    found = hp.mediate(scenario, objective=objective).welfare
                    deals += found is not None
                    shares.append(0 if found is None else found / best if best else 1)
                cells.append(f"{np.mean(shares):.2%} ({min(shares):.2%})")
            median = np.median([len(utilities) for *_, utilities in cases])
            yield kind, f"{median:.0f}", f"{deals} of {len(cases) * len(OBJECTIVES)}", *cells

    objectives = [f"`{name}` (worst)" for name in OBJECTIVES]
    print_table(["Parties' constraints", "Acceptable contracts (median)", "Deals", *objectives], rows())


def seconds(shape, count, objective):
    scenario = hp.generate(*shape, party_count=count, seed=SEED)
    return timed(hp.mediate, scenario, objective=objective)[1]


def speed():
    seconds(SHAPES[0], 3, "sum")
    cases = [*((shape, count) for shape in SHAPES for count in (3, 100, 1000)), ((1000, 5000, 5), 3)]
    rows = ((*case, *(f"{seconds(*case, name):.2f} s" for name in OBJECTIVES)) for case in cases)
    print_table(["Each party", "Parties", *(f"`{name}`" for name in OBJECTIVES)], rows)


def corpus():
    root, reached, times = corpus_folder(), 0, []
    optima = json.loads((root / "reference" / "nonlinear-optima.json").read_text())
    for folder, known in optima.items():
        scenario = hp.load(root / folder)
        for seed in range(SEED, SEED + 20):
            result = hp.mediate(scenario, seed=seed)
            reached += result.welfare >= sum(known["max_welfare"]["utilities"]) - 1e-9
            times.append(result.seconds)
    row = len(optima), f"{reached} of {len(times)}", f"{np.median(times):.3f} s"
    print_table(["Scenarios", "Runs that reach the proved best sum", "Median time"], [row])


if __name__ == "__main__":
    run(disclosed, phases, ties, asked, enumerated, speed, corpus)
