"""Kernels are loaded before a clock starts, and only those that the job needs."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys
import hyperpact as hp
from hyperpact.compiled import decorators

events, load = [], decorators.compile_in_background
decorators.compile_in_background = lambda work: events.append("load") or load(work)
scenario = hp.generate(12, 25, 3, party_count=2)
hp.negotiate(scenario, strategy=sys.argv[1], seconds=0.3, watch=lambda *_: events.append("move"))
print("load" in events, "load" in events[events.index("move") :])
print("hyperpact.agents.opponent_models.issue_weights" in sys.modules)
"""


@pytest.mark.parametrize("strategy", ["pact", "spgp"])
def test_no_kernel_is_loaded_once_the_clock_runs(strategy):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, strategy], text=True)
    assert printed.split() == ["True", "False", str(strategy == "spgp")]


def test_solving_a_tree_loads_no_kernel_for_cycles():
    script = (
        "import hyperpact as hp; from hyperpact.search.multi_start import _advance as kernel\n"
        "hp.solve(hp.Party('p', hp.Space({'a': [0, 1], 'b': [0, 1]}), [hp.Cube(1, {'a': 1, 'b': 0})]))\n"
        "print(len(kernel.signatures))\n"
        "hp.solve(hp.generate(4, 30, 3).party('p1')); print(len(kernel.signatures))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["0", "1"]
