"""A live session: capture, recording and analysis, each on its own thread so that none waits for the next."""

import threading
import time
from collections import deque
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...capture.files.formats import RECORDER_SUFFIX
from ...capture.files.recorder import Recorder
from ...capture.source import FrameSource
from ...core.camera import DepthFrame
from ...core.errors import InputError
from ...core.language import _
from ...core.motion import Motion
from .camera_advice import PlacementCheck, check_placement

if TYPE_CHECKING:
    from ..people import People
    from ..settings import TrackSettings
    from .observation import Observation
    from .tracker import Tracker

RECORDINGS = Path("recordings")
"""Where a session's files go by default."""
DISCONNECTED = _("The camera is disconnected. Capture resumes when it is back.")


@dataclass(frozen=True)
class SessionParameters:
    poll_s: float = 0.1
    """Capture waits this long for a frame before it checks whether to stop. Chosen."""
    close_s: float = 5.0
    """Closing waits this long for a camera that does not answer. Chosen."""
    settling_s: float = 1.0
    """For this long no frame is skipped, since finding the floor and the person makes the first ones slow. Chosen."""
    rate_window_s: float = 2.0
    """The frame rate is measured over this long. Chosen."""
    rate_frames: int = 256
    """The frame rate is measured over at most this many frames. Chosen."""
    longest_latency_ms: int = 2000
    """A longer latency is counted as this. Chosen."""


SESSION = SessionParameters()


def dated_name() -> str:
    """Return the local date and time as a file's stem."""
    return time.strftime("%Y-%m-%d_%H-%M-%S")


@dataclass(frozen=True, eq=False)
class LiveView:
    """The newest analysed frame."""

    index: int
    """Among all the frames that were captured."""
    frame: DepthFrame
    observation: "Observation"
    latency_s: float
    """From the frame's arrival until its pose was ready."""


class LiveSession:
    """Use as a context manager, which starts the threads and closes the source. Methods are safe from any thread.

    After the first second, analysis takes the newest frame and counts those it passes over. The recorder gets all.

    Args:
        source: The camera, or a recording that is played.
        tracker: Analyses the frames. With None, the session only records.
        seconds: The session ends after this long. With None, it goes on until it is stopped or the source ends.
    """

    def __init__(self, source: FrameSource, tracker: "Tracker | None", *, seconds: float | None = None) -> None:
        self.source = source
        self.intrinsics = source.intrinsics
        self.captured = self.analysed = self.skipped = 0
        self.recorders: list[Recorder] = []
        """Every recording of this session, finished or not."""
        self.error: Exception | None = None
        """What ended capture or analysis early. What came before it is kept."""
        self._tracker, self._seconds = tracker, seconds
        self._recorder: Recorder | None = None
        self._view: LiveView | None = None
        self._last_second: deque[Observation] = deque(maxlen=max(round(source.fps), 1))
        self._waiting: deque[tuple[DepthFrame, float]] = deque()
        """Frames, and when they arrived."""
        self._passed_over_s: list[float] = []
        self._done_at_s: deque[float] = deque(maxlen=SESSION.rate_frames)
        self._latency_counts = np.zeros(SESSION.longest_latency_ms + 1, dtype=np.int64)
        self._arrival = threading.Condition()
        self._tracking = threading.Lock()
        self._stopping, self._finished = threading.Event(), threading.Event()
        self._capturing = True
        self._capture_thread = threading.Thread(target=self._capture, name="capture", daemon=True)
        self._analysis_thread = threading.Thread(target=self._analyse, name="analysis", daemon=True)

    @classmethod
    def tracking(
        cls, source: FrameSource, settings: "TrackSettings | None" = None, *, seconds: float | None = None
    ) -> "LiveSession":
        """Return a session that analyses ``source``, with its models and compiled code already loaded.

        Args:
            source: The camera, or a recording that is played.
            settings: How to track. The session is always causal.
            seconds: The session ends after this long.
        """
        from ..settings import TrackSettings
        from .tracker import Tracker
        from .warm_up import warm_up

        settings = replace(settings or TrackSettings(), causal=True)
        warm_up(settings)
        return cls(source, Tracker(source.intrinsics, settings, source.background_m, source.gravity), seconds=seconds)

    def __enter__(self) -> "LiveSession":
        self._analysis_thread.start()
        self._capture_thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._capture_thread.join(SESSION.close_s)
        self.source.stuck |= self._capture_thread.is_alive()
        self._end_capture()
        self.stop_recording()
        self._analysis_thread.join()

    def stop(self) -> None:
        """Ask the session to end. Returns at once."""
        self._stopping.set()

    def wait(self, timeout_s: float | None = None) -> bool:
        """Return whether the session has ended, waiting up to ``timeout_s`` for that."""
        return self._finished.wait(timeout_s) or self._stopping.is_set()

    def latest(self) -> LiveView | None:
        """Return the newest analysed frame; None before the first."""
        return self._view

    def placement(self) -> tuple[PlacementCheck, ...]:
        """Judge where the camera stands, over about the last second."""
        return check_placement(self._last_second.copy(), self.intrinsics)

    def motion(self, last_s: float | None = None) -> Motion | None:
        """Return the motion so far, or its last ``last_s`` seconds; None before the first frame. Analysis waits."""
        with self._tracking:
            return self._tracker.motion(last_s) if self._tracker and self.analysed else None

    def people(self) -> "People | None":
        """Return everyone in a session that has ended or is ``paused``; None if no frame was analysed."""
        return self._tracker.people() if self._tracker and self.analysed else None

    def paused(self) -> AbstractContextManager[object]:
        """Return a context within which analysis waits. Capture and recording go on."""
        return self._tracking

    def relearn_background(self) -> None:
        """Forget the background, as after the room has changed."""
        with self._tracking:
            if self._tracker:
                self._tracker.relearn_background()

    def choose_person(self, column: int, row: int) -> None:
        """Make whoever is at this ``column`` and ``row`` of the depth image the main worker."""
        with self._tracking:
            if self._tracker:
                self._tracker.choose_person(column, row)

    def start_recording(self, path: Path | None = None, *, overwrite: bool = False) -> Path:
        """Record from the next frame on, and return the file. To have the very first frame, call it before entering.

        Args:
            path: The file to write. By default it is in ``recordings/``, and named by date and time.
            overwrite: Whether a file that is already there may be replaced.
        """
        if self.recording_path is not None:
            raise InputError(_("Already recording to {path}.", path=self.recording_path))
        self.stop_recording()
        path = path or RECORDINGS / f"{dated_name()}{RECORDER_SUFFIX}"
        self._recorder = Recorder(path, self.source, overwrite=overwrite, from_zero=self.captured > 0)
        self.recorders.append(self._recorder)
        return path

    def stop_recording(self) -> None:
        """Finish the file that is being written, if any."""
        with self._arrival:
            recorder, self._recorder = self._recorder, None
        if recorder is not None:
            recorder.close()

    @property
    def recording_path(self) -> Path | None:
        """The file being written now."""
        recorder = self._recorder
        return None if recorder is None or recorder.failed else recorder.path

    @property
    def whole_recording(self) -> Path | None:
        """The file that holds every frame of the session, if one does."""
        if (recorder := self._recorder) and not recorder.from_zero and not recorder.problem:
            return recorder.path
        return next((each.path for each in self.recorders if each.written == self.captured and not each.problem), None)

    @property
    def rate_fps(self) -> float:
        """Frames handled each second, lately."""
        since_s = time.monotonic() - SESSION.rate_window_s
        recent_s = [at_s for at_s in self._done_at_s.copy() if at_s > since_s]
        return (len(recent_s) - 1) / (recent_s[-1] - recent_s[0] + 1e-9) if len(recent_s) > 1 else 0.0

    def latency_s(self, share: float = 0.95) -> float:
        """Return the time within which this ``share`` of all poses were ready, rounded up to a millisecond."""
        counts = np.cumsum(self._latency_counts)
        return float(np.searchsorted(counts, share * counts[-1])) / 1000

    @property
    def status(self) -> str:
        """What the user should know now, in a sentence; empty while all is well."""
        if self.error is not None:
            return _("Stopped: {error}", error=self.error)
        if not self.source.connected:
            return DISCONNECTED
        if self.recorders and (problem := self.recorders[-1].problem):
            return problem
        return _("The recording has ended.") if self.source.ended else ""

    @property
    def notes(self) -> tuple[str, ...]:
        """What the session's result should state."""
        notes = [*self.source.notes]
        if missed := self.source.missed:
            notes.append(
                _(
                    "Frames lost on the way from the camera: {count}. Try a shorter cable, or another port.",
                    count=missed,
                )
            )
        if self.skipped:
            notes.append(
                _("Live analysis skipped {skipped} of {captured} frames.", skipped=self.skipped, captured=self.captured)
            )
        return (*notes, *(recorder.problem for recorder in self.recorders if recorder.problem))

    def _capture(self) -> None:
        end_s = None
        try:
            while not (self._stopping.is_set() or self.source.ended):
                if (frame := self.source.read(SESSION.poll_s)) is not None:
                    if end_s is None:
                        end_s = frame.time_s + (self._seconds or np.inf) - 1e-6
                        deadline_s = time.monotonic() + (self._seconds or np.inf)
                    if frame.time_s >= end_s:
                        break
                    self._hand_over(frame)
                elif end_s is not None and not self.source.connected and time.monotonic() > deadline_s:
                    break
        except Exception as error:  # Kept for the owner, who first saves what there is.
            self.error = self.error or error
        finally:
            self._end_capture()
            self.source.close()

    def _hand_over(self, frame: DepthFrame) -> None:
        """Give a frame to the recorder, and queue it for analysis in place of any that still wait."""
        with self._arrival:
            if self._recorder is not None:
                self._recorder.put(frame)
            self.captured += 1
            if self._tracker is None:
                self._done_at_s.append(time.monotonic())
                return
            while self._waiting and self.captured > round(SESSION.settling_s * self.source.fps):
                self._passed_over_s.append(self._waiting.popleft()[0].time_s)
            self._waiting.append((frame, time.monotonic()))
            self._arrival.notify()

    def _end_capture(self) -> None:
        with self._arrival:
            self._capturing = False
            self._arrival.notify()

    def _analyse(self) -> None:
        try:
            while (waiting := self._take()) is not None:
                self._step(*waiting)
        except Exception as error:
            self.error = self.error or error
        # A recording goes on even if analysis has failed.
        with self._arrival:
            self._arrival.wait_for(lambda: not self._capturing or self.recording_path is None)
        self._finished.set()

    def _take(self) -> tuple[DepthFrame, float, list[float]] | None:
        """Wait for a frame. Return it, when it arrived, and the times of those passed over; None at the end."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._waiting or not self._capturing)
            passed_over_s, self._passed_over_s = self._passed_over_s, []
            return (*self._waiting.popleft(), passed_over_s) if self._waiting else None

    def _step(self, frame: DepthFrame, arrived_s: float, passed_over_s: list[float]) -> None:
        assert self._tracker is not None
        with self._tracking:
            for time_s in passed_over_s:
                self._tracker.skip(time_s)
            observation = self._tracker.step(frame)
            self.skipped += len(passed_over_s)
            self.analysed += 1
        now_s = time.monotonic()
        self._done_at_s.append(now_s)
        self._latency_counts[min(int(np.ceil((now_s - arrived_s) * 1000)), SESSION.longest_latency_ms)] += 1
        self._last_second.append(observation)
        self._view = LiveView(self.analysed + self.skipped - 1, frame, observation, now_s - arrived_s)
