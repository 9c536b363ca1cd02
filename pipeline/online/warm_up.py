"""Loading the tracker's models and compiled code before a camera starts, so that no frame is skipped meanwhile."""

import gc
from dataclasses import replace

import numpy as np

from ...body.files.models import default_body
from ...body.raster import rasterize
from ...core.camera import DepthFrame, Intrinsics
from ...tracking.scene.alignment import redrawn_m
from ...tracking.scene.quality import QUALITY, evened_m
from ..settings import TrackSettings
from .observation import Observation
from .tracker import Tracker

_LENS = Intrinsics(250.0, 250.0, 159.5, 119.5, 320, 240)
_HEIGHT_M = 1.0
_BOARD_M = 2.0
_PERSON_M = 3.0
_WALL_M = 5.0


def warm_up(settings: TrackSettings) -> Observation:
    """Run every stage once, and return an observation of the person in full view.

    A spare tracker with these ``settings`` is shown a room, a person, that person behind a board, and a lost frame.
    """
    down = (np.arange(_LENS.rows, dtype=np.float32)[:, None] - _LENS.cy) / _LENS.fy
    room_m = np.repeat(_HEIGHT_M / down.clip(_HEIGHT_M / _WALL_M), _LENS.columns, axis=1)
    body, person_m = default_body("male").shaped(), room_m.copy()
    vertices_m = (body.vertices_m - (0, body.vertices_m[:, 1].min(), 0)) * (1, -1, -1) + (0, _HEIGHT_M, _PERSON_M)
    rasterize(vertices_m, body.model.faces, _LENS, person_m, np.full(room_m.shape, -1, np.int32))
    hidden_m = np.where(down > 0.05, np.minimum(person_m, _BOARD_M), person_m)
    tracker = Tracker(_LENS, replace(settings, person=None, between_s=None, area_m=None))
    images_m = [room_m, *[person_m] * 5, *[hidden_m] * 3, 0 * room_m]
    observations = [
        tracker.step(DepthFrame((1000 * image_m).astype(np.uint16), 0.001, index / 10))
        for index, image_m in enumerate(images_m)
    ]
    tracker.motion()
    redrawn_m(evened_m(person_m, _LENS, QUALITY.coarse_per_m), _LENS, np.eye(4))  # For a poor or a moving camera.
    gc.collect()  # Compiling leaves much garbage, and collecting it later would cost a frame.
    return observations[5]
