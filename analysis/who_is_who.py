"""The assessor's word on who is who in a stored result: the main worker, tracks joined, tracks dismissed."""

from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from ..body.contact import as_high_as
from ..body.kinematics import forward_kinematics
from ..core.arrays import Bools
from ..core.errors import InputError
from ..core.language import _
from ..core.motion import LONGEST_GAP_S, PER_FRAME, Motion
from ..core.result_folder import PEOPLE
from ..ergonomics.blocks import blocks
from ..ergonomics.task.rows import NO_TASK
from ..ergonomics.timing import frame_durations
from ..results.result import Result
from ..results.store.about import stored_about
from ..results.store.entered import Entered
from ..results.store.files import load_result
from ..results.store.folder import discard
from ..results.store.people import DISMISSED, MAIN, everyone_in, free_folder, main_folder, set_aside
from ..results.store.places import share_within
from .saving import save_result

CHOSEN, JOINED = "chosen", "joined"
_BY_ASSESSOR = ".dismissed"
"""Marks those among the dismissed who are to stay so, and were not just joined into someone."""
_MOSTLY = 0.5


@dataclass(frozen=True)
class Presence:
    """When someone was in view."""

    first_s: float
    last_s: float
    seen_s: float


def presence_of(motion: Motion) -> Presence:
    """Return zeros if nobody is in the motion."""
    there = _there(motion)
    time_s = motion.time_s[there] if there.any() else np.zeros(1)
    return Presence(float(time_s[0]), float(time_s[-1]), float(frame_durations(motion.time_s)[there].sum()))


def choose_worker(folder: Path | str, number: int, *, lang: str | None = None) -> Result:
    """Make someone the main worker, who changes places with the present one. The task stays with the main folder."""
    home, chosen = _folders(folder, MAIN, number)
    if number == MAIN:
        return load_result(home)
    # The former worker is safe in a new folder before theirs is written over.
    former, spare = _in_memory(home), free_folder(home / PEOPLE, MAIN + 1)
    if _there(former.motion).any():
        _save(_demoted(former), spare, home, lang)
    other = _in_memory(chosen)
    if other.task.rows:
        set_aside(home, chosen)
    _save(_promoted(other, former), home, home, lang)
    discard(chosen)
    if spare.exists() and not chosen.exists():
        spare.rename(chosen)
    return load_result(home)


def join_people(folder: Path | str, one: int, other: int, *, lang: str | None = None) -> Result:
    """Make one person of two, under the lower number, and return the main worker. The higher goes to dismissed/."""
    if one == other:
        raise InputError(_("Name two different people to join."))
    home, kept, absorbed = _folders(folder, MAIN, *sorted((one, other)))
    result, added = _in_memory(kept), _in_memory(absorbed)
    both_s = float(frame_durations(result.motion.time_s)[_there(result.motion) & _there(added.motion)].sum())
    if both_s > LONGEST_GAP_S:
        raise InputError(
            _(
                "People {one} and {other} are in view together for {seconds:.1f} s. If one is nobody, dismiss it.",
                one=one,
                other=other,
                seconds=both_s,
            )
        )
    _save(_one_person(result, added), kept, kept, lang)
    set_aside(home, absorbed)
    return _retold(home, lang)


def dismiss_person(folder: Path | str, number: int, *, lang: str | None = None) -> Result:
    """Move someone's result to dismissed/, and return the main worker: if it was they, whoever was seen longest."""
    home, dismissed = _folders(folder, MAIN, number)
    if number == MAIN:
        others = {n: presence_of(load_result(path).motion) for n, path in everyone_in(home).items() if n != MAIN}
        if not others:
            raise InputError(_("Nobody else is in this result. To leave out time, exclude it in the task."))
        successor = max(others, key=lambda each: others[each].seen_s)
        former = _in_memory(home)
        _save(replace(former, folder=None, others=()), aside := free_folder(home / DISMISSED, MAIN), home, lang)
        _save(_promoted(_in_memory(home / PEOPLE / str(successor)), former), home, home, lang)
        set_aside(home, home / PEOPLE / str(successor))
    else:
        aside = set_aside(home, dismissed)
    (aside / _BY_ASSESSOR).touch()
    return _retold(home, lang)


def as_ruled(result: Result, folder: Path) -> Result:
    """Return a new analysis with the people joined, dismissed and chosen as they are in the result that it replaces."""
    stored = [path for path in everyone_in(folder).values() if stored_about(path).get("ruled")]
    dismissed = [path.parent for path in folder.glob(f"{DISMISSED}/*/{_BY_ASSESSOR}")]
    if not stored + dismissed:
        return result
    people, chosen = [result, *result.others], None
    for path in stored + dismissed:
        try:
            former = load_result(path)
        except InputError:
            continue
        same = [each for each in people if share_within(each.motion, former.motion) > _MOSTLY]
        if path in dismissed:
            people = [each for each in people if each not in same or CHOSEN in each.ruled] or people
            continue
        if JOINED in former.ruled and same:
            whole = replace(reduce(_one_person, same), ruled=tuple({*same[0].ruled, JOINED}))
            people = [whole if each is same[0] else each for each in people if each not in same[1:]]
        if CHOSEN in former.ruled and path == folder:
            chosen = former.motion
    worker = people[0]
    if chosen and CHOSEN not in worker.ruled:
        nearest = max(people, key=lambda each: share_within(chosen, each.motion))
        if share_within(chosen, nearest.motion):
            return replace(
                _promoted(nearest, result), others=[_demoted(each) for each in people if each is not nearest]
            )
    return replace(result, motion=worker.motion, body=worker.body, ruled=worker.ruled, others=people[1:])


def _promoted(other: Result, main: Result) -> Result:
    return replace(main, motion=other.motion, body=other.body, ruled=tuple({*other.ruled, CHOSEN}))


def _demoted(result: Result) -> Result:
    ruled = tuple(word for word in result.ruled if word != CHOSEN)
    return replace(result, task=NO_TASK, folder=None, others=(), ruled=ruled)


def _one_person(result: Result, added: Result) -> Result:
    longer, shorter = sorted((result, added), key=lambda each: -presence_of(each.motion).seen_s)
    motion = _joined(longer, shorter.motion)
    return replace(result, motion=motion, body=longer.body, ruled=tuple({*result.ruled, JOINED}))


def _folders(folder: Path | str, *numbers: int) -> list[Path]:
    everyone = everyone_in(main_folder(load_result(folder).folder or Path(folder)))
    if absent := [number for number in numbers if number not in everyone]:
        known = ", ".join(map(str, everyone))
        raise InputError(_("There is no person {number}. Choose from: {known}.", number=absent[0], known=known))
    return [everyone[number] for number in numbers]


def _there(motion: Motion) -> Bools:
    return np.concatenate([np.isfinite(joints_m[:, 0, 0]) for _frames, (joints_m,) in blocks(motion.joints_m)])


def _in_memory(folder: Path) -> Result:
    """Windows would not let a file be moved while its array is mapped."""
    result = load_result(folder)
    arrays: dict[str, Any] = {
        name: np.array(values) for name in PER_FRAME if (values := getattr(result.motion, name)) is not None
    }
    return replace(result, motion=replace(result.motion, **arrays))


def _save(result: Result, folder: Path, like: Path, lang: str | None) -> Result:
    return save_result(
        result, folder, report=(like / "report.html").exists(), lang=lang or Entered.stored(stored_about(like)).lang
    )


def _retold(home: Path, lang: str | None) -> Result:
    """The report says how many others there are."""
    return _save(load_result(home), home, home, lang)


def _joined(result: Result, added: Motion) -> Motion:
    """The added frames get the result's body, which stands as high over the floor as theirs did."""
    motion, frames = result.motion, _there(added) & ~_there(result.motion)
    for name in PER_FRAME:
        ours, theirs = getattr(motion, name), getattr(added, name)
        motion = replace(motion, **{name: np.where(frames.reshape(-1, *[1] * (ours.ndim - 1)), theirs, ours)})
    was_m = added.joints_m[frames]
    joints_m = forward_kinematics(added.rotvecs[frames], result.body.joints_m, was_m[:, 0])[1]
    motion.joints_m[frames] = as_high_as(joints_m, was_m)
    return motion
