"""Gravity from the accelerometer in a bag that belongs to the chosen camera."""

import re

import numpy as np

from ...core.arrays import Floats
from ..recording import unit_vector
from .bag import IMU, TRANSFORMS, Bag
from .ros_messages import message_fields, read_acceleration, read_turns

_SAMPLES = 30
_MOST_STATIC_MESSAGES = 200


def measured_gravity(bag: Bag, topic: str) -> Floats | None:
    """Return the (3,) direction of down in the axes of an accelerometer, at the start."""
    count = min(len(bag.log_times_ns(topic)), _SAMPLES)
    return unit_vector(-np.median([read_acceleration(message_fields(bag, topic, index)) for index in range(count)], 0))


def camera_gravity(bag: Bag, depth_topic: str) -> Floats | None:
    """Return it in a ROS camera's axes: from an IMU that ``/tf_static`` ties to it, or its own optical one."""
    frame = _frame_of(bag, depth_topic)
    turns = _turns_into(frame, bag)
    imus = [name for name in bag.topics_of(IMU) if "gyro" not in name]
    for name in sorted(imus, key=lambda name: -len({*name.split("/")} & {*depth_topic.split("/")})):
        imu_frame = _frame_of(bag, name)
        if frame and imu_frame in turns:
            turn = turns[imu_frame]
        elif _is_cameras_own(name, imu_frame, depth_topic, frame):
            turn = np.eye(3)
        else:
            continue
        if (gravity := measured_gravity(bag, name)) is not None:
            return unit_vector(turn @ gravity)
    return None


def _frame_of(bag: Bag, topic: str) -> str:
    return message_fields(bag, topic).header()[1].lstrip("/")


def _is_cameras_own(imu_topic: str, imu_frame: str, depth_topic: str, depth_frame: str) -> bool:
    """Drivers put a camera's name before its topics and its frames, and only an optical frame has its axes."""
    namespace = re.sub(r"(^|/)(imu|accel)[^/]*(/.*)?$", "", imu_topic.strip("/"))
    owner = re.fullmatch(r"(.*?)(?:(?:imu|accel|gyro)_)*optical_frame", imu_frame)
    beside = not namespace or depth_topic.lstrip("/").startswith(f"{namespace}/")
    return bool(owner and beside and (namespace or depth_frame.startswith(owner[1])))


def _turns_into(frame: str, bag: Bag) -> dict[str, Floats]:
    """The (3, 3) rotation into a frame from each that is fixed to it."""
    links = [
        link
        for name in bag.topics_of(TRANSFORMS)
        if name.endswith("tf_static")
        for index in range(min(len(bag.log_times_ns(name)), _MOST_STATIC_MESSAGES))
        for link in read_turns(message_fields(bag, name, index))
    ]
    links += [(child, parent, turn.T) for parent, child, turn in links]
    turns: dict[str, Floats] = {frame: np.eye(3)}
    while found := {far: turns[near] @ turn for near, far, turn in links if near in turns and far not in turns}:
        turns |= found
    return turns
