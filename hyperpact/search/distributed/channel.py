"""When a shard steps and what it writes to whom, whatever carries the packets.

Unless its task is in lockstep, a shard waits for no particular neighbour. It writes to one only while few of
its packets to that one are unread, and what it has to say meanwhile adds up into the next. But it commits to
values only in rounds, and a round ends when each neighbour has kept up, so that a slow one is not overruled.
"""

import math
import time
from collections import deque
from typing import NamedTuple

from hyperpact.errors import HyperpactError
from hyperpact.model.space import Point
from hyperpact.search.distributed.shard import Delta, Phase, Shard, Task

WINDOW = 2  # With 1, two neighbours would take turns and not work side by side.


class PacketOutOfOrder(HyperpactError):
    """The epoch cannot go on, since the two ends of a link no longer agree."""


class Packet(NamedTuple):
    epoch: int
    sender: int
    number: int  # From 1 in each epoch. A bare ack has 0.
    ack: int  # The number of the last packet that the sender has read from the receiver.
    delta: Delta | None
    finished: bool  # The sender takes no more steps.


class Status(NamedTuple):
    idle: bool
    sent: int
    received: int
    steps: int


class _Peer:
    """The packets to and from one neighbour."""

    def __init__(self) -> None:
        self.unread: deque[Delta | None] = deque()
        self.written = self.confirmed = self.read = self.acknowledged = 0
        self.finished = False

    @property
    def open(self) -> bool:
        return self.written - self.confirmed < WINDOW

    @property
    def keeps_up(self) -> bool:
        return self.finished or (self.read > 0 and self.open)


class Channel:
    def __init__(self, number: int, shard: Shard) -> None:
        self.number, self.shard, self._epoch = number, shard, -1

    def begin(self, epoch: int, task: Task, start: Point | None = None, weight: float = 1.0) -> None:
        """From now on, packets of other epochs count for nothing."""
        self.shard.begin(task, start, weight)
        self._epoch, self._task = epoch, task
        self._peers = {other: _Peer() for other in self.shard.neighbours}
        self._steps = self._rounds = self._sent = self._received = 0
        self._behind = list(self._peers.values())
        self._started = math.inf
        self._wants_step, self._has_unread, self._finished = True, False, False

    @property
    def status(self) -> Status:
        return Status(not self.wants_turn, self._sent, self._received, self._steps)

    @property
    def wants_turn(self) -> bool:
        return self._has_unread or self._may_step()

    def receive(self, packet: Packet) -> None:
        if packet.epoch != self._epoch:
            return
        peer = self._peers[packet.sender]
        if packet.number:
            if packet.number != peer.read + len(peer.unread) + 1:
                raise PacketOutOfOrder("packets between two actors were lost or repeated")
            peer.unread.append(packet.delta)
        peer.confirmed, peer.finished = packet.ack, packet.finished
        self._received += 1
        self._has_unread = self._wants_step = True

    def turn(self) -> dict[int, Packet]:
        """Read, take a step if one is due, and return the packet for each neighbour that gets one."""
        in_lockstep, self._has_unread = self._task.lockstep and not self._finished, False
        if in_lockstep and not self._may_step():
            return {}
        for other, peer in self._peers.items():
            # In lockstep, a step reads what each neighbour wrote after the step before, and no more.
            while peer.unread and not (in_lockstep and peer.read >= self._steps):
                peer.read += 1
                if delta := peer.unread.popleft():
                    self.shard.receive(other, delta)
        if self._may_step():
            self._step()
        written = {other: self._packet(other, in_lockstep) for other in self._peers}
        packets = {other: packet for other, packet in written.items() if packet}
        self._sent += len(packets)
        return packets

    def _may_step(self) -> bool:
        peers = self._peers.values()
        if self._finished:
            return False
        if self._task.lockstep:
            return all(peer.finished or peer.read + len(peer.unread) >= self._steps for peer in peers)
        return self._wants_step and (not peers or any(peer.open for peer in peers))

    def _step(self) -> None:
        self._started = min(self._started, time.perf_counter())
        self._steps += 1
        self._behind = [peer for peer in self._behind if not peer.keeps_up]
        if self._behind:
            self._wants_step = self.shard.step(None)
        else:
            self._rounds, self._behind = self._rounds + 1, list(self._peers.values())
            self._wants_step = self.shard.step(min(self._progress(), 1.0))
        if self._progress() >= 1:
            self._finished = self._has_unread = True

    def _progress(self) -> float:
        by_clock = (time.perf_counter() - self._started) / self._task.seconds
        if self.shard.owns_issues or self._task.lockstep:
            return max(by_clock, self._rounds / self._task.steps)
        return max(by_clock, all(peer.finished for peer in self._peers.values()))

    def _packet(self, other: int, in_lockstep: bool) -> Packet | None:
        peer, delta, number = self._peers[other], None, 0
        # A bound needs every last change to arrive. A search that is over does not.
        is_over = self._finished and self._task.phase != Phase.BOUND
        if in_lockstep or (peer.open and not is_over):
            delta = self.shard.send(other)
            if delta or in_lockstep or not peer.written:
                number = peer.written = peer.written + 1
                self._wants_step = True
        if not number and peer.acknowledged == peer.read:
            return None
        peer.acknowledged = peer.read
        return Packet(self._epoch, self.number, number, peer.read, delta, self._finished)
