"""The name under which the manual shows a party's agent to those who write a mediator."""

from hyperpact.protocol.mediation.agent import Agent

__all__ = ["Agent"]
