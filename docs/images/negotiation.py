"""Draws negotiation.png, beside this file, from a run on the wind farm scenario."""

from pathlib import Path

import hyperpact as hp

here = Path(__file__).resolve()
scenario = hp.load(here.parents[2] / "scenarios" / "wind-farm.yaml", parties=["developer", "village"])
figure = hp.negotiate(scenario).figures()["path"]
figure.set_size_inches(8, 4.2)
figure.savefig(here.with_suffix(".png"), dpi=110)
