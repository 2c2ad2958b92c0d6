"""The actors that hold a graph's issues and constraints, and write to their neighbours directly."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import numpy as np

from hyperpact import warm_up
from hyperpact.formats.packed import Source
from hyperpact.model.graph import Floats, Graph, Indices
from hyperpact.model.space import Point
from hyperpact.search.distributed.channel import Channel, Packet, Status
from hyperpact.search.distributed.deltas import Changes
from hyperpact.search.distributed.placement import Numbers, Part
from hyperpact.search.distributed.shard import Bound, Delta, Shard, Task

_decode = msgspec.msgpack.Decoder(tuple[int, int, int, int, list[memoryview], bool]).decode


class ShardActor:
    """Packets only queue up in `deliver`. The work is in `turn`, a call to itself that waits behind them."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._failure: Exception | None = None
        self._awake = self._turn_is_queued = False
        warm_up.shards()

    def load(self, part: Part, constraints: Graph) -> None:
        self._channel = Channel(self._number, Shard(part, constraints))

    def load_from_file(self, part: Part, source: Source, sizes: Numbers, constraints: Indices) -> bool:
        """False if this machine does not have the file."""
        if (graph := source.graph(sizes)) is None:
            return False
        graph = graph.select(constraints)  # This also drops the map of the file.
        self.load(part, graph)
        return True

    def meet(self, actors: dict[int, Any]) -> None:
        """Learn the handles of its neighbours and of itself."""
        self._actors = actors

    def begin(self, epoch: int, task: Task, start: Point | None, weight: float) -> None:
        self._awake, self._failure = False, None
        self._channel.begin(epoch, task, start, weight)

    def wake(self) -> None:
        """Start, now that every neighbour is in the same epoch."""
        self._awake = True
        self._queue_turn()

    def deliver(self, data: bytes) -> None:
        with self._keeping_failure():
            self._channel.receive(_decoded(data))
            self._queue_turn()

    def turn(self) -> None:
        self._turn_is_queued = False
        with self._keeping_failure():
            for other, packet in self._channel.turn().items() if self._awake else ():
                self._actors[other].deliver.remote(encoded(packet))
            self._queue_turn()

    def status(self) -> Status:
        if self._failure:
            raise self._failure
        return self._channel.status

    def positions(self) -> Point:
        return self._channel.shard.positions()

    def values(self, points: Point) -> Floats:
        return self._channel.shard.values(points.copy())

    def differences(self, one: Point, other: Point) -> tuple[Point, Floats]:
        return self._channel.shard.differences(one.copy(), other.copy())

    def bound(self) -> Bound:
        return self._channel.shard.bound()

    def _queue_turn(self) -> None:
        if self._awake and self._channel.wants_turn and not self._turn_is_queued:
            self._turn_is_queued = True
            self._actors[self._number].turn.remote()

    @contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        """Nobody awaits these calls, so `status` raises their errors."""
        try:
            yield
        except Exception as error:
            self._awake, self._failure = False, error


class IssueActor(ShardActor):
    """A shard with no constraints."""


class ConstraintActor(ShardActor):
    """A shard that owns no issues."""


def encoded(packet: Packet) -> bytes:
    """Packets run to megabytes, so their arrays are copied once here and not at all on arrival."""
    arrays = (*packet.delta.changes, packet.delta.positions) if packet.delta else ()
    return msgspec.msgpack.encode((*packet[:4], [array.data for array in arrays], packet.finished))


def _decoded(data: bytes) -> Packet:
    epoch, sender, number, ack, buffers, finished = _decode(data)
    delta = None
    if buffers:
        issues, words, positions = (np.frombuffer(buffer, np.uint32) for buffer in buffers)
        delta = Delta(Changes(issues, words), positions.astype(np.int32))
    return Packet(epoch, sender, number, ack, delta, finished)
