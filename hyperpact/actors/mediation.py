"""Mediation with the agents and the mediator in actors.

Agents draw no random numbers and the mediator's come from the seed. So after a loss, a new epoch from the
start comes to what the lost one would have.
"""

from collections.abc import Sequence
from time import perf_counter

import ray as ray_core
from ray.exceptions import RayTaskError

from hyperpact.actors.chair import Chair
from hyperpact.actors.crew import LOST, Actor, Crew, Role, crew_on
from hyperpact.actors.delegate import Delegate
from hyperpact.actors.pooling import checked_actors, memory_for, pools
from hyperpact.actors.shipping import Parcel
from hyperpact.errors import HyperpactError
from hyperpact.preferences.party import Party
from hyperpact.preferences.scenario import Scenario
from hyperpact.protocol.mediation import Minutes, Terms
from hyperpact.protocol.panel import warm_up
from hyperpact.protocol.wire import decode

_MOST_EPOCHS = 10
_CORES_A_PARTY = 0.1


def mediate_on_ray(
    scenario: Scenario, terms: Terms, *, ray: str, actors: str | int | None
) -> tuple[Minutes, dict[str, int], int]:
    """The minutes, the counts of actors, and the number of messages."""
    wanted, parties = checked_actors(actors), list(scenario.parties.values())
    with crew_on(ray) as crew:
        warm_up()  # Or else every actor would compile the same kernels.
        seated = pools(len(parties), wanted if isinstance(wanted, int) else None)
        agents, chair = _start(crew, parties, seated, terms)
        began = perf_counter()
        for epoch in range(_MOST_EPOCHS):
            seconds_lost = perf_counter() - began
            if answer := _finished(chair.mediate.remote(epoch, list(zip(agents, seated, strict=True)), None)):
                fields, messages = decode(answer)
                minutes = Minutes(*fields)
                return minutes._replace(seconds=minutes.seconds + seconds_lost), crew.counts, messages
            last_chair = chair
            chair, *agents = crew.mended([chair, *agents])
        lost = "the mediator" if chair is not last_chair else "an agent or a constraint"
        raise HyperpactError(
            f"the mediation cannot be recovered: it was started {_MOST_EPOCHS} times, and the process of "
            f"{lost} still died. Code of your own may be ending it, or its node may be out of memory"
        )


def _start(
    crew: Crew, parties: Sequence[Party], seated: list[range], terms: Terms
) -> tuple[list[Actor], Actor]:
    parcels = [Parcel(parties[pool.start : pool.stop]) for pool in seated]
    agent = Role("agent", Delegate, memory_for(parcels), cores=_CORES_A_PARTY * len(seated[0]))
    agents, (chair,) = crew.start_all(
        [(agent, [(parcel,) for parcel in parcels]), (Role("mediator", Chair), [(Parcel(terms),)])]
    )
    return agents, chair


def _finished(epoch: ray_core.ObjectRef) -> bytes | None:
    try:
        return ray_core.get(epoch)
    except RayTaskError as error:
        raise error.cause from None
    except LOST:
        return None
