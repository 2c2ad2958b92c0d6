"""Mediate among many random parties, under each objective: python scenarios/mediate_many.py [PARTIES]"""

import sys

import hyperpact as hp

if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    scenario = hp.generate(issues=10, constraints=50, arity=5, party_count=count)
    for objective in "sum", "nash", "min":
        result = hp.mediate(scenario, objective=objective)
        utilities = list(result.payoffs.values())
        print(
            f"{objective:4}  {result.ending} among {count} parties in {result.seconds:.2f} s: "
            f"mean utility {sum(utilities) / count:.3f}, least {min(utilities):.3f}"
        )
