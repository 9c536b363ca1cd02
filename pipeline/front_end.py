"""The front end: one frame in, and an estimate of each tracklet out. Live, offline and training all use it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats
from ..core.camera import DepthFrame
from ..core.errors import InputError
from ..core.joints import Joint
from ..core.language import _
from ..posture.model import load_model
from ..tracking.checks.camera_setup import CameraSetup, Reference
from ..tracking.scene.floor import Floor
from ..tracking.scene.frame import SegmentedFrame
from ..tracking.tracks.association import TrackManager
from ..tracking.tracks.backtracking import Backtracker
from ..tracking.tracks.matching import Match
from ..tracking.tracks.reidentification import Identities
from ..tracking.tracks.tracklet import Tracklet
from .estimate import Estimate, PersonPixels, estimate_of
from .frame_log import FrameLog
from .people import People
from .settings import Bodies, TrackSettings


@dataclass(frozen=True)
class FrontEndParameters:
    tick_s: float = 1e-4
    """Time is counted in these from the first frame, so that a clock's origin and rounding change nothing. Chosen."""
    tick_rounding: float = 0.505
    """Added to a count of ticks before it is rounded down. Chosen off the half, where microseconds can fall."""
    longest_frame_s: float = 0.5
    """A frame counts for at most this as time in view. Chosen."""
    click_s: float = 1.0
    """Someone is looked for at a clicked pixel for this long. Chosen."""
    activity_s: float = 0.31
    """Offline, activity is measured against the oldest frame within this. Chosen."""


FRONT_END = FrontEndParameters()


class FrontEnd:
    """Runs the stages that every frame goes through: room, tracks, checks of the set-up, and each person's estimate.

    Args:
        setup: Of the camera.
        settings: The user's.
        live: If false, the last frames are kept, so that new tracklets can be followed backwards.
        origin_s: The time that counts as zero. By default it is that of the first frame.
    """

    def __init__(
        self, setup: CameraSetup, settings: TrackSettings, *, live: bool, origin_s: float | None = None
    ) -> None:
        self.setup, self.settings, self.model = setup, settings, load_model(settings.model)
        self._bodies = Bodies(settings)
        self.average_body = self._bodies["female"].shaped()
        """Stands in while nobody is tracked."""
        self.frames = FrameLog(self.model.answers.tolist())
        self.identities = Identities(waits_for_choice=settings.person is not None)
        self._tracks = TrackManager(setup.network, self._bodies, live=live)
        self._backtracker = None if live else Backtracker(setup.network)
        self._estimates: dict[Tracklet, Estimate] = {}
        """Of the last frame that was examined."""
        self._counted: set[Tracklet] = set()
        """The tracklets of active tracks that have been within the settings' area."""
        self._click: tuple[Floats, float] | None = None
        """A pixel at the working resolution, and until when to look for someone there."""
        self._origin_s = origin_s
        self.time_s = -FRONT_END.tick_s
        """Of the last frame, since the origin."""
        self.frame_s = 0.0
        """How long the last frame lasted."""
        self.frame_lost = False
        """Whether the last frame had no readings, or live skipped it."""
        self.floor_overruled = False
        """Whether the last frame showed that those before it were tracked over a wrong floor."""
        if settings.person is not None:
            self.choose_person(*settings.person, patience_s=np.inf)

    @property
    def people_m(self) -> list[Floats]:
        """The (3,) centres at which confirmed tracklets were last seen. If any are convincing, only those count."""
        confirmed = [each for each in self._counted if each.track.is_confirmed_or_lost]
        return [each.last_m for each in [each for each in confirmed if each.track.is_convincing] or confirmed]

    def people(self) -> People:
        """Return everyone so far."""
        overflowed, forgot_someone = self._tracks.overflowed, self.identities.forgot_someone
        return People(
            self.settings,
            self._bodies,
            self.frames,
            self.identities,
            self.setup.faults,
            overflowed,
            forgot_someone,
            tuple(self.setup.remarks.values()),
        )

    def choose_person(self, column: int, row: int, patience_s: float = FRONT_END.click_s) -> None:
        """Make the main worker whoever is seen at this ``column`` and ``row`` of the depth within ``patience_s``."""
        columns, rows = self.setup.intrinsics.columns, self.setup.intrinsics.rows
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
        self._click = np.array([column, row]) // self.setup.stride_px, self.time_s + patience_s

    def skip(self, time_s: float, *, lost: bool) -> None:
        """Count the frame at ``time_s`` without examining it. It is ``lost`` unless the settings leave it out."""
        self._advance(time_s, lost)
        self.frames.append(time_s, lost=lost, setup=self.setup)

    def step(self, frame: DepthFrame) -> dict[Tracklet, tuple[Estimate, PersonPixels]]:
        """Return the estimate and the pixels of each tracklet in a ``frame``. Some may yet turn out to be furniture."""
        setup, wanted = self.setup, self.settings.covers_time(frame.time_s)
        if not (wanted and _has_readings(frame)):
            self.skip(frame.time_s, lost=wanted)
            return {}
        self._advance(frame.time_s, lost=False)
        matches = [*filter(self._in_area, self._matches(replace(frame, time_s=self.time_s)))]
        self.frames.append(frame.time_s, lost=False, setup=setup)
        earlier = self._backtracker.oldest_frame(self.time_s, FRONT_END.activity_s) if self._backtracker else None
        found = {
            each.tracklet: estimate_of(each, setup.floor, self.model, earlier, self._estimates.get(each.tracklet))
            for each in matches
        }
        self._estimates = {tracklet: estimate for tracklet, (estimate, _pixels) in found.items()}
        self._counted = {each for each in self._counted if each.track.is_active} | found.keys()
        return found

    def estimates_before(self, tracklet: Tracklet) -> Iterator[Estimate]:
        """Yield the estimates from just before a ``tracklet`` started, latest first. Only the first call gives any."""
        assert self._backtracker is not None and self.setup.room is not None
        for match in filter(self._in_area, self._backtracker.matches_before(tracklet, self.setup.room.floor)):
            yield estimate_of(match, self.setup.floor, self.model)[0]

    def _advance(self, time_s: float, lost: bool) -> None:
        p, last_s = FRONT_END, self.time_s
        self._origin_s = time_s if self._origin_s is None else self._origin_s
        ticks = math.floor((time_s - self._origin_s) / p.tick_s + p.tick_rounding)
        self.time_s = max(ticks * p.tick_s, last_s + p.tick_s)
        self.frame_s, self.frame_lost, self.floor_overruled = min(self.time_s - last_s, p.longest_frame_s), lost, False

    def _matches(self, frame: DepthFrame) -> list[Match]:
        setup, tracks, time_s = self.setup, self._tracks, frame.time_s
        before, people_m = setup.room, tracks.predicted_centres_m(time_s)
        room, depth_m = setup.room_at(frame, people_m)
        if room is not before:
            tracks.enter_new_room(time_s, setup.last_from_this)
            people_m = tracks.predicted_centres_m(time_s)
            if self._backtracker:
                self._backtracker.forget_frames()
        segmented = replace(room.segment(depth_m, time_s, people_m), **vars(setup.meter.quality))
        tracks.step(segmented, room.floor, time_s)
        self._answer_click(segmented, room.floor)
        matches = tracks.matches
        self.floor_overruled = setup.check(frame, segmented, _reference(matches))
        if self.floor_overruled:
            return []
        if self._backtracker:
            self._backtracker.remember(segmented, matches, time_s)
        return matches

    def _answer_click(self, segmented: SegmentedFrame, floor: Floor) -> None:
        if self._click:
            pixel, until_s = self._click
            if chosen := self._tracks.choose(segmented, floor, pixel, self.time_s):
                self.identities.choose(chosen.tracklet)
            if chosen or self.time_s > until_s:
                self._click = None

    def _in_area(self, match: Match) -> bool:
        return not self.settings.area_m or self.settings.covers_place(
            self.setup.floor.to_world(match.fit.keypoints_m[Joint.PELVIS])
        )


def _has_readings(frame: DepthFrame) -> bool:
    """Return whether a frame has any reading. Its middle row nearly always settles that."""
    return bool(np.count_nonzero(frame.depth[len(frame.depth) // 2]) or frame.depth.any())


def _reference(matches: list[Match]) -> Reference | None:
    """Return the match with the least error, preferring confirmed tracks."""
    best = max(
        matches, key=lambda each: (each.track.is_confirmed_or_lost, -each.detection.typical_error_m), default=None
    )
    return Reference(best.segmented, best.detection, best.fit, best.track.is_confirmed_or_lost) if best else None
