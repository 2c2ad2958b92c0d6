"""NegMAS's value functions, each of which scores the values of one issue."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from hyperpact.errors import InputError, at, finite
from hyperpact.formats.tables import scores_of
from hyperpact.model.domains import Domain, Reals
from hyperpact.model.graph import Floats


class Typed(msgspec.Struct, tag_field="type", tag=True, forbid_unknown_fields=True):
    """A record whose class has the name that NegMAS gives its type."""


class TableFun(Typed):
    mapping: dict[str, float]

    def breakpoints(self) -> Sequence[float] | None:
        return None


class ConstFun(Typed):
    bias: float

    def breakpoints(self) -> Sequence[float] | None:
        return ()


class _Formula(Typed, kw_only=True):
    bias: float = 0

    def height(self, x: float) -> float:
        """The score of a number, before the bias."""
        raise NotImplementedError

    def breakpoints(self) -> Sequence[float] | None:
        """The points between which it is linear; None if it is curved."""
        return None


class AffineFun(_Formula):
    slope: float

    def height(self, x: float) -> float:
        return self.slope * x

    def breakpoints(self) -> Sequence[float]:
        return ()


class LinearFun(AffineFun):
    pass


class IdentityFun(AffineFun):
    slope: float = 1


class TriangularFun(_Formula):
    start: float
    middle: float
    end: float
    scale: float = 1

    def height(self, x: float) -> float:
        if not self.start < x < self.end:
            return 0
        foot = self.start if x <= self.middle else self.end
        return self.scale * (x - foot) / (self.middle - foot)

    def breakpoints(self) -> Sequence[float]:
        # With its peak on a foot, the score jumps just inside it.
        inward = math.inf if self.middle == self.start else -math.inf
        jump = [math.nextafter(self.middle, inward)] if self.middle in (self.start, self.end) else []
        return [self.start, self.middle, self.end, *jump]


class TrapezoidalFun(_Formula):
    start: float
    rise_end: float
    fall_start: float
    end: float
    scale: float = 1

    def height(self, x: float) -> float:
        if not self.start <= x <= self.end:
            return 0
        if x < self.rise_end:
            return self.scale * (x - self.start) / (self.rise_end - self.start)
        return self.scale * ((self.end - x) / (self.end - self.fall_start) if x > self.fall_start else 1)

    def breakpoints(self) -> Sequence[float]:
        rise = [math.nextafter(self.start, -math.inf)] if self.rise_end == self.start else []
        fall = [math.nextafter(self.end, math.inf)] if self.fall_start == self.end else []
        return [self.start, self.rise_end, self.fall_start, self.end, *rise, *fall]


class QuadraticFun(_Formula):
    a2: float
    a1: float

    def height(self, x: float) -> float:
        return (self.a2 * x + self.a1) * x


class PolynomialFun(_Formula):
    coefficients: list[float]

    def height(self, x: float) -> float:
        return sum(factor * x**power for power, factor in enumerate(self.coefficients, 1))


class ExponentialFun(_Formula):
    tau: float
    base: float = math.e

    def height(self, x: float) -> float:
        return math.pow(self.base, self.tau * x)


class LogFun(_Formula):
    tau: float
    base: float = math.e
    scale: float = 1

    def height(self, x: float) -> float:
        return self.scale * math.log(self.tau * x, self.base)


class GaussianFun(_Formula):
    center: float
    sigma: float
    scale: float = 1

    def height(self, x: float) -> float:
        return self.scale * math.exp(-(((x - self.center) / self.sigma) ** 2) / 2)


class SinFun(_Formula):
    multiplier: float = 1
    phase: float = 0
    amplitude: float = 1

    def height(self, x: float) -> float:
        return self.amplitude * math.sin(self.multiplier * x + self.phase)


class CosFun(SinFun):
    def height(self, x: float) -> float:
        return self.amplitude * math.cos(self.multiplier * x + self.phase)


_PiecewiseLinear = ConstFun | AffineFun | LinearFun | IdentityFun | TriangularFun | TrapezoidalFun
_Curved = QuadraticFun | PolynomialFun | ExponentialFun | LogFun | GaussianFun | SinFun | CosFun
Curve = TableFun | _PiecewiseLinear | _Curved


def scores(domain: Domain, curve: Curve) -> Floats:
    """The score of each value. A real issue must have the curve's breakpoints among its points."""
    kind = type(curve).__name__
    if isinstance(domain, Reals) and curve.breakpoints() is None:
        raise InputError(f"a {kind} cannot score a continuous issue; list the issue's values")
    if isinstance(curve, TableFun):
        with at("mapping"):
            return scores_of(domain, curve.mapping)
    bias = finite(curve.bias, "bias")
    if isinstance(curve, ConstFun):
        return np.full(len(domain), bias)
    if not domain.ordered:
        raise InputError(f"a {kind} cannot score an issue whose values are text")
    try:
        heights = np.array([curve.height(float(x)) for x in domain], np.float64)
    except (ArithmeticError, ValueError):
        raise InputError(f"this {kind} is not defined for every value of the issue") from None
    finite(float(np.abs(heights).max()), f"each score of a {kind}")
    return bias + heights
