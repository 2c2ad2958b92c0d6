import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal, truncnorm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.utils.estimator_checks import check_estimator

from hyperpact import InputError, SPGPRegressor
from hyperpact.agents.opponent_models.forecast import Forecaster, truncated_means
from hyperpact.gp.pseudo_inputs import Parameters, condition


def waves(count, features, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-3, 3, (count, features))
    return x, np.sin(x).sum(axis=1) + rng.normal(0, 0.1, count)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_the_estimator_checks():
    check_estimator(SPGPRegressor())


@pytest.mark.parametrize("features", [1, 3])
def test_loss_and_gradient_match_the_dense_formula_and_finite_differences(features):
    x, y = waves(40, features, seed=features)
    z = np.linspace(-2, 2, 5 * features).reshape(5, features)
    parameters = Parameters(1.3, 0.2, np.linspace(0.8, 1.6, features), z)
    k = parameters.signal * RBF(parameters.lengths)
    covariance = k(x, z) @ np.linalg.solve(k(z), k(z, x))
    np.fill_diagonal(covariance, parameters.signal + parameters.noise)

    posterior = condition(parameters.vector(), x, y)

    assert -posterior.loss == pytest.approx(multivariate_normal(cov=covariance).logpdf(y))
    differences = approx_fprime(parameters.vector(), lambda vector: condition(vector, x, y).loss, 1e-7)
    assert posterior.gradient == pytest.approx(differences, abs=1e-4)


def test_equals_the_exact_process_when_the_pseudo_inputs_are_the_data():
    x, y = waves(30, 2, seed=0)
    settings = {"length_scale": [1.0, 2.0], "signal_variance": 1.5, "noise_variance": 0.05}
    sparse = SPGPRegressor(x, max_iter=0, normalize_y=False, **settings).fit(x, y)
    exact = GaussianProcessRegressor(1.5 * RBF([1.0, 2.0]) + WhiteKernel(0.05), optimizer=None).fit(x, y)
    new, _ = waves(50, 2, seed=1)

    assert np.allclose(sparse.predict(new, return_std=True), exact.predict(new, return_std=True), atol=1e-4)
    assert sparse.log_marginal_likelihood_value_ == pytest.approx(
        exact.log_marginal_likelihood_value_, abs=1e-4
    )


def test_learns_the_noise_and_ignores_an_idle_feature_in_any_units():
    x, y = waves(600, 1, seed=0)
    x = np.column_stack((1e6 + 1e3 * x, np.random.default_rng(1).random(600)))
    fitted = SPGPRegressor(16).fit(x[:400], 50 * y[:400] + 1000)

    assert fitted.noise_variance_**0.5 == pytest.approx(5, rel=0.2)
    assert fitted.length_scale_[1] > 3
    assert np.std(fitted.predict(x[400:]) - 50 * y[400:]) < 5.6


@pytest.mark.parametrize(
    "settings",
    [
        {"pseudo_inputs": 0},
        {"pseudo_inputs": np.zeros((3, 5))},
        {"length_scale": [1, 2, 3]},
        {"noise_variance": -1},
        {"max_iter": 1.5},
    ],
)
def test_names_a_bad_setting(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        SPGPRegressor(**settings).fit(*waves(10, 2, seed=0))


def test_a_forecast_follows_a_concession_and_widens_with_distance():
    times = np.linspace(0, 0.5, 50)
    offered = 0.2 + 0.6 * times + np.random.default_rng(0).normal(0, 0.02, 50)

    means, deviations = Forecaster().fit(times, offered).predict(np.array([0.5, 1.0]))

    assert means == pytest.approx([0.5, 0.8], abs=0.04)
    assert 0.01 < deviations[0] < deviations[1] < 0.06


@pytest.mark.filterwarnings("ignore:invalid value")  # From SciPy's skewness, which is not used.
def test_truncated_means_match_scipy():
    means, deviations = (grid.ravel() for grid in np.meshgrid([-2, -0.05, 0.3, 0.9, 1.2, 4], [0.003, 0.1, 3]))
    expected = truncnorm.mean(-means / deviations, (1 - means) / deviations, means, deviations)
    assert truncated_means(means, deviations) == pytest.approx(expected, abs=2e-4)
