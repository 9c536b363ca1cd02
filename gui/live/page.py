"""The live page: the camera's placement, recording, the load, and an alert for risk that lasts."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace

import cv2
import numpy as np
from imgui_bundle import imgui

from ...body.model import ShapedBody
from ...core.errors import InputError
from ...core.language import _, joined
from ...core.things import Things
from ...ergonomics.task.conditions import conditions_of
from ...pipeline.online.camera_advice import PlacementCheck
from ...pipeline.online.session import DISCONNECTED, LiveSession, LiveView
from ...render.colours import RISK
from ...render.figure import Figure, figure_of
from ...render.room import shown_depth
from ...results.advice import Advice
from ...results.wording import clock, duration_text, risk_label
from ..edits import WHOLE, Span, with_value
from ..options import WindowOptions
from ..panels.chrome import badge, banner, bar_title, caption
from ..panels.readout import draw_readout, write_risk
from ..panels.shown_frame import Bystander, DepthView, ShownFrame
from ..panels.steps import FILMING, OF_A_RECORDING, Step, draw_steps, footer_button, next_button, step_panel
from ..panels.timeline_plot import TimelinePlot
from ..panels.timeline_rows import Row
from ..panels.view3d import View3D
from ..toolkit import theme
from ..toolkit.layout import UNSCROLLED, Layout
from ..toolkit.page import Page
from ..toolkit.ui import Ui, typed_number
from ..toolkit.widgets import icon
from .other_bodies import OtherBodies
from .scores import LiveScores, RecentScores
from .worker_view import WorkerView

ALERT_AFTER_S = 10.0
"""How long the risk may stay high before the window warns, until the user says otherwise."""
_SHOWN_S = 60.0
_RESHAPE_EVERY_S = 3.0
"""The body's shape is refined all the time, and making a figure of it takes a frame."""
_STALE_S = 2.0
"""Scores that are this much older than the pose are not shown with it."""
_ROWS = (Row.POSTURE, Row.ACTIONS, Row.RISK, Row.SEEN)


class LivePage(Page):
    """Follows a session that someone else has started, and closes the window when it ends."""

    stop_label = _("Stop recording")

    def __init__(
        self,
        ui: Ui,
        session: LiveSession,
        scores: LiveScores,
        options: WindowOptions,
        on_scene: Callable[[Things], None] | None = None,
    ) -> None:
        self.ui, self.title = ui, session.source.name
        self._step = Step.RECORD if session.recording_path or options.scene else Step.CAMERA
        self.alert_after_s = ALERT_AFTER_S
        self._session, self._scores, self._avatar = session, scores, options.avatar
        self._view3d = View3D(self.ui, options.scene, on_scene or (lambda things: None), by_risk=options.avatar is None)
        self._plot, self._others = TimelinePlot(self.ui, _ROWS), OtherBodies(self.ui, scores, on=options.other_bodies)
        self._worker_view, self.fills_screen = WorkerView(self.ui, sound=options.sound), options.worker_view
        self._for_worker_since = -1
        self._view: LiveView | None = None
        self._shown: ShownFrame | None = None
        self._scored: RecentScores | None = None
        self._placement: tuple[PlacementCheck, ...] = ()
        self._figure: tuple[ShapedBody, Figure, float] | None = None

    @property
    def can_leave(self) -> bool:
        return False

    @property
    def needs_redraw(self) -> bool:
        """Whether there is a newer frame."""
        return self._session.latest() is not self._view

    def draw(self) -> None:
        """Draw the newest analysed frame, with the newest scores."""
        ui = self.ui
        if self._session.wait(0):
            self._ended()
        self._scores.rehearsal.set_scene(self._view3d.scene.things)
        self._catch_up()
        advice, self._scores.things = self._advice, self._view3d.scene.things
        self._worker_view.hear(advice)
        if ui.display.window.fullscreen != self.fills_screen:
            ui.display.window.set_fullscreen(self.fills_screen)
        figure = self._figure_of(self._view.observation.body) if self._view else None
        if self.fills_screen:
            back = self._worker_view.draw(self._shown, figure, None if self._stopped else advice, self._stopped)
            if self._for_worker_since < ui.display.frames:  # Not by the same press of the key that began it.
                back |= ui.pressed(_("Worker's view")) | ui.pressed(_("Worker's view"), "Escape")
            self.fills_screen = not back
            ui.display.input.closing |= ui.pressed(_("Quit"))
            return
        ui.layout = Layout(len(_ROWS), readout=True)
        self._steps()
        if self._shown and self._view and figure:
            beside = self._others.posed(self._shown, self._view.observation.body, self._view3d.eye.viewpoint)
            self._view3d.draw(self._shown, figure, beside=beside)
            self._others.draw_scores()
            self._scores.rehearsed.draw(ui)
            self._last_actions()
            if clicked := draw_readout(ui, self._shown):
                lens = self._session.intrinsics
                with ui.showing_errors():
                    self._session.choose_person(int(clicked[0] * lens.columns), int(clicked[1] * lens.rows))
        with ui.panel("timeline", UNSCROLLED):
            self._last_minute()
        self._warn()

    def _ended(self) -> None:
        self.ui.display.input.closing = True

    def _start_recording(self) -> None:
        self._session.start_recording()

    def _stop_recording(self) -> None:
        path = self._session.recording_path
        self._session.stop_recording()
        self.ui.notify(_("Wrote {path}", path=path))

    def _about_the_work(self) -> None:
        """Draw any further fields that describe the work."""

    @property
    def _advice(self) -> Advice | None:
        return self._scored.advice if self._scored else None

    @property
    def _stopped(self) -> str:
        """Why no frames come, if none do. The last scores must not pass for the present ones."""
        session = self._session
        if not session.source.connected:
            return DISCONNECTED
        return session.status or _("The camera has stopped.") if session.wait(0) else ""

    def _catch_up(self) -> None:
        """Take the session's newest frame, scores and placement."""
        view, scored = self._session.latest(), self._scores.latest
        if view and scored and view.frame.time_s - scored.rows.scores.time_s[-1] > _STALE_S:
            scored = None
        if scored is None or scored is not self._scored:
            self._placement = self._session.placement()
        if view and (view is not self._view or scored is not self._scored):
            seen = view.observation
            depth_m, intrinsics = shown_depth(view.frame, self._session.intrinsics)
            mask = cv2.resize(seen.mask.view(np.uint8), depth_m.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
            depth = DepthView(depth_m, intrinsics, mask, seen.silhouette)
            others = tuple(Bystander(None, o.body, o.rotvecs, o.joints_m, o.sources, o.load_m) for o in seen.others)
            self._shown = ShownFrame(
                seen.time_s, seen.posture, seen.posture_confidence, seen.rotvecs, seen.unrepaired_rotvecs,
                seen.joints_m, seen.sources, seen.world_from_camera, depth,
                scored.rows.scores if scored else None, scored.frame if scored else 0, seen.load_m, others,
                body=self._figure[0] if self._figure else None,
            )  # fmt: skip
            if (rehearsal := self._scores.rehearsal).active:
                moved, now = (
                    tuple(each for each in things if each.mass_kg)
                    for things in (rehearsal.scene, rehearsal.things(seen.joints_m))
                )
                self._shown = replace(self._shown, load_m=None, props=now, moved=moved)
        self._view, self._scored = view, scored

    def _figure_of(self, body: ShapedBody) -> Figure:
        now_s = time.monotonic()
        if self._figure is None or (self._figure[0] is not body and now_s - self._figure[2] > _RESHAPE_EVERY_S):
            self._figure = body, figure_of(body, self._avatar), now_s
        return self._figure[1]

    def draw_bar(self) -> None:
        ui, session = self.ui, self._session
        if ui.command(_("Worker's view"), "expand"):
            self.fills_screen, self._for_worker_since = True, ui.display.frames
        view = self._worker_view
        view.sound ^= ui.command(_("Beep when the risk rises"), "bell", on=view.sound, bare=True)
        self._others.draw_switch()
        bar_title(ui, session.source.name, 170)
        if session.recording_path and self._view:
            recorded_s = max(self._view.frame.time_s - session.recorders[-1].start_s, 0)
            badge(ui, _("Recording {time}", time=clock(recorded_s)[:-2]), theme.DANGER, "circle")

    def _steps(self) -> None:
        ui, step, recording = self.ui, self._step, self._session.recording_path is not None
        with ui.panel("steps", UNSCROLLED):
            self._step = draw_steps(ui, OF_A_RECORDING, step, FILMING, {})
        with step_panel(ui, step, footer=True):
            self._placing() if step is Step.CAMERA else self._work()
        toggled = ui.pressed(_("Start or stop recording"))
        if step is Step.CAMERA:
            self._step = Step.RECORD if next_button(ui, Step.RECORD) else self._step
        elif recording:
            toggled |= footer_button(ui, self.stop_label, "stop")
        else:
            toggled |= footer_button(ui, _("Start recording"), "circle")
        if toggled and not self._session.wait(0):
            ui.finish_typing()
            with ui.showing_errors():
                self._step = Step.RECORD
                self._stop_recording() if recording else self._start_recording()
        if ui.pressed(_("Relearn the background")):
            self._relearn()

    def _placing(self) -> None:
        ui = self.ui
        ui.remark(_("Put the camera 2 to 4 m from the work. The feet, the raised hands and some floor must show."))
        self._checks(self._placement)
        if self._placement and all(check.ok for check in self._placement):
            ui.title(_("The camera is well placed."), colour=theme.GOOD, wrapped=True)
        if ui.button(_("Relearn the background"), "arrows_rotate", width=-1, hint=_("After furniture has been moved")):
            self._relearn()

    def _relearn(self) -> None:
        self._session.relearn_background()
        self.ui.notify(_("The background is being learned again."))

    def _checks(self, checks: Iterable[PlacementCheck]) -> None:
        for check in checks:
            colour = theme.GOOD if check.ok else theme.CAUTION
            self.ui.write(icon("circle_check" if check.ok else "triangle_exclamation"), colour)
            imgui.same_line()
            self.ui.write(check.text, theme.TEXT if check.ok else colour, wrapped=True)

    def _work(self) -> None:
        ui = self.ui
        ui.remark(_("Record a minute or more of usual work. You can also give the load afterwards."))
        self._about_the_work()
        task = self._scores.task
        now = Span(round(self._view.frame.time_s, 3) if self._view else 0.0, WHOLE.end_s)
        said = conditions_of(task, np.array([now.start_s + 1e-3])).at(0)
        ui.field(
            _("Load, kg"), said.load_kg, lambda text: self._say(now, "load_kg", typed_number(text, "kg")), _("not said")
        )
        ui.tip(_("The load counts from now on, during the lifts that are seen or proposed"))
        phrase = _("Always held")
        changed, always = imgui.checkbox(f"{ui.translate(phrase)}###{phrase}", said.held == "always")
        if changed:
            self._say(now, "held", "always" if always else None)
        ui.field(_("Alert after, s"), self.alert_after_s, self._set_alert)
        ui.tip(_("How long the risk may stay high before the window warns"))
        if self._shown and self._shown.others:
            ui.remark(_("To make someone else the main worker, click them in the depth image."))
        self._checks(check for check in self._placement if not check.ok)

    def _say(self, span: Span, name: str, value: object) -> None:
        self._scores.task = with_value(with_value(self._scores.task, span, name, None), span, name, value)

    def _set_alert(self, text: str) -> None:
        seconds = typed_number(text)
        if seconds is None or not 0 < seconds <= _SHOWN_S:
            raise InputError(_("The alert's time must be above 0 and at most {most:g} s.", most=_SHOWN_S))
        self.alert_after_s = seconds

    def _last_minute(self) -> None:
        ui, session = self.ui, self._session
        ui.title(clock(self._view.frame.time_s if self._view else 0))
        imgui.same_line(90)
        figures = {"rate": session.rate_fps, "latency": 1000 * session.latency_s(), "skipped": session.skipped}
        ui.write(
            _("{rate:.0f} frames/s     95% of poses within {latency:.0f} ms     {skipped} skipped", **figures),
            theme.FAINT,
        )
        if self._scored:
            time_s = self._scored.rows.scores.time_s
            start_s = max(float(time_s[0]), float(time_s[-1]) - _SHOWN_S)
            span = Span(start_s, start_s + _SHOWN_S)
            with self._plot.drawing(self._scored.rows, span, span):
                pass

    def _last_actions(self) -> None:
        """Name the last few actions, with their scores, in a corner of the 3D view."""
        if not (self._scored and self._scored.ended) or self.ui.notice:
            return
        with caption(self.ui, "last actions"):
            self.ui.write(_("Last actions"), theme.FAINT)
            for said in self._scored.ended:
                write_risk(self.ui, said.risk, joined(": ", (said.title, said.line)), wrapped=False)

    def _warn(self) -> None:
        ui, session = self.ui, self._session
        lasted_s = self._scored.high_risk_s if self._scored else 0.0
        advice, colour = self._advice, theme.DANGER if self._view else theme.FAINT
        if self._stopped:
            warning = self._stopped
        elif advice and advice.of_lift:
            warning = _(
                "{what} was of {risk} risk. {action}",
                what=advice.ended,
                risk=risk_label(advice.risk, in_sentence=True),
                action=advice.action,
            )
            colour = theme.colour_of(RISK[advice.risk])
        elif lasted_s >= self.alert_after_s:
            warning = _(
                "High risk for {time}",
                time=joined("", (duration_text(min(lasted_s, _SHOWN_S)), "+" * (lasted_s > _SHOWN_S))),
            )
        else:
            warning = session.status or ("" if self._view else _("Waiting for the first frame…"))
        if warning:
            with banner(ui, "warning", colour, ui.layout.box("view3d").top + 48):
                imgui.push_font(ui.display.bold, 19)
                imgui.text_unformatted(ui.translate(warning))
                imgui.pop_font()
