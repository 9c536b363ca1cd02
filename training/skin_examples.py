"""Turn rigged characters into the network's training examples."""

from dataclasses import replace

import numpy as np
from ergodepth.skin.features import Features, features_of
from ergodepth.skin.layout import layout_of
from skin_rigs import Rig, own_body, varied

POINTS = 768
"""Kept of each varied character."""


def example(rig: Rig, rng: np.random.Generator) -> tuple[Features, np.ndarray]:
    """Return the features of some points, and the (points, k) true weights of their nearest joints."""
    layout = layout_of(rig.vertices, rig.faces, rig.skeleton)
    truth = layout.surface.to_vertices.T @ rig.weights
    totals = truth.sum(axis=1)
    # Half by vertex, as the score counts; half by area, as the eye does.
    areas = layout.surface.areas * (totals > 0)
    rows = rng.choice(len(truth), POINTS, p=(totals.astype(float) / totals.sum(dtype=float) + areas / areas.sum()) / 2)
    features = features_of(layout, rows)
    targets = np.take_along_axis(truth[rows] / totals[rows, None], features.nearest, axis=1) * features.valid
    return replace(features, pairs=features.pairs.astype(np.float16)), targets.astype(np.float32)


def examples(rigs: list[Rig], count: int, bodies: int, seed: int) -> list[tuple[str, Features, np.ndarray]]:
    """Return each example's family, features and targets. A big family is mostly copies, so it counts for less."""
    rng = np.random.default_rng(seed)
    families = [rig.family for rig in rigs]
    chances = np.array([families.count(rig.family) ** -0.6 * min(1, len(rig.skeleton) / 25) for rig in rigs])
    chosen = [rigs[index] for index in rng.choice(len(rigs), count, p=chances / chances.sum())]
    chosen += [own_body(rng) for _ in range(bodies)]
    return [(rig.family, *example(varied(rig, rng), rng)) for rig in chosen]
