"""One frame in, an estimate of each figure out. Live, replay and training all come through here."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats
from ..core.camera import DepthFrame
from ..core.errors import InputError
from ..core.joints import Joint
from ..core.language import _
from ..core.spill import Shelf
from ..posture.model import load_model
from ..tracking.checks.camera_setup import Site
from ..tracking.scene.background import SegmentedFrame, working_depth_m
from ..tracking.tracks.association import Crowd
from ..tracking.tracks.reidentification import Roster, Track
from ..tracking.tracks.track import Sighting
from ..tracking.tracks.tracklet import Trail
from .estimate import Estimate, PersonPixels, estimate_of
from .frame_log import History, Timeline
from .people import People
from .settings import Bodies, TrackSettings

_TICK_S = 1e-4
"""Time is counted in these from the first frame, so that a clock's origin and rounding change nothing."""
_CLICK_S = 1.0
"""How long a click is tried for."""
_RECALLED_S, _RECALLED_FRAMES = 1.5, 45
_STIR_S = 0.31
_LONGEST_FRAME_S = 0.5


class Perception:
    """Passes each frame between the ``Site`` and the ``Crowd``. With ``hindsight``, it keeps the last few."""

    def __init__(self, site: Site, settings: TrackSettings, *, hindsight: bool, origin_s: float | None = None) -> None:
        self.site, self.settings, self.model = site, settings, load_model(settings.model)
        self._bodies = bodies = Bodies(settings)
        self.average_body = bodies["female"].shaped()
        self.timeline = Timeline(self.model.answers.tolist())
        self.roster = Roster(waits_for_choice=settings.person is not None)
        self._crowd = Crowd(site.network, bodies, may_rest=not hindsight)
        self._tracks: dict[Trail, Track] = {}
        self._shelf = Shelf()
        self._last: dict[Track, Estimate] = {}
        self._first: dict[Trail, Sighting] = {}
        self._recalled: deque[tuple[float, SegmentedFrame, list[Floats]]] = deque(maxlen=_RECALLED_FRAMES * hindsight)
        self._wanted: tuple[Floats, float] | None = None
        self._origin_s = origin_s
        self.time_s, self.frame_s = -_TICK_S, 0.0
        """Of the last frame, since the first; and how long it lasted."""
        self.lost = False
        """Whether the last frame had no readings."""
        self.floor_overruled = False
        """Whether the last frame showed that those before it were given a wrong floor."""
        if settings.person is not None:
            self.choose_person(*settings.person, patience_s=np.inf)

    @property
    def people_m(self) -> list[Floats]:
        """Where those who are being followed were last seen. Beside someone plain, a doubtful figure is left out."""
        followed = [trail for trail in self._tracks if trail.evidence.confirmed and not trail.evidence.ended]
        return [trail.last_m for trail in [trail for trail in followed if trail.evidence.plain] or followed]

    def people(self) -> People:
        """Return everyone so far."""
        return People(self.settings, self._bodies, self.timeline, self.roster, self.site.faults, self._crowd.overflowed)

    def choose_person(self, column: int, row: int, patience_s: float = _CLICK_S) -> None:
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
        self._wanted = np.array([column, row]) // self.site.step, self.time_s + patience_s

    def skip(self, time_s: float, *, lost: bool) -> None:
        """Count a frame without looking at it."""
        self._advance(time_s)
        self.lost = lost
        self.timeline.append(time_s, lost=lost, stretch=self.site.stretch, floor=self.site.floor)

    def step(self, frame: DepthFrame) -> dict[Track, tuple[Estimate, PersonPixels]]:
        """Return the figures of a frame, who may yet turn out to be furniture."""
        site, wanted = self.site, self.settings.covers_time(frame.time_s)
        if not (wanted and (frame.depth[:: 4 * site.step, :: 4 * site.step].any() or frame.depth.any())):
            self.skip(frame.time_s, lost=wanted)
            return {}
        self._advance(frame.time_s)
        self.lost, sightings = False, self._sightings(DepthFrame(frame.depth, frame.depth_unit_m, self.time_s))
        self.timeline.append(frame.time_s, lost=False, stretch=site.stretch, floor=site.floor)
        earlier = next((each for time_s, each, _ in self._recalled if 0 < self.time_s - time_s < _STIR_S), None)
        tracks = {self._track_of(each.trail): each for each in sightings if self._in_area(each)}
        seen = {
            track: estimate_of(each, site.floor, self.model, earlier, self._last.get(track))
            for track, each in tracks.items()
        }
        self._last = {track: estimate for track, (estimate, _pixels) in seen.items()}
        return seen

    def before(self, track: Track) -> Iterator[Estimate]:
        """Yield, once and backwards, the estimates of the frames just before a track was taken up."""
        if first := self._first.pop(track.trail, None):
            earlier = [each for each in reversed(self._recalled) if 0 < first.time_s - each[0] < _RECALLED_S]
            assert self.site.room is not None
            for sighting in filter(self._in_area, self._crowd.before(first, self.site.room.floor, earlier)):
                yield estimate_of(sighting, self.site.floor, self.model)[0]

    def _advance(self, time_s: float) -> None:
        self._origin_s = time_s if self._origin_s is None else self._origin_s
        # Half a tick exactly would be a whole number of microseconds, as cameras' times are.
        ticks = math.floor((time_s - self._origin_s) / _TICK_S + 0.505)
        last_s, self.time_s = self.time_s, max(ticks * _TICK_S, self.time_s + _TICK_S)
        self.frame_s, self.floor_overruled = min(self.time_s - last_s, _LONGEST_FRAME_S), False

    def _sightings(self, frame: DepthFrame) -> list[Sighting]:
        site, crowd, time_s = self.site, self._crowd, frame.time_s
        before, room = site.room, site.room_at(frame)
        if room is not before:
            self._start_again()
        segmented = room.segment(working_depth_m(frame, site.step), time_s, crowd.centres_m(time_s))
        up, sightings = room.floor.up, crowd.step(segmented, room.floor, time_s)
        if self._wanted:
            pixel, until_s = self._wanted
            if chosen := crowd.at_pixel(segmented, room.floor, pixel, sightings, time_s):
                sightings += [chosen] * (chosen not in sightings)
                self.roster.choose(self._track_of(chosen.trail))
            self._wanted = None if chosen or time_s > until_s else self._wanted
        self.floor_overruled = site.learn(frame, segmented, sightings)
        if self.floor_overruled:
            if room.floor.up @ up < 0.5:
                self._start_again()
            for sighting in sightings:  # They stood on the wrong floor.
                sighting.trail.forget_build()
            return []
        if self._recalled.maxlen:
            self._recall(segmented, sightings)
        return sightings

    def _start_again(self) -> None:
        self._crowd.new_room(self.time_s)
        self._recalled.clear()

    def _recall(self, segmented: SegmentedFrame, sightings: list[Sighting]) -> None:
        self._first = {trail: each for trail, each in self._first.items() if self.time_s - each.time_s < _RECALLED_S}
        self._first |= {each.trail: each for each in sightings if each.trail.first_s == each.time_s}
        people_m = [each.fit.keypoints_m for each in sightings if each.trail.evidence.confirmed]
        self._recalled.append((self.time_s, segmented, people_m))

    def _in_area(self, sighting: Sighting) -> bool:
        return self.settings.covers_place(self.site.floor.to_world(sighting.fit.keypoints_m[Joint.PELVIS]))

    def _track_of(self, trail: Trail) -> Track:
        if trail not in self._tracks:
            self._tracks = {old: track for old, track in self._tracks.items() if not old.evidence.ended}
            self._tracks[trail] = Track(trail, History(self._shelf))
        return self._tracks[trail]
