"""The live window: the camera's placement, recording, the load, and an alert for risk that lasts."""

import time
from typing import TYPE_CHECKING

import cv2
import numpy as np
from imgui_bundle import imgui

from ...body.model import ShapedBody
from ...core.errors import InputError
from ...ergonomics.task.conditions import conditions_of
from ...pipeline.live import LiveSession, LiveView
from ...pipeline.placement import Check
from ...render.figure import Figure, figure_of
from ...render.room import shown_depth
from ...results.words import clock
from ..options import WindowOptions
from ..panels.chrome import badge, banner, overlays, top_bar
from ..panels.edits import WHOLE, Span, with_value
from ..panels.moment import Moment, Sight
from ..panels.readout import draw_readout
from ..panels.stage import Stage
from ..panels.timeline import Chart
from ..toolkit import theme
from ..toolkit.ui import UNSCROLLED, Ui, boxes, icon, panel, tip, typed_number, write
from .scores import LiveScores, Scored

if TYPE_CHECKING:
    from ..toolkit.display import Display

PLACEMENT = {
    "floor_found": "Floor found, {metres:.1f} m below",
    "whole_body": "Whole body in view",
    "distance_ok": "{metres:.1f} m from the person",
    "no_floor": "No floor in view. Tilt the camera down.",
    "wrong_unit": "People come out {metres:.1f} m tall. Check the depth unit.",
    "wrong_focal": "People come out {metres:.1f} m tall. Check the focal length.",
    "wrong_gravity": "The accelerometer disagrees with the person. Start with --ignore-gravity.",
    "nobody": "Nobody is in view.",
    "head_cut": "The head is cut off. Tilt up, or move back.",
    "feet_cut": "The feet are cut off. Tilt down, or move back.",
    "side_cut": "One side is cut off. Aim at the person.",
    "partly_hidden": "Limbs are hidden. Move the camera to the side.",
    "too_near": "Only {metres:.1f} m away. Move the camera back.",
    "too_far": "{metres:.1f} m away. Bring the camera nearer.",
}
ALERT_AFTER_S = 10.0
_SHOWN_S = 60.0
_RESHAPE_EVERY_S = 3.0
"""The body's shape is refined all the time, and making a figure of it takes a frame."""
_STALE_S = 2.0
"""Scores that are this much older than the pose are not shown with it."""
_ROWS = ("Posture", "Risk", "Seen", "Lifts", "Task")


class LiveScreen:
    def __init__(self, display: "Display", session: LiveSession, scores: LiveScores, options: WindowOptions) -> None:
        self.ui = Ui(display, options.lang)
        self.alert_after_s = ALERT_AFTER_S
        self._session, self._scores, self._avatar = session, scores, options.avatar
        self._stage, self._chart = Stage(self.ui, by_risk=options.avatar is None), Chart(self.ui, _ROWS)
        self._view: LiveView | None = None
        self._moment: Moment | None = None
        self._scored: Scored | None = None
        self._placement: tuple[Check, ...] = ()
        self._figure: tuple[ShapedBody, Figure, float] | None = None
        display.window.set_caption(f"{session.source.name} – ergodepth")

    @property
    def stale(self) -> bool:
        return self._session.latest() is not self._view or self._session.wait(0)

    def draw(self) -> None:
        ui = self.ui
        ui.display.input.closing |= self._session.wait(0)
        self._catch_up()
        with ui.frame():
            with top_bar(ui):
                self._bar()
            with panel("tools"):
                self._tools()
            if self._moment and self._view:
                self._stage.draw(self._moment, self._figure_of(self._view.observation.body))
                if clicked := draw_readout(ui, self._moment):
                    lens = self._session.intrinsics
                    with ui.trying():
                        self._session.choose_person(int(clicked[0] * lens.columns), int(clicked[1] * lens.rows))
            with panel("timeline", UNSCROLLED):
                self._last_minute()
            self._warn()
            overlays(ui)

    def _catch_up(self) -> None:
        view, scored = self._session.latest(), self._scores.latest
        if view and scored and view.frame.time_s - scored.bands.scores.time_s[-1] > _STALE_S:
            scored = None
        if scored is None or scored is not self._scored:
            self._placement = self._session.placement()
        if view and (view is not self._view or scored is not self._scored):
            seen = view.observation
            depth_m, intrinsics = shown_depth(view.frame, self._session.intrinsics)
            mask = cv2.resize(seen.mask.view(np.uint8), depth_m.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
            self._moment = Moment(
                seen.time_s, seen.posture, seen.posture_confidence, seen.rotvecs, seen.unrepaired_rotvecs,
                seen.joints_m, seen.sources, seen.world_from_camera, Sight(depth_m, intrinsics, mask, seen.silhouette),
                scored.bands.scores if scored else None, scored.frame if scored else 0,
            )  # fmt: skip
        self._view, self._scored = view, scored

    def _figure_of(self, body: ShapedBody) -> Figure:
        now_s = time.monotonic()
        if self._figure is None or (self._figure[0] is not body and now_s - self._figure[2] > _RESHAPE_EVERY_S):
            self._figure = body, figure_of(body, self._avatar), now_s
        return self._figure[1]

    def _bar(self) -> None:
        ui, session = self.ui, self._session
        path = session.recording_path
        clicked = ui.button(
            "Stop recording" if path else "Record", "stop" if path else "circle", on=bool(path), width=140
        )
        if clicked | ui.pressed("Start or stop recording"):
            with ui.trying():
                if path:
                    session.stop_recording()
                    ui.tell(ui.say("Wrote {path}", path=path))
                else:
                    session.start_recording()
        imgui.same_line(spacing=16)
        ui.title(session.source.name)
        if path:
            badge(path.name, theme.DANGER, "circle")

    def _tools(self) -> None:
        ui = self.ui
        ui.heading("Work")
        task = self._scores.task
        now = Span(round(self._view.frame.time_s, 3) if self._view else 0.0, WHOLE.end_s)
        load_kg = conditions_of(task, np.array([now.start_s + 1e-3])).at(0).load_kg
        ui.field("Load, kg", load_kg, lambda text: self._set_load(now, typed_number(text)), ui.say("not said"))
        tip(ui.say("Counts from now on"))
        ui.field("Alert after, s", self.alert_after_s, self._set_alert)
        tip(ui.say("How long the risk may stay high before the window warns"))
        ui.heading("Tracking")
        if ui.button("Relearn the background", "arrows_rotate", width=-1) | ui.pressed("Relearn the background"):
            self._session.relearn_background()
            ui.tell(ui.say("The background is being learned again."))
        ui.remark("To follow someone else, click them in the depth image.")
        ui.heading("Placement")
        for check in self._placement:
            ink = theme.GOOD if check.ok else theme.CAUTION
            write(icon("circle_check" if check.ok else "triangle_exclamation"), ink)
            imgui.same_line()
            write(ui.say(PLACEMENT[check.key], metres=check.metres), theme.TEXT if check.ok else ink, wrapped=True)

    def _set_load(self, span: Span, load_kg: float | None) -> None:
        self._scores.task = with_value(with_value(self._scores.task, span, "load_kg", None), span, "load_kg", load_kg)

    def _set_alert(self, text: str) -> None:
        seconds = typed_number(text)
        if seconds is None or not 0 < seconds <= _SHOWN_S:
            raise InputError(self.ui.say("The alert's time must be above 0 and at most 60 s."))
        self.alert_after_s = seconds

    def _last_minute(self) -> None:
        ui, session = self.ui, self._session
        ui.title(clock(self._view.frame.time_s if self._view else 0))
        imgui.same_line(90)
        figures = {"rate": session.rate_fps, "latency": 1000 * session.latency_s(), "skipped": session.skipped}
        write(
            ui.say("{rate:.0f} frames/s     95% of poses within {latency:.0f} ms     {skipped} skipped", **figures),
            theme.FAINT,
        )
        if self._scored:
            time_s = self._scored.bands.scores.time_s
            start_s = max(float(time_s[0]), float(time_s[-1]) - _SHOWN_S)
            span = Span(start_s, start_s + _SHOWN_S)
            with self._chart.plot(self._scored.bands, span, span):
                pass

    def _warn(self) -> None:
        ui, session = self.ui, self._session
        lasted_s = self._scored.high_risk_s if self._scored else 0.0
        if not session.source.connected:
            warning = ui.say("The camera is disconnected. Capture resumes when it is back.")
        elif lasted_s >= self.alert_after_s:
            warning = ui.say(
                "High risk for {time}", time=ui.words.duration(min(lasted_s, _SHOWN_S)) + "+" * (lasted_s > _SHOWN_S)
            )
        else:
            warning = session.status or ("" if self._view else ui.say("Waiting for the first frame…"))
        if warning:
            with banner("warning", theme.DANGER if self._view else theme.FAINT, boxes()["stage"].top + 48):
                imgui.push_font(ui.display.bold, 19)
                imgui.text_unformatted(warning)
                imgui.pop_font()
