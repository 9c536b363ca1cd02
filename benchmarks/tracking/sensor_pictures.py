"""Set a real RealSense's frames beside the simulator's: python -m benchmarks.tracking.sensor_pictures CLIP.npz OUT.png

The clip starts with an empty room. Also prints the noise of each sensor, measured in the same way.
"""

import sys

import cv2
import numpy as np

from ergodepth import Shot, open_recording, posture_tour
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.shot import realsense_lens

EMPTY_FRAMES = 40
LAGS = (4, 8, 16)


def picture(depth_m: np.ndarray, title: str) -> np.ndarray:
    image = cv2.applyColorMap((np.nan_to_num(depth_m - 1).clip(0, 4) * 63.75).astype(np.uint8), cv2.COLORMAP_TURBO)
    image[np.isnan(depth_m)] = 0
    return cv2.putText(image, title, (6, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255))


def describe(name: str, recording) -> None:
    inverse = 1 / np.array([recording.frame(index).depth_m for index in range(EMPTY_FRAMES)])
    inverse = inverse - np.nanmedian(np.nan_to_num(inverse, nan=np.nanmedian(inverse)), 0)
    noise = np.nan_to_num(inverse).clip(-0.04, 0.04)
    alike = [[(noise * np.roll(noise, lag, axis)).mean() / noise.var() for lag in LAGS] for axis in (1, 2)]
    print(f"{name:20} noise {np.median(noise.std(0)):.4f} / m, holes {np.isnan(inverse).mean():.3f}, ", end="")
    print(f"alike at {LAGS} pixels down {np.round(alike[0], 2)} and across {np.round(alike[1], 2)}")


if __name__ == "__main__":
    with open_recording(sys.argv[1]) as real:
        describe("real", real)
        pictures = [picture(real.frame(index).depth_m, "real") for index in (len(real) // 2, -1)]
    for name, sensor in SENSORS.items():
        shot = Shot(realsense_lens(424, 240), 10, sensor, 1.5, 2.7, aim_m=(0, 1.0, 0), empty_s=EMPTY_FRAMES / 10)
        films = [posture_tour(["stand"], seed, shot).recording for seed in (3, 8)]
        describe(name, films[0])
        pictures += [picture(film.frame(-1).depth_m, name) for film in films]
    cv2.imwrite(
        sys.argv[2], np.vstack([np.hstack(pictures[start : start + 2]) for start in range(0, len(pictures), 2)])
    )
