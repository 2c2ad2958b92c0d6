"""The result of `tournament` and `open_tournament`."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from hyperpact.analysis.findings import leader
from hyperpact.analysis.games import Game, empirical_game
from hyperpact.analysis.scores import Comparison, Draws, Standing
from hyperpact.errors import unknown
from hyperpact.results.reportable import Reportable
from hyperpact.tournaments.results import Failure


@dataclass(frozen=True)
class Tournament(Reportable):
    sessions: int  # Stored.
    planned: int
    resumed: int  # Stored before this run.
    failed: int
    seconds: float = field(compare=False)
    ranking: list[Standing]
    strategies: list[str]
    scenarios: list[str]
    seats: int
    draws: int
    deadline: str
    seed: int
    by_scenario: dict[str, list[Standing]] = field(repr=False)
    comparisons: list[Comparison] = field(repr=False)
    failures: list[Failure] = field(repr=False)
    table: Draws = field(repr=False, compare=False)
    warnings: list[str] = field(default_factory=list, repr=False, compare=False)  # About its scenarios.
    game_scenario: str | None = field(default=None, repr=False)  # These two are set by `with_game`.
    game_distinct: bool = field(default=False, repr=False)

    @property
    def headline(self) -> str:
        """Which strategy is the best, if the data show one."""
        if self.game_scenario is None or len(self.scenarios) == 1:
            return leader(self.ranking)
        alone = leader(self.by_scenario.get(self.game_scenario, []))
        return f"On {self.game_scenario}: {alone} On all scenarios: {leader(self.ranking)}"

    @cached_property
    def game(self) -> Game:
        draws = self.table
        if self.game_scenario is not None:
            draws = draws.of_scenario(self.scenarios.index(self.game_scenario))
        return empirical_game(draws, distinct=self.game_distinct)

    def with_game(self, scenario: str | None = None, *, distinct: bool = False) -> "Tournament":
        """The same results, with `game_of(scenario, distinct=distinct)` as their game and on their page."""
        if scenario is not None and scenario not in self.scenarios:
            raise unknown("scenario", scenario, self.scenarios)
        return replace(self, game_scenario=scenario, game_distinct=distinct)

    def game_of(self, scenario: str | None = None, *, distinct: bool = False) -> Game:
        """The game on one scenario. With `distinct`, no two seats may have the same strategy."""
        return self.with_game(scenario, distinct=distinct).game
