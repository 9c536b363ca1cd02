"""Whether actions are named and timed rightly, on synthetic depth through each sensor.

python -m benchmarks.scores.actions [--actions N] [--sensor NAME] [--keep FOLDER]

Each sensor films the same simulated work, until it has so many actions. A true action is matched with the found one
that shares most time with it. Its kind is right if that one has the same kind and covers over half of it. Its start and
its end are each right if that one's is within 0.4 s; the first start and the last end of a take are left out.

Kappa is Cohen's, between REBA's action levels from the tracked and the true joints, in each found action's key posture.

The work is scored twice: with no task, so that a load must be seen; and with a load stated wherever there is one.
The seeds are other than those that anything was tuned on. `--keep` stores the tracked takes for the next run.
"""

import argparse
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from benchmarks.scores.action_takes import action_shot
from ergodepth import Result, TrackSettings, load_result, save_result, track
from ergodepth.ergonomics import Task, TaskRow, assess
from ergodepth.pipeline.settings import tracked_body
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.cameras import SENSORS

FIRST_SEED = 7000
WITHIN_S = 0.4


def compared(
    true: list[tuple[str, float, float]], found: list[tuple[str, float, float]]
) -> list[tuple[str, str, list]]:
    """Return each true action's kind, the kind that was found for it, and the misses of its start and end."""
    rows = []
    for at, (kind, start_s, end_s) in enumerate(true):
        shared_s = [min(end_s, each[2]) - max(start_s, each[1]) for each in found]
        match = found[int(np.argmax(shared_s))] if found else ("", np.inf, np.inf)
        misses_s = [match[1] - start_s] * (at > 0) + [match[2] - end_s] * (at < len(true) - 1)
        rows.append((kind, match[0] if 2 * max(shared_s, default=0) > end_s - start_s else "split", misses_s))
    return rows


def figures(rows: list[tuple[str, str, list]]) -> list[str]:
    timed = np.abs(np.concatenate([misses_s for *_, misses_s in rows])) <= WITHIN_S + 1e-6
    return [str(len(rows)), f"{np.mean([kind == found for kind, found, _ in rows]):.3f}", f"{timed.mean():.3f}"]


def tracked(recording, folder: Path | None) -> Result:
    if folder and folder.exists():
        return load_result(folder)
    motion = track(recording)
    result = Result(motion, tracked_body(motion, TrackSettings()))
    return save_result(result, folder, report=False) if folder else result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=300)
    parser.add_argument("--sensor", choices=SENSORS, action="append")
    parser.add_argument("--keep", type=Path)
    args, table, levels = parser.parse_args(), defaultdict(list), defaultdict(list)
    for sensor in args.sensor or SENSORS:
        for seed in count(FIRST_SEED):
            filmed = action_sequence(seed, action_shot(sensor, seed))
            result = tracked(filmed.recording, args.keep and args.keep / f"{sensor}-{seed}")
            true = [(each.kind, each.start_s, each.end_s) for each in filmed.actions]
            for name, rows in (("no task", ()), ("load stated", (TaskRow(load_kg=10),) * bool(filmed.lifts))):
                ours, exact = (
                    assess(result.motion, result.body, Task(rows)),
                    assess(filmed.truth, filmed.body, Task(rows)),
                )
                actions, keys = ours.actions, [each.key_frame for each in ours.actions]
                levels[name, sensor].append([each.reba.level[:, keys].max(0) for each in (ours, exact)])
                table[name, sensor] += compared(true, [(each.kind, each.start_s, each.end_s) for each in actions])
            if len(table["no task", sensor]) >= args.actions:
                break
    print("| task | sensor | actions | kinds right | starts and ends right | REBA's kappa |\n" + "|---" * 6 + "|")
    for (name, sensor), rows in sorted(table.items()):
        kappa = cohen_kappa_score(*np.hstack(levels[name, sensor]))
        print("|", " | ".join([name, sensor, *figures(rows), f"{kappa:.2f}"]), "|")
    for name in dict.fromkeys(name for name, _ in table):
        rows = [row for (task, _), each in table.items() if task == name for row in each]
        wrong = Counter(f"{kind} as {found}" for kind, found, _ in rows if kind != found)
        print(f"{name}, all sensors:", *figures(rows), "; mistaken most:", dict(wrong.most_common(8)))


if __name__ == "__main__":
    main()
