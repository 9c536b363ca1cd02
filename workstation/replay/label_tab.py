"""The tab that labels postures, and trains a classifier on the labels."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from ...body.files.models import default_body
from ...core.errors import InputError
from ...core.formats.tables import name_key
from ...core.postures import NOBODY, POSTURES, UNKNOWN
from ...pipeline.settings import TrackSettings
from ...posture.labels import Label, posture_name
from ...render.colours import posture_colour
from ..panels.edits import labelled
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.ui import enabled, inked, shares, tip
from .demo import SIMULATED
from .opening import Opening
from .study import LABELS_FILE

if TYPE_CHECKING:
    from .review import Review

MODEL_FILE = "posture-model.npz"
_KEYED = 9


class LabelTab:
    def __init__(self, review: "Review") -> None:
        self._review, self._ui = review, review.ui
        tracked = np.unique(review.result.motion.posture).tolist()
        self._postures = [name for name in dict.fromkeys([*POSTURES, *tracked]) if name not in (NOBODY, UNKNOWN)]
        self._person = next((label.person for label in review.study.edits.labels), "")
        self._with_neighbours = False
        self._counted: tuple[Label, ...] | None = None
        self._seconds: Counter[str] = Counter()

    def keys(self) -> None:
        for at, posture in enumerate(self._postures[:_KEYED]):
            if self._ui.pressed("Label the selection", str(at + 1)):
                self._label(posture)
        if self._ui.pressed("Remove label") or self._ui.pressed("Remove label", "Backspace"):
            self._label(None)

    def draw(self) -> None:
        ui, review = self._ui, self._review
        self._count()
        review.show_selection("Shift-drag the timeline to select.")
        with enabled(review.playhead.selection):
            self._posture_buttons()
            if ui.button("Remove label", "eraser", width=-1):
                self._label(None)
        ui.field("Own posture", "", self._add_posture, ui.say("overhead"))
        tip(ui.say("Adds a posture of your own, and gives it to the selection"))
        ui.field("Person", self._person, self._name_person)
        tip(ui.say("Who is in this recording. Training is then tested on people that it has not seen."))
        ui.heading("Training")
        seconds = ui.words.duration(sum(self._seconds.values()))
        ui.remark("Labelled here: {time}", time=seconds)
        self._with_neighbours = imgui.checkbox(ui.say("With the results beside this one"), self._with_neighbours)[1]
        model = review.study.folder / MODEL_FILE
        with enabled(review.job is None and (self._seconds or self._with_neighbours)):
            if ui.button("Train", "graduation_cap", width=-1, hint="Teach these labels to the shipped classifier"):
                self._train(model)
        with enabled(review.job is None and model.exists() and review.study.recording and not review.result.what_if):
            if ui.button("Analyse again with it", "arrows_rotate", width=-1):
                self._analyse(model)

    def _count(self) -> None:
        if self._counted is not (labels := self._review.study.edits.labels):
            self._counted, self._seconds = labels, Counter()
            for label in labels:
                self._seconds.update({label.posture: label.end_s - label.start_s})
            self._postures += [name for name in self._seconds if name not in self._postures]

    def _posture_buttons(self) -> None:
        ui, width = self._ui, shares(2)
        imgui.push_style_var(imgui.StyleVar_.button_text_align, (0, 0.5))
        for at, posture in enumerate(self._postures):
            if at % 2:
                imgui.same_line()
            key = f"{at + 1}  " if at < _KEYED else ""
            with inked(button=theme.ink_of(0.55 + 0.45 * posture_colour(posture))):
                if imgui.button(f"{key}{ui.words.posture(posture)}###{posture}", (width, 0)):
                    self._label(posture)
            tip(ui.say("Labelled here: {time}", time=ui.words.duration(self._seconds[posture])))
        imgui.pop_style_var()

    def _label(self, posture: str | None) -> None:
        ui, span, recording = self._ui, self._review.playhead.selection, self._review.study.recording
        if recording is None:
            ui.tell(ui.say("Labels name a recording, and this result has none."), failure=True)
        elif span is None:
            ui.tell(ui.say("Shift-drag the timeline to select."))
        else:
            self._review.edit(labels=lambda labels: labelled(labels, recording, span, posture, self._person))

    def _add_posture(self, text: str) -> None:
        known = {name_key(said): name for name in self._postures for said in (name, self._ui.words.posture(name))}
        posture = known.get(name_key(text), posture_name(text))
        if not name_key(posture) or posture in (NOBODY, UNKNOWN):
            raise InputError(self._ui.say("A posture needs a name of its own, with a letter or a digit in it."))
        self._postures += [posture] * (posture not in self._postures)
        self._label(posture)

    def _name_person(self, text: str) -> None:
        self._person, recording = text.strip(), self._review.study.recording
        self._review.edit(
            labels=lambda labels: tuple(
                replace(each, person=self._person) if each.recording == recording else each for each in labels
            )
        )

    def _train(self, model: Path) -> None:
        ui, folder = self._ui, self._review.study.folder.resolve()
        files = sorted(folder.parent.glob(f"*/{LABELS_FILE}")) if self._with_neighbours else [folder / LABELS_FILE]
        hints, postures = self._review.result.hints, list(self._postures)

        def work(job: Job) -> str:
            from ...pipeline.learning import train

            training = train(
                files, model, new_classes=postures, hints=hints, overwrite=True,
                progress=lambda _, done, total: job.progress(done, total),
            )  # fmt: skip
            return "\n".join([training.summary, *training.warnings, ui.say("Wrote {path}", path=model)])

        self._review.start("Training", work, ui.tell)

    def _analyse(self, model: Path) -> None:
        stored, lang = self._review.study.stored, self._ui.words.lang
        path, folder = stored.recording, self._review.study.folder
        notes = tuple({SIMULATED} & set(stored.notes))
        body = None if stored.body.model is default_body(stored.motion.sex) else folder / "motion/body.npz"
        assert path is not None
        opening = Opening(None, TrackSettings(stored.causal, model, body), stored.hints, lang)
        self._review.reopen(lambda job: opening.analysed(path, folder, job, notes=notes))
