"""Max-sum over a compiled graph, with bounds, proofs, bundles and an annealing baseline."""
