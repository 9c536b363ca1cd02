"""The tables of a study and their columns. The workbook, the command and the window all take them from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..core.language import _, in_context, joined, languages, translated
from ..ergonomics.methods.registry import method_of
from ..ergonomics.task.files import SPELLINGS
from ..ergonomics.task.rows import CHOICES, HAND_FORCES, LIFT_GEOMETRY, WORD_SETS
from ..ergonomics.typed import TYPED_ANGLES, TYPED_POSTURES
from ..results.wording import ANGLE_LABELS, BURDEN_CRITERIA, COLUMN_LABELS, COLUMN_WORDS, POSTURE_LABELS

SITE, JOBS, TASKS, BURDENS, WORKERS, PLAN = "site", "jobs", "tasks", "burdens", "workers", "plan"
WORKLOADS = dict(zip("12345", (_("very easy"), _("easy"), _("somewhat hard"), _("hard"), _("very hard")), strict=True))
FREQUENCIES = {
    "1": _("every 3 months (2 or 3 times a year)"),
    "2": _("sometimes (once a day, or every 2 or 3 days)"),
    "3": _("often (up to 4 hours a day)"),
    "4": _("constantly (4 hours a day or more)"),
    "5": _("overtime (8 hours a day or more)"),
}
OCCASIONS = {
    "regular": _("regular survey"),
    "first": _("first survey"),
    "case": _("after a case of illness"),
    "new": _("after new work or equipment"),
    "change": _("after a change of volume or process"),
}
MEASURE_KINDS = {
    "engineering": _("engineering"),
    "administrative": _("administrative"),
    "behavioural": _("behavioural"),
}

RULINGS = {"confirm": in_context("ruling", "confirmed"), "reject": in_context("ruling", "rejected")}
_OTHER_HEADERS = {"workload": ["작업부하", "작업강도"], "frequency": ["작업빈도", "빈도"], "photos": ["photo"]}


@dataclass(frozen=True)
class Column:
    """With neither ``words`` nor a ``range``, it holds any text."""

    label: str
    hint: str = ""
    words: Mapping[str, str] = field(default_factory=dict)
    """Each stored word, with what it is called."""
    range: tuple[float, float] | None = None
    paths: bool = False
    """Whether it names files or folders, with a semicolon between two."""
    group: str = ""
    """A heading in the window, over it and those that follow."""


@dataclass(frozen=True)
class StudyTable:
    title: str
    key: tuple[str, ...]
    """The columns that tell one row from another."""
    required: tuple[str, ...]
    columns: Mapping[str, Column]

    @property
    def spellings(self) -> dict[str, list[str]]:
        """What each column may be headed: its label in any language, and what a task file takes."""
        own = {
            name: [name, *_OTHER_HEADERS.get(name, ()), *in_any_language(column.label)]
            for name, column in self.columns.items()
        }
        taken = {each for spellings in own.values() for each in spellings}
        borrowed = {name: {*SPELLINGS[name].split()} - taken for name in (*CONDITIONS, "method")}
        return {name: [*spellings, *sorted(borrowed.get(name, ()))] for name, spellings in own.items()}


def in_any_language(text: str) -> list[str]:
    """Return a phrase in each language."""
    return [translated(text, lang) for lang in languages()]


def _condition(name: str, group: str = "") -> Column:
    """A column of the task file. Its own reader checks it."""
    words = {word: COLUMN_WORDS[word] for word in CHOICES.get(name, ())}
    several = joined(", ", (COLUMN_WORDS[word] for word in WORD_SETS.get(name, ())))
    return Column(COLUMN_LABELS[name], _("Any of: {words}", words=several) if several else "", words, group=group)


_GROUPS = {
    "load_kg": _("What a camera cannot see"),
    "effort": _("Hand work"),
    "handling": _("Pushing, pulling, carrying"),
    "left_forward_kg": _("Force of each hand"),
    "origin_h_cm": _("The lift, as taped"),
}
CONDITIONS = (
    "hours_per_day", "load_kg", "held", "hands", "grip", "wrist", "support", "shock", "hand_work", "lifts_per_min",
    "lifting_hours", "recovery_hours", "control", "lever_cm", "effort", "exertions_per_min", "duty_percent",
    "wrist_flexion_deg", "wrist_extension_deg", "handling", "initial_force_kg", "sustained_force_kg", "moves_per_min",
    "distance_m", "hand_height_cm", *HAND_FORCES, "leans", *LIFT_GEOMETRY,
)  # fmt: skip
_METHODS = {key: method_of(key).name for key in CHOICES["method"]}
_BURDEN_TASKS = {str(number): criterion for number, criterion in BURDEN_CRITERIA.items()}
_POSTURES = {name: POSTURE_LABELS[name] for name in TYPED_POSTURES}
_JOB, _TASK = Column(in_context("study", "Job")), Column(_("Unit task"))
_CHANGE = _("Ask the workers: no change, or what changed and since when")
_TEAM = _("A person, or a team with the same day. Give a row for each job in it.")
_ASK = _("Ask the workers, or look on site. Write none, or name the source.")
SITUATION = ("equipment", "volume", "pace", "duties")
ASKED_HAZARDS = ("contact_stress", "vibration")
TABLES = {
    SITE: StudyTable(_("Site"), (), (), {
        "site": Column(in_context("study", "Workplace")),
        "surveyor": Column(_("Surveyor")),
        "date": Column(_("Survey date")),
        "occasion": Column(_("Occasion"), words=OCCASIONS),
        "representative": Column(_("Workers' representative")),
        "summary": Column(_("Summary of findings")),
        "baseline": Column(_("Baseline study"), _("The folder of the study that this one follows up"), paths=True),
    }),
    JOBS: StudyTable(_("Jobs"), ("job",), ("job", "process"), {
        "process": Column(_("Process")),
        "job": _JOB,
        "department": Column(_("Department")),
        "description": Column(_("Description")),
        "equipment": Column(_("Equipment"), _CHANGE, group=_("Workplace situation")),
        "volume": Column(_("Work volume"), _CHANGE),
        "pace": Column(_("Work pace"), _CHANGE),
        "duties": Column(_("Change of duties"), _CHANGE),
    }),
    TASKS: StudyTable(_("Unit tasks"), ("job", "task"), ("job", "task"), {
        "job": _JOB,
        "task": _TASK,
        "recordings": Column(_("Recordings"), _("Recordings or results, with ; between two"), paths=True),
        "hours_per_day": _condition("hours_per_day"),
        "days_per_year": Column(_("Days a year"), _("Work of 60 days or fewer is exempt"), range=(1, 366)),
        "workload": Column(_("Workload (A)"), words=WORKLOADS, group=_("From the interview")),
        "frequency": Column(_("Frequency (B)"), words=FREQUENCIES),
        "contact_stress": Column(_("Contact stress"), _ASK),
        "vibration": Column(_("Vibration"), _ASK),
        "other_hazard": Column(_("Other hazard")),
        "burden": Column(_("Burden tasks seen"), _("Numbers of those that last all through the task, or none")),
        "remarks": Column(in_context("study", "Remarks")),
        "photos": Column(_("Photographs"), _("JPEG or PNG files, with ; between two"), paths=True),
        "method": Column(COLUMN_LABELS["method"], _("Empty for the method that was made for the work"), _METHODS),
        **{name: _condition(name, _GROUPS.get(name, "")) for name in CONDITIONS[1:]},
        "posture": Column(_("Posture"), words=_POSTURES, group=_("With no recording: the worst posture")),
        **{name: Column(_("{angle}, °", angle=ANGLE_LABELS[name]), range=(-180, 180)) for name in TYPED_ANGLES},
    }),
    BURDENS: StudyTable(_("Burden rulings"), ("job", "task", "number"), ("job", "task", "number", "ruling", "reason"), {
        "job": _JOB,
        "task": _TASK,
        "number": Column(_("Burden task no."), words=_BURDEN_TASKS),
        "ruling": Column(_("Ruling"), words=RULINGS),
        "reason": Column(_("Reason")),
        "amount": Column(_("Amount a day"), _("Hours, or lifts for tasks 8 and 9. It may be empty."), range=(0, 1e5)),
    }),
    WORKERS: StudyTable(_("Workers"), ("worker", "job", "task"), ("worker", "job"), {
        "worker": Column(in_context("study", "Worker"), _TEAM),
        "job": _JOB,
        "task": Column(_("Unit task"), _("Empty for all of the job")),
        "hours": Column(_("Own hours"), _("Hours a day. Leave it empty to take those of the job or "
                                          "the task."), range=(0, 24)),
        "count": Column(_("Head count"), _("Empty for one"), range=(1, 100_000)),
    }),
    PLAN: StudyTable(_("Improvement plan"), ("job", "task", "measure"), ("job", "measure"), {
        "job": _JOB,
        "task": Column(_("Unit task"), _("Empty for all of the job")),
        "problem": Column(_("Problem"), _("If empty, the survey gives the main cause")),
        "measure": Column(in_context("plan", "Measure")),
        "kind": Column(_("Kind of measure"), words=MEASURE_KINDS),
        "owner": Column(_("Owner")),
        "due": Column(_("Due date")),
        "opinion": Column(_("Workers' opinion")),
        "cost": Column(_("Cost")),
        "after": Column(_("Result after"), _("A what-if, or a recording made after the change"), paths=True),
    }),
}  # fmt: skip
