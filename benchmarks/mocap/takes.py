"""Writing named points as a TRC file, for the other scripts here."""

import numpy as np


def write_points(path, names, points_m, rate_hz, repeats=1):
    """Write (frames, points, 3) positions, so many times over."""
    frames = len(points_m) * repeats
    header = [
        ["PathFileType", 4, "(X/Y/Z)", path.name],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [rate_hz, rate_hz, frames, len(names), "m"],
        ["Frame#", "Time", *(cell for name in names for cell in (name, "", ""))],
    ]
    rows = ["\t".join(f"{value:.4f}" for value in row) for row in np.reshape(points_m, (len(points_m), -1))]
    with path.open("w", encoding="utf-8") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in header)
        file.writelines(f"{at + 1}\t{at / rate_hz:.4f}\t{rows[at % len(rows)]}\n" for at in range(frames))
    return path
