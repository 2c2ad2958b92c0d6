"""The result of `solve`."""

from dataclasses import dataclass, field

from hyperpact.model.domains import Value
from hyperpact.preferences.party import Party
from hyperpact.results.reportable import Reportable
from hyperpact.search.incumbent import Progress


@dataclass(frozen=True)
class Bid:
    contract: dict[str, Value]
    value: float
    utility: float


@dataclass(frozen=True)
class Solution(Reportable):
    contract: dict[str, Value]
    value: float
    utility: float
    bound: float  # No contract is worth more.
    proved: bool
    seconds: float
    bundle: list[Bid]
    sweeps: float
    party: Party = field(repr=False)
    trace: tuple[Progress, ...] = field(repr=False)
    actors: dict[str, int] | None = None
    messages: int | None = None

    def differences(self, bid: Bid) -> list[str]:
        """The issues in which a bid differs from the best contract, with its values."""
        return [f"{issue}: {value}" for issue, value in bid.contract.items() if value != self.contract[issue]]
