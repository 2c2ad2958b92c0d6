"""The actor in which parties' agents answer the mediator."""

from collections.abc import Sequence

from hyperpact import warm_up
from hyperpact.preferences.party import Party
from hyperpact.protocol.mediation.agent import Agent
from hyperpact.protocol.mediation.panel import LocalPanel
from hyperpact.protocol.wire import decode, encode


class Delegate:
    """The agent of one party, or of a pool of them. Their constraints never leave it."""

    def __init__(self, parties: Sequence[Party]) -> None:
        warm_up.mediation()
        self._parties = parties
        self._begin(epoch=0)

    def answer(self, message: bytes) -> bytes:
        epoch, topic, shared, each = decode(message)
        if epoch < self._epoch:  # From a mediator that has been given up.
            return encode(None)
        if epoch > self._epoch:
            self._begin(epoch)
        return encode(self._panel.ask(topic, *shared, each=each))

    def _begin(self, epoch: int) -> None:
        self._epoch, self._panel = epoch, LocalPanel([Agent(party) for party in self._parties])
