"""``ergodepth people``."""

import argparse
from pathlib import Path

from ..core.language import _
from .scoring_options import add_language_argument
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", type=Path, metavar="RESULT", help="a folder that analyze wrote")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--main", type=int, metavar="N", help="make this person the main worker, who is number 1")
    change.add_argument("--join", type=int, nargs=2, metavar=("N", "M"), help="these two are one person")
    change.add_argument("--dismiss", type=int, metavar="N", help="move this one to RESULT/dismissed/")
    add_language_argument(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..analysis.motions import presence_of
    from ..analysis.who_is_who import choose_worker, dismiss_person, join_people
    from ..reports.headline import headline
    from ..results.store.files import load_result
    from ..results.store.past import stored_past
    from ..results.store.people import ABSENT_NOTE, absent_in, everyone_in, main_folder

    if options.main is not None:
        result = choose_worker(options.result, options.main, lang=options.report_lang)
    elif options.join:
        result = join_people(options.result, *options.join, lang=options.report_lang)
    elif options.dismiss is not None:
        result = dismiss_person(options.result, options.dismiss, lang=options.report_lang)
    else:
        result = load_result(options.result)
    for number, folder in everyone_in(result.folder or options.result).items():
        person = load_result(folder)
        seen = presence_of(person.motion)
        about = _(
            "{number}  {stature_cm:.0f} cm, from {first_s:.1f} to {last_s:.1f} s",
            number=number,
            stature_cm=100 * person.body.stature_m,
            first_s=seen.first_s,
            last_s=seen.last_s,
        )
        terminal.outcome(about if seen.seen_s else number, headline(person))
        if waiting := stored_past(folder).waiting:
            said = _(
                "Some rows for this person are kept but not used, because the task repeats or contradicts them: "
                "{count}."
            )
            terminal.note(number, said(count=len(waiting)))
    if absent := absent_in(main_folder(result.folder or options.result)):
        terminal.note(ABSENT_NOTE(count=len(absent)))
    return 0
