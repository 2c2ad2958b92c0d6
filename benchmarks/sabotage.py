"""Killing the processes of a job's actors at chosen moments. A blow is a function that kills something."""

import itertools
import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import ray
from ray._private.state import actors

from hyperpact.protocol.mediation.mediators.max_sum import MaxSum


def live_actors(*class_names):
    """The connected Ray's rows on the living actors of these classes, or of any."""
    rows = [row for row in actors().values() if row["State"] == "ALIVE"]
    chosen = [row for row in rows if not class_names or row["ActorClassName"] in class_names]
    return sorted(chosen, key=lambda row: row["Pid"])


def kill_actor(class_name, choice=0, delay=0.0):
    """Kill one of this job's actors of that class. With a delay, the blow lands amid later work."""
    job = ray.get_runtime_context().get_job_id()
    rows = [row for row in live_actors(class_name) if row["JobID"] == job]

    def kill():
        with suppress(ProcessLookupError):
            os.kill(rows[choice % len(rows)]["Pid"], signal.SIGKILL)

    if delay:
        threading.Timer(delay, kill).start()
    else:
        kill()


def kill_node(holder):
    """Kill the processes below the one that holds a node. If this is one of them, it goes last."""
    processes = psutil.Process(holder).children(recursive=True)
    for process in sorted(processes, key=lambda process: process.pid == os.getpid()):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def at_turns(blows):
    """A negotiation's `watch` that deals `blows[n]` before the n-th call to a seat."""
    turns = itertools.count()
    return lambda seat, time: blows.get(next(turns), lambda: None)()


class SabotagedMaxSum(MaxSum):
    """Each time that it starts, it deals the next of `blows`, which are pairs of a round and a blow."""

    def __init__(self, blows, tally):
        self._blows, self._tally = blows, Path(tally)  # A file that gets a byte for each start.

    def proposals(self, hearing):
        with self._tally.open("a") as tally:
            starts = tally.tell()
            tally.write(".")
        for round, proposal in enumerate(super().proposals(hearing)):
            if starts < len(self._blows) and round == self._blows[starts][0]:
                self._blows[starts][1]()
            yield proposal
