"""Alternating offers with the agents in actors. A lost agent is rebuilt by replaying its calls."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import msgspec
from ray.exceptions import GetTimeoutError

from hyperpact import faults, warm_up
from hyperpact.actors.capacity import Role
from hyperpact.actors.negotiator import ANSWERED, FAILED, LATE, Negotiator
from hyperpact.actors.payload import Payload
from hyperpact.actors.pooling import memory_for, pools
from hyperpact.actors.supervisor import (
    LOST,
    Actor,
    Supervisor,
    answer_within,
    retry,
    supervising,
    unrecoverable,
)
from hyperpact.agents.lookup import Factory
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord, SeatFailure
from hyperpact.protocol.negotiation.referee import SeatLate, Watch, referee
from hyperpact.protocol.negotiation.session import Deadline, NegotiationSession
from hyperpact.protocol.wire import decode, encode

_REPLAY_SLOWNESS = 10  # A replay may take this many times as long as the calls did.
_DIED = f"its process died in this call, each of the {faults.LOSSES_TO_BLAME} times that it was made"
_DIVERGED = (
    "its process died, and it cannot be recovered, because it made other moves when its turns were replayed; "
    "take chance only from view.rng, and time only from view.time"
)


class _Call(NamedTuple):
    method: str
    told: int  # How many records the seat has had, this call's included.
    arguments: tuple[Any, ...]


@dataclass
class _ActorProxy:
    """The referee's end of one actor, which may hold several seats."""

    supervisor: Supervisor
    actor: Actor
    records: list[MoveRecord]  # Shared by all proxies.
    sent: int = 0  # How many of them the actor has.
    losses: int = 0
    is_lost: bool = False
    messages: int = 0

    def send(self, seat: int, calls: Sequence[_Call], seconds: float) -> list[Any]:
        """The answers to these calls. A lost actor is first replaced by a blank one."""
        if self.is_lost:
            (self.actor,) = self.supervisor.running([self.supervisor.relaunch(self.actor)])
            self.sent, self.is_lost = 0, False
        message = encode((seat, msgspec.to_builtins(self.records[self.sent :]), calls, seconds))
        self.sent = len(self.records)
        self.messages += 2
        try:
            return decode(answer_within(seconds, self.actor.answer.remote(message)))
        except LOST:
            self.is_lost, self.losses = True, self.losses + 1
            raise


class RemoteSeat:
    """A seat whose strategy is in an actor. It logs its calls, to replay them on a new actor."""

    def __init__(self, seat: int, proxy: _ActorProxy, turn_seconds: float) -> None:
        self._seat, self._proxy, self._turn_seconds = seat, proxy, turn_seconds
        self._told = 0
        self._losses = 0  # The actor's losses that this seat has recovered from.
        self._calls: list[_Call] = []
        self._answers: list[Any] = []
        self._seconds_spent = 0.0
        self._replayable = True

    def start(self, seconds: float | None) -> None:
        self._call("start", [], (), seconds)

    def act(self, records: list[MoveRecord], round: int, time: float, seconds: float | None) -> CheckedMove:
        return msgspec.convert(self._call("act", records, (round, time), seconds), CheckedMove)

    def end(
        self, records: list[MoveRecord], round: int, time: float, ending: str, seconds: float | None
    ) -> dict[str, Any]:
        return self._call("end", records, (round, time, ending), seconds) or {}

    def _call(
        self, method: str, records: list[MoveRecord], arguments: tuple[Any, ...], seconds: float | None
    ) -> Any:
        self._proxy.records += records[len(self._proxy.records) - self._told :]
        self._told += len(records)
        call, began = _Call(method, self._told, arguments), perf_counter()
        status, value = answer = self._deliver(call, seconds)
        if status == ANSWERED:
            self._calls.append(call)
            self._answers.append(answer)
            self._seconds_spent += perf_counter() - began
            return value
        self._replayable = False
        if status == LATE and seconds is not None:
            raise SeatLate
        hung = f"it hung: {faults.no_answer(self._turn_seconds)} (see turn_seconds)"
        raise SeatFailure(hung if status == LATE else value)

    def _deliver(self, call: _Call, seconds: float | None) -> list[Any]:
        """The status and value of the call's answer, whatever happens to the actor."""
        silences = itertools.count(1)

        def attempt() -> list[Any]:
            if self._losses < self._proxy.losses:
                if not self._replayable:
                    return [ANSWERED, None]  # Only its end hook is left, and the state for that is gone.
                if not self._replay():
                    return [FAILED, _DIVERGED]
            try:
                return self._proxy.send(self._seat, [call], seconds or self._turn_seconds)[0]
            except GetTimeoutError:
                if seconds is not None or next(silences) == faults.SILENCES_TO_BLAME:
                    return [LATE, None]
                raise

        return retry(attempt, give_up=lambda _: [FAILED, _DIED], most=faults.LOSSES_TO_BLAME)

    def _replay(self) -> bool:
        """Bring the seat to the state that it had. False if its answers are not those that it gave before."""
        seconds = self._turn_seconds + _REPLAY_SLOWNESS * self._seconds_spent
        answers = retry(
            lambda: self._proxy.send(self._seat, self._calls, seconds),
            unrecoverable(f"the agent in seat {self._seat + 1}"),
        )
        if answers != self._answers:
            return False
        self._losses = self._proxy.losses
        return True


def negotiate_on_ray(
    factories: Sequence[Factory],
    parties: Sequence[Party],
    deadline: Deadline,
    seed: int,
    *,
    ray: str,
    watch: Watch,
    turn_seconds: float = 30.0,
) -> tuple[NegotiationSession, dict[str, int], int]:
    """The ended session, the counts of actors, and the number of messages."""
    for party in parties:  # Found here once, since the referee needs the scales too.
        party.find_scale()
    with supervising(ray) as supervisor:
        warm_up.queries(parties[0])  # Or else every actor would compile the same kernels.
        seated = pools(len(parties))
        payloads = [Payload({seat: (factories[seat], parties[seat]) for seat in pool}) for pool in seated]
        role = Role("agent", Negotiator, memory_for(payloads))
        actors = supervisor.start([(role, (payload, len(parties), deadline, seed)) for payload in payloads])
        records: list[MoveRecord] = []
        proxies = [_ActorProxy(supervisor, actor, records) for actor in actors]
        seats = [
            RemoteSeat(seat, proxy, turn_seconds)
            for proxy, pool in zip(proxies, seated, strict=True)
            for seat in pool
        ]
        session = referee(seats, parties[0].space, deadline, watch)
        return session, supervisor.counts, sum(proxy.messages for proxy in proxies)
