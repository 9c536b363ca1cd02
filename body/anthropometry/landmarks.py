"""Landmarks for a mesh that has none, such as a user's SMPL model."""

import numpy as np

from ..files.models import default_body
from ..mesh_measures import area_vectors_m2
from ..model import BodyModel


def landmarks_of(model: BodyModel) -> dict[str, int]:
    """Return the model's own landmarks, or else its vertices nearest to ours once the two skeletons coincide."""
    if model.landmarks:
        return model.landmarks
    ours, theirs = default_body(model.sex).shaped(), model.shaped()
    scale = theirs.stature_m / ours.stature_m
    moved_m = scale * ours.vertices_m + ours.model.weights @ (theirs.joints_m - scale * ours.joints_m)
    our_outward = area_vectors_m2(ours.vertices_m, ours.model.faces)
    their_outward = area_vectors_m2(theirs.vertices_m, model.faces)
    landmarks = {}
    for name, vertex in ours.model.landmarks.items():
        facing_away = their_outward @ our_outward[vertex] <= 0
        landmarks[name] = int(np.argmin(np.linalg.norm(theirs.vertices_m - moved_m[vertex], axis=1) + facing_away))
    return landmarks | {"crown": int(theirs.vertices_m[:, 1].argmax())}
