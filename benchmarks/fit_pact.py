"""Fits the weights of `pact`'s acceptance model to the answers that it meets on the tuning scenarios.

Needs the `peers` extra and HYPERPACT_CORPUS. The weights shape the play that they are fitted to, so a second
run with the new ones in place moves them a little again.
"""

import sys

import numpy as np
from pact_draws import FIELD, OUTSIDE, TUNING, TUNING_PAIRS, draws, play
from sklearn.linear_model import LogisticRegression

from hyperpact.agents.pact.acceptance import WEIGHTS, AcceptanceModel, ResponseHistory, time_features

ROUNDS = 180


def answers(draw, rng):
    """The features of opponents' answers, and whether they accepted. The late ones count most."""
    own = list(draw.scenario.parties).index(draw.own)
    history = ResponseHistory(draw.scenario.space, len(draw.seats))
    for turn in play(draw, "pact", rounds=ROUNDS).turns:
        if turn.seat == own:
            continue
        asked = turn.contract if turn.kind == "accept" else turn.refused
        share = 1 if turn.round > ROUNDS - 7 else 0.12 if turn.time > 7 / 8 else 0.012
        if asked is not None and history.backed[turn.seat] and rng.random() < share:
            opponent, row = (
                AcceptanceModel(history, turn.seat, turn.time),
                history.rows.get(asked.positions, 0),
            )
            features = opponent.features(opponent.scores(asked.point[None]), np.array([row]))
            features |= time_features(turn.time, turn.round == ROUNDS)
            yield [np.ravel(features[name])[0] for name in WEIGHTS], turn.kind == "accept"
        history.add(turn)


def main(count=200):
    count, rng = int(count), np.random.default_rng(0)
    drawn = [
        *draws(TUNING, 3 * count, 3, [f"negmas:{name}" for name in OUTSIDE]),
        *draws(TUNING, count // 2, 3, [*FIELD, "pact"]),
        *draws(TUNING_PAIRS, count // 2, 2, [*FIELD, "pact"]),
    ]
    features, accepted = zip(*(answer for draw in drawn for answer in answers(draw, rng)), strict=True)
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(features, accepted)
    for name, weight in zip(WEIGHTS, model.coef_[0], strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main(*sys.argv[1:])
