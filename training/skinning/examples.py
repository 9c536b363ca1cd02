"""Turn rigged characters into the network's training examples."""

from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from ergodepth.avatar.features import SkinFeatures, features_of
from ergodepth.avatar.geometry import rig_geometry
from ergodepth.core.files import written_whole
from training.skinning.rigs import Rig, own_body, varied

POINTS = 1024
"""Kept of each varied character."""
OWN_BODY_SHARE = 0.12


def example(rig: Rig, rng: np.random.Generator) -> tuple[SkinFeatures, np.ndarray]:
    """Return the features of some points, and the (points, k) true weights of their nearest joints."""
    geometry = rig_geometry(rig.vertices, rig.faces, rig.skeleton)
    truth = geometry.surface.to_vertices.T @ rig.weights
    totals = truth.sum(axis=1)
    # Half by vertex, as the score counts; half by area, as the eye does.
    areas = geometry.surface.areas * (totals > 0)
    rows = rng.choice(len(truth), POINTS, p=(totals.astype(float) / totals.sum(dtype=float) + areas / areas.sum()) / 2)
    features = features_of(geometry, rows)
    targets = np.take_along_axis(truth[rows] / totals[rows, None], features.nearest, axis=1) * features.valid
    return replace(features, pairs=features.pairs.astype(np.float16)), targets.astype(np.float32)


def examples(rigs: list[Rig], count: int, seed: int, folder: Path) -> list[tuple[str, SkinFeatures, np.ndarray]]:
    """Return each example's family, features and targets. Those already in ``folder`` are not made again."""
    families = [rig.family for rig in rigs]
    # A big family is mostly copies, so each of its members counts for less.
    chances = np.array([families.count(rig.family) ** -0.6 * min(1, len(rig.skeleton) / 25) for rig in rigs])
    folder.mkdir(parents=True, exist_ok=True)
    made = []
    for index in range(count):
        path = folder / f"example-{seed}-{index}.npz"
        if not path.exists():
            rng = np.random.default_rng([seed, index])
            is_own = rng.random() < OWN_BODY_SHARE
            rig = own_body(rng) if is_own else rigs[rng.choice(len(rigs), p=chances / chances.sum())]
            features, targets = example(varied(rig, rng), rng)
            with written_whole(path, overwrite=False) as scratch:
                np.savez(scratch, family=rig.family, targets=targets, **vars(features))
        with np.load(path) as saved:
            features = SkinFeatures(**{field.name: saved[field.name] for field in fields(SkinFeatures)})
            made.append((str(saved["family"]), features, saved["targets"]))
    return made
