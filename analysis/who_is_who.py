"""The assessor's word on who is who in a stored result: the main worker, tracks joined, tracks dismissed."""

from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.language import _
from ..core.motion import LONGEST_GAP_S
from ..ergonomics.timing import frame_durations
from ..results.result import Result
from ..results.store.about import stored_about
from ..results.store.entered import Entered
from ..results.store.files import load_result
from ..results.store.handover import Handover, Seat, Successor
from ..results.store.people import (
    BY_ASSESSOR,
    CHOSEN,
    DISMISSED,
    MAIN,
    STILL_CHOSEN,
    absent_in,
    everyone_in,
    main_folder,
    mark,
    set_aside,
)
from ..results.store.person_labels import apart
from .belongings import StoredPerson
from .motions import in_memory, in_view, one_person, presence_of
from .saving import save_result


def choose_worker(folder: Path | str, number: int, *, lang: str | None = None) -> Result:
    """Make someone the main worker, who changes places with the present one.

    The task's rows about the work stay with the main folder. Each of the two keeps what was entered about them.
    """
    main, other = _people(folder, MAIN, number)
    if number == MAIN:
        return load_result(main.folder)
    worker, seat = _promoted(other, main, chosen=True)
    handover = Handover(main.folder, [seat], withdraws_choice=True)
    if main.whereabouts or main.own.rows:
        former, formers_seat = stepped_down(main)
        worker, handover.seats = replace(worker, others=[former]), [seat, formers_seat]
    return _handed_over(worker, handover, lang)


def join_people(folder: Path | str, one: int, other: int, *, lang: str | None = None) -> Result:
    """Make one person of two, under the lower number, and return the main worker. The higher goes to dismissed/.

    The joined person has what was entered about both. Where that differs, the lower number's holds.
    """
    if one == other:
        raise InputError(_("Name two different people to join."))
    main, kept, absorbed = _people(folder, MAIN, *sorted((one, other)))
    result, added = in_memory(kept.folder), in_memory(absorbed.folder)
    both_s = float(frame_durations(result.motion.time_s)[in_view(result.motion) & in_view(added.motion)].sum())
    if both_s > LONGEST_GAP_S:
        raise InputError(
            _(
                "People {one} and {other} are in view together for {seconds:.1f} s. If one of them is not a real "
                "person, dismiss that one.",
                one=one,
                other=other,
                seconds=both_s,
            )
        )
    own = kept.own | absorbed.own
    task, past = own.as_main(main, stays=True) if kept.is_main else own.as_other()
    past = replace(past, unseen=kept.past.unseen | absorbed.past.unseen)
    labels = apart((*kept.labels(result.recording), *absorbed.labels(result.recording)))
    seat = Seat((kept.folder,), past, labels, absorbed.is_chosen or (kept.is_chosen and not kept.is_main))
    _handed_over(replace(one_person(result, added), task=task, others=()), Handover(kept.folder, [seat]), lang)
    _set_aside(main.folder, absorbed.folder, by_assessor=False)
    return _retold(main.folder, lang)


def dismiss_person(folder: Path | str, number: int, *, lang: str | None = None) -> Result:
    """Move someone's result to dismissed/, and return the main worker: if it was they, whoever was seen longest.

    What was entered about the dismissed person goes with them.
    """
    main, dismissed = _people(folder, MAIN, number)
    home = main.folder
    if number != MAIN:
        _set_aside(home, dismissed.folder, by_assessor=True)
        return _retold(home, lang)
    others = {n: presence_of(load_result(path).motion) for n, path in everyone_in(home).items() if n != MAIN}
    if not others:
        raise InputError(_("Nobody else is in this result. To leave out time, exclude it in the task."))
    (successor,) = _people(home, max(others, key=lambda each: others[each].seen_s))
    # A chosen worker who is only out of this analysis is still the choice.
    stands_in = any((path / STILL_CHOSEN).exists() for path in absent_in(home))
    worker, seat = _promoted(successor, main, chosen=not stands_in)
    handover = Handover(home, [seat], leaving=(*stepped_down(main), DISMISSED), withdraws_choice=not stands_in)
    return _handed_over(worker, handover, lang)


def stepped_down(main: StoredPerson, *, chosen: bool = False) -> tuple[Result, Seat]:
    """Return the stored main worker with only what is their own. With ``chosen`` they stay the assessor's choice."""
    result, (task, past) = in_memory(main.folder), main.own.as_other()
    ruled = tuple(word for word in result.ruled if word != CHOSEN)
    scoring = main.own.scoring or result.scoring
    seat = Seat((main.folder,), replace(past, unseen=main.past.unseen), main.labels(result.recording), chosen)
    return replace(result, task=task, scoring=scoring, folder=None, others=(), scene=None, ruled=ruled), seat


def _promoted(other: StoredPerson, main: StoredPerson, *, chosen: bool) -> tuple[Result, Seat]:
    former, result = load_result(main.folder), in_memory(other.folder)
    task, past = other.own.as_main(main, stays=False)
    ruled = (CHOSEN,) * chosen + tuple(word for word in result.ruled if word != CHOSEN)
    seat = Seat((other.folder,), replace(past, unseen=other.past.unseen), other.labels(result.recording))
    worker = replace(former, motion=result.motion, body=result.body, props=result.props)
    return replace(worker, task=task, others=(), ruled=ruled), seat


def _people(folder: Path | str, *numbers: int) -> list[StoredPerson]:
    result = load_result(folder)
    everyone = everyone_in(main_folder(result.folder or Path(folder)))
    if absent := [number for number in numbers if number not in everyone]:
        known = ", ".join(map(str, everyone))
        raise InputError(_("There is no person {number}. Choose from: {known}.", number=absent[0], known=known))
    return [StoredPerson(everyone[number], everyone[MAIN], result.stem) for number in numbers]


def _set_aside(home: Path, folder: Path, *, by_assessor: bool) -> None:
    aside = set_aside(home, folder)
    mark(aside / BY_ASSESSOR, by_assessor)
    mark(aside / STILL_CHOSEN, False)


def _handed_over(result: Result, handover: Handover, lang: str | None) -> Result:
    return _save(Successor.of(result, handover), handover.home, lang)


def _save(result: Result, folder: Path, lang: str | None) -> Result:
    report = (folder / "report.html").exists()
    save_result(result, folder, report=report, lang=lang or Entered.stored(stored_about(folder)).lang)
    return load_result(folder)


def _retold(home: Path, lang: str | None) -> Result:
    """The report says how many others there are."""
    return _save(load_result(home), home, lang)
