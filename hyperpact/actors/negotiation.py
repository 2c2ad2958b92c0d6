"""Alternating offers with the agents in actors. A lost agent is rebuilt by replaying its calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import msgspec
import ray as ray_core
from ray.exceptions import GetTimeoutError

from hyperpact import warm_up
from hyperpact.actors.crew import LOST, Actor, Crew, Role, crew_on
from hyperpact.actors.negotiator import ANSWERED, FAILED, LATE, Negotiator
from hyperpact.actors.payload import Payload
from hyperpact.actors.pooling import memory_for, pools
from hyperpact.agents.lookup import Maker
from hyperpact.errors import HyperpactError
from hyperpact.preferences.party import Party
from hyperpact.protocol.negotiation.moves import CheckedMove, MoveRecord, SeatFailure
from hyperpact.protocol.negotiation.referee import SeatLate, Watch, referee
from hyperpact.protocol.negotiation.session import Deadline, NegotiationSession
from hyperpact.protocol.wire import decode, encode

_GRACE_SECONDS = 3.0  # For an actor to report by itself that a strategy ran out of time.
_DEATHS_TO_BLAME = 3  # During one call. Fewer may be the cluster's doing.
_SILENCES_TO_BLAME = 2  # One may be a machine that vanished.
_MOST_REPLAYS = 10
_REPLAY_SLOWNESS = 10
_DIVERGED = (
    "its process died, and it cannot be recovered, because it made other moves when its turns were replayed; "
    "take chance only from view.rng, and time only from view.time"
)


class _Call(NamedTuple):
    method: str
    told: int  # How many records the seat has had, this call's included.
    arguments: tuple[Any, ...]


@dataclass
class _Host:
    """The referee's end of one actor."""

    crew: Crew
    actor: Actor
    records: list[MoveRecord]  # Shared by all hosts.
    sent: int = 0  # How many of them the actor has.
    life: int = 0  # How often it was replaced.
    broken: bool = False
    messages: int = 0

    def mend(self) -> None:
        if self.broken:
            self.actor = self.crew.replace(self.actor)
            self.sent, self.life, self.broken = 0, self.life + 1, False

    def send(self, seat: int, calls: Sequence[_Call], seconds: float, patience: float) -> list[Any]:
        message = encode((seat, msgspec.to_builtins(self.records[self.sent :]), calls, seconds))
        self.sent = len(self.records)
        self.messages += 2
        try:
            return decode(ray_core.get(self.actor.answer.remote(message), timeout=patience + _GRACE_SECONDS))
        except (*LOST, GetTimeoutError):
            self.broken = True
            raise


class RemoteSeat:
    def __init__(self, seat: int, host: _Host, turn_seconds: float) -> None:
        self._seat, self._host, self._turn_seconds = seat, host, turn_seconds
        self._told = 0
        self._life = 0  # The life of the actor that holds this seat's state.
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
        self._host.records += records[len(self._host.records) - self._told :]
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
        hung = f"it hung: it was stopped after {self._turn_seconds:g} s without an answer (see turn_seconds)"
        raise SeatFailure(hung if status == LATE else value)

    def _deliver(self, call: _Call, seconds: float | None) -> list[Any]:
        allowed, deaths, silences = seconds or self._turn_seconds, 0, 0
        while deaths < _DEATHS_TO_BLAME:
            if not self._replayable and not self._is_intact():
                return [ANSWERED, None]  # Only its end hook is left, and the state for that is gone.
            if not self._restore():
                return [FAILED, _DIVERGED]
            try:
                return self._host.send(self._seat, [call], allowed, allowed)[0]
            except LOST:
                deaths += 1
            except GetTimeoutError:
                silences += 1
                if seconds is not None or silences == _SILENCES_TO_BLAME:
                    return [LATE, None]
        return [FAILED, f"its process died in this call, each of the {deaths} times that it was made"]

    def _is_intact(self) -> bool:
        return self._life == self._host.life and not self._host.broken

    def _restore(self) -> bool:
        """Bring the seat to the state that it had. False if its answers are not those that it gave before."""
        if self._is_intact():
            return True
        patience = self._turn_seconds + _REPLAY_SLOWNESS * self._seconds_spent
        for _ in range(_MOST_REPLAYS):
            self._host.mend()
            try:
                answers = self._host.send(self._seat, self._calls, patience, patience)
            except (*LOST, GetTimeoutError):
                continue
            if answers != self._answers:
                return False
            self._life = self._host.life
            return True
        raise HyperpactError(
            f"the agent in seat {self._seat + 1} cannot be recovered: its actor was lost "
            f"{_MOST_REPLAYS} more times while its turns were replayed"
        )


def negotiate_on_ray(
    makers: Sequence[Maker],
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
    with crew_on(ray) as crew:
        warm_up.queries(parties[0])  # Or else every actor would compile the same kernels.
        seated = pools(len(parties))
        payloads = [Payload({seat: (makers[seat], parties[seat]) for seat in pool}) for pool in seated]
        role = Role("agent", Negotiator, memory_for(payloads))
        actors = crew.start(role, [(payload, len(parties), deadline, seed) for payload in payloads])
        records: list[MoveRecord] = []
        hosts = [_Host(crew, actor, records) for actor in actors]
        seats = [
            RemoteSeat(seat, host, turn_seconds)
            for host, pool in zip(hosts, seated, strict=True)
            for seat in pool
        ]
        return (
            referee(seats, parties[0].space, deadline, watch),
            crew.counts,
            sum(host.messages for host in hosts),
        )
