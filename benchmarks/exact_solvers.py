"""How long CP-SAT and toulbar2 take to first reach a known optimum of a party with only cubes.

Each cube becomes a reward with a selector variable, so that neither gets a table over a whole scope. Building
the model is not timed, and neither has to finish its proof.
"""

import time

import numpy as np
import pytoulbar2
from ortools.sat.python import cp_model

from hyperpact.model.graph import Kind


def rewards(party):
    """A constant, and rewards, each with the ways to earn it. A way maps issues to allowed positions."""
    graph, listed = party.graph, []
    assert np.isin(graph.kind, (Kind.CUBE, Kind.UNLESS)).all() and not len(graph.holes)
    unless = graph.kind == Kind.UNLESS
    heights = np.where(unless, -graph.height, graph.height).astype(int).tolist()
    boxes = np.split(np.column_stack((graph.issue, graph.low, graph.high)), graph.first[1:-1])
    for height, box in zip(heights, boxes, strict=True):
        inside = {issue: set(range(low, high + 1)) for issue, low, high in box.tolist()}
        ways_out = [{issue: set(range(graph.sizes[issue])) - inside[issue]} for issue in inside]
        listed.append((abs(height), [inside] if height >= 0 else ways_out))
    return int(graph.height[unless].sum()) + sum(min(height, 0) for height in heights), listed


def _cp_sat_model(party):
    model, (objective, listed) = cp_model.CpModel(), rewards(party)
    issues = [model.new_int_var(0, size - 1, "") for size in party.space.sizes.tolist()]
    for height, ways in listed:
        taken = [model.new_bool_var("") for _ in ways]
        for flag, way in zip(taken, ways, strict=True):
            for issue, allowed in way.items():
                domain = cp_model.Domain.from_values(sorted(allowed))
                model.add_linear_expression_in_domain(issues[issue], domain).only_enforce_if(flag)
        model.add_at_most_one(taken)
        objective += height * sum(taken)
    model.maximize(objective)
    return model


def cp_sat_optimum(party):
    solver = cp_model.CpSolver()
    assert solver.solve(_cp_sat_model(party)) == cp_model.OPTIMAL
    return solver.objective_value


def cp_sat_seconds(party, optimum):
    model = _cp_sat_model(party)

    class Watch(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            if self.objective_value >= optimum:
                reached.append(time.perf_counter())
                self.stop_search()

    solver, reached = cp_model.CpSolver(), []
    solver.parameters.num_workers = 1
    started = time.perf_counter()
    solver.solve(model, Watch())
    return reached[0] - started


def toulbar2_seconds(party, optimum):
    """It cannot be stopped at a value, so it gets the least limit on backtracks that gives the optimum."""
    for backtracks in np.unique(np.geomspace(1, 1e6, 60).astype(int)).tolist():
        value, seconds = _toulbar2(party, backtracks)
        if value == optimum:
            return seconds
    return np.inf


def _toulbar2(party, backtracks):
    constant, listed = rewards(party)
    total, sizes = sum(height for height, _ in listed), party.space.sizes.tolist()
    network = pytoulbar2.CFN(total + 1)
    for issue, size in enumerate(sizes):
        network.AddVariable(f"x{issue}", range(size))
    for number, (height, ways) in enumerate(listed):
        selector = network.AddVariable(f"way{number}", range(len(ways) + 1))
        network.AddFunction([selector], [height] + [0] * len(ways))
        for issue in {issue for way in ways for issue in way}:
            values = range(sizes[issue])
            costs = [0 if x in way.get(issue, values) else total + 1 for way in [{}, *ways] for x in values]
            network.AddFunction([selector, issue], costs)
    network.Option.backtrackLimit = backtracks
    started = time.perf_counter()
    solved = network.Solve()
    seconds = time.perf_counter() - started
    return constant + total - solved[1] if solved else None, seconds
