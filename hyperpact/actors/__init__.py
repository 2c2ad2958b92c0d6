"""Issues, constraints, agents and the mediator as Ray actors: the only code that imports Ray."""

from hyperpact.actors.environment import setting
from hyperpact.interrupts import deferring_interrupts

# Importing Ray sets this variable, and an import that is interrupted cannot be repeated.
with deferring_interrupts(), setting({"RAY_CLIENT_MODE": None}):
    import ray  # noqa: F401
