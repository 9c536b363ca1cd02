"""What a camera cannot see, told by time range. files.py reads and writes it."""

import difflib
import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...core.errors import InputError
from ...core.files import file_key
from ...core.language import Text, _
from ...core.units import require_centimetres, require_percent
from ..actions.kinds import KINDS
from ..worksheet import GRIPS, HEAVIEST_KG
from .items import ABOUT, DECIDING, RANGES, SUB_SCORES, WORDS, WORKER

JUDGEMENTS = ("override", "pin", "dismiss", "about")
"""The kinds of row in which the assessor has the last word."""
TEXTS = ("item", "value", "reason", "assessor", "note")
CHOICES = {
    "kind": ("task", "exclude", "lift", "no_lift", "action", *JUDGEMENTS),
    "held": ("lifts", "always"),
    "hands": ("both", "left", "right"),
    "grip": GRIPS,
    "support": ("none", "arms", "trunk", "both"),
    "leans": ("none", "left", "right", "both"),
    "handling": ("push", "pull", "carry"),
    "action": KINDS,
    "method": DECIDING,
}
"""Columns that take one of these words."""
WORD_SETS = {
    "wrist": ("neutral", "slight", "bent", "deviated", "twisted"),
    "hand_work": ("none", "keyboard", "repetitive", "pinch", "forceful", "striking"),
}
"""Columns that take any of these words."""
SWITCHES = ("shock", "control", "confirmed", "strokes")
"""Columns that take yes or no."""
LIFT_GEOMETRY = tuple(f"{end}_{size}" for end in ("origin", "destination") for size in ("h_cm", "v_cm", "a_deg"))
LARGEST = {
    "load_kg": HEAVIEST_KG, "hours_per_day": 24, "lifting_hours": 24, "recovery_hours": 24, "lifts_per_min": 60,
    "lever_cm": 150, "effort": 10, "exertions_per_min": 300, "duty_percent": 100, "wrist_flexion_deg": 90,
    "wrist_extension_deg": 90, "initial_force_kg": 200, "sustained_force_kg": 200, "moves_per_min": 60,
    "distance_m": 200, "hand_height_cm": 250,
    **{name: 300 if name.endswith("cm") else 180 for name in LIFT_GEOMETRY},
}  # fmt: skip
HAND_FORCES = tuple(f"{side}_{way}_kg" for side in ("left", "right") for way in ("forward", "up", "out"))
"""The force that each hand exerts. A negative one is backwards, downwards or inwards."""
_STRONGEST_KG = 200
OF_ACTIONS = ("action", "method", "key_s")
"""The columns of a row whose kind is ``action``."""
MAX_ROWS = 20_000
UNKNOWN_WORD = _("{column} is {word!r}. Choose from: {known}.")


@dataclass(frozen=True)
class TaskRow:
    """One time range. None means "not said". docs/task-file.md describes each value."""

    start_s: float = 0.0
    end_s: float = math.inf
    kind: str = "task"
    name: str = ""
    load_kg: float | None = None
    held: str | None = None
    hands: str | None = None
    grip: str | None = None
    wrist: tuple[str, ...] | None = None
    support: str | None = None
    shock: bool | None = None
    hand_work: tuple[str, ...] | None = None
    hours_per_day: float | None = None
    lifting_hours: float | None = None
    recovery_hours: float | None = None
    lifts_per_min: float | None = None
    control: bool | None = None
    """Whether the load must be placed with care, so that the destination is rated too."""
    origin_h_cm: float | None = None
    origin_v_cm: float | None = None
    origin_a_deg: float | None = None
    destination_h_cm: float | None = None
    destination_v_cm: float | None = None
    destination_a_deg: float | None = None
    recording: str = ""
    """The stem of the one recording that the row is for; empty for all."""
    item: str = ""
    """What an ``override`` or an ``about`` row gives: see ``items``."""
    value: float | str = ""
    reason: str = ""
    assessor: str = ""
    note: str = ""
    lever_cm: float | None = None
    effort: float | None = None
    """Of the hand, in tenths of its strength."""
    exertions_per_min: float | None = None
    duty_percent: float | None = None
    wrist_flexion_deg: float | None = None
    wrist_extension_deg: float | None = None
    handling: str | None = None
    initial_force_kg: float | None = None
    sustained_force_kg: float | None = None
    moves_per_min: float | None = None
    distance_m: float | None = None
    hand_height_cm: float | None = None
    action: str | None = None
    """The kind of the action that fills the range. Without it, the row is about the actions that were found there."""
    method: str | None = None
    """The key of the method that is to decide."""
    key_s: float | None = None
    """The time of the key posture."""
    confirmed: bool | None = None
    """False for a lift that is only proposed."""
    strokes: bool | None = None
    """Whether the strokes of the arm, which the camera counts, are the hand's exertions."""
    left_forward_kg: float | None = None
    left_up_kg: float | None = None
    left_out_kg: float | None = None
    right_forward_kg: float | None = None
    right_up_kg: float | None = None
    right_out_kg: float | None = None
    leans: str | None = None
    """Which hand leans on something."""

    def __post_init__(self) -> None:
        if not 0 <= self.start_s < self.end_s:
            raise InputError(
                _(
                    "the range from {start_s:g} to {end_s:g} s must start at 0 or later, and end later still.",
                    start_s=self.start_s,
                    end_s=self.end_s,
                )
            )
        for name, largest in LARGEST.items():
            if (value := getattr(self, name)) is not None and not 0 <= value <= largest:
                raise InputError(
                    _("{name} must be from 0 to {most}, not {value:g}.", name=name, most=largest, value=value)
                )
        for name in HAND_FORCES:
            if not abs(value := getattr(self, name) or 0) <= _STRONGEST_KG:
                problem = _("{name} must be from {least:g} to {most:g}, not {value:g}.")
                raise InputError(problem(name=name, least=-_STRONGEST_KG, most=_STRONGEST_KG, value=value))
        for name in LARGEST:
            if name.endswith("cm"):
                require_centimetres(name, getattr(self, name))
        require_percent("duty_percent", self.duty_percent)
        for name, known in (CHOICES | WORD_SETS).items():
            if (value := getattr(self, name)) is None:
                continue
            words = (value,) if isinstance(value, str) else tuple(value)
            if unknown := [word for word in words if word not in known]:
                raise InputError(UNKNOWN_WORD(column=name, word=unknown[0], known=", ".join(known)))
            if name in WORD_SETS:
                object.__setattr__(self, name, words)
        if self.kind != "lift" and any(getattr(self, name) is not None for name in LIFT_GEOMETRY):
            raise InputError(_("an origin or a destination belongs on a row whose kind is lift."))
        if self.kind == "lift" and self.end_s == math.inf:
            raise InputError(_("a lift needs an end_s."))
        if self.kind in JUDGEMENTS:
            self._require_judgement()
        if self.kind == "action" or any(getattr(self, name) is not None for name in OF_ACTIONS):
            self._require_action()

    def _require_action(self) -> None:
        if self.kind != "action":
            raise InputError(_("action, method and key_s belong on a row whose kind is action."))
        if all(getattr(self, name) is None for name in OF_ACTIONS):
            raise InputError(_("a row whose kind is action needs an action, a method or a key_s."))
        if others := [name for name in self.stated() if name != "name"]:
            raise InputError(_("{column} belongs on a row whose kind is task or lift.", column=others[0]))
        if self.key_s is not None and not self.start_s <= self.key_s <= self.end_s:
            raise InputError(_("key_s is {key_s:g}, which is not from {span}.", key_s=self.key_s, span=self.span))

    def _require_judgement(self) -> None:
        item, value = self.item, self.value
        items = {"override": (*RANGES, *WORDS), "about": ABOUT}.get(self.kind)
        if items and item not in items:
            near = difflib.get_close_matches(item, items, 4, 0.3) or items[:6]
            raise InputError(_("item is {item!r}. Did you mean one of: {known}?", item=item, known=", ".join(near)))
        if self.kind == "about":
            return
        if items and item in WORDS and value not in WORDS[item]:
            raise InputError(UNKNOWN_WORD(column=item, word=value, known=", ".join(WORDS[item])))
        if items and item in RANGES:
            (least, most), whole = RANGES[item], item in SUB_SCORES
            if isinstance(value, str) or not least <= value <= most or (whole and value % 1):
                refusal = (
                    _("{item} must be a whole number from {least} to {most}.")
                    if whole
                    else _("{item} must be a number from {least} to {most}.")
                )
                raise InputError(refusal(item=item, least=least, most=most))
        if item not in WORKER and not (self.reason.strip() and self.assessor.strip()):
            raise InputError(_("a row whose kind is {kind} needs a reason and the assessor's name.", kind=self.kind))

    @property
    def span(self) -> Text:
        """The range in words, for an error."""
        if self.end_s == math.inf:
            return _("{start_s:g} s to the end", start_s=self.start_s)
        return _("{start_s:g} s to {end_s:g} s", start_s=self.start_s, end_s=self.end_s)

    @property
    def hand_forces_kg(self) -> list[list[float]]:
        """The left and the right hand's force forwards, upwards and outwards."""
        return [[getattr(self, name) or 0.0 for name in names] for names in (HAND_FORCES[:3], HAND_FORCES[3:])]

    @property
    def exerts(self) -> bool:
        """Whether it gives a hand a force."""
        return any(getattr(self, name) for name in HAND_FORCES)

    def stated(self) -> dict[str, object]:
        """Return the conditions of work that the row gives."""
        skipped = ("start_s", "end_s", "kind", "recording", "confirmed", *OF_ACTIONS, *TEXTS)
        return {name: value for name, value in vars(self).items() if name not in skipped and value not in (None, "")}


@dataclass(frozen=True)
class Task:
    """A row inside another's range replaces the values that it gives, and keeps the rest."""

    rows: tuple[TaskRow, ...] = ()
    notes: tuple[str, ...] = ()
    """What the reader of the file passed over."""
    lists_judgements: bool = field(default=False, compare=False)
    """Whether its file has the columns for them, so that one which it lacks was taken out."""
    lists_actions: bool = field(default=False, compare=False)
    """The same for the actions that the assessor gives."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", tuple(self.rows))
        if len(self.rows) > MAX_ROWS:
            raise InputError(
                _("a task may have {most:,} rows, and this has {count:,}.", most=MAX_ROWS, count=len(self.rows))
            )
        for recording in {row.recording for row in self.rows}:
            rows = [row for row in self.rows if row.recording in ("", recording)]
            _require_nested(outer_first([row for row in rows if row.kind == "task"]))
            for first, second in pairwise(outer_first([row for row in rows if row.kind == "lift"])):
                if second.start_s < first.end_s:
                    raise InputError(
                        _("the lifts from {first} and from {second} overlap.", first=first.span, second=second.span)
                    )
            for first, second in pairwise(outer_first([row for row in rows if row.action])):
                if second.start_s < first.end_s:
                    problem = _("the actions from {first} and from {second} overlap.")
                    raise InputError(problem(first=first.span, second=second.span))
            if (hours := sum(hours_by_name(rows).values())) > 24:
                raise InputError(
                    _("the tasks' hours_per_day add up to {hours:g}, which is more than a day.", hours=hours)
                )

    def of_kind(self, *kinds: str) -> list[TaskRow]:
        """Return the rows of some kinds, each before those inside it."""
        return outer_first([row for row in self.rows if row.kind in kinds])

    def given(self, item: str) -> float | str | None:
        """Return the last value that any row gives an item."""
        rows = (row for row in reversed(self.rows) if row.item == item and row.kind in JUDGEMENTS)
        return next((row.value for row in rows), None)

    def after(self, earlier: "Task") -> "Task":
        """Return this task with the judgements and actions of the one that it replaces, where it has no say itself."""
        kept = [] if self.lists_actions or self.of_kind("action") else earlier.of_kind("action")
        if not (self.lists_judgements or self.of_kind(*JUDGEMENTS)):
            lifts = [] if self.of_kind("lift", "no_lift") else earlier.of_kind("lift", "no_lift")
            kept += [*(row for row in lifts if row.reason), *earlier.of_kind(*JUDGEMENTS)]
        return replace(self, rows=(*self.rows, *kept))

    def for_recording(self, stem: str, last_s: float) -> "Task":
        """Return the rows for one recording, whose last frame is at ``last_s``."""
        rows = tuple(row for row in self.rows if file_key(row.recording) in ("", file_key(stem)))
        if self.rows and not rows:
            raise InputError(
                _(
                    "The task has no row for the recording {stem!r}. Add one, or leave its recording column empty.",
                    stem=stem,
                )
            )
        if late := next((row for row in rows if row.start_s > last_s), None):
            raise InputError(
                _(
                    "The task has a row from {span}, but {stem} ends at {last_s:.1f} s. Give times in seconds or as "
                    "h:mm:ss, from the start of the recording.",
                    span=late.span,
                    stem=stem,
                    last_s=last_s,
                )
            )
        return replace(self, rows=rows)


def outer_first(rows: list[TaskRow]) -> list[TaskRow]:
    """Sort rows by their start, and a longer one before a shorter."""
    return sorted(rows, key=lambda row: (row.start_s, -row.end_s))


def group_name(row: TaskRow) -> str:
    """Return the name by which a row's time is counted; empty if it only refines the row around it."""
    if row.kind != "task":
        return ""
    return row.name or ("" if row.hours_per_day is None else f"{row.start_s:g} s –")


def hours_by_name(rows: list[TaskRow]) -> dict[str, float]:
    """Return the hours a day of each task that states them."""
    hours: dict[str, float] = {}
    for row in rows:
        name, stated = group_name(row), row.hours_per_day
        if name and stated is not None and hours.setdefault(name, stated) != stated:
            raise InputError(
                _(
                    "{name!r} has both {first:g} and {stated:g} hours_per_day. Give its total for the day, once.",
                    name=name,
                    first=hours[name],
                    stated=stated,
                )
            )
    return hours


def _require_nested(rows: list[TaskRow]) -> None:
    around: list[TaskRow] = []
    for row in rows:
        around = [outer for outer in around if outer.end_s > row.start_s]
        for outer in around:
            clash = [name for name, value in row.stated().items() if outer.stated().get(name, value) != value]
            if clash and (row.end_s > outer.end_s or row.span == outer.span):
                raise InputError(
                    _(
                        "the rows from {outer} and from {inner} overlap and differ in {column}. "
                        "Put one inside the other, or end one where the other starts.",
                        outer=outer.span,
                        inner=row.span,
                        column=clash[0],
                    )
                )
        if row not in around:
            around.append(row)


NO_TASK = Task()
