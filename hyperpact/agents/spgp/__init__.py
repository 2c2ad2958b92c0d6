"""The strategy of the SPGP paper."""

from hyperpact.agents.spgp.strategy import SPGP

__all__ = ["SPGP"]
