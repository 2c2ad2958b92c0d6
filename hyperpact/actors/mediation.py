"""Mediation with the agents and the mediator in actors.

Agents draw no random numbers and the mediator's come from the seed. So after a loss, a new epoch from the
start comes to what the lost one would have.
"""

from collections.abc import Sequence
from contextlib import suppress
from time import perf_counter

import numpy as np

from hyperpact import warm_up
from hyperpact.actors.chair import Chair, Epoch, Nodes
from hyperpact.actors.crew import LOST, Actor, Crew, Role, crew_on
from hyperpact.actors.delegate import Delegate
from hyperpact.actors.deployment import Deployment
from hyperpact.actors.network import answers
from hyperpact.actors.payload import Payload
from hyperpact.actors.pooling import PER_NODE, checked_actors, memory_for, pools
from hyperpact.errors import HyperpactError
from hyperpact.model.graph import Graph, Indices, joined
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario
from hyperpact.protocol.mediation.session import Minutes, Terms
from hyperpact.protocol.wire import decode

_MOST_EPOCHS = 10
_CORES_A_PARTY = 0.1


def mediate_on_ray(
    scenario: Scenario, terms: Terms, *, ray: str, actors: str | int | None
) -> tuple[Minutes, dict[str, int], int]:
    """The minutes, the counts of actors, and the number of messages."""
    wanted, parties = checked_actors(actors), list(scenario.parties.values())
    with crew_on(ray) as crew:
        deployment = Deployment(crew, _sum_of_utilities(parties), PER_NODE) if wanted == PER_NODE else None
        nodes = Nodes(deployment.network, _owners(parties)) if deployment else None
        seated = pools(len(parties), wanted if isinstance(wanted, int) else None)
        chair, agents = _start(crew, parties, seated, terms)
        began = perf_counter()
        for number in range(_MOST_EPOCHS):
            seconds_lost = perf_counter() - began
            epoch = Epoch(number, agents, seated, nodes)
            with suppress(*LOST):
                if answer := answers([chair.mediate.remote(epoch)])[0]:
                    fields, messages = decode(answer)
                    minutes = Minutes(*fields)
                    return minutes._replace(seconds=minutes.seconds + seconds_lost), crew.counts, messages
            last_chair, (chair, *agents) = chair, crew.mended([chair, *agents])
            if deployment:
                deployment.repair()
        lost = "another actor" if chair is last_chair else "the mediator"
        raise HyperpactError(
            f"the mediation cannot be recovered: it was started {_MOST_EPOCHS} times, and the process of "
            f"{lost} still died. Code of your own may be ending it, or its node may be out of memory"
        )


def _start(
    crew: Crew, parties: Sequence[Party], seated: list[range], terms: Terms
) -> tuple[Actor, list[Actor]]:
    warm_up.mediation()  # Or else every actor would compile the same kernels.
    payloads = [Payload(parties[pool.start : pool.stop]) for pool in seated]
    agent = Role("agent", Delegate, memory_for(payloads), cores=_CORES_A_PARTY * len(seated[0]))
    agents, (chair,) = crew.start_all(
        [(agent, [(payload,) for payload in payloads]), (Role("mediator", Chair), [(Payload(terms),)])]
    )
    return chair, agents


def _owners(parties: Sequence[Party]) -> Indices:
    return np.repeat(np.arange(len(parties)), [len(party.search_graph) for party in parties])


def _sum_of_utilities(parties: Sequence[Party]) -> Graph:
    return joined([party.search_graph.scaled(party.span and 1 / party.span) for party in parties])
