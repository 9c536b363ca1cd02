"""Where each kind of bag keeps the facts about its camera: ours, RealSense's, Orbbec's, and ROS's in general."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.language import _
from ...core.versions import require_version
from ..hints import scaled_lens
from ..poses import poses_of
from ..recording import SIMULATED, Depth, shortest_decimal, unit_vector
from ..timing import clock_jumped
from .bag import CAMERA_INFO, IMAGE, STRING, Bag
from .bag_gravity import camera_gravity, measured_gravity
from .ros_messages import (
    CameraInfo,
    image_encoding,
    message_fields,
    read_camera_info,
    read_depth,
    read_orbbec_profile,
    read_pose,
    trailing_unit_m,
)

FORMAT_VERSION = 1
METADATA_NAME = "ergodepth"
DEPTH_TOPIC = "/camera/depth/image_rect_raw"
INFO_TOPIC = "/camera/depth/camera_info"
BACKGROUND_TOPIC = "/ergodepth/background"
POSE_TOPIC = "/camera/depth/pose"

MOST_STAMPED_FRAMES = 10_000
"""The camera's own time is inside each image, so finding it means reading them all. Longer bags use log times."""
_ROS_UNITS_M = {"16UC1": 0.001, "32FC1": 1.0}
"""REP 118. ``mono16`` has no unit."""
_REALSENSE_DEPTH = re.compile(r"((/device_\d+)/sensor_\d+)/Depth_\d+(?=/image/data)")
ORBBEC_DEPTH, _ORBBEC_PROFILE = "/cam/sensor_3/frameType_3", "/cam/streamProfileType_3"
_WRITTEN_LATE_S = 10.0
"""A slow disk can make two frames be written this much closer together than they were taken."""


@dataclass(frozen=True, eq=False)
class BagFacts:
    """What a bag says of its camera; None where it is silent. ``lens`` is fx, fy, cx, cy in pixels."""

    times_ns: Ints
    clock_ns: int
    lens: tuple[float, ...] | None
    depth_unit_m: float | None
    gravity: Floats | None
    distortion: Floats | None = None
    background: Depth | None = None
    notes: tuple[str, ...] = ()
    frame_unit_m: Callable[[int], float] | None = None
    """The unit of a frame, where that can change on the way."""
    poses: Floats | None = None
    """(frames, 4, 4); NaN where a frame has none."""
    cropped: bool = False


def read_bag_facts(path: Path, bag: Bag, topic: str, shape: tuple[int, ...]) -> BagFacts:
    """Return what a bag says of the camera behind a depth topic, whose images have the (rows, columns) ``shape``."""
    if METADATA_NAME in bag.metadata and topic == DEPTH_TOPIC:
        return _our_facts(path, bag, shape)
    if match := _REALSENSE_DEPTH.match(topic):
        return _realsense_facts(bag, topic, shape, stream=match[0], sensor=match[1], device=match[2])
    if topic == ORBBEC_DEPTH:
        return _orbbec_facts(bag, shape)
    return _ros_facts(bag, topic, shape)


def _our_facts(path: Path, bag: Bag, shape: tuple[int, ...]) -> BagFacts:
    stated = bag.metadata[METADATA_NAME]
    require_version(path, int(stated["format_version"]), FORMAT_VERSION)
    gravity = json.loads(stated["gravity"])
    facts = BagFacts(
        bag.log_times_ns(DEPTH_TOPIC),
        int(stated["clock_ns"]),
        _lens_for_size(read_camera_info(message_fields(bag, INFO_TOPIC)), shape),
        float(stated["depth_unit_m"]),
        None if gravity is None else unit_vector(np.reshape(gravity, 3)),
        poses=_our_poses(bag) if POSE_TOPIC in bag.topics else None,
        notes=(SIMULATED,) * (stated.get("simulated") == "true"),
    )
    if BACKGROUND_TOPIC not in bag.topics:
        return facts
    try:
        return replace(facts, background=read_depth(bag, BACKGROUND_TOPIC).reshape(shape))
    except Exception:  # Each decoder has errors of its own. The frames are still good.
        damaged = _("The stored background is damaged, so it is found from the frames.")
        return replace(facts, notes=(*facts.notes, damaged))


def _our_poses(bag: Bag) -> Floats:
    """A pose has the time of its frame."""
    frames_ns, poses_ns = bag.log_times_ns(DEPTH_TOPIC), bag.log_times_ns(POSE_TOPIC)
    values = np.full((len(frames_ns), 7), np.nan)
    for frame, index in zip(*np.intersect1d(frames_ns, poses_ns, return_indices=True)[1:], strict=True):
        with suppress(Exception):  # Each decoder has errors of its own. The other poses are still good.
            values[frame] = read_pose(message_fields(bag, POSE_TOPIC, index))
    return poses_of(values[:, :3], values[:, 3:])


def _realsense_facts(
    bag: Bag, topic: str, shape: tuple[int, ...], *, stream: str, sensor: str, device: str
) -> BagFacts:
    info = None
    if f"{stream}/info/camera_info" in bag.topics:
        info = read_camera_info(message_fields(bag, f"{stream}/info/camera_info"))
    elif f"{stream}/camera_info" in bag.topics:
        stated = _key_values(bag, f"{stream}/camera_info")
        pinhole = tuple(float(stated[key]) for key in ("fx", "fy", "ppx", "ppy"))
        info = CameraInfo("", int(stated["height"]), int(stated["width"]), "", np.zeros(0), pinhole, pinhole)
    lens = _lens_for_size(replace(info, lens=tuple(map(shortest_decimal, info.lens))), shape) if info else None
    times_ns, notes = _frame_times(bag, topic, metadata := f"{stream}/image/metadata")
    accelerometers = (name for name in bag.topics if re.fullmatch(rf"{device}/sensor_\d+/Accel_\d+/imu/data", name))
    gravity = next((measured_gravity(bag, name) for name in accelerometers), None)
    unit_m = _realsense_unit(bag, topic, metadata, sensor)
    return BagFacts(times_ns, int(times_ns[0]), lens, unit_m(0) or None, gravity, notes=notes, frame_unit_m=unit_m)


def _realsense_unit(bag: Bag, topic: str, metadata: str, sensor: str) -> Callable[[int], float]:
    """Newer SDKs state the unit with each frame. Older ones log the option, again whenever it is changed."""
    logged_ns = bag.log_times_ns(topic)
    set_ns, set_m = logged_ns[:1], [0.0]
    for name in bag.topics.keys() & {f"{sensor}/option/Depth{space}Units/value" for space in " _"}:
        set_ns = bag.log_times_ns(name)
        settings = (message_fields(bag, name, index) for index in range(len(set_ns)))
        set_m = [float(each.text() if bag.topics[name].kind == STRING else each.floats(1, 4)[0]) for each in settings]
    in_strings = _has_strings(bag, metadata, len(logged_ns))

    def unit_m(index: int) -> float:
        own_m = 0.0
        with suppress(Exception):  # A damaged frame, which is reported when it is read.
            if in_strings:
                own_m = float(_key_values(bag, metadata, index)["depth_units"])
            elif bag.topics[topic].kind == IMAGE:
                own_m = trailing_unit_m(message_fields(bag, topic, index))
        return shortest_decimal(own_m or set_m[max(int(np.searchsorted(set_ns, logged_ns[index], "right")) - 1, 0)])

    return unit_m


def _has_strings(bag: Bag, metadata: str, frames: int) -> bool:
    return metadata in bag.topics_of(STRING) and len(bag.log_times_ns(metadata)) >= frames


def _key_values(bag: Bag, topic: str, index: int = 0) -> dict[str, str]:
    """Read RealSense's ``key=value;`` strings."""
    return dict(pair.split("=", 1) for pair in message_fields(bag, topic, index).text().split(";") if "=" in pair)


def _orbbec_facts(bag: Bag, shape: tuple[int, ...]) -> BagFacts:
    """Frames are logged at the camera's time. The profile is written on a clean stop, and no frame has its unit."""
    times_ns = bag.log_times_ns(ORBBEC_DEPTH)
    facts = BagFacts(times_ns, int(times_ns[0]), None, None, None)
    if _ORBBEC_PROFILE not in bag.topics:
        return facts
    return _with_raw_lens(facts, read_orbbec_profile(message_fields(bag, _ORBBEC_PROFILE)), shape)


def _ros_facts(bag: Bag, topic: str, shape: tuple[int, ...]) -> BagFacts:
    times_ns, notes = _frame_times(bag, topic)
    unit_m = _ROS_UNITS_M.get(image_encoding(bag, topic))
    facts = BagFacts(times_ns, int(times_ns[0]), None, unit_m, camera_gravity(bag, topic), notes=notes)
    if (info := _camera_info_for(bag, topic)) is None:
        return facts
    facts = replace(facts, cropped=info.cropped)
    if not re.search(r"(?<![a-z])rect", topic):
        return _with_raw_lens(facts, info, shape)
    rectified = _lens_for_size(replace(info, lens=info.rectified_lens), shape)
    return replace(facts, lens=rectified or _lens_for_size(info, shape))


def _with_raw_lens(facts: BagFacts, info: CameraInfo, shape: tuple[int, ...]) -> BagFacts:
    facts = replace(facts, lens=_lens_for_size(info, shape))
    if not info.distortion.any():
        return facts
    if info.model in ("plumb_bob", "rational_polynomial") and len(info.distortion) in (4, 5, 8):
        return replace(facts, distortion=info.distortion)
    left_in = _(
        "Lens distortion of the model {model!r} was left in, so positions near the edges are off.", model=info.model
    )
    return replace(facts, notes=(*facts.notes, left_in))


def _camera_info_for(bag: Bag, topic: str) -> CameraInfo | None:
    """Return the calibration published beside the images, or else one for the same coordinate frame."""
    infos = {name.lstrip("/"): read_camera_info(message_fields(bag, name)) for name in bag.topics_of(CAMERA_INFO)}
    folders = re.sub(r"/compressed(Depth)?$", "", topic).lstrip("/").split("/")[:-1]
    frame_id = message_fields(bag, topic).header()[1]
    same_frame = (info for info in infos.values() if info.frame_id == frame_id and (frame_id or len(infos) == 1))
    return infos.get("/".join([*folders, "camera_info"])) or next(same_frame, None)


def _lens_for_size(info: CameraInfo, shape: tuple[int, ...]) -> tuple[float, ...] | None:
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
    in_strings = _has_strings(bag, metadata, count)
    if count > MOST_STAMPED_FRAMES and not in_strings:
        return logged_ns, (
            _("This bag is long, so each frame has the time at which it was written, and not the camera's own."),
        )
    try:
        if in_strings:
            stamps = [round(float(_key_values(bag, metadata, index)["timestamp"]) * 1e6) for index in range(count)]
        else:
            stamps = [message_fields(bag, topic, index).header()[0] for index in range(count)]
        stamps_ns = np.array(stamps, dtype=np.int64)
    except Exception:  # A damaged frame, which is reported when it is read.
        return logged_ns, ()
    steps_ns, logged_steps_ns = np.diff(stamps_ns), np.diff(logged_ns)
    jumped = clock_jumped(steps_ns / 1e9, logged_steps_ns / 1e9, _WRITTEN_LATE_S)
    if 2 * jumped.sum() > len(jumped):
        return logged_ns, (
            _("The camera's clock stood still or jumped back. So each frame has the time at which it was written."),
        )
    if not (jumped := jumped & (steps_ns != 0)).any():
        return stamps_ns, ()
    bridged = _(
        "The camera's clock jumped, and the times at which frames were written bridge the jumps. Jumps: {count}.",
        count=jumped.sum(),
    )
    return np.append(stamps_ns[0], np.where(jumped, logged_steps_ns, steps_ns)).cumsum(), (bridged,)
