"""Check the readers on files that other programs wrote.

    python -m benchmarks.capture.containers FOLDER

Each squat* file in FOLDER must convert, to .mcap and to .npz, to the very depth and intrinsics of squat.npz. Every
other file must open. Where pyrealsense2 is installed, a .bag or .db3 is also played by the SDK and compared.
"""

import argparse
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ergodepth.capture.cameras.realsense_devices import new_context, sdk, streams_of
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording


def converts_exactly(path, truth):
    with tempfile.TemporaryDirectory() as folder:
        mcap, npz = Path(folder, "a.mcap"), Path(folder, "a.npz")
        for source, target in [(path, mcap), (mcap, npz)]:
            with open_recording(source) as recording:
                write_recording(recording, target)
        with np.load(npz) as ours:
            same = all(np.array_equal(ours[key], truth[key]) for key in ("depth", "intrinsics", "depth_unit_m"))
            return same and np.allclose(ours["time_s"], truth["time_s"], rtol=0, atol=1e-6)


def sdk_agrees(path, recording):
    context = new_context()
    device = context.load_device(str(path))
    device.set_real_time(False)
    ((sensor, profile),) = streams_of(device, "depth")
    queue, images = sdk().frame_queue(len(recording) + 1, keep_frames=True), []
    sensor.open(profile)
    sensor.start(queue)
    while (waited := queue.try_wait_for_frame(2000))[0]:
        images.append(np.array(waited[1].get_data()))
    return np.array_equal(images, [frame.depth for frame in recording.frames()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, verdicts = parser.parse_args().folder, []
    truth = dict(np.load(folder / "squat.npz"))
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        found = {}
        with open_recording(path) as recording:
            lens, depth_m = recording.intrinsics, recording.frame(0).depth_m
            if find_spec("pyrealsense2") and path.suffix in (".bag", ".db3"):
                found["same as the SDK"] = sdk_agrees(path, recording)
        if path.name.startswith("squat"):
            found["converts exactly"] = converts_exactly(path, truth)
        verdicts += found.values()
        print(
            f"{path.name:20} {len(recording):3} frames of {lens.columns} x {lens.rows}, "
            f"median {np.nanmedian(depth_m):.2f} m",
            *(f"{question}: {answer}" for question, answer in found.items()),
            sep="; ",
        )
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
