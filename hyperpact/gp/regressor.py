"""The sparse pseudo-input Gaussian process as a scikit-learn regressor."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cluster import kmeans_plusplus
from sklearn.utils.validation import check_array, check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from hyperpact.errors import InputError, positive, whole
from hyperpact.gp.pseudo_inputs import Parameters, learn, limits_for, predict
from hyperpact.model.graph import Floats
from hyperpact.process_state import SharedChange

_LEAST, _GREATEST = (1e-4, 1e-6, 1e-3), (1e4, 1e2, 1e4)  # Signal, noise and length, for standardised data.
_PREDICTED_AT_ONCE = 8192
_THREAD_POOLS = ThreadpoolController()
_one_blas_thread = SharedChange(lambda: _THREAD_POOLS.limit(limits=1, user_api="blas"))


class SPGPRegressor(RegressorMixin, BaseEstimator):
    """Gaussian process regression through a few learnt pseudo-inputs, in time linear in the samples.

    Parameters
    ----------
    pseudo_inputs : int or array of shape (M, n_features)
        How many there are, or where they start.
    length_scale : float or array of shape (n_features,), optional
        Where the squared-exponential kernel's length scales start, in the units of X.
    signal_variance, noise_variance : float, optional
        Where the variances start, in the squared units of y. What is not given comes from the data.
    max_iter : int
        Steps up the marginal likelihood. With 0, all parameters stay where they start.
    normalize_y : bool
        Whether the prior mean is the mean of y, rather than 0.
    random_state : int, RandomState or None
        Decides which samples the pseudo-inputs start on.

    Attributes
    ----------
    pseudo_inputs_, length_scale_, signal_variance_, noise_variance_
        The learnt parameters, in the units of the data.
    log_marginal_likelihood_value_ : float
    n_iter_ : int
        The steps taken: fewer than `max_iter` if the parameters settled.
    """

    def __init__(
        self,
        pseudo_inputs: int | ArrayLike = 32,
        *,
        length_scale: float | ArrayLike | None = None,
        signal_variance: float | None = None,
        noise_variance: float | None = None,
        max_iter: int = 60,
        normalize_y: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.pseudo_inputs = pseudo_inputs
        self.length_scale = length_scale
        self.signal_variance = signal_variance
        self.noise_variance = noise_variance
        self.max_iter = max_iter
        self.normalize_y = normalize_y
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "SPGPRegressor":
        x, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        targets, features = targets.astype(np.float64), x.shape[1]
        self._x_centre, self._x_scale = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
        self._y_centre = targets.mean() if self.normalize_y else 0.0
        self._y_scale = np.sqrt(np.mean((targets - self._y_centre) ** 2)) or 1.0
        x, targets = self._standardised(x), (targets - self._y_centre) / self._y_scale

        start = self._start(x)
        limits = limits_for(_LEAST, _GREATEST, start)
        steps = whole(self.max_iter, "max_iter", least=0)
        with _one_blas_thread():  # Products this thin are slower on many threads.
            self._vector, self._posterior, self.n_iter_ = learn(start.vector(), limits, x, targets, steps)

        learnt = Parameters.of(self._vector, features)
        self.pseudo_inputs_ = learnt.pseudo_inputs * self._x_scale + self._x_centre
        self.length_scale_ = learnt.lengths * self._x_scale
        self.signal_variance_ = learnt.signal * self._y_scale**2
        self.noise_variance_ = learnt.noise * self._y_scale**2
        self.log_marginal_likelihood_value_ = -self._posterior.loss - len(x) * np.log(self._y_scale)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The mean at each row and, if asked, the standard deviation of a new observation, with its noise."""
        check_is_fitted(self)
        x = self._standardised(validate_data(self, X, dtype=np.float64, reset=False))
        parts = np.array_split(x, len(x) // _PREDICTED_AT_ONCE + 1)
        mean, variance = np.hstack([predict(self._vector, self._posterior, part) for part in parts])
        mean = mean * self._y_scale + self._y_centre
        return (mean, np.sqrt(variance) * self._y_scale) if return_std else mean

    def _standardised(self, x: Floats) -> Floats:
        return np.ascontiguousarray((x - self._x_centre) / self._x_scale)

    def _start(self, x: Floats) -> Parameters:
        features = x.shape[1]
        if np.ndim(self.pseudo_inputs) == 0:
            count = min(whole(self.pseudo_inputs, "pseudo_inputs"), len(x))
            pseudo_inputs = (
                x if count == len(x) else kmeans_plusplus(x, count, random_state=self.random_state)[0]
            )
        else:
            given = check_array(self.pseudo_inputs, dtype=np.float64, input_name="pseudo_inputs")
            if given.shape[1] != features:
                raise InputError(f"pseudo_inputs has {given.shape[1]} columns, and X has {features}")
            pseudo_inputs = self._standardised(given)

        if self.length_scale is None:  # About the distance between neighbouring pseudo-inputs.
            lengths = np.full(features, 2 * features**0.5 * len(pseudo_inputs) ** (-1 / features))
        elif np.shape(self.length_scale) in ((), (features,)):
            lengths = [
                positive(length, "length_scale") for length in np.ravel(self.length_scale)
            ] / self._x_scale
        else:
            raise InputError(f"length_scale must be one number, or one for each of the {features} features")
        return Parameters(
            self._variance("signal_variance", 1.0),
            self._variance("noise_variance", 0.1),
            lengths,
            pseudo_inputs,
        )

    def _variance(self, name: str, default: float) -> float:
        given = getattr(self, name)
        return default if given is None else positive(given, name) / self._y_scale**2
