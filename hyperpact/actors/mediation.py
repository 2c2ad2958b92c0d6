"""Mediation with the agents and the mediator in actors.

Agents draw no random numbers and the mediator's come from the seed. So after a loss, a new epoch from the
start comes to what the lost one would have.
"""

import itertools
from collections.abc import Sequence
from time import perf_counter

import numpy as np

from hyperpact import warm_up
from hyperpact.actors.capacity import Role
from hyperpact.actors.deployment import Deployment
from hyperpact.actors.network import answers
from hyperpact.actors.panel import Epoch, MediatorActor, Nodes, PartyActor
from hyperpact.actors.payload import Payload
from hyperpact.actors.pooling import PER_NODE, checked_actors, memory_for, pools
from hyperpact.actors.supervisor import LOST, Actor, ActorLost, Supervisor, retry, supervising, unrecoverable
from hyperpact.model.graph import Graph, Indices, joined
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario
from hyperpact.protocol.mediation.session import MediationRecord, MediationSetup
from hyperpact.protocol.wire import decode

_CORES_A_PARTY = 0.1


def mediate_on_ray(
    scenario: Scenario, setup: MediationSetup, *, ray: str, actors: str | int | None
) -> tuple[MediationRecord, dict[str, int], int]:
    """The record, the counts of actors, and the number of messages."""
    wanted, parties = checked_actors(actors), list(scenario.parties.values())
    with supervising(ray) as supervisor:
        deployment = (
            Deployment(supervisor, _sum_of_utilities(parties), PER_NODE) if wanted == PER_NODE else None
        )
        nodes = Nodes(deployment.network, _owners(parties)) if deployment else None
        seated = pools(len(parties), wanted if isinstance(wanted, int) else None)
        members = _start(supervisor, parties, seated, setup)
        began, numbers = perf_counter(), itertools.count()

        def mediate() -> tuple[MediationRecord, dict[str, int], int]:
            (mediator, *agents), seconds_lost = members, perf_counter() - began
            record, messages = _run(mediator, Epoch(next(numbers), agents, seated, nodes))
            return record._replace(seconds=record.seconds + seconds_lost), supervisor.counts, messages

        def repair() -> None:
            members[:] = supervisor.running(members)
            if deployment:
                deployment.repair()

        return retry(mediate, unrecoverable("the mediation"), repair)


def _run(mediator: Actor, epoch: Epoch) -> tuple[MediationRecord, int]:
    try:
        (answer,) = answers([mediator.mediate.remote(epoch)])
    except LOST:
        raise ActorLost("the process of the mediator died") from None
    if answer is None:
        raise ActorLost("the process of another actor died")
    fields, messages = decode(answer)
    return MediationRecord(*fields), messages


def _start(
    supervisor: Supervisor, parties: Sequence[Party], seated: list[range], setup: MediationSetup
) -> list[Actor]:
    """The mediator, and then the agents."""
    warm_up.mediation()  # Or else every actor would compile the same kernels.
    payloads = [Payload(parties[pool.start : pool.stop]) for pool in seated]
    agent = Role("agent", PartyActor, memory_for(payloads), cores=_CORES_A_PARTY * len(seated[0]))
    mediator = Role("mediator", MediatorActor), (Payload(setup),)
    return supervisor.start([mediator, *((agent, (payload,)) for payload in payloads)])


def _owners(parties: Sequence[Party]) -> Indices:
    return np.repeat(np.arange(len(parties)), [len(party.search_graph) for party in parties])


def _sum_of_utilities(parties: Sequence[Party]) -> Graph:
    return joined([party.search_graph.scaled(party.span and 1 / party.span) for party in parties])
