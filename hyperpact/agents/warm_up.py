"""Importing this loads the strategies' kernels, which no deadline counts, and which forked sessions inherit.

A kernel cannot be called while its own module is being imported: the compiler's thread would wait for that.
"""

import numpy as np

from hyperpact.agents.opponent_models.forecast import Forecaster, truncated_means
from hyperpact.agents.opponent_models.issue_weights import learn_weights

truncated_means(*Forecaster().fit(np.arange(3.0), np.zeros(3)).predict(np.ones(1)))
learn_weights(np.ones((1, 1)), np.ones(1), np.ones(1), 1.0)
