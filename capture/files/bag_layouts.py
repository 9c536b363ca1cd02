"""Where each kind of bag keeps the facts about its camera: ours, RealSense's, and ROS's in general."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.language import _
from ...core.versions import require_version
from ..hints import scaled_lens
from ..recording import Depth, as_written, unit_vector
from .bag import CAMERA_INFO, IMU, STRING, Bag
from .ros_messages import CameraInfo, fields_of, image_encoding, read_acceleration, read_camera_info, read_depth

FORMAT_VERSION = 1
METADATA_NAME = "ergodepth"
DEPTH_TOPIC = "/camera/depth/image_rect_raw"
INFO_TOPIC = "/camera/depth/camera_info"
BACKGROUND_TOPIC = "/ergodepth/background"

MOST_STAMPED_FRAMES = 10_000
"""The camera's own time is inside each image, so finding it means reading them all. Longer bags use log times."""
_ROS_UNITS_M = {"16UC1": 0.001, "32FC1": 1.0}
"""REP 118. ``mono16`` has no unit."""
_REALSENSE_DEPTH = re.compile(r"((/device_\d+)/sensor_\d+)/Depth_\d+(?=/image/data)")
_GRAVITY_SAMPLES = 30


@dataclass(frozen=True, eq=False)
class Layout:
    """None where the bag does not say."""

    times_ns: Ints
    clock_ns: int
    lens: tuple[float, ...] | None
    depth_unit_m: float | None
    gravity: Floats | None
    distortion: Floats | None = None
    background: Depth | None = None
    notes: tuple[str, ...] = ()


def read_layout(path: Path, bag: Bag, topic: str, shape: tuple[int, ...]) -> Layout:
    if METADATA_NAME in bag.metadata and topic == DEPTH_TOPIC:
        return _ours(path, bag, shape)
    if match := _REALSENSE_DEPTH.match(topic):
        return _realsense(bag, topic, shape, stream=match[0], sensor=match[1], device=match[2])
    return _ros(bag, topic, shape)


def _ours(path: Path, bag: Bag, shape: tuple[int, ...]) -> Layout:
    stated = bag.metadata[METADATA_NAME]
    require_version(path, int(stated["format_version"]), FORMAT_VERSION)
    gravity = json.loads(stated["gravity"])
    layout = Layout(
        bag.log_times_ns(DEPTH_TOPIC),
        int(stated["clock_ns"]),
        _fitted(read_camera_info(fields_of(bag, INFO_TOPIC)), shape),
        float(stated["depth_unit_m"]),
        None if gravity is None else unit_vector(np.reshape(gravity, 3)),
    )
    if BACKGROUND_TOPIC not in bag.topics:
        return layout
    try:
        return replace(layout, background=read_depth(bag, BACKGROUND_TOPIC).reshape(shape))
    except Exception:  # Each decoder has errors of its own. The frames are still good.
        return replace(layout, notes=(_("The stored background is damaged, so it is found from the frames."),))


def _realsense(bag: Bag, topic: str, shape: tuple[int, ...], *, stream: str, sensor: str, device: str) -> Layout:
    info = None
    if f"{stream}/info/camera_info" in bag.topics:
        info = read_camera_info(fields_of(bag, f"{stream}/info/camera_info"))
    elif f"{stream}/camera_info" in bag.topics:
        stated = _pairs(bag, f"{stream}/camera_info")
        pinhole = tuple(float(stated[key]) for key in ("fx", "fy", "ppx", "ppy"))
        info = CameraInfo("", int(stated["height"]), int(stated["width"]), "", np.zeros(0), pinhole, pinhole)
    lens = _fitted(replace(info, lens=tuple(map(as_written, info.lens))), shape) if info else None
    unit_m = None
    for name in bag.topics.keys() & {f"{sensor}/option/Depth{space}Units/value" for space in " _"}:
        fields = fields_of(bag, name)
        unit_m = as_written(float(fields.text() if bag.topics[name].kind == STRING else fields.floats(1, 4)[0]))
    times_ns, notes = _frame_times(bag, topic, f"{stream}/image/metadata")
    accelerometers = [name for name in bag.topics if re.fullmatch(rf"{device}/sensor_\d+/Accel_\d+/imu/data", name)]
    return Layout(times_ns, int(times_ns[0]), lens, unit_m, _gravity(bag, accelerometers), notes=notes)


def _pairs(bag: Bag, topic: str, index: int = 0) -> dict[str, str]:
    """Read RealSense's ``key=value;`` strings."""
    return dict(pair.split("=", 1) for pair in fields_of(bag, topic, index).text().split(";") if "=" in pair)


def _ros(bag: Bag, topic: str, shape: tuple[int, ...]) -> Layout:
    times_ns, notes = _frame_times(bag, topic)
    # An IMU is in the camera's axes only where its frame is an optical one, as with realsense-ros.
    accelerometers = [
        name
        for name in _topics_of(bag, IMU)
        if "gyro" not in name and fields_of(bag, name).header()[1].endswith("optical_frame")
    ]
    unit_m = _ROS_UNITS_M.get(image_encoding(bag, topic))
    layout = Layout(times_ns, int(times_ns[0]), None, unit_m, _gravity(bag, accelerometers), notes=notes)
    if (info := _camera_info_for(bag, topic)) is None:
        return layout
    if not info.distortion.any():
        return replace(layout, lens=_fitted(info, shape))
    if "rect" in topic:
        return replace(layout, lens=_fitted(replace(info, lens=info.rectified_lens), shape) or _fitted(info, shape))
    if info.model in ("plumb_bob", "rational_polynomial") and len(info.distortion) in (4, 5, 8):
        return replace(layout, lens=_fitted(info, shape), distortion=info.distortion)
    left_in = _(
        "Lens distortion of the model {model!r} was left in, so positions near the edges are off.", model=info.model
    )
    return replace(layout, lens=_fitted(info, shape), notes=(*notes, left_in))


def _topics_of(bag: Bag, kind: str) -> list[str]:
    return [name for name, topic in bag.topics.items() if topic.kind == kind and topic.encoding in ("ros1", "cdr")]


def _camera_info_for(bag: Bag, topic: str) -> CameraInfo | None:
    """Return the calibration published beside the images, or else one for the same coordinate frame."""
    infos = {name.lstrip("/"): read_camera_info(fields_of(bag, name)) for name in _topics_of(bag, CAMERA_INFO)}
    folders = re.sub(r"/compressed(Depth)?$", "", topic).lstrip("/").split("/")[:-1]
    frame_id = fields_of(bag, topic).header()[1]
    same_frame = (info for info in infos.values() if info.frame_id == frame_id and (frame_id or len(infos) == 1))
    return infos.get("/".join([*folders, "camera_info"])) or next(same_frame, None)


def _fitted(info: CameraInfo, shape: tuple[int, ...]) -> tuple[float, ...] | None:
    """Return the lens for images of ``shape``, which a decimation filter makes smaller than the calibration's."""
    rows, columns = shape
    if not info.lens[0] > 0:  # ROS's sign of an uncalibrated camera.
        return None
    scale = columns / info.columns if info.columns else 1
    return scaled_lens(info.lens, scale) if not info.rows or abs(info.rows * scale - rows) <= 4 else None


def _frame_times(bag: Bag, topic: str, metadata: str = "") -> tuple[Ints, tuple[str, ...]]:
    """Return the camera's times, or, where those cannot be had, the times at which the frames were written."""
    logged_ns = bag.log_times_ns(topic)
    count = len(logged_ns)
    in_strings = metadata in _topics_of(bag, STRING) and len(bag.log_times_ns(metadata)) >= count
    if count > MOST_STAMPED_FRAMES and not in_strings:
        return logged_ns, (_("Times are those at which the frames were written, as the bag is a long one."),)
    try:
        if in_strings:
            stamps = [round(float(_pairs(bag, metadata, index)["timestamp"]) * 1e6) for index in range(count)]
        else:
            stamps = [fields_of(bag, topic, index).header()[0] for index in range(count)]
        stamps_ns = np.array(stamps, dtype=np.int64)
    except Exception:  # A damaged frame, which is reported when it is read.
        return logged_ns, ()
    steps_ns = np.diff(stamps_ns)
    if count == 1 or ((steps_ns >= 0).all() and np.median(steps_ns) > 0):
        return stamps_ns, ()
    return logged_ns, (_("The camera's clock stood still or jumped back, so times are those of writing."),)


def _gravity(bag: Bag, topics: list[str]) -> Floats | None:
    if not topics:
        return None
    count = min(len(bag.log_times_ns(topics[0])), _GRAVITY_SAMPLES)
    return unit_vector(-np.median([read_acceleration(fields_of(bag, topics[0], index)) for index in range(count)], 0))
