"""Sharing the parties' agents out among actors."""

from collections.abc import Sequence

from hyperpact.actors.capacity import ACTOR_MEMORY, capacity
from hyperpact.actors.payload import Payload
from hyperpact.errors import InputError, whole

PER_NODE = "per-node"

_MOST_ACTORS_A_CORE = 8  # Beyond this, starting and calling them costs more than the job.
_MEMORY_PER_PICKLED_BYTE = 8  # A party's layout and messages, beside its graph.


def checked_actors(actors: str | int | None) -> str | int | None:
    """The option `actors`: None, PER_NODE, or a number."""
    if actors is None or actors == PER_NODE:
        return actors
    if isinstance(actors, str) and not actors.isdecimal():
        raise InputError(f"actors must be {PER_NODE} or a whole number of at least 1, not {actors!r}")
    return whole(int(actors) if isinstance(actors, str) else actors, "actors")


def pools(parties: int, wanted: int | None = None) -> list[range]:
    """The parties of each actor: one each where the cluster has room to spare, and else a pool a core."""
    if wanted is None:
        cluster = capacity()
        spare = cluster.holds() // 2  # The rest is for their data, and for other jobs.
        wanted = (
            parties
            if parties <= min(_MOST_ACTORS_A_CORE * cluster.cores, spare)
            else min(cluster.cores, spare)
        )
    count = max(1, min(wanted, parties))
    return [range(parties * pool // count, parties * (pool + 1) // count) for pool in range(count)]


def memory_for(payloads: Sequence[Payload]) -> int:
    """What the actor that gets the largest of these pools needs."""
    return ACTOR_MEMORY + _MEMORY_PER_PICKLED_BYTE * max(len(payload.pickled) for payload in payloads)
