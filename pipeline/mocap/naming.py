"""Which of a file's points stand for which of our landmarks: by a known system's names, or by the user's table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.formats.tables import name_key, read_table
from ...core.language import Text, _, joined
from .systems import LANDMARKS, SYSTEMS, Rule, System, with_rules

NEEDED = ("left_hip", "right_hip", "left_shoulder", "right_shoulder")
"""Without these there is no trunk to hang the rest on."""
_COLUMNS = {"joint": ("landmark", "관절"), "name": ("point", "marker", "label", "이름", "마커")}
_OWN = [name for name in LANDMARKS if "_" in name and "collar" not in name] + ["crown", "nose"]
"""The landmarks that a table may name."""
_MOST_LISTED = 40
_ENOUGH_SHARE = 0.9
"""A rule is used if its points are there in this share of the frames that the most complete rule has. Chosen."""

Index = dict[str, list[int]]
"""The file's points that go by each ``name_key``."""


@dataclass(frozen=True, eq=False)
class Naming:
    """The rules that a file has the points for."""

    system: System
    columns: dict[str, int]
    """The index in the file of each name that the rules use."""
    head_joint: int | None
    unused: tuple[str, ...]
    """The file's names that no system knows."""

    def landmarks(self, positions: Floats) -> dict[str, Floats]:
        """Return the (frames, 3) landmarks, from the (frames, points, 3) ``positions`` of ``columns``, in order."""
        points, made = dict(zip(self.columns, positions.swapaxes(0, 1), strict=True)), dict[str, Floats]()
        for landmark, rules in self.system.rules.items():
            counts = [np.isfinite(sum(points[name][:, 0] for name in rule.names)).sum() for rule in rules]
            rule = next(rule for rule, count in zip(rules, counts, strict=True) if count >= _ENOUGH_SHARE * max(counts))
            points[f"@{landmark}"] = made[landmark] = rule.make(*(points[name] for name in rule.names))
        return made


def naming_of(path: Path, names: Sequence[str], table: Path | None, subject: str | None) -> Naming:
    """Return how to read the points of the file at ``path``.

    Args:
        path: For messages.
        names: Of the file's points.
        table: The user's table of names, which goes before what is known.
        subject: Whose points to take, where names have prefixes such as ``Bob:``.
    """
    index, own = _index(path, names, subject), dict[str, tuple[Rule, ...]]()
    if table:
        own, renamed = _read_names(table, path, names, index)
        index |= renamed
    fitting = (each for each in SYSTEMS if all(name_key(mark) in index for mark in each.marks))
    usable = (_usable(with_rules(each, own), index) for each in fitting)
    system = max(usable, key=lambda each: (not _lacking(each), each.exact, len(each.rules)))
    if lacking := _lacking(system):
        problem = _(
            "{path} has no points that are known as {lacking}. Its names are: {names}. The names of Pose2Sim, "
            "Sports2D, OpenCap, Plug-in Gait and Xsens are known. For others, pass --names with a table that has "
            "the columns joint and name."
        )
        raise InputError(problem(path=path, lacking=", ".join(lacking), names=listed(names)))
    used = dict.fromkeys(name for rules in system.rules.values() for rule in rules for name in rule.names)
    columns = {name: _only(path, names, index[name_key(name)]) for name in used if name[0] != "@"}
    known = {at for key in _known_keys() & index.keys() for at in index[key]} | {*columns.values()}
    return Naming(
        replace(system, name=table.name) if table else system,
        columns,
        index.get(name_key(system.head_joint), [None])[0] if system.head_joint else None,
        tuple(name for at, name in enumerate(names) if name and at not in known),
    )


def listed(names: Iterable[str]) -> Text:
    """Return ``names`` for a message, which holds only so many."""
    names = [name[:40] for name in names if name]
    return joined(", ", [*names[:_MOST_LISTED], *["…"] * (len(names) > _MOST_LISTED)] or ["–"])


def _lacking(system: System) -> list[str]:
    """A file of both legs will do without shoulders, since gait laboratories often mark nothing above the pelvis."""
    has_legs = all(f"{side}_{part}" in system.rules for side in ("left", "right") for part in ("hip", "knee", "ankle"))
    return [name for name in NEEDED if name not in system.rules and not has_legs]


def _known_keys() -> set[str]:
    rules = (rule for system in SYSTEMS for rules in system.rules.values() for rule in rules)
    return {name_key(name) for rule in rules for name in rule.names if name[0] != "@"}


def _index(path: Path, names: Sequence[str], subject: str | None) -> Index:
    """Names are also found without a subject's prefix: ``Bob:``, or a ``Bob_`` that nearly all of them have."""
    known, index = _known_keys(), Index()
    parts = [name.rpartition(":")[::2] for name in names]
    people = Counter(prefix for prefix, name in parts if name_key(name) in known)
    people = Counter({prefix: count for prefix, count in people.items() if count >= len(NEEDED)})
    chosen = [prefix for prefix in people if subject is None or name_key(prefix) == name_key(subject)]
    if len(chosen) > 1 or (subject and not chosen):
        problem = _("{path} has the points of these subjects: {names}. Choose one with --subject.")
        raise InputError(problem(path=path, names=listed(people)))
    stem, count = next(iter(Counter(name.partition("_")[0] for _prefix, name in parts).most_common(1)), ("", 0))
    for at, (prefix, name) in enumerate(parts):
        spellings = [names[at], *[name] * (not chosen or prefix in chosen)]
        spellings += [name.removeprefix(f"{stem}_")] * (count > 0.8 * len(names) and name in spellings)
        for key in {*map(name_key, spellings)} - {""}:
            index.setdefault(key, []).append(at)
    return index


def _usable(system: System, index: Index) -> System:
    """Return a system with only the rules that the file has all the points of."""
    rules = dict[str, tuple[Rule, ...]]()
    for landmark, ways in system.rules.items():
        if usable := tuple(
            rule
            for rule in ways
            if all(name[1:] in rules if name[0] == "@" else name_key(name) in index for name in rule.names)
        ):
            rules[landmark] = usable
    return replace(system, rules=rules)


def _only(path: Path, names: Sequence[str], found: list[int]) -> int:
    if len(found) > 1:
        raise InputError(_("{path} has two points named {name}. Rename one.", path=path, name=names[found[0]]))
    return found[0]


def _read_names(
    table: Path, path: Path, names: Sequence[str], index: Index
) -> tuple[dict[str, tuple[Rule, ...]], Index]:
    """Return the rules that a table gives for landmarks, and the points that it gives a known system's names to."""
    landmarks, known = {name_key(name): name for name in _OWN}, _known_keys()
    own, renamed, lines = dict[str, tuple[Rule, ...]](), Index(), dict[object, int]()
    for row in read_table(table, _COLUMNS, required=_COLUMNS).rows:
        joint, text = name_key(row.text("joint")), row.text("name")
        points = [text] if name_key(text) in index else [part.strip() for part in re.split(r"\+", text)]
        if row.is_blank("name") and name_key(text) not in index:
            continue
        if joint not in landmarks and joint not in known:
            problem = _("no joint is named {name!r}. Choose from: {known}. A known system's marker will also do.")
            raise row.error(problem(name=row.text("joint"), known=", ".join(_OWN)))
        if absent := [point for point in points if name_key(point) not in index]:
            problem = _("{path} has no point named {name!r}. Its names are: {names}.")
            raise row.error(problem(path=path, name=absent[0], names=listed(names)))
        found = tuple(_only(path, names, index[name_key(point)]) for point in points)
        if (joint, found) not in lines and (earlier := lines.get(joint) or lines.get(found)):
            problem = _("line {line} has the same joint or the same point. For the middle of two points, write A + B.")
            raise row.error(problem(line=earlier))
        lines |= dict.fromkeys((joint, found, (joint, found)), row.line)
        if joint in landmarks:
            own[landmarks[joint]] = (Rule(tuple(f"point {at}" for at in found)),)
            renamed |= {f"point{at}": [at] for at in found}
        elif len(found) > 1:
            raise row.error(_("{name} is a marker, and so takes one point.", name=row.text("joint")))
        else:
            renamed[joint] = [*found]
    return own, renamed
