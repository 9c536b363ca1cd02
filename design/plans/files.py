"""A plan as a table: a CSV file or a workbook with a row for each support, place and action."""

import math
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.files import written_whole
from ...core.formats.tables import Row, name_key, read_table, write_table
from ...core.language import _, joined
from ...core.things import FURNITURE, MOST_THINGS, Thing, Things, Triple, with_things
from ...core.units import require_centimetres
from ...core.versions import require_version
from ...ergonomics.change import LIMBS, Lock
from ...ergonomics.task.files import NOTES, SYNONYMS, chosen_word
from ...ergonomics.worksheet import GRIPS
from ...simulate.plan import HANDS, MANNERS, MOST_STEPS, STEPS, USUAL_LOAD_M, Place, Plan, Step
from .stations import point_of

FORMAT_VERSION = 1
SPELLINGS = {
    "kind": "type action 종류 구분 동작",
    "name": "이름",
    "from": "origin 출발 시작",
    "to": "destination 도착 끝",
    "at": "on place 위치 장소",
    "right_cm": "x_cm 오른쪽(cm)",
    "away_cm": "y_cm 앞쪽(cm)",
    "off_floor_cm": "바닥에서(cm)",
    "width_cm": "너비(cm) 폭(cm)",
    "height_cm": "높이(cm)",
    "depth_cm": "깊이(cm)",
    "turn_deg": "회전(도)",
    "load_kg": "load weight weight_kg mass_kg 하중 하중(kg) 무게 무게(kg) 중량 중량(kg)",
    "seconds": "time_s duration_s 시간(초)",
    "hands": "hand 손",
    "posture": "자세",
    "grip": "coupling 손잡이",
    "per_min": "cycles_per_min 분당횟수",
    "hours_per_day": "hours/day 하루작업시간 1일작업시간",
    "version": "",
}
_SIDES, _WHERE, _AT = ("width_cm", "height_cm", "depth_cm"), ("right_cm", "away_cm"), ("from", "to", "at")
_BY_HAND = (*_AT, "height_cm", "load_kg", "seconds", "hands", "posture")
_TAKES = {
    "task": ("seconds", "per_min", "hours_per_day", "grip", "version"),
    **dict.fromkeys(FURNITURE, (*_WHERE, "off_floor_cm", *_SIDES, "turn_deg")),
    "box": (*_WHERE, "off_floor_cm", *_SIDES, "turn_deg", "load_kg"),
    "floor": (*_WHERE, "height_cm"),
    "place": ("at", *_WHERE, "height_cm"),
    "board": ("at", "height_cm"),
    "lock": ("at", *_WHERE, "height_cm"),
    "lift": (*_AT, *_SIDES, "load_kg", "seconds", "hands", "posture"),
    **dict.fromkeys(("reach", "work", "hold"), _BY_HAND),
    **dict.fromkeys(("walk", "sit"), (*_AT, "seconds")),
    **dict.fromkeys(("wait", "get_up"), ("seconds",)),
}
"""The columns that each kind of row may fill, beside its name."""
_WORDS = SYNONYMS | {
    "bench": "table workbench desk 작업대 테이블", "shelf": "rack 선반", "pallet": "팔레트 파렛트", "box": "상자 박스",
    "conveyor": "컨베이어", "stand": "lift_table 받침대", "chair": "의자", "floor": "바닥",
    "place": "위치", "board": "선반판",
    "lock": "고정", "lift": "lower carry move 들기 내리기 운반", "work": "hand_work 손작업", "wait": "rest 대기 휴식",
    "get_up": "stand_up 일어서기", "stoop": "bend 허리굽히기", "left_hand": "왼손", "right_hand": "오른손",
    "left_foot": "왼발", "right_foot": "오른발",
}  # fmt: skip
_MOST_ROWS = 5 * (MOST_STEPS + MOST_THINGS)
_AISLE_M = 0.6
"""Between supports that are given no position."""


def read_plan(path: Path | str, scene: Things = ()) -> Plan:
    """Read a plan. Its rows may also name the things of a ``scene``, to which its own supports are added."""
    table = read_table(Path(path), {name: others.split() for name, others in SPELLINGS.items()}, required=["kind"])
    if len(table.rows) > _MOST_ROWS:
        raise InputError(
            _(
                "{path} has {count:,} rows, and a plan may have {most:,}.",
                path=path,
                count=len(table.rows),
                most=_MOST_ROWS,
            )
        )
    for column in table.other_columns:
        if name_key(column) not in NOTES and any(row.text(column) for row in table.rows):
            problem = _("{path} has a column {column!r}. Name it note, or one of: {known}.")
            raise InputError(problem(path=path, column=column, known=", ".join(SPELLINGS)))
    rows = [(_kind(row), row) for row in table.rows if row.text("") or any(map(row.text, table.columns))]
    _require_whole_positions([row for kind, row in rows if kind in (*FURNITURE, "floor")])
    plan = Plan(scene, name=Path(path).stem)
    # Supports come first, then what lies on them, so the rows may be in any order.
    for group in ((*FURNITURE, "task"), ("board",), ("floor", "place"), ("lock",), STEPS):
        for kind, row in rows:
            if kind in group:
                try:
                    plan = _with_row(plan, kind, row, scene)
                except InputError as error:
                    raise error if str(error).startswith(str(row.place)) else row.error(error.args[0]) from None
    if sum(kind == "task" for kind, _row in rows) > 1:
        raise InputError(_("{path} has more than one row whose kind is task.", path=path))
    if not plan.steps:
        raise InputError(_("{path} has no action. Add a row whose kind is lift, reach, work or hold.", path=path))
    used = {name for step in plan.steps for name in (step.origin, step.place)}
    if idle := [place.name for place in plan.places if place.locks and place.name not in used]:
        problem = _("{name} has a lock, but no work is done there. To keep the feet on it in a lift, name it under at.")
        raise InputError(problem(name=idle[0]))
    unturned = [row.text("name") or row.text("kind") for kind, row in rows if row.is_blank("turn_deg")]
    return replace(
        plan, things=tuple(_facing_work(plan, each) if each.name in unturned else each for each in plan.things)
    )


def _facing_work(plan: Plan, thing: Thing) -> Thing:
    """Return a chair turned squarely to the first work that is done from it. Anything else stays as it is."""
    for step, following in pairwise(each for each in plan.steps if each.place):
        if thing.kind == "chair" and step.kind == "sit" and plan.place(step.place)[1] is thing:
            name = following.origin or following.place
            (x, _y, z), support = point_of(plan, name) - thing.place_m, plan.place(name)[1]
            square_deg = support.turn_deg if support else 0.0
            quarters = round((math.degrees(math.atan2(x, z)) - square_deg) / 90)
            return replace(thing, turn_deg=(square_deg + 90 * quarters) % 360)
    return thing


def _require_whole_positions(rows: list[Row]) -> None:
    """A column that no row fills is zero, as for supports in a line. A single gap in it may be a slip."""
    for column, other in (_WHERE, _WHERE[::-1]):
        gaps = [row for row in rows if row.is_blank(column) and not row.is_blank(other)]
        if gaps and not all(row.is_blank(column) for row in rows):
            raise gaps[0].error(_("{column} is empty. Give 0 if that is meant.", column=column))


def _kind(row: Row) -> str:
    kind = chosen_word(row, "kind", row.text("kind"), (*_TAKES,), _WORDS)
    for column in SPELLINGS.keys() - {"kind", "name", *_TAKES[kind]}:
        if not row.is_blank(column):
            problem = _("{column} has no meaning on a row whose kind is {kind}. That takes: {known}.")
            raise row.error(problem(column=column, kind=kind, known=", ".join(_TAKES[kind])))
    if row.text(""):
        raise row.error(_("{text!r} is in a column that has no name.", text=row.text("")))
    return kind


def _metres(row: Row, column: str) -> float | None:
    if (length_cm := row.number(column)) is None:
        return None
    if column in _SIDES and _kind(row) != "lock":
        require_centimetres(column, length_cm)
    return length_cm / 100


def _sides_m(row: Row, usual_m: Triple) -> Triple:
    width, height, depth = (
        usual if (given := _metres(row, name)) is None else given for name, usual in zip(_SIDES, usual_m, strict=True)
    )
    return width, height, depth


def _word(row: Row, column: str, known: tuple[str, ...]) -> str | None:
    return None if row.is_blank(column) else chosen_word(row, column, row.text(column), known, _WORDS)


def _text(row: Row, column: str) -> str:
    return "" if row.is_blank(column) else row.text(column)


def _with_row(plan: Plan, kind: str, row: Row, scene: Things) -> Plan:
    name, (right_m, away_m) = _text(row, "name"), (_metres(row, column) for column in _WHERE)
    if kind == "task":
        return _with_task(plan, row)
    if kind in (*FURNITURE, "floor", "place"):
        name = name or row.text("kind")
        if name_key(name) in {*map(name_key, replace(plan, things=tuple({*plan.things} - {*scene})).names)}:
            raise InputError(_("Two things are named {name!r}. Give each a name of its own.", name=name))
    if kind in FURNITURE:
        size_m = _sides_m(row, FURNITURE[kind][1])
        x, z = _position_m(plan, right_m, away_m, size_m[0])
        place_m, turn_deg = (x, _metres(row, "off_floor_cm") or 0.0, z), row.number("turn_deg") or 0.0
        thing = Thing(kind, place_m, turn_deg, size_m, name, mass_kg=row.number("load_kg"))
        others = [each for each in plan.things if name_key(each.name) != name_key(name)]
        return replace(plan, things=with_things((), (*others, thing)))
    if kind == "floor" or (kind == "place" and name_key(_text(row, "at")) in ("", "floor", _WORDS["floor"])):
        x, z = _position_m(plan, right_m, away_m, USUAL_LOAD_M[0])
        return replace(plan, places=(*plan.places, Place(name, "", x, -z, _metres(row, "height_cm"))))
    if kind in ("place", "board", "lock"):
        return _with_detail(plan, kind, row, right_m, away_m)
    return replace(plan, steps=(*plan.steps, _step(plan, kind, row)))


def _position_m(plan: Plan, right_m: float | None, away_m: float | None, width_m: float) -> tuple[float, float]:
    """Return x and z. What has no position goes to the right of all else."""
    if right_m is not None or away_m is not None:
        return right_m or 0.0, -(away_m or 0.0) + 0.0
    edges_m = [each.place_m[0] + max(each.sides_m[::2]) / 2 for each in plan.things]
    edges_m += [(each.right_m or 0) + USUAL_LOAD_M[0] / 2 for each in plan.places if not each.on]
    return (max(edges_m) + _AISLE_M + width_m / 2 if edges_m else 0.0), 0.0


def _with_task(plan: Plan, row: Row) -> Plan:
    require_version(row.path, int(row.number("version") or 1), FORMAT_VERSION)
    takt_s, per_min = row.seconds("seconds"), row.number("per_min")
    if (takt_s is not None and per_min is not None) or min(
        each for each in (takt_s, per_min, 1) if each is not None
    ) <= 0:
        raise InputError(_("give either seconds or per_min, above 0."))
    values: dict[str, Any] = {"hours_per_day": row.number("hours_per_day"), "grip": _word(row, "grip", GRIPS)}
    return replace(plan, name=_text(row, "name") or plan.name, takt_s=60 / per_min if per_min else takt_s, **values)


def _with_detail(plan: Plan, kind: str, row: Row, right_m: float | None, away_m: float | None) -> Plan:
    """Add a place, a board or a lock to what the row's ``at`` names."""
    if row.is_blank("at"):
        raise InputError(_("a row whose kind is {kind} needs a place, under at.", kind=kind))
    (place, thing), height_m = plan.place(row.text("at")), _metres(row, "height_cm")
    if kind == "lock":
        lock = Lock(_word(row, "name", (*LIMBS,)) or "", (right_m or 0.0, height_m or 0.0, -(away_m or 0.0)))
        others = (each for each in plan.places if each != place)
        return replace(plan, places=(*others, replace(place, locks=(*place.locks, lock))))
    if thing is None or name_key(thing.name) != name_key(row.text("at")) or (kind == "board" and thing.kind != "shelf"):
        raise InputError(_("at must name a support, and for a board a shelf."))
    if height_m is not None and thing.kind == "shelf":
        if height_m > thing.sides_m[1] + 1e-6:
            raise InputError(_("{name} is only {cm:.0f} cm high.", name=thing.name, cm=100 * thing.sides_m[1]))
        if not any(abs(top_m - height_m) < 1e-3 for top_m in thing.boards_m or ()):
            shelf = replace(thing, boards_m=(*(thing.boards_m or ()), height_m))
            plan = replace(plan, things=tuple(shelf if each is thing else each for each in plan.things))
    elif height_m is not None and not thing.mesh and height_m < thing.sides_m[1] - 1e-3:
        raise InputError(
            _(
                "{name} is {cm:.0f} cm high, so a place on it cannot be lower than that.",
                name=thing.name,
                cm=100 * thing.sides_m[1],
            )
        )
    added = [Place(row.text("name") or row.text("kind"), thing.name, right_m, away_m, height_m)] * (kind == "place")
    return replace(plan, places=(*plan.places, *added))


def _step(plan: Plan, kind: str, row: Row) -> Step:
    names = [plan.place(text)[0].name if (text := _text(row, column)) else "" for column in _AT]
    if kind != "lift" and len({*names} - {""}) > 1 and not (kind == "walk" and not names[2]):
        raise InputError(_("a row whose kind is {kind} has one place. Give it under at.", kind=kind))
    lifts = kind == "lift"
    return Step(
        kind,
        names[1] if lifts else names[2] or names[1] or names[0],
        names[0] * lifts,
        row.number("load_kg"),
        _sides_m(row, USUAL_LOAD_M) if lifts and not all(map(row.is_blank, _SIDES)) else None,
        row.seconds("seconds"),
        _word(row, "hands", HANDS),
        _word(row, "posture", MANNERS),
        None if lifts else _metres(row, "height_cm"),
        _text(row, "name"),
        names[2] * lifts,
    )


def write_plan(path: Path, plan: Plan, *, overwrite: bool = False) -> None:
    """Write a CSV file that ``read_plan`` reads back. Imported meshes are left out: they go with ``--scene``."""

    def cm(columns: tuple[str, ...], *values_m: float | None) -> dict[str, object]:
        return {
            name: each if each is None else round(100 * each, 2) + 0.0
            for name, each in zip(columns, values_m, strict=False)
        }

    said = {"seconds": plan.takt_s, "hours_per_day": plan.hours_per_day, "grip": plan.grip, "version": FORMAT_VERSION}
    rows: list[dict[str, object]] = [{"kind": "task", "name": plan.name, **said}]
    for number, thing in enumerate((each for each in plan.things if not each.mesh), 1):
        (x, y, z), name = thing.place_m, thing.name or str(joined(" ", (thing.kind, number)))
        lengths = cm((*_WHERE, "off_floor_cm", *_SIDES), x, -z, y, *thing.sides_m)
        rows.append({"kind": thing.kind, "name": name, "turn_deg": thing.turn_deg, "load_kg": thing.mass_kg} | lengths)
        boards_m = thing.tops_m if thing.kind == "shelf" else ()
        rows += [{"kind": "board", "at": name} | cm(("height_cm",), top_m) for top_m in boards_m]
    for place in plan.places:
        if place.name != place.on:
            lengths = cm((*_WHERE, "height_cm"), place.right_m, place.away_m, place.height_m)
            rows.append({"kind": "place" if place.on else "floor", "name": place.name, "at": place.on} | lengths)
        for lock in place.locks:
            x, y, z = lock.at_m
            rows.append({"kind": "lock", "name": lock.limb, "at": place.name} | cm((*_WHERE, "height_cm"), x, -z, y))
    for step in plan.steps:
        where = {"from": step.origin, "to": step.place, "at": step.stance} if step.origin else {"at": step.place}
        lengths = cm(_SIDES, *step.size_m or (None, step.hand_height_m))
        how = {"load_kg": step.load_kg, "seconds": step.seconds, "hands": step.hands, "posture": step.manner}
        rows.append({"kind": step.kind, "name": step.name, **where, **lengths, **how})
    with written_whole(path, overwrite=overwrite) as scratch:
        write_table(scratch, [*SPELLINGS], ([row.get(column) for column in SPELLINGS] for row in rows))
