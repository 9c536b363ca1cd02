"""One frame in, one estimate of the person out. Live, replay and training all come through here."""

import numpy as np

from ..body.model import SEXES
from ..core.camera import DepthFrame
from ..core.errors import InputError
from ..core.language import _
from ..posture.model import load_model
from ..tracking.fit import PoseFit, PoseFitter
from ..tracking.network import Detection, view_stature_m
from ..tracking.person_tracker import PersonTracker
from ..tracking.room.background import SegmentedFrame, working_depth_m
from ..tracking.room.floor import Floor
from ..tracking.shape import ShapeEstimator
from .person_track import Estimate, PersonPixels, PersonTrack
from .settings import TrackSettings, body_model
from .site import Site


class Perception:
    """Passes each frame between the ``Site`` and the ``PersonTrack`` of whoever is followed."""

    def __init__(self, site: Site, settings: TrackSettings) -> None:
        self.site, self._model = site, load_model(settings.model)
        self.postures = tuple(self._model.answers.tolist())
        self._bodies = {sex: body_model(settings, sex) for sex in SEXES}
        self.shape = ShapeEstimator(self._bodies)
        """The frames of one recording share one body, which is nobody's until somebody has been scored."""
        self._tracker, self._anyone_scored = PersonTracker(site.network), False
        self._track = PersonTrack(self._tracker.evidence, self.shape.body, self._model)
        self.lost = False
        """Whether the last frame had no readings."""
        self.floor_overruled = False
        """Whether the last frame showed that those before it were given a wrong floor."""
        if settings.person is not None:
            self.choose_person(*settings.person, None)

    def choose_person(self, column: int, row: int, time_s: float | None) -> None:
        columns, rows = self.site.intrinsics.columns, self.site.intrinsics.rows
        if not (0 <= column < columns and 0 <= row < rows):
            raise InputError(
                _(
                    "The pixel ({column}, {row}) is outside the depth image, which is {columns}x{rows}.",
                    column=column,
                    row=row,
                    columns=columns,
                    rows=rows,
                )
            )
        self._tracker.choose(np.array([column, row]) // self.site.step, time_s)

    def step(self, frame: DepthFrame) -> Estimate | None:
        """Return the figure that is followed in this frame, who may yet turn out to be furniture."""
        site, time_s, self.floor_overruled = self.site, frame.time_s, False
        self.lost = not (frame.depth[:: 4 * site.step, :: 4 * site.step].any() or frame.depth.any())
        if self.lost:
            return None
        before, room = site.room, site.room_at(frame)
        if room is not before:
            self._tracker.new_room(time_s)
        segmented = room.segment(working_depth_m(frame, site.step), time_s, self._tracker.whereabouts_m(time_s))
        up, figure = room.floor.up, self._fitted(segmented, room.floor, time_s)
        self.floor_overruled = site.learn(frame, segmented, figure, confirmed=self._track.evidence.confirmed)
        if self.floor_overruled:
            if room.floor.up @ up < 0.5:
                self._tracker.new_room(time_s)
            self.shape = self.shape if site.stretch else ShapeEstimator(self._bodies)  # It stood on the wrong floor.
            self._track.fitter = PoseFitter(self.shape.body)
            return None
        return figure and self._track.estimate(PersonPixels(segmented, site.floor, figure[0]), figure[1], time_s)

    def _fitted(self, segmented: SegmentedFrame, floor: Floor, time_s: float) -> tuple[Detection, PoseFit] | None:
        detection = self._tracker.find(segmented, floor, time_s)
        if detection is None:
            return None
        if (evidence := self._tracker.evidence) is not self._track.evidence:
            self.shape = self.shape if self._anyone_scored else ShapeEstimator(self._bodies)
            self._track = PersonTrack(evidence, self.shape.body, self._model)
        if evidence.confirmed or not self._anyone_scored:
            self.shape.learn(detection)
        self._tracker.stature_m = view_stature_m(self.shape.body.stature_m)
        fit = self._track.fitter.step(self.shape.body, segmented, floor, detection, time_s)
        borne_out = self._tracker.weigh(detection, fit.comparison, time_s)
        self._anyone_scored |= evidence.confirmed
        return (detection, fit) if borne_out else None
