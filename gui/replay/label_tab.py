"""The tab that labels postures, and trains a classifier on the labels."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from ...body.files.models import default_body
from ...capture.recording import SIMULATED
from ...core.errors import InputError
from ...core.formats.tables import name_key
from ...core.language import _, in_context, joined
from ...core.postures import NOBODY, POSTURES, UNKNOWN
from ...pipeline.settings import TrackSettings
from ...posture.labels import Label, posture_name
from ...render.colours import posture_colour
from ...results.store.person_labels import LABELS_FILE
from ...results.wording import duration_text, posture_label
from ..edits import labelled
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.widgets import coloured, enabled, equal_width
from .context import HOW_TO_SELECT, TabContext
from .opener import ResultOpener

MODEL_FILE = "posture-model.npz"
_KEYED = 9
"""This many postures have a digit for their key."""


class LabelTab:
    """Gives the selection a posture. ``keys`` works whichever tab is open."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui
        tracked = np.unique(context.result.motion.posture).tolist()
        self._postures = [name for name in dict.fromkeys([*POSTURES, *tracked]) if name not in (NOBODY, UNKNOWN)]
        self._person = next((label.person for label in context.editor.edits.labels), "")
        self._with_neighbours = False
        self._counted: tuple[Label, ...] | None = None
        self._seconds: Counter[str] = Counter()

    def keys(self) -> None:
        """Act on this tab's shortcuts."""
        for at, posture in enumerate(self._postures[:_KEYED]):
            if self._ui.pressed(_("Label the selection"), str(at + 1)):
                self._label(posture)
        if self._ui.pressed(_("Remove label")) or self._ui.pressed(_("Remove label"), "Backspace"):
            self._label(None)

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        self._count()
        ui.remark(_("If postures are named wrongly in your work, label some of them here and train on the labels."))
        context.show_selection(HOW_TO_SELECT)
        with enabled(context.playhead.selection):
            self._posture_buttons()
            if ui.button(_("Remove label"), "eraser", width=-1):
                self._label(None)
        ui.field(_("Own posture"), "", self._add_posture, in_context("an example of a posture's name", "overhead"))
        ui.tip(_("Adds a posture of your own, and gives it to the selection"))
        ui.field(_("Person"), self._person, self._name_person)
        ui.tip(_("Who is in this recording. Training is then tested on people that it has not seen."))
        ui.heading(_("Training"))
        seconds = duration_text(sum(self._seconds.values()))
        ui.remark(_("Labelled here: {time}", time=seconds))
        self._with_neighbours = imgui.checkbox(
            ui.translate(_("With the results beside this one")), self._with_neighbours
        )[1]
        model = context.editor.folder / MODEL_FILE
        with enabled(context.job is None and (self._seconds or self._with_neighbours)):
            if ui.button(
                _("Train"), "graduation_cap", width=-1, hint=_("Teach these labels to the shipped classifier")
            ):
                self._train(model)
        with enabled(
            context.job is None and model.exists() and context.editor.recording and not context.result.what_if
        ):
            if ui.button(_("Analyse again with it"), "arrows_rotate", width=-1):
                self._analyse(model)

    def _count(self) -> None:
        """Add up each posture's labelled time, if the labels have changed."""
        if self._counted is not (labels := self._context.editor.edits.labels):
            self._counted, self._seconds = labels, Counter()
            for label in labels:
                self._seconds.update({label.posture: label.end_s - label.start_s})
            self._postures += [name for name in self._seconds if name not in self._postures]

    def _posture_buttons(self) -> None:
        ui, width = self._ui, equal_width(2)
        imgui.push_style_var(imgui.StyleVar_.button_text_align, (0, 0.5))
        for at, posture in enumerate(self._postures):
            if at % 2:
                imgui.same_line()
            key = f"{at + 1}  " if at < _KEYED else ""
            with coloured(button=theme.colour_of(0.55 + 0.45 * posture_colour(posture))):
                if imgui.button(f"{key}{ui.translate(posture_label(posture))}###{posture}", (width, 0)):
                    self._label(posture)
            ui.tip(_("Labelled here: {time}", time=duration_text(self._seconds[posture])))
        imgui.pop_style_var()

    def _label(self, posture: str | None) -> None:
        ui, span, recording = self._ui, self._context.playhead.selection, self._context.editor.recording
        if recording is None:
            ui.notify(_("Labels belong to a recording, and this result has no recording."), failure=True)
        elif span is None:
            ui.notify(HOW_TO_SELECT)
        else:
            self._context.edit(labels=lambda labels: labelled(labels, recording, span, posture, self._person))

    def _add_posture(self, text: str) -> None:
        known = {
            name_key(said): name for name in self._postures for said in (name, self._ui.translate(posture_label(name)))
        }
        posture = known.get(name_key(text), posture_name(text))
        if not name_key(posture) or posture in (NOBODY, UNKNOWN):
            raise InputError(_("A posture needs a name of its own, with a letter or a digit in it."))
        self._postures += [posture] * (posture not in self._postures)
        self._label(posture)

    def _name_person(self, text: str) -> None:
        self._person, recording = text.strip(), self._context.editor.recording
        self._context.edit(
            labels=lambda labels: tuple(
                replace(each, person=self._person) if each.recording == recording else each for each in labels
            )
        )

    def _train(self, model: Path) -> None:
        ui, folder = self._ui, self._context.editor.folder.resolve()
        files = sorted(folder.parent.glob(f"*/{LABELS_FILE}")) if self._with_neighbours else [folder / LABELS_FILE]
        hints, postures = self._context.result.hints, list(self._postures)

        def work(job: Job) -> str:
            from ...pipeline.learning.train import train

            training = train(
                files, model, new_classes=postures, hints=hints, overwrite=True,
                progress=lambda step, done, total: job.progress(done, total),
            )  # fmt: skip
            return joined("\n", [training.summary, *training.warnings, _("Wrote {path}", path=model)])

        self._context.start(_("Training"), work, ui.notify)

    def _analyse(self, model: Path) -> None:
        stored, lang = self._context.editor.stored, self._ui.lang
        path, folder = stored.recording, self._context.editor.folder
        notes = tuple({SIMULATED} & set(stored.notes))  # The demo of 0.2.0 has that in its result alone.
        body = None if stored.body.model is default_body(stored.motion.sex) else folder / "motion/body.npz"
        assert path is not None
        opener = ResultOpener(None, TrackSettings(stored.causal, model, body), stored.hints, lang)
        self._context.navigator.review(lambda job: opener.analysed(path, folder, job, notes=notes))
