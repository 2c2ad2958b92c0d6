"""How a Pareto front is found. `hyperpact.analysis.frontier` is the way in."""
