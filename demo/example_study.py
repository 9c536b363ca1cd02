"""A simulated site of three processes and six unit tasks, with its documents. Nothing in it is of a real person."""

from pathlib import Path

import numpy as np

from ..analysis.saving import save_result
from ..capture.files.convert import write_recording
from ..core.language import ENGLISH, _, translated
from ..design.what_if import what_if
from ..results.store.files import load_result
from ..simulate.cycle import work_cycle
from ..simulate.shot import SMALL, Shot
from ..study.columns import JOBS, PLAN, SITE, TASKS, WORKERS
from ..study.entries import processes_of
from ..study.files import RESULTS
from ..study.outcome import Progress
from ..study.study import FORMS, Study
from ..study.symptoms.groups import groups_of, store_groups
from ..study.symptoms.questions import BODY_PARTS

DOCUMENTS = "documents"
_RECEIVING, _ASSEMBLY, _PACKING = _("Goods in"), _("Assembly"), _("Dispatch")
_STOREKEEPER, _FITTER, _PACKER = _("Storekeeper"), _("Fitter"), _("Packer")
_UNLOADING = _("Unloading cartons")
_NOTHING_ELSE = {"vibration": "none", "contact_stress": "none", "support": "none", "wrist": "slight"}
_TASKS: list[tuple[str, str, tuple[str, ...], dict[str, object]]] = [
    (_STOREKEEPER, _UNLOADING, ("lift",), {
        "hours_per_day": 2.5, "load_kg": 12, "lifts_per_min": 2, "hands": "both", "grip": "fair", "held": "lifts",
        "workload": 4, "frequency": 3, "burden": "9 10",
    }),
    (_STOREKEEPER, _("Pushing the trolley"), (), {
        "hours_per_day": 1.5, "handling": "push", "initial_force_kg": 24, "sustained_force_kg": 11, "distance_m": 25,
        "moves_per_min": 0.2, "hand_height_cm": 100, "workload": 3, "frequency": 3, "burden": "none",
    }),
    (_FITTER, _("Fitting the base"), ("kneel",), {
        "hours_per_day": 3, "load_kg": 0, "grip": "good", "workload": 4, "frequency": 3, "burden": "4 5",
        "contact_stress": _("Knees on the concrete floor"),
    }),
    (_FITTER, _("Driving screws"), (), {
        "hours_per_day": 4, "effort": 3, "exertions_per_min": 14, "duty_percent": 45, "wrist_flexion_deg": 20,
        "trunk_flexion_deg": 15, "neck_flexion_deg": 25, "upper_arm_deg": 40, "workload": 3, "burden": "2",
        "vibration": _("Air screwdriver"),
    }),
    (_PACKER, _("Picking from the crate"), ("bend", "squat"), {
        "hours_per_day": 2, "load_kg": 0, "grip": "good", "workload": 3, "frequency": 3, "burden": "none",
    }),
    (_PACKER, _("Labelling at the bench"), ("bench",), {
        "hours_per_day": 5, "load_kg": 0, "grip": "good", "workload": 2, "burden": "none",
    }),
]  # fmt: skip
_AIMS_M = {"lift": (0.3, 0.8, 0.0), "kneel": (-0.9, 0.6, 0.4), "bend": (-0.8, 0.8, -0.2), "bench": (1.4, 0.9, -0.5)}


def example_study(folder: Path | str, lang: str = ENGLISH, progress: Progress | None = None) -> Study:
    """Film, analyse and survey the site, with its names in a language. Its documents go in ``DOCUMENTS``."""
    study, tasks = Study.create(folder, lang), []
    for job, task, steps, said in _TASKS:
        row = {"job": job, "task": task, **_NOTHING_ELSE, **said}
        if steps:
            path = row["recordings"] = study.folder.absolute() / "recordings" / f"simulated-{steps[0]}.npz"
            shot = Shot(SMALL, fps=15, aim_m=_AIMS_M[steps[0]], direction_deg=70 * (steps[0] == "bench"))
            write_recording(work_cycle(steps=steps, shot=shot).recording, path)
        tasks.append(row)
    unchanged = dict.fromkeys(("equipment", "volume", "pace", "duties"), "none")
    jobs: list[dict[str, object]] = [
        {"process": process, "job": job, "department": _("Production"), **unchanged}
        for process, job in zip((_RECEIVING, _ASSEMBLY, _PACKING), (_STOREKEEPER, _FITTER, _PACKER), strict=True)
    ]
    jobs[0]["volume"] = _("A third more since spring")
    rotating = _("Team C, rotating")
    tables: dict[str, list[dict[str, object]]] = {
        SITE: [{"site": _("Simulated example site"), "occasion": "regular"}],
        JOBS: jobs,
        TASKS: tasks,
        WORKERS: [
            {"worker": _("Team A"), "job": _FITTER, "count": 9},
            {"worker": _("Team B"), "job": _PACKER, "count": 8},
            {"worker": rotating, "job": _STOREKEEPER, "count": 3},
            {"worker": rotating, "job": _PACKER, "hours": 3.5, "count": 3},
        ],
    }
    study.put_all(
        {
            table: [{name: translated(value, lang) for name, value in row.items()} for row in rows]
            for table, rows in tables.items()
        }
    )
    study.outcome(progress)
    _add_plan(study, lang)
    _add_answers(study, lang)
    for form in FORMS:
        for suffix in (".pdf", ".docx", ".xlsx")[: 2 + (form == "survey")]:
            study.export(study.folder / DOCUMENTS / f"{form}{suffix}", form=form, lang=lang)
    return study


def _add_plan(study: Study, lang: str) -> None:
    results = study.folder.absolute() / RESULTS
    raised = save_result(
        what_if(load_result(results / "simulated-lift"), work_height_m=0.75), results / "on-a-lift-table", lang=lang
    )
    said = {
        "job": _STOREKEEPER,
        "task": _UNLOADING,
        "measure": _("Put the pallet on a lift table"),
        "owner": _("Maintenance"),
        "due": _("Next quarter"),
    }
    study.put(
        PLAN, **{name: translated(text, lang) for name, text in said.items()}, kind="engineering", after=raised.folder
    )


def _add_answers(study: Study, lang: str) -> None:
    rng, people = np.random.default_rng(0), [_FITTER] * 9 + [_PACKER] * 8 + [_STOREKEEPER] * 3
    classes = rng.choice(4, (len(people), len(BODY_PARTS)), p=(0.78, 0.14, 0.06, 0.02)).tolist()
    answers = [(translated(job, lang), each) for job, each in zip(people, classes, strict=True)]
    store_groups(study.folder, groups_of(answers, processes_of(study.entries)), overwrite=False)
