"""What the tabs share with the review that holds them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from imgui_bundle import imgui

from ...capture.recording import SIMULATED
from ...core.files import unused_path
from ...core.language import Text, _
from ...ergonomics.assessment import Assessment
from ...ergonomics.task.rows import Task, TaskRow
from ...results.result import Result
from ...results.wording import clock, duration_text
from ..edits import with_judgement
from ..panels.steps import Step
from ..toolkit import theme
from ..toolkit.jobs import Job
from ..toolkit.page import Navigator, Visit
from ..toolkit.ui import Ui
from ..toolkit.widgets import launch
from .editor import ResultEditor
from .overview import Overview
from .playhead import Playhead

if TYPE_CHECKING:
    from ...avatar.character import Character

_P = ParamSpec("_P")
HOW_TO_SELECT = _("Shift-drag the timeline to select.")


@dataclass(eq=False)
class TabContext:
    """All that a tab may read and do: the result, its edits, the selection, and one background job at a time."""

    ui: Ui
    editor: ResultEditor
    playhead: Playhead
    overview: Overview
    """Under the task as it was when scoring last finished."""
    avatar: "Character | None"
    navigator: Navigator
    step: Step
    visit: Visit | None = None
    """The study that the user came from."""
    job: Job | None = None
    """The work that the user is waiting for."""
    can_stop: bool = True
    """Whether closing the window may end the job. A signed report is finished first."""
    current: bool = True
    """Whether the scores are those of the task as it is now."""

    @property
    def result(self) -> Result:
        """That of the ``overview``."""
        return self.overview.result

    @property
    def remarks(self) -> list[str]:
        """What was found wrong with the recording, such as poor depth or a poor view."""
        return [note for note in self.result.notes if note != SIMULATED and not self.result.simulated]

    def start(
        self, title: Text, work: Callable[[Job], Any], then: Callable[[Any], object], *, can_stop: bool = True
    ) -> None:
        """Start a ``Job``, unless one is running."""
        if self.job is None:
            self.job, self.can_stop, self.ui.notice = Job(title, work, then), can_stop, None

    def edit(self, **changes: Callable[[Any], Any]) -> None:
        """Change ``labels`` or ``task`` by a function of what it is now."""
        with self.ui.showing_errors():
            self.editor.edit(
                lambda now: replace(now, **{part: way(getattr(now, part)) for part, way in changes.items()})
            )

    def tell(self, item: str, text: str) -> None:
        """Store one of the report's ``ABOUT`` items."""
        self.edit(task=partial(with_judgement, row=TaskRow(kind="about", item=item, value=text.strip())))

    def edit_actions(
        self, change: Callable[Concatenate[Task, Assessment, _P], Task], *given: _P.args, **named: _P.kwargs
    ) -> None:
        """Change the task by one of the functions of ``action_edits``."""
        self.edit(task=lambda task: change(task, self.result.assessment, *given, **named))

    def show_selection(self, otherwise: Text) -> None:
        """Write the selection's start, end and length, or ``otherwise`` if there is none."""
        if selection := self.playhead.selection:
            start_s, end_s = selection
            self.ui.title(f"{clock(start_s)} – {clock(end_s)}", colour=theme.ACCENT)
            imgui.same_line()
            self.ui.write(duration_text(end_s - start_s), theme.FAINT)
        else:
            self.ui.remark(otherwise)

    def export_path(self, ending: str) -> Path:
        """Return a name under the result's exports/ that nothing has yet."""
        return unused_path(self.editor.folder / "exports", self.result.name, ending)

    def write_file(self, title: Text, path: Path, write: Callable[[Job], object], *, browse: bool = False) -> None:
        """Have ``write`` make ``path`` as a job, and then say so. With ``browse``, also open it in the browser."""

        def then(outcome: object) -> None:
            self.ui.wrote(path)
            if browse:
                launch(path)

        self.start(title, write, then)
