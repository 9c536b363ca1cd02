"""One recording's outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..body.model import ShapedBody
from ..capture.files.formats import is_motion_file
from ..capture.hints import CameraHints
from ..core.arrays import Bools
from ..core.language import ENGLISH, _, languages
from ..core.motion import Motion
from ..core.result_folder import is_other_person
from ..core.things import Prop, Things
from ..ergonomics.assessment import Assessment, assess
from ..ergonomics.change import WhatIf
from ..ergonomics.clearance import Contact, contacts_of
from ..ergonomics.findings import Findings, findings_of
from ..ergonomics.forces.mass import Build
from ..ergonomics.settings import DEFAULT_SETTINGS, ScoreSettings
from ..ergonomics.task.rows import NO_TASK, Task
from ..ergonomics.timing import frames_in, sustained
from ..simulate.plan import Plan
from .store.about import stored_about


@dataclass(frozen=True, eq=False)
class Result:
    """Scores are worked out when first asked for, so ``dataclasses.replace(result, task=...)`` scores again."""

    motion: Motion
    body: ShapedBody
    recording: Path | None = None
    """Where the depth images are, or the motion file. The file may have gone since."""
    hints: CameraHints = field(default_factory=CameraHints)
    task: Task = NO_TASK
    scoring: ScoreSettings = DEFAULT_SETTINGS
    notes: tuple[str, ...] = ()
    """What the recording's reader had to say, such as that the file was cut short."""
    causal: bool = False
    what_if: WhatIf | None = None
    """The change, if this is a simulation of one."""
    out_of_reach: Bools | None = None
    """(frames,) of a what-if: where a hand cannot get to its target."""
    folder: Path | None = None
    """Where it is stored."""
    others: Sequence["Result"] = ()
    """Everyone else in the recording, if this is the main worker. Each is made or opened when it is asked for."""
    recording_mark: str = ""
    """Tells the recording from a later one under the same name."""
    ruled: tuple[str, ...] = ()
    """Whether the assessor has ``chosen`` this person as the main worker, and ``joined`` them from several tracks."""
    scene: Things | None = None
    """The planned workstation. With None, the folder that the result is saved in keeps its own."""
    props: tuple[Prop, ...] = ()
    """Of a simulation: its loads, and stands that serve only a part of it."""
    plan: Plan | None = None
    """What was simulated, if nothing was recorded. A what-if of that keeps it."""
    cycle_s: float | None = None
    """The time that one cycle of the plan takes, without any wait for the next."""
    source_lang: str = ENGLISH
    """Of a what-if: the language of the result that it was made from."""

    @property
    def lang(self) -> str:
        """The language that it is stored in, which its documents have unless another is asked for."""
        stored = stored_about(self.folder).get("lang") if self.folder else None
        return str(stored) if stored in languages() else self.source_lang

    @property
    def simulated(self) -> bool:
        """Whether its poses were never filmed."""
        return self.plan is not None or self.out_of_reach is not None

    @property
    def fixtures(self) -> Things:
        """The things of the scene that stay where they are. A rehearsal's boxes are among the props."""
        moved = {each.thing for each in self.props if not each.start and each.thing.mass_kg}
        return tuple(each for each in self.scene or () if each not in moved)

    @property
    def stem(self) -> str:
        """What a task's ``recording`` column calls it."""
        return self.recording.stem if self.recording else self.name

    @property
    def name(self) -> str:
        if self.folder is None:
            return self.recording.stem if self.recording else "result"
        folder = self.folder.resolve()
        return f"{folder.parents[1].name}-person-{folder.name}" if is_other_person(folder) else folder.name

    @property
    def from_motion_file(self) -> bool:
        """Whether the body was fitted to another system's points, so that there was no depth camera."""
        return self.recording is not None and is_motion_file(self.recording)

    @property
    def all_notes(self) -> tuple[str, ...]:
        """``notes``, and what is to be said of other people."""
        said = _("Other people in view: {count}. Their results are in the folder people/.", count=len(self.others))
        return (*self.notes, said) if self.others else self.notes

    @cached_property
    def assessment(self) -> Assessment:
        made = self.plan or (self.what_if and self.what_if.sex)
        build: Build = "known" if made else "unknown" if self.from_motion_file else "seen"
        return assess(self.motion, self.body, self.task, self.scoring, build=build)

    @cached_property
    def findings(self) -> Findings:
        findings = findings_of(self.assessment)
        return replace(findings, infeasible=True, needs=()) if self.infeasible else findings

    @property
    def infeasible(self) -> bool:
        """Whether this is a what-if in which an end of a lift, or other work for a moment, cannot be reached."""
        if (missed := self.out_of_reach) is None or not missed.any():
            return False
        work = self.assessment
        ends = [end.frame for lift in work.lifts for end in (lift.origin, lift.destination)]
        return bool(missed[ends].any() or sustained(missed * 1, frames_in(work.time_s, self.scoring.moment_s)).any())

    @cached_property
    def contacts(self) -> tuple[Contact, ...]:
        """How near the body comes to each thing of the scene."""
        return contacts_of(self.fixtures, self.motion, self.assessment)
