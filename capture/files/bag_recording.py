"""A recording in any bag: ours, RealSense's, or ROS's with a depth topic."""

from pathlib import Path

from ...core.errors import InputError
from ...core.language import _
from ...core.reasons import reason_of
from ..hints import CameraHints, FileFacts, resolve_camera
from ..recording import Depth, Recording, background_in_metres, cut_note, in_unit
from .bag import COMPRESSED_IMAGE, IMAGE, Bag
from .bag_layouts import BACKGROUND_TOPIC, ORBBEC_DEPTH, read_bag_facts
from .ros_messages import DEPTH_ENCODINGS, image_encoding, read_depth

_DERIVED = ("aligned", "registered", "_to_")
"""In the names of topics that hold the depth again, as the colour camera would see it."""


class BagRecording(Recording):
    """Takes over the bag, and closes it."""

    def __init__(self, path: Path, bag: Bag, hints: CameraHints) -> None:
        self._bag = bag
        self._topic = choose_depth_topic(path, bag, hints.topic)
        try:
            self._first = read_depth(bag, self._topic)
        except NotImplementedError as error:
            raise InputError(
                _(
                    "{path}: {reason}. Republish {topic} as raw images, and record those.",
                    path=path,
                    reason=reason_of(error),
                    topic=self._topic,
                )
            ) from error
        rows, columns = self._first.shape
        facts = read_bag_facts(path, bag, self._topic, self._first.shape)
        time_s = (facts.times_ns - facts.clock_ns) / 1e9
        stated = FileFacts(len(time_s), rows, columns, facts.lens, facts.depth_unit_m, time_s, facts.cropped)
        super().__init__(path, *resolve_camera(path, stated, hints))
        self.clock_ns, self.gravity = facts.clock_ns, facts.gravity
        self.notes += (*facts.notes, *([cut_note(self.time_s)] if bag.cut else []))
        if facts.poses is not None:
            self._take_poses(facts.poses)
        if facts.background is not None:
            self.background_m = background_in_metres(facts.background, self.depth_unit_m)
        self._facts, self._undistort = facts, None
        if facts.distortion is not None:
            from .lens import undistorter

            self.intrinsics, self._undistort = undistorter(self.intrinsics, facts.distortion)

    def close(self) -> None:
        self._bag.close()

    def _depth(self, index: int) -> Depth:
        try:
            depth = read_depth(self._bag, self._topic, index)
        except Exception as error:  # Each decoder has errors of its own. The other frames are still good.
            return self._lost(index, error, self._first.dtype)
        if depth.shape != self._first.shape or depth.dtype != self._first.dtype:
            return self._lost(index, _("its size or type is not the first frame's"), self._first.dtype)
        if self._facts.frame_unit_m and self._facts.depth_unit_m:
            depth = in_unit(depth, self._facts.frame_unit_m(index), self._facts.depth_unit_m)
        return self._undistort(depth) if self._undistort else depth


def choose_depth_topic(path: Path, bag: Bag, wanted: str | None) -> str:
    """Return the ``wanted`` topic, or else the only one that holds the camera's own depth."""
    found = [name for name in bag.topics if name != BACKGROUND_TOPIC and _holds_depth(bag, name)]
    if not found:
        if bag.cut:
            raise InputError(_("{path} is cut short or damaged before its first whole depth frame.", path=path))
        listed = ", ".join(f"{name} ({topic.kind or topic.encoding})" for name, topic in list(bag.topics.items())[:8])
        listed = listed or _("no messages")
        raise InputError(
            _("{path} has no topic of 16UC1 or 32FC1 ROS images. It has: {listed}.", path=path, listed=listed)
        )
    if wanted is not None:
        for name in found:
            if name.lstrip("/") == wanted.lstrip("/"):
                return name
        raise InputError(
            _(
                "{path} has no depth topic {wanted}. Choose from: {names}.",
                path=path,
                wanted=wanted,
                names=", ".join(found),
            )
        )
    found = [
        name for name in found if "depth" in name.lower() or name == ORBBEC_DEPTH
    ] or found  # Infrared has 16 bits too.
    found = [name for name in found if not any(word in name for word in _DERIVED)] or found
    found = [name for name in found if name.rpartition("/")[0] not in found]  # A compressed copy.
    if len(found) > 1:
        raise InputError(
            _("{path} has several depth topics. Give --topic with one of: {names}.", path=path, names=", ".join(found))
        )
    return found[0]


def _holds_depth(bag: Bag, name: str) -> bool:
    topic = bag.topics[name]
    if topic.kind in (IMAGE, COMPRESSED_IMAGE) and topic.encoding in ("ros1", "cdr"):
        try:
            return image_encoding(bag, name) in DEPTH_ENCODINGS
        except Exception:  # Damage to a colour topic must not hide the depth.
            bag.cut = True
    return False
