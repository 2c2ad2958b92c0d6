"""Automated negotiation among many parties over many interdependent issues."""

import importlib
from typing import Any

_MODULES = {
    "errors": "HyperpactError InputError",
    "model.constraints": "Bell Constraint Cube Plane Table",
    "model.space": "Contract Space",
    "preferences.generator": "generate",
    "preferences.party": "Party",
    "preferences.scenario": "Scenario",
    "protocol.strategy": "Accept Offer Strategy View WalkAway",
    "protocol.mediator": "Mediator",
    "agents.sparse_gp": "SPGPRegressor",
    "actors.runtime": "connect",
    "api.checking": "Check check",
    "api.scenarios": "Evaluation convert evaluate examples load save",
    "api.solving": "Solution solve",
    "api.negotiating": "Negotiation negotiate strategies",
    "api.mediating": "Mediation mediate",
    "api.frontiers": "Frontier frontier",
    "api.tournaments": "Tournament open_tournament tournament",
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'hyperpact' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"hyperpact.{_MODULE_OF[name]}"), name)
    return globals()[name]
