"""The offline smoother. Estimates wait until the frames after them are known, and are then solved a batch at a time."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...tracking.tracks.tracklet import Tracklet
from ..estimate import Estimate
from ..front_end import FRONT_END, FrontEnd
from .solve import solve_tracklet


@dataclass(frozen=True)
class SmootherParameters:
    batch_s: float = 30.0
    """This much is smoothed at a time, so that memory stays flat. Chosen."""
    context_s: float = 3.0
    """A batch is smoothed together with this much on each side. Chosen."""


SMOOTHER = SmootherParameters()


class Smoother:
    """A fixed-lag smoother, which writes each tracklet's poses to its log.

    Args:
        front_end: Gives the estimates, and has the frames' times, the floor and who is who.
    """

    def __init__(self, front_end: FrontEnd) -> None:
        self._front_end = front_end
        self._waiting: dict[Tracklet, list[Estimate]] = {}
        self._time_s: list[float] = []
        """Of the frames that wait, or are still needed as context."""
        self._first_frame = 0
        """The number of the first of those frames."""
        self._done_s = -np.inf
        """Frames before this time have their records."""
        self._floor, self._placement = front_end.setup.floor, 0

    def add_frame(self, estimates: Mapping[Tracklet, Estimate]) -> None:
        """Take in the ``estimates`` of the frame that the front end has just had."""
        front_end = self._front_end
        if front_end.setup.moves != self._placement:
            self.flush()
        self._floor, self._placement = front_end.setup.floor, front_end.setup.moves
        self._time_s.append(front_end.time_s)
        for tracklet, estimate in estimates.items():
            waiting = self._waiting.setdefault(tracklet, [])
            waiting.append(estimate)
            if tracklet.track.is_confirmed_or_lost:
                waiting[:0] = [*front_end.estimates_before(tracklet)][::-1]
        if front_end.time_s - self._time_s[0] > SMOOTHER.batch_s + SMOOTHER.context_s:
            self.flush(front_end.time_s - SMOOTHER.context_s)

    def flush(self, until_s: float = np.inf) -> None:
        """Smooth what waits, and record the poses of the frames before ``until_s``."""
        front_end, time_s = self._front_end, np.array(self._time_s)
        lasts_s = np.diff(time_s, append=front_end.time_s + front_end.frame_s).clip(0, FRONT_END.longest_frame_s)
        for tracklet in sorted(self._waiting, key=lambda tracklet: tracklet.first_s):
            kept = [each for each in self._waiting[tracklet] if tracklet.track.keeps_frame(had_moved=each.had_moved)]
            if not kept or kept[0].time_s >= until_s:
                continue
            rest_m = front_end.identities.assign(tracklet).body.joints_m
            clearness = {each.time_s: each.clearness for each in kept}
            for index, pose in solve_tracklet(time_s, kept, rest_m, front_end.model, self._floor).items():
                if self._done_s <= time_s[index] < until_s:
                    tracklet.poses.add(self._first_frame + index, time_s[index], pose, rest_m, self._floor, live=False)
                    tracklet.add_clear_time(clearness.get(time_s[index], 0.0) * lasts_s[index])
        self._done_s = min(until_s, front_end.time_s)
        self._drop_before(until_s - SMOOTHER.context_s)

    def _drop_before(self, time_s: float) -> None:
        kept = {key: [each for each in waiting if each.time_s >= time_s] for key, waiting in self._waiting.items()}
        self._waiting = {tracklet: waiting for tracklet, waiting in kept.items() if waiting}
        dropped = int(np.searchsorted(self._time_s, time_s))
        self._time_s, self._first_frame = self._time_s[dropped:], self._first_frame + dropped
