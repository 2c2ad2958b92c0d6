"""`pact`, the default strategy."""

from hyperpact.agents.timed import Boulware


class Pact(Boulware):
    """Holds out like `boulware`."""
