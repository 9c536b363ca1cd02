"""Write the files that a user of one release would have, for later releases to open.

Run it with that release installed, in an empty folder whose path says nothing of its owner, since a result stores
its recording's path. Then move the folder to ``tests/released/<version>``. Files that are there are never rewritten.

    mkdir /tmp/site && cd /tmp/site && python .../write_files.py
"""

import re
from pathlib import Path

import ergodepth
from ergodepth.cli.main import main

TASK = """start_s,end_s,kind,name,load_kg,grip,wrist,support,hours_per_day
0,,task,상자 들기,12.5,fair,slight,none,3
0,0.4,exclude,,,,,,
"""


def run(command):
    if main(command.split()):
        raise SystemExit(f"ergodepth {command} failed")


def write_recordings():
    """A simulated worker lifts a box. Return the times at which the head is high, and low."""
    camera = ergodepth.Intrinsics(150.0, 150.0, 63.5, 55.5, 128, 112)
    filmed = ergodepth.work_cycle(steps=["lift"], shot=ergodepth.Shot(camera, fps=5, with_background=True))
    for name in ("shift.mcap", "shift.npz"):
        ergodepth.write_recording(filmed.recording, name)
    head_m, time_s = filmed.truth.joints_m[:, ergodepth.Joint.HEAD, 1], filmed.recording.time_s
    return time_s[head_m > head_m.max() - 0.05], time_s[head_m < head_m.max() - 0.3]


def write_labels(upright_s, low_s):
    """One of the classes is the user's own."""
    moments = sorted([(time_s, "stand") for time_s in upright_s] + [(time_s, "집기") for time_s in low_s])
    labels = [ergodepth.Label(Path("shift.npz"), round(at_s, 1), round(at_s + 0.1, 1), name) for at_s, name in moments]
    ergodepth.write_labels(labels, Path("labels.csv"))


def write_examples():
    """The Python of the release's manual, a file for each page."""
    Path("manual").mkdir()
    for page in sorted((Path(ergodepth.__file__).resolve().parent / "docs").glob("*.md")):
        if blocks := re.findall(r"^```python\n.*?^```\n", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE):
            Path("manual", page.name).write_text("\n".join(blocks), encoding="utf-8")


if __name__ == "__main__":
    write_labels(*write_recordings())
    Path("task.csv").write_text(TASK, encoding="utf-8")
    # The preset changes nothing here, as the file describes its camera. It is stored with the result.
    run("analyze shift.mcap --out results --task task.csv --camera kinect-v2 --no-report")
    run("train labels.csv --out model.npz --from-nothing --no-report")
    run("body make --sex female --stature-mm 1640 --mass-kg 61 --out body.npz")
    write_examples()
