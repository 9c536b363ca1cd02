"""A result as a folder. frames.csv, summary.json and report.html are for people; motion/ is what is read back."""

import json
import math
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ...body.files.models import default_body, load_body, save_body, shipped_file
from ...capture.hints import CameraHints
from ...core.errors import ErgodepthError, InputError
from ...core.faults import CameraFault
from ...core.language import Text, _, require_language
from ...core.lazy import LazySequence
from ...core.motion import PER_FRAME, Motion, Placement
from ...core.result_folder import ABOUT, PEOPLE, is_result
from ...core.spill import mapped
from ...core.versions import require_version
from ...ergonomics.blocks import blocks
from ...ergonomics.settings import DEFAULT_SETTINGS
from ..result import Result
from ..summary import summary_of
from .about import recording_of, stored_about
from .entered import TASK_FILE, Entered, retire_task_file, task_of, with_entered
from .folder import discard, read_whole, written_folder
from .frames_table import write_frames
from .handover import Successor
from .notes import restored_notes, stored_phrases
from .past import Past, row_values, store_past, stored_past
from .people import MAIN, free_folder, others_in, set_aside
from .person_labels import LABELS_FILE
from .places import enough_frames, same_people, whereabouts_of
from .scene import store_scene, stored_scene
from .simulation import plan_of, props_of, stored_simulation, what_if_of

FORMAT_VERSION = 4
"""Up to version 3 the task has no actions, and there are no plans, props, locks or people's pasts.
 Up to version 2 there are no errors, loads, judgements or other people.
Version 1 has no camera faults and no phrases for its notes, and its recordings were never mirrored."""
_BODY, _REACH = "motion/body.npz", "motion/out_of_reach.npy"
_OPTIONAL = ("error_m", "load_m", "ground_m", "camera_sway")

ReportHtml: TypeAlias = Callable[[Result, str], str]
"""From a result and a language to its report."""


def write_result(
    result: Result,
    folder: Path,
    *,
    report_html: ReportHtml | None = None,
    lang: str | None = None,
    stamp: str = "",
    editing: bool = False,
) -> Result:
    """Write the whole folder or none of it, and return the result as it is stored.

    ``report_html`` gives the text of report.html, for this person and for each of the others. With None there is no
    report. The other arguments are those of the public ``save_result``.
    """
    lang = lang or Entered.stored(stored_about(folder)).lang
    require_language(lang)
    if folder.exists() and not folder.is_dir():
        raise InputError(_("{folder} is a file, and a result is a folder. Choose another name.", folder=folder))
    write = partial(_write_person, report_html=report_html, lang=lang)
    write_main = partial(write, stamp=stamp, editing=editing)
    if isinstance(result, Successor) and result.handover and result.handover.is_due(folder):
        return result.handover.carry_out(result, write_main, write)
    past = stored_past(result.folder) if result.folder else Past()
    if not (result.folder and result.folder.resolve() == folder.resolve()):
        _write_others(result.others, folder, report_html, lang)
    return write_main(result, folder, past)


def _write_person(
    result: Result,
    folder: Path,
    past: Past,
    *,
    report_html: ReportHtml | None,
    lang: str,
    stamp: str = "",
    editing: bool = False,
) -> Result:
    earlier = Entered.stored(stored_about(folder))
    # Scores come from the numbers as they are stored, so that a result opened later scores exactly the same.
    present = {name: values for name in PER_FRAME if (values := getattr(result.motion, name)) is not None}
    arrays: dict[str, Any] = {name: np.asanyarray(values, PER_FRAME[name][0]) for name, values in present.items()}
    result = replace(result, motion=replace(result.motion, **arrays), folder=folder, others=_stored_others(folder))
    scene, result = result.scene, replace(result, scene=stored_scene(folder) if result.scene is None else result.scene)
    files = {f"motion/{name}.npy": array for name, array in arrays.items()}
    if result.out_of_reach is not None:
        files[_REACH] = result.out_of_reach
    in_place = [name for name, array in files.items() if _is_mapped_from(array, folder / name)]
    with written_folder(folder, unchanged=in_place) as scratch:
        (scratch / "motion").mkdir()
        for name in files.keys() - in_place:
            _save_array(scratch / name, files[name])
        # The default body is kept too, since a later release may ship another.
        if result.body.model is default_body(result.motion.sex):
            shutil.copyfile(shipped_file(result.motion.sex), scratch / _BODY)
        else:
            save_body(result.body.model, scratch / _BODY)
        about = _about(result, folder)
        private: dict[str, Any] = {"betas": result.body.betas.tolist(), "stamp": stamp, "lang": lang}
        private |= {"recording_mark": result.recording_mark, "ruled": result.ruled}
        private |= stored_simulation(result) | store_past(past, scratch)
        private["phrases"] = stored_phrases((*result.notes, *result.task.notes))
        _write_json(scratch / ABOUT, about | private, None)
        _write_json(scratch / "summary.json", about | _rounded(summary_of(result)), 1)
        write_frames(result, scratch / "frames.csv")
        if report_html:
            (scratch / "report.html").write_text(report_html(result, lang), encoding="utf-8")
    if not editing:
        if scene is not None:
            store_scene(scene, folder)
        retire_task_file(folder, result.stem, earlier.task, result.task)
    return result


def _write_others(others: Sequence[Result], folder: Path, report_html: ReportHtml | None, lang: str) -> None:
    """They are written first, so that a batch which finds the main result has them too."""
    before = [*others_in(folder).values()]
    places = [_former_place(other, before) for other in others] if before else [None] * len(others)
    for stale in before:
        _make_room(folder, stale)
    for other, place in zip(others, places, strict=True):
        kept = with_entered(other, place, other.scoring) if place else other
        write_result(kept, place or free_folder(folder / PEOPLE, MAIN + 1), report_html=report_html, lang=lang)


def _former_place(other: Result, places: list[Path]) -> Path | None:
    """Take from a list the stored result of someone who was mostly where a new one is."""
    for place in places:
        with suppress(ErgodepthError):
            was, now = whereabouts_of(load_result(place).motion), whereabouts_of(other.motion)
            if same_people([was], [now], enough_frames(other.motion.time_s)):
                places.remove(place)
                return place
    return None


def _make_room(home: Path, place: Path) -> None:
    """Someone for whom a task or labels were entered is kept among the dismissed."""
    if Entered.stored(stored_about(place)).task.rows or any(
        (place / name).exists() for name in (TASK_FILE, LABELS_FILE)
    ):
        set_aside(home, place)
    else:
        discard(place)


def _stored_others(folder: Path) -> Sequence[Result]:
    return LazySequence([*others_in(folder).values()], load_result)


def load_result(folder: Path | str) -> Result:
    """Open a result. Its long arrays are mapped from their files, so this is quick whatever its length."""
    folder = Path(folder)
    if folder.is_file() and is_result(folder.parent) and folder.name in ("summary.json", "frames.csv", "report.html"):
        folder = folder.parent
    if not is_result(folder):
        raise InputError(_why_no_result(folder))
    return read_whole(folder, _opened)


def _opened(folder: Path) -> Result:
    with _damage_named(folder):
        about = json.loads((folder / ABOUT).read_bytes())
        version = int(about["format_version"])
    require_version(folder, version, FORMAT_VERSION)
    with _damage_named(folder):
        return _loaded(folder, about)


@contextmanager
def _damage_named(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, EOFError, FileNotFoundError) as error:
        problem = _("{folder} is damaged ({error}). Analyse its recording again.", folder=folder, error=error)
        raise InputError(problem) from error


def _why_no_result(folder: Path) -> Text:
    if not folder.exists():
        return _("{folder} does not exist. Give a folder that analyze wrote.", folder=folder)
    if inside := next((path for path in sorted(folder.glob("[!.]*")) if is_result(path)), None):
        return _(
            "{folder} is not a result. Give a folder that analyze wrote, such as {inside}.",
            folder=folder,
            inside=inside,
        )
    return _("{folder} is not a result. Give a folder that analyze wrote.", folder=folder)


def stored_stamp(folder: Path) -> str:
    """Return the ``stamp`` that a result was saved with; empty if there is none."""
    return str(stored_about(folder).get("stamp", ""))


def _save_array(path: Path, array: Any) -> None:
    """As ``numpy.save`` does, without all of a long one being in memory."""
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
        )
        file.writelines(block.tobytes() for _frames, (block,) in blocks(array))


def _is_mapped_from(array: Any, path: Path) -> bool:
    """Such an array need not be written again, and Windows would not let it be."""
    source = getattr(array, "filename", None)
    return bool(
        source and path.exists() and path.samefile(source) and np.load(path, mmap_mode="r").shape == array.shape
    )


def _about(result: Result, folder: Path) -> dict[str, Any]:
    placements = [
        asdict(each) | {"world_from_camera": each.world_from_camera.tolist()} for each in result.motion.placements
    ]
    recording = result.recording and result.recording.resolve()
    same_drive = recording and recording.anchor == folder.resolve().anchor
    return {
        "format_version": FORMAT_VERSION,
        "recording": recording and str(recording),
        "recording_from_here": os.path.relpath(recording, folder.resolve()) if recording and same_drive else None,
        "world_from_camera": placements[0]["world_from_camera"],
        "placements": placements,
        "camera_faults": [asdict(fault) for fault in result.motion.faults],
        "sex": result.motion.sex,
        "causal": result.causal,
        "notes": result.notes,
        "camera_hints": asdict(result.hints),
        "task": row_values(result.task.rows),
        "task_notes": result.task.notes,
        "settings": asdict(result.scoring),
        "what_if": result.what_if and asdict(result.what_if),
        "cycle_s": result.cycle_s,
    }


def _loaded(folder: Path, about: dict[str, Any]) -> Result:
    paths = {name: folder / f"motion/{name}.npy" for name in PER_FRAME}
    arrays = {name: mapped(path) for name, path in paths.items() if name not in _OPTIONAL or path.exists()}
    for name in arrays:
        dtype, shape = PER_FRAME[name]
        if arrays[name].shape != (len(arrays["time_s"]), *shape) or arrays[name].dtype.type is not dtype:
            raise ValueError(_("{name}.npy has the wrong shape", name=name))
    placements = tuple(
        Placement(**each | {"world_from_camera": np.array(each["world_from_camera"])}) for each in about["placements"]
    )
    if about["format_version"] == 1:
        about["camera_faults"] = []
        about["camera_hints"] |= {"mirror": False if about["camera_hints"]["preset"] else None, "ignore_gravity": False}
    faults = tuple(CameraFault(**each) for each in about["camera_faults"])
    motion = Motion(**arrays, sex=about["sex"], betas=np.array(about["betas"]), placements=placements, faults=faults)
    is_default = (folder / _BODY).read_bytes() == shipped_file(motion.sex).read_bytes()
    model = default_body(motion.sex) if is_default else load_body(folder / _BODY)
    hints: dict[str, Any] = {each.name: about["camera_hints"].get(each.name) for each in fields(CameraHints)}
    hints["intrinsics"] = hints["intrinsics"] and tuple(hints["intrinsics"])
    return Result(
        motion,
        model.shaped(motion.betas),
        recording_of(folder, about),
        CameraHints(**hints),
        task_of(about),
        DEFAULT_SETTINGS.changed(about["settings"]),
        restored_notes(about["notes"], about.get("phrases", [])),
        about["causal"],
        what_if_of(about),
        np.load(folder / _REACH) if (folder / _REACH).exists() else None,
        folder,
        _stored_others(folder),
        about.get("recording_mark", ""),
        tuple(about.get("ruled", ())),
        scene := stored_scene(folder),
        props_of(about),
        plan_of(about, scene or ()),
        about.get("cycle_s"),
    )


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return (round(value, 4) + 0.0 if math.isfinite(value) else None) if isinstance(value, float) else value


def _write_json(path: Path, content: dict[str, Any], indent: int | None) -> None:
    with path.open("w", encoding="utf-8") as file:
        json.dump(content, file, indent=indent, default=lambda value: value.item())
        file.write("\n")
