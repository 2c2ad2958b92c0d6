"""The values that count as utility 0 and 1: as given, or else the worst and the best that search finds."""

from functools import cached_property
from typing import NamedTuple

from hyperpact.errors import InputError
from hyperpact.model.graph import joined
from hyperpact.model.space import Point
from hyperpact.preferences.penalties import Penalties, Split, find_penalties
from hyperpact.search.incumbent import SearchResult
from hyperpact.search.value_function import ValueFunction

_DETERRENT = 4  # A penalty that the search for the worst contract avoids, in ranges of everything else.


class Scale(NamedTuple):
    """The raw values that count as utility 0 and 1."""

    min_value: float
    max_value: float
    exact: bool  # False if one of them is the best that search found, without a proof.


class End(NamedTuple):
    value: float
    score: float
    exact: bool

    def moved(self, by: float) -> "End":
        return End(self.value + by, self.score + by, self.exact)


class ScaleSearch:
    """Each step costs a search, and is taken once, when it is first needed."""

    def __init__(self, name: str, function: ValueFunction, low: float | None, high: float | None) -> None:
        self._name, self._function, self._given_low, self._given_high = name, function, low, high

    @cached_property
    def optimum(self) -> SearchResult:
        """A fixed effort, and more where that finds nothing on the scale."""
        found, low = self._function.maximum(), self._given(self._given_low)
        if not found.proved and (found.value <= low.score if low else not self._is_free(found.point)):
            return self._function.improved(found)
        return found

    @cached_property
    def penalties(self) -> Penalties:
        """A given `min_value` leaves nothing to infer."""
        return find_penalties(self._function) if self._given_low is None else Penalties(None, {})

    def is_top(self, score: float) -> bool:
        """True if this has utility 1 whatever the worst contract is, which saves searching for that."""
        is_default = self._given_low is None and self._given_high is None
        return is_default and score == self.optimum.value and self.penalties.never is None

    @cached_property
    def ends(self) -> tuple[End, End]:
        given_low, given_high = self._given(self._given_low), self._given(self._given_high)
        if never := self.penalties.never:
            found = self._ends_without(never)
            low, high = found[0], given_high or found[1]
        else:
            low, high = given_low or self._at(self._worst), given_high or self._at(self.optimum)
        # Only a proof may refuse a scale, so a bound stands in for a search that fell short.
        if self.span(low, high) <= 0 and not high.exact:
            high = high.moved(self.optimum.bound - self.optimum.value)
        if self.span(low, high) <= 0 and not low.exact:
            low = self._at(worst := self._function.negated().improved(self._worst))
            low = low if self.span(low, high) > 0 else low.moved(worst.value - worst.bound)
        if self.span(low, high) < 0 or (self.span(low, high) == 0 and not self._is_worth_only(high.score)):
            raise InputError(
                f"party {self._name!r}: max_value {high.value:g} must be above min_value {low.value:g}"
            )
        return low, high

    def span(self, low: End, high: End) -> float:
        is_given = self._given_low is not None and self._given_high is not None
        return high.value - low.value if is_given else high.score - low.score

    @cached_property
    def _worst(self) -> SearchResult:
        return self._function.minimum()

    def _given(self, value: float | None) -> End | None:
        return None if value is None else End(value, value - self._function.origin, True)

    def _at(self, found: SearchResult) -> End:
        return End(self._function.value(found.point), self._function.score(found.point), found.proved)

    def _is_free(self, point: Point) -> bool:
        """Whether the contract incurs no penalty that means "never"."""
        return self._incurred is None or self._incurred.value(point) == 0

    @cached_property
    def _incurred(self) -> ValueFunction | None:
        never = self.penalties.never
        return None if never is None else ValueFunction(never.incurred)

    def _ends_without(self, never: Split) -> tuple[End, End]:
        """Among the contracts that incur no such penalty or, if none is found, as if there were none."""
        function, best, is_free = self._function, self.optimum, self._is_free

        def end_of_rest(value: float, exact: bool) -> End:
            return End(function.constant + value, function.constant - function.origin + value, exact)

        if is_free(best.point):
            graphs = [never.rest.graph.scaled(-1), never.incurred.scaled(_DETERRENT * never.spread)]
            worst = (deterred := ValueFunction(joined(graphs))).maximum()
            worst = worst if is_free(worst.point) else deterred.improved(worst)
            low = self._at(worst) if is_free(worst.point) else end_of_rest(never.least, False)
            high = self._at(best)
        else:
            low, high = (end_of_rest(end, never.proved and best.proved) for end in (never.least, never.most))
        if low.score >= high.score:  # An empty scale would give the forbidden contracts utility 1 too.
            low = high.moved(-never.spread)._replace(exact=low.exact)
        return low, high

    def _is_worth_only(self, score: float) -> bool:
        """Whether no contract is better or worse. Otherwise an empty scale would hide the difference."""
        if self.optimum.value > score or self._function.graph.customs:
            return False
        return self._function.score(self._worst.point) >= score
