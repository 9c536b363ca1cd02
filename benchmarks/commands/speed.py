"""Time and peak memory of the verbs that read depth, as commands and as Python calls, from small inputs to large.

python -m benchmarks.commands.speed [--longest-s 600] [--many 200]
python -m benchmarks.commands.speed --shift-minutes 5 60 [--jobs 1 2] [--pngs]

The input is a simulated work cycle, played to and fro at 30 fps. Each job runs in a new process. A command's time
includes starting Python; a call's is that of a second call in one process. Eight hours take 39 GB of disk
as .mcap. With --pngs they are a folder of links to one cycle's frames, which takes almost none.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from functools import reduce
from pathlib import Path

import cv2
import numpy as np

import ergodepth
from ergodepth.capture.arrays import ArrayRecording
from ergodepth.simulate.shot import SMALL

FPS = 30
SIZES = ((320, 240), (640, 480), (1280, 720))
CALLS = {
    "analyze": "e.analyze(path, out)",
    "analyze --causal": "e.analyze(path, out, e.TrackSettings(causal=True))",
    "convert": "e.write_recording(e.open_recording(path), out + '.npz', overwrite=True)",
    "evaluate": "e.evaluate(path + '.csv')",
    "train": "e.train([path + '.csv'], out + '.npz', overwrite=True)",
}


class Repeated(ArrayRecording):
    def __init__(self, depth: np.ndarray, intrinsics: ergodepth.Intrinsics, seconds: float) -> None:
        count = round(seconds * FPS)
        self.cycle = np.concatenate([depth, depth[::-1]])
        super().__init__(
            np.broadcast_to(depth[0], (count, *depth.shape[1:])), 0.001, intrinsics, np.arange(count) / FPS
        )

    def _depth(self, index: int) -> np.ndarray:
        return self.cycle[index % len(self.cycle)]


def write_input(path: Path, depth: np.ndarray, size: tuple[int, int], seconds: float) -> Path:
    """Enlarge the frames to the height, and widen them with pixels that have no reading."""
    (columns, rows), scale = size, size[1] / SMALL.rows
    margin = (columns - round(SMALL.columns * scale)) // 2
    enlarged = np.array(
        [cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST) for image in depth]
    )
    lens = ergodepth.Intrinsics(SMALL.fx * scale, SMALL.fy * scale, (columns - 1) / 2, (rows - 1) / 2, columns, rows)
    ergodepth.write_recording(Repeated(np.pad(enlarged, ((0, 0), (0, 0), (margin, margin))), lens, seconds), path)
    labels = [
        ergodepth.Label(path, 0, seconds / 2, "stand"),
        ergodepth.Label(path, seconds / 2, seconds - 0.1, "other"),
    ]
    ergodepth.write_labels(labels, Path(f"{path}.csv"))
    return path


def link_frames(folder: Path, depth: np.ndarray, seconds: float) -> list[object]:
    """Fill a folder with PNGs, and return the arguments that name it and its camera."""
    (cycle := folder / "cycle").mkdir(parents=True)
    (frames := folder / "shift").mkdir()
    order = [*range(len(depth)), *reversed(range(len(depth)))]
    for index, image in enumerate(depth):
        cv2.imwrite(str(cycle / f"{index}.png"), image)
    for index in range(round(seconds * FPS)):
        (frames / f"depth_{index:06}.png").hardlink_to(cycle / f"{order[index % len(order)]}.png")
    lens = (SMALL.fx, SMALL.fy, (SMALL.columns - 1) / 2, (SMALL.rows - 1) / 2)
    return [frames, "--intrinsics", *lens, "--depth-unit-m", 0.001, "--fps", FPS]


def measured(*arguments: object, environment: dict[str, str] | None = None) -> tuple[float, float, str]:
    """Return the seconds elapsed, the peak megabytes and the output of a new Python process."""
    # A child's peak starts at its parent's, so a small process stands between this one and the job.
    between = (
        "import resource, subprocess, sys, time; t = time.perf_counter(); subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", between, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | (environment or {}), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    *output, last = done.stdout.splitlines()
    return *map(float, last.split()), "".join(output[-1:])


def row(verb: str, path: Path, what: str, *, call: bool = True) -> None:
    out = path.parent / f"out{time.monotonic_ns()}"
    arguments = {
        "convert": [path, f"{out}.npz"],
        "evaluate": [f"{path}.csv"],
        "train": [f"{path}.csv", "--out", f"{out}.npz", "--no-report"],
    }.get(verb, [path, "--out", out])
    seconds, megabytes, _ = measured("-m", "ergodepth", *verb.split(), *arguments)
    twice = f"import time, ergodepth as e; path, out = {str(path)!r}, {str(out)!r}; {CALLS[verb]}"
    timed = f"{twice}; t = time.perf_counter(); {CALLS[verb]}; print(f'{{time.perf_counter() - t:.1f}} s')"
    print(
        f"| `{verb}` | {what} | {seconds:.1f} s | {measured('-c', timed)[2] if call else ''} | {megabytes:.0f} MB |",
        flush=True,
    )


def main(folder: Path, longest_s: float, many: int) -> None:
    filmed = ergodepth.work_cycle(321, ["lift"], ergodepth.Shot(SMALL))
    depth = np.array([frame.depth for frame in filmed.recording.frames()])[:150]
    short = write_input(folder / "short.mcap", depth, SIZES[1], 5)
    print("| verb | input | command | Python call | peak memory |\n|---|---|---|---|---|")
    print(f"| `--help` | | {min(measured('-m', 'ergodepth', '--help')[0] for _ in range(3)):.2f} s | | |")
    uncompiled = {"NUMBA_CACHE_DIR": str(folder / "numba")}
    seconds, megabytes, _ = measured("-m", "ergodepth", "analyze", short, "--out", folder, environment=uncompiled)
    print(f"| `analyze`, first ever | 5 s, 640x480 | {seconds:.1f} s | | {megabytes:.0f} MB |")
    row("analyze", short, "5 s, 640x480")
    for size in SIZES:
        path, what = write_input(folder / f"{size[0]}.mcap", depth, size, 10), "10 s, {}x{}".format(*size)
        for verb in CALLS if size == SIZES[1] else ["analyze"]:
            row(verb, path, what)
    for seconds in (longest_s / 10, longest_s):
        row(
            "analyze",
            write_input(folder / f"{seconds}s.mcap", depth, SIZES[1], seconds),
            f"{seconds:.0f} s, 640x480",
            call=False,
        )
    copies, brief = (
        [folder / f"copy{index}.mcap" for index in range(many)],
        write_input(folder / "brief.mcap", depth, SIZES[0], 1),
    )
    for copy in copies:
        copy.hardlink_to(brief)
    seconds, megabytes, _ = measured("-m", "ergodepth", "analyze", *copies, "--out", folder / "many", "--no-report")
    print(f"| `analyze --no-report` | {many} recordings of 1 s, 320x240 | {seconds:.1f} s | | {megabytes:.0f} MB |")


def shifts(folder: Path, minutes: list[float], jobs: list[int], *, pngs: bool) -> None:
    """One long recording on more and more cores. The peak is that of the largest process."""
    filmed = ergodepth.work_cycle(321, shot=ergodepth.Shot(SMALL))
    depth = np.array([frame.depth for frame in filmed.recording.frames()])
    for length in minutes:
        (inputs := folder / "input").mkdir()
        length_s, digests = 60 * length, set()
        source = (
            link_frames(inputs, depth, length_s)
            if pngs
            else [write_input(inputs / "shift.mcap", depth, SIZES[0], length_s)]
        )
        for count in jobs:
            out = folder / f"{length}-{count}"
            seconds, megabytes, said = measured("-m", "ergodepth", "analyze", *source, "--out", out, "--jobs", count)
            written = sorted(each for each in out.rglob("*") if each.is_file() and not each.name.startswith("."))
            digests.add(tuple(map(_digest, written)))
            print(f"{length:g} min, --jobs {count}: {seconds:.1f} s, {megabytes:.0f} MB. {said}", flush=True)
            shutil.rmtree(out)
        print("The files are the same." if len(digests) == 1 else "THE FILES DIFFER.")
        shutil.rmtree(inputs)


def _digest(path: Path) -> int:
    with path.open("rb") as file:
        return reduce(lambda total, part: zlib.crc32(part, total), iter(lambda: file.read(1 << 20), b""), 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--longest-s", type=float, default=600)
    parser.add_argument("--many", type=int, default=200)
    parser.add_argument("--shift-minutes", type=float, nargs="+")
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--pngs", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.shift_minutes:
            shifts(Path(scratch), options.shift_minutes, options.jobs, pngs=options.pngs)
        else:
            main(Path(scratch), options.longest_s, options.many)
