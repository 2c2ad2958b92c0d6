"""When a shard steps and what it writes to whom, whatever carries the letters.

Unless its task is in lockstep, a shard waits for no particular neighbour. It writes to one only while few of
its letters to that one are unread, and what it has to say meanwhile adds up into the next. But it commits to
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


class MessageOutOfTurn(HyperpactError):
    """The epoch cannot go on, since the two ends of a link no longer agree."""


class Message(NamedTuple):
    epoch: int
    sender: int
    number: int  # From 1 in each epoch. A bare receipt has 0.
    receipt: int  # The number of the last letter that the sender has read from the receiver.
    delta: Delta | None
    finished: bool  # The sender takes no more steps.


class Status(NamedTuple):
    idle: bool
    sent: int
    received: int
    steps: int


class _Line:
    """The letters to and from one neighbour."""

    def __init__(self) -> None:
        self.unread: deque[Delta | None] = deque()
        self.written = self.confirmed = self.read = self.receipted = 0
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
        """From now on, letters of other epochs count for nothing."""
        self.shard.begin(task, start, weight)
        self._epoch, self._task = epoch, task
        self._lines = {other: _Line() for other in self.shard.neighbours}
        self._steps = self._rounds = self._sent = self._received = 0
        self._behind = list(self._lines.values())
        self._started = math.inf
        self._restless, self._has_mail, self._finished = True, False, False

    @property
    def status(self) -> Status:
        return Status(not self.wants_turn, self._sent, self._received, self._steps)

    @property
    def wants_turn(self) -> bool:
        return self._has_mail or self._may_step()

    def receive(self, letter: Message) -> None:
        if letter.epoch != self._epoch:
            return
        line = self._lines[letter.sender]
        if letter.number:
            if letter.number != line.read + len(line.unread) + 1:
                raise MessageOutOfTurn("letters between two actors were lost or repeated")
            line.unread.append(letter.delta)
        line.confirmed, line.finished = letter.receipt, letter.finished
        self._received += 1
        self._has_mail = self._restless = True

    def turn(self) -> dict[int, Message]:
        """Read, take a step if one is due, and return the letter for each neighbour that gets one."""
        in_lockstep, self._has_mail = self._task.lockstep and not self._finished, False
        if in_lockstep and not self._may_step():
            return {}
        for other, line in self._lines.items():
            # In lockstep, a step reads what each neighbour wrote after the step before, and no more.
            while line.unread and not (in_lockstep and line.read >= self._steps):
                line.read += 1
                if delta := line.unread.popleft():
                    self.shard.hear(other, delta)
        if self._may_step():
            self._step()
        written = {other: self._letter(other, in_lockstep) for other in self._lines}
        letters = {other: letter for other, letter in written.items() if letter}
        self._sent += len(letters)
        return letters

    def _may_step(self) -> bool:
        lines = self._lines.values()
        if self._finished:
            return False
        if self._task.lockstep:
            return all(line.finished or line.read + len(line.unread) >= self._steps for line in lines)
        return self._restless and (not lines or any(line.open for line in lines))

    def _step(self) -> None:
        self._started = min(self._started, time.perf_counter())
        self._steps += 1
        self._behind = [line for line in self._behind if not line.keeps_up]
        if self._behind:
            self._restless = self.shard.step(None)
        else:
            self._rounds, self._behind = self._rounds + 1, list(self._lines.values())
            self._restless = self.shard.step(min(self._progress(), 1.0))
        if self._progress() >= 1:
            self._finished = self._has_mail = True

    def _progress(self) -> float:
        by_clock = (time.perf_counter() - self._started) / self._task.seconds
        if self.shard.owns_issues or self._task.lockstep:
            return max(by_clock, self._rounds / self._task.steps)
        return max(by_clock, all(line.finished for line in self._lines.values()))

    def _letter(self, other: int, in_lockstep: bool) -> Message | None:
        line, delta, number = self._lines[other], None, 0
        # A bound needs every last change to arrive. A search that is over does not.
        is_over = self._finished and self._task.phase != Phase.BOUND
        if in_lockstep or (line.open and not is_over):
            delta = self.shard.tell(other)
            if delta or in_lockstep or not line.written:
                number = line.written = line.written + 1
                self._restless = True
        if not number and line.receipted == line.read:
            return None
        line.receipted = line.read
        return Message(self._epoch, self.number, number, line.read, delta, self._finished)
