"""Particle swarm optimisation (Kennedy and Eberhart, 1995), with Clerc and Kennedy's constriction."""

from collections.abc import Callable

import numpy as np

from tabsift.runtime.arrays import Floats

_CONSTRICTION = 0.72984
_ATTRACTION = 2.05


def maximise(
    score: Callable[[Floats], Floats], positions: Floats, n_iterations: int, rng: np.random.Generator
) -> Floats:
    """The best point that particles find in the unit cube, starting at rest from `positions`.

    `score` takes the whole swarm at once. Every particle is drawn to its own best point and to the swarm's.
    """
    velocities = np.zeros_like(positions)
    bests, best_scores = positions.copy(), score(positions)
    for _ in range(n_iterations):
        to_own, to_leader = _ATTRACTION * rng.random((2, *positions.shape))
        pull = to_own * (bests - positions) + to_leader * (bests[best_scores.argmax()] - positions)
        velocities = _CONSTRICTION * (velocities + pull)
        positions = np.clip(positions + velocities, 0.0, 1.0)
        scores = score(positions)
        improved = scores > best_scores
        bests[improved], best_scores[improved] = positions[improved], scores[improved]
    return bests[best_scores.argmax()]
