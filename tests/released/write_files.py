"""Write the files that a user of one release would have, for later releases to open.

Run it with that release installed, in an empty folder whose path says nothing of its owner, since a result stores
its recording's path. Then move the folder to ``tests/released/<version>``. Files that are there are never rewritten.

    mkdir /tmp/site && cd /tmp/site && python .../write_files.py CHECKOUT

``CHECKOUT`` is that release's source, which has its manual. Each release writes the kinds of file that were new in it.
All depth is simulated, and all answers are invented.
"""

import csv
import json
import re
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import ergodepth
from ergodepth.cli.main import main

TASK = """start_s,end_s,kind,name,load_kg,grip,wrist,support,hours_per_day
0,,task,상자 들기,12.5,fair,slight,none,3
0,0.4,exclude,,,,,,
"""
JUDGED_TASK = """start_s,end_s,kind,name,load_kg,grip,wrist,support,hours_per_day,effort,item,value,reason,assessor
0,,task,상자 들기,12.5,fair,slight,none,3,4,,,,
0,0.4,exclude,,,,,,,,,,,
1.6,2.2,pin,,,,,,,,,,Seen on site,A1
5.8,6.2,dismiss,,,,,,,,,,Someone passes in front,A1
3.4,4,override,,,,,,,,trunk_flexion_deg,35,경사계로 측정,A2
4.2,4.6,override,,,,,,,,reba_coupling,2,Wet carton,A2
4.8,5.2,override,,,,,,,,posture,squat,Seen on site,A1
0,,override,,,,,,,,mass_kg,82,Weighed,A1
0,,about,,,,,,,,site,제1공장,,
0,,about,,,,,,,,assessor,A1,,
"""
STUDY = {
    "site": [
        {"site": "제1공장", "surveyor": "A1", "date": "2026-03-02", "occasion": "regular", "representative": "R1"}
    ],
    "jobs": [
        {"process": "출하", "job": "Packing", "department": "D1", "equipment": "New conveyor since March"},
        {"process": "Assembly", "job": "조립", "description": "Fits covers at a bench"},
    ],
    "tasks": [
        {
            "job": "Packing", "task": "상자 들기", "recordings": "results/shift", "days_per_year": "240",
            "workload": "4", "frequency": "3", "contact_stress": "Carton edges", "vibration": "none",
        },
        {
            "job": "Packing", "task": "Pallet truck", "hours_per_day": "1.5", "handling": "push",
            "initial_force_kg": "18", "sustained_force_kg": "9", "moves_per_min": "0.5", "distance_m": "12",
            "hand_height_cm": "100",
        },
        {
            "job": "조립", "task": "Screwing", "hours_per_day": "6", "load_kg": "1.5", "hand_work": "repetitive",
            "posture": "sit", "trunk_flexion_deg": "25", "upper_arm_deg": "50", "burden": "2",
        },
    ],
    "workers": [
        {"worker": "W1", "job": "Packing"},
        {"worker": "T2", "job": "Packing", "task": "상자 들기", "hours": "2", "count": "5"},
        {"worker": "T2", "job": "조립", "hours": "4", "count": "5"},
    ],
    "plan": [
        {
            "job": "Packing", "task": "상자 들기", "measure": "Put the cartons on a stand", "kind": "engineering",
            "owner": "O1", "due": "2026-06-30", "cost": "350000", "after": "results/on-a-stand",
        }
    ],
}  # fmt: skip
ANSWERS = [
    *[{"job": "Packing", "symptoms": "no"}] * 3,
    {"job": "Packing", "symptoms": "yes", "back_duration": 4, "back_severity": 3, "back_frequency": 4},
    {"job": "Packing", "symptoms": "yes", "back_duration": 3, "back_severity": 3, "back_frequency": 3},
    {"job": "Packing", "symptoms": "yes", "shoulder_duration": 3, "shoulder_severity": 2, "shoulder_frequency": 2},
    *[{"job": "조립", "symptoms": "no"}] * 3,
    {"job": "조립", "symptoms": "yes", "hand_duration": 2, "hand_severity": 2, "hand_frequency": 5},
    {"job": "조립", "symptoms": "yes", "neck_duration": 1, "neck_severity": 1, "neck_frequency": 1},
]
CHUTE_OBJ = "v 0 0 0\nv 600 0 0\nv 0 0 400\nv 0 900 0\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"
"""A tetrahedron, in millimetres."""


def run(command):
    if main(command.split()):
        raise SystemExit(f"ergodepth {command} failed")


def filmed_lift(**shot):
    """A simulated worker lifts a box."""
    camera = ergodepth.Intrinsics(150.0, 150.0, 63.5, 55.5, 128, 112)
    return ergodepth.work_cycle(steps=["lift"], shot=ergodepth.Shot(camera, fps=5, with_background=True, **shot))


def write_recordings():
    """Return the times at which the worker's head is high, and low."""
    filmed = filmed_lift()
    for name in ("shift.mcap", "shift.npz"):
        ergodepth.write_recording(filmed.recording, name)
    head_m, time_s = filmed.truth.joints_m[:, ergodepth.Joint.HEAD, 1], filmed.recording.time_s
    return time_s[head_m > head_m.max() - 0.05], time_s[head_m < head_m.max() - 0.3]


def write_labels(upright_s, low_s):
    """One of the classes is the user's own."""
    moments = sorted([(time_s, "stand") for time_s in upright_s] + [(time_s, "집기") for time_s in low_s])
    labels = [ergodepth.Label(Path("shift.npz"), round(at_s, 1), round(at_s + 0.1, 1), name) for at_s, name in moments]
    ergodepth.write_labels(labels, Path("labels.csv"))


def write_manual(checkout):
    """The Python of the release's manual, a file for each page."""
    Path("manual").mkdir()
    for page in sorted(checkout.glob("docs/*.md")):
        if blocks := re.findall(r"^```python\n.*?^```\n", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE):
            Path("manual", page.name).write_text("\n".join(blocks), encoding="utf-8")


def write_scripts(checkout):
    """The release's numbered examples, under an ending that no formatter rewrites."""
    Path("examples").mkdir()
    for script in checkout.glob("examples/*.py"):
        Path("examples", f"{script.name}.txt").write_bytes(script.read_bytes())


def write_result():
    """A result with a task, judgements, a seen load, a passer-by and a scene, and a what-if of that result."""
    ergodepth.write_recording(filmed_lift(passer_by_s=4.6).recording, "shift.mcap")
    Path("task.csv").write_text(JUDGED_TASK, encoding="utf-8")
    run("analyze shift.mcap --out results --task task.csv --set moment_s=0.4 --lang ko --no-report")
    furniture = (
        ergodepth.Thing("bench", (1.5, 0.0, -3.0), turn_deg=30.0, size_m=(1.2, 0.75, 0.6), name="작업대"),
        ergodepth.Thing("pallet", (-1.6, 0.0, -2.5)),
    )
    ergodepth.save_result(
        replace(ergodepth.load_result("results/shift"), scene=furniture), "results/shift", report=False, lang="ko"
    )
    Path("chute.obj").write_text(CHUTE_OBJ, encoding="utf-8")
    run("rescore results/shift --scene chute.obj --scene-unit mm --scene-at -1 5 90 --no-report")
    run("whatif results/shift --work-height-cm 75 --load-kg 8 --out results/on-a-stand --no-report")


def write_study():
    """A study with its symptom answers, its cached digests and its workbook. ``typed.json`` is what was entered."""
    Path("typed.json").write_text(json.dumps(STUDY, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    ergodepth.Study.create("plant").put_all(STUDY)
    with Path("answers.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, ["code", *dict.fromkeys(column for answer in ANSWERS for column in answer)])
        table.writeheader()
        table.writerows({"code": f"P{number:02}", **answer} for number, answer in enumerate(ANSWERS, 1))
    run("study symptoms plant answers.csv")
    run("study update plant")
    run("export plant plant.xlsx --lang ko")


def write_0_1_0(checkout):
    write_labels(*write_recordings())
    Path("task.csv").write_text(TASK, encoding="utf-8")
    # The preset changes nothing here, as the file describes its camera. It is stored with the result.
    run("analyze shift.mcap --out results --task task.csv --camera kinect-v2 --no-report")
    run("train labels.csv --out model.npz --from-nothing --no-report")
    run("body make --sex female --stature-mm 1640 --mass-kg 61 --out body.npz")
    write_manual(checkout)


def write_0_2_0(checkout):
    write_result()
    write_study()
    write_manual(checkout)
    write_scripts(checkout)


if __name__ == "__main__":
    {"0.1.0": write_0_1_0, "0.2.0": write_0_2_0}[version("ergodepth")](Path(sys.argv[1]))
