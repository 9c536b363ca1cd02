"""Task files: a CSV file or a workbook with one ``TaskRow`` a row, in English or Korean."""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ...capture.files.formats import ANALYSED_SUFFIXES
from ...core.errors import InputError
from ...core.files import written_whole
from ...core.formats.tables import Row, Table, name_key, read_table, write_table
from ...core.language import _, joined
from .edited_cells import read_edits, with_edits
from .items import ABOUT, RANGES, WORDS
from .rows import (
    CHOICES,
    HAND_FORCES,
    LARGEST,
    MAX_ROWS,
    NO_TASK,
    OF_ACTIONS,
    SWITCHES,
    TEXTS,
    UNKNOWN_WORD,
    WORD_SETS,
    Task,
    TaskRow,
)

COLUMNS = tuple(field.name for field in fields(TaskRow))
SPELLINGS = dict.fromkeys(COLUMNS, "") | {
    "start_s": "start from start_time start_sec start_seconds 시작 시작(초) 시작시간 시작시각",
    "end_s": "end to stop end_time end_sec end_seconds 끝 끝(초) 종료 종료(초) 종료시간 종료시각",
    "kind": "type 종류 구분",
    "name": "task task_name 작업 작업명 이름",
    "load_kg": "load weight weight_kg 하중 하중(kg) 무게 무게(kg) 중량 중량(kg)",
    "held": "하중적용",
    "hands": "hand 손",
    "grip": "coupling 손잡이",
    "wrist": "손목",
    "support": "지지",
    "shock": "충격",
    "hand_work": "손작업",
    "hours_per_day": "hours hours/day 하루작업시간 1일작업시간 작업시간",
    "lifting_hours": "연속들기시간",
    "recovery_hours": "회복시간",
    "lifts_per_min": "frequency 분당횟수 빈도",
    "control": "정밀놓기",
    "effort": "borg 힘의강도",
    "exertions_per_min": "분당힘쓰기",
    "duty_percent": "duty_cycle 힘쓰는시간비율",
    "handling": "취급방식",
    "distance_m": "이동거리 이동거리(m)",
    "action": "동작",
    "method": "decided_by 평가기법",
    "key_s": "key_posture key_time 대표자세 대표자세(초)",
    "confirmed": "들기확인",
    "strokes": "팔동작",
    "leans": "leaning 짚는손",
    "left_forward_kg": "왼손앞 왼손앞(kg)",
    "left_up_kg": "왼손위 왼손위(kg)",
    "left_out_kg": "왼손바깥 왼손바깥(kg)",
    "right_forward_kg": "오른손앞 오른손앞(kg)",
    "right_up_kg": "오른손위 오른손위(kg)",
    "right_out_kg": "오른손바깥 오른손바깥(kg)",
    "recording": "녹화",
    "item": "항목",
    "value": "값",
    "reason": "사유",
    "assessor": "평가자",
}
SYNONYMS = {
    "task": "작업", "exclude": "excluded 제외", "lift": "lifting 들기", "no_lift": "들기아님",
    "override": "수정", "pin": "accept accepted 고정 채택", "dismiss": "dismissed 기각", "about": "정보",
    "stand": "standing 서기", "bend": "bending 허리굽히기", "squat": "squatting 쪼그려앉기",
    "kneel": "kneeling 무릎꿇기", "crawl": "crawling 네발자세", "sit": "sitting seated 앉기", "lie": "lying 눕기",
    "lifts": "들때", "always": "항상", "both": "two 양손 모두", "left": "왼손", "right": "오른손",
    "good": "좋음 양호", "fair": "보통", "poor": "나쁨 불량", "unacceptable": "부적합",
    "none": "no 없음", "arms": "arm 팔", "trunk": "back 몸통 허리",
    "neutral": "straight 중립", "slight": "약간", "bent": "flexed extended 굽힘", "deviated": "편향",
    "twisted": "비틀림", "keyboard": "mouse 키보드",
    "repetitive": "반복", "pinch": "집기", "forceful": "쥐기", "striking": "타격",
    "push": "pushing 밀기", "pull": "pulling 당기기", "carry": "carrying 운반 나르기",
    "action": "동작", "walk": "walking 걷기", "rest": "resting 휴식", "transfer": "자세전환", "reach": "reaching 뻗기",
    "lower": "lowering 내리기", "hold": "holding 자세유지", "hand_work": "손작업", "other": "기타",
    "reba": "", "rula": "", "owas": "", "niosh": "nle lifting_index", "liberty": "liberty_mutual snook",
    "l5s1": "l5/s1", "iso": "iso_11226", "strain_index": "si rsi", "hand_activity": "hal acgih",
    "strength": "근력",
    "yes": "y true 1 o 예 네 있음", "no": "n false 0 x 아니오 아니요 없음",
}  # fmt: skip
_OWN_STEMS = ("task", "to", "작업", "method", "confirmed")
"""A column of the user's own may begin with one of these."""
NOTES = ("note", "notes", "comment", "comments", "remark", "remarks", "비고")
_ITEMS = {name_key(item): item for item in (*RANGES, *WORDS, *ABOUT)}


def read_task(path: Path | str) -> Task:
    """Read a CSV file or a workbook. Times are in seconds from the start of the recording."""
    table = _with_own_columns(read_table(Path(path), {name: others.split() for name, others in SPELLINGS.items()}))
    if len(table.rows) > MAX_ROWS:
        raise InputError(
            _(
                "{path} has {count:,} rows, and a task may have {most:,}.",
                path=path,
                count=len(table.rows),
                most=MAX_ROWS,
            )
        )
    notes = _ignored_columns(table)
    filled = [row for row in table.rows if any(row.text(name) for name in table.columns)]
    edits = read_edits(Path(path))
    names = [row.text("value") for row in filled if name_key(row.text("item")) == "assessor"]
    assessor = next(reversed(names + [edit.text for edit in edits if edit.item == "assessor"]), "")
    rows = tuple(task_row(row, assessor) for row in filled)
    try:
        judges = "item" in table.columns and "reason" in table.columns
        return Task(with_edits(rows, edits, assessor), notes, judges, "action" in table.columns)
    except InputError as error:
        raise InputError(joined(": ", (path, error))) from None


def as_task(task: Task | Path | str | None) -> Task:
    """Return a task that is given as itself, as its file, or not at all."""
    return read_task(task) if isinstance(task, Path | str) else task or NO_TASK


def write_task(path: Path, task: Task, *, overwrite: bool = False) -> None:
    """Write a CSV file that ``read_task`` reads back."""
    with written_whole(path, overwrite=overwrite) as scratch:
        write_table(scratch, COLUMNS, map(row_cells, task.rows))


def row_cells(row: TaskRow) -> list[object]:
    """Return a row as a file holds it, in the order of ``COLUMNS``."""

    def cell(value: object) -> object:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return " ".join(value) if isinstance(value, tuple) else None if value in (math.inf, "") else value

    return [cell(getattr(row, name)) for name in COLUMNS]


def _with_own_columns(table: Table) -> Table:
    """Columns named action or method are the user's own if a task's values are beside them.

    That holds only in a file that has no ``key_s`` column and no row whose kind is ``action``.
    """
    kinds = {name_key(row.text("kind")) for row in table.rows}
    values = {*table.columns} - {"start_s", "end_s", "name", "recording", *OF_ACTIONS, *TEXTS}
    beside = any(any(map(row.text, OF_ACTIONS)) and any(map(row.text, values)) for row in table.rows)
    if not beside or "key_s" in table.columns or kinds & {"action", *SYNONYMS["action"].split()}:
        return table
    own, blank = tuple(name for name in table.columns if name in OF_ACTIONS), dict.fromkeys(OF_ACTIONS, "")
    return replace(
        table,
        columns=tuple(name for name in table.columns if name not in own),
        other_columns=(*table.other_columns, *own),
        rows=tuple(replace(row, cells={**row.cells, **blank}) for row in table.rows),
    )


def _ignored_columns(table: Table) -> tuple[str, ...]:
    """A column of the user's own is passed over; one that looks like a slip for ours would silently lose its values."""
    exempt = TEXTS if "action" in table.columns else (*TEXTS, *OF_ACTIONS, "confirmed", "strokes", "leans")
    absent = {
        name_key(word): name
        for name in COLUMNS
        if name not in (*table.columns, *exempt, *HAND_FORCES)
        for word in (name, *SPELLINGS[name].split())
    }
    for column in table.other_columns:
        stem = name_key(re.split(r"[\s_(\[]", column)[0])
        near = (
            [stem]
            if stem in absent and stem not in _OWN_STEMS
            else difflib.get_close_matches(name_key(column), absent, 1, 0.8)
        )
        meant = [*map(absent.__getitem__, near), *_forces_like(column)]
        if meant:
            raise InputError(
                _(
                    "{path} has a column {column!r}. "
                    "If it means {meant}, in that unit, name it so; if not, name it note.",
                    path=table.path,
                    column=column,
                    meant=meant[0],
                )
            )
    ignored = [column for column in table.other_columns if name_key(column) not in NOTES]
    note = _("These columns of {name} were not used: {columns}.", name=table.path.name, columns=", ".join(ignored))
    return (note,) if ignored else ()


def _forces_like(column: str) -> list[str]:
    """Return the columns of the hands' forces that a name begins as, with another unit or with none."""
    stems = {name: (name.removesuffix("_kg"), SPELLINGS[name].split()[0]) for name in HAND_FORCES}
    return [name for name in stems if name_key(column).startswith(tuple(map(name_key, stems[name])))]


def chosen_word(
    row: Row, column: str, text: str, known: tuple[str, ...], synonyms: Mapping[str, str] = SYNONYMS
) -> str:
    """Return the one of some words that a cell's text means, or refuse it."""
    for word in known:
        if name_key(text) in map(name_key, (word, *synonyms[word].split())):
            return word
    raise row.error(UNKNOWN_WORD(column=column, word=text, known=", ".join(known)))


def _stem(recording: str) -> str:
    stem, dot, suffix = recording.rpartition(".")
    return stem if dot + suffix in ANALYSED_SUFFIXES else recording


def _texts(row: Row, kind: str | None, assessor: str) -> dict[str, Any]:
    """A row that names one of our items needs no kind, and one with no name is by the ``assessor`` of the file."""
    values: dict[str, Any] = {name: row.text(name) for name in TEXTS}
    values["note"] = "; ".join(text for name, text in row.cells.items() if text and name_key(name) in NOTES)
    item = _ITEMS.get(name_key(values["item"]))
    if item and kind in (None, "override", "about"):
        kind = "about" if item in ABOUT else "override"
        values |= {"item": item, "kind": kind}
        if item in WORDS:
            values["value"] = chosen_word(row, item, values["value"], WORDS[item])
        elif item in RANGES:  # Under the item's name, so that its unit may follow the number.
            values["value"] = replace(row, cells={item: values["value"].removesuffix("°")}).number(item)
    if kind in ("override", "pin", "dismiss", "action"):
        values["assessor"] = values["assessor"] or assessor
    return values


def task_row(row: Row, assessor: str = "") -> TaskRow:
    """Read one row of a table that has a task's columns."""
    values: dict[str, Any] = {name: row.seconds(name) for name in ("start_s", "end_s", "key_s")}
    values |= {name: row.number(name) for name in (*LARGEST, *HAND_FORCES)}
    values |= {"name": row.text("name"), "recording": _stem(row.text("recording"))}
    for name in (*CHOICES, *WORD_SETS, *SWITCHES):
        if row.is_blank(name):
            continue
        if name in CHOICES:
            values[name] = chosen_word(row, name, row.text(name), CHOICES[name])
        elif name in WORD_SETS:
            words = [word for word in re.split(r"[\s,;+&/]+", row.text(name)) if word.lower() not in ("", "and")]
            values[name] = tuple(chosen_word(row, name, word, WORD_SETS[name]) for word in words)
        else:
            values[name] = chosen_word(row, name, row.text(name), ("yes", "no")) == "yes"
    if "kind" not in values and any(values.get(name) is not None for name in OF_ACTIONS):
        values["kind"] = "action"
    values |= _texts(row, values.get("kind"), assessor)
    try:
        return TaskRow(**{name: value for name, value in values.items() if value is not None})
    except InputError as error:
        raise row.error(error.args[0]) from None
