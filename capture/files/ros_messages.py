"""The few ROS messages that we read, in ROS 1's encoding and in ROS 2's CDR.

``rosbags`` refuses the undeclared bytes that RealSense appends to its images, and is slow to load.
"""

import struct
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.language import _
from ..recording import Depth, as_depth
from .bag import COMPRESSED_IMAGE, ZSTD_MAGIC, Bag, decompress
from .png import PNG_MAGIC, decode_png

DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_ORBBEC_BROWN_CONRADY = (3, 4)
_MOST_DAMAGED_AT_START = 100


class FieldReader:
    """Reads fields in turn. Plain data are little-endian and unpadded, in ROS 1 and MCAP alike."""

    def __init__(self, data: bytes | memoryview, *, cdr: bool = False) -> None:
        self.cdr = cdr
        self._order = ">" if cdr and not data[1] & 1 else "<"
        self._data, self._at = memoryview(data)[4 * cdr :], 0

    @property
    def left(self) -> int:
        """How many bytes are unread."""
        return len(self._data) - self._at

    def _take(self, size: int, alignment: int = 1) -> memoryview:
        self._at += -self._at % alignment if self.cdr else 0
        if size > self.left:
            raise EOFError(_("a message ends early"))
        self._at += size
        return self._data[self._at - size : self._at]

    def integer(self, code: str = "I") -> int:
        """Read one integer of a ``struct`` format code."""
        size = struct.calcsize(self._order + code)
        return int(struct.unpack(self._order + code, self._take(size, size))[0])

    def floats(self, count: int, size: int = 8) -> Floats:
        """Read (count,) floats of ``size`` bytes each."""
        return np.frombuffer(self._take(count * size, size if count else 1), f"{self._order}f{size}")

    def block(self) -> memoryview:
        """Read bytes that follow their 32-bit length."""
        return self._take(self.integer())

    def text(self) -> str:
        """Read a string that follows its 32-bit length."""
        return bytes(self.block()).decode(errors="replace").rstrip("\0")

    def header(self) -> tuple[int, str]:
        """Return the stamp in nanoseconds, and the frame's name."""
        if not self.cdr:
            self.integer()
        return self.integer() * 10**9 + self.integer(), self.text()


@dataclass(frozen=True, eq=False)
class CameraInfo:
    """The parts of ROS's message that we use, in pixels."""

    frame_id: str
    rows: int
    columns: int
    model: str
    distortion: Floats
    lens: tuple[float, ...]
    """fx, fy, cx, cy of the raw image."""
    rectified_lens: tuple[float, ...]
    """Both are of the image as it is published: within the region of interest, and binned."""
    cropped: bool = False
    """Whether the region of interest is less than the whole image."""


def message_fields(bag: Bag, topic: str, index: int | None = None) -> FieldReader:
    """With no ``index``, read the first message that is intact, so that one bad chunk does not cost the file."""
    if index is None:
        for early in range(min(len(bag.log_times_ns(topic)), _MOST_DAMAGED_AT_START)):
            with suppress(Exception):  # Each decompressor has errors of its own.
                return message_fields(bag, topic, early)
        index = 0
    data, cdr = bag.message(topic, index), bag.topics[topic].encoding == "cdr"
    return FieldReader(decompress(bytes(data), "zstd") if cdr and data[:4] == ZSTD_MAGIC else data, cdr=cdr)


def image_encoding(bag: Bag, topic: str) -> str:
    """Return ``16UC1``, ``rgb8`` and the like."""
    fields = message_fields(bag, topic)
    fields.header()
    if bag.topics[topic].kind != COMPRESSED_IMAGE:
        fields.integer(), fields.integer()
    return fields.text().partition(";")[0]


def read_depth(bag: Bag, topic: str, index: int | None = None) -> Depth:
    """Return one (rows, columns) image in the topic's own unit; with no ``index``, the first that is intact."""
    fields = message_fields(bag, topic, index)
    fields.header()
    if bag.topics[topic].kind == COMPRESSED_IMAGE:
        return _compressed_depth(fields.text(), fields.block())
    rows, columns, encoding = fields.integer(), fields.integer(), fields.text()
    dtype = np.dtype((">" if fields.integer("B") else "<") + DEPTH_ENCODINGS[encoding])
    step, data = fields.integer(), fields.block()
    if step < columns * dtype.itemsize or rows * step > len(data):
        raise ValueError(_("an image has fewer bytes than pixels"))
    return as_depth(np.ndarray((rows, columns), dtype, data, strides=(step, dtype.itemsize)).copy())


def _compressed_depth(form: str, data: memoryview) -> Depth:
    """Read what ``image_transport`` writes: a PNG, after 12 bytes of settings if it is ``compressedDepth``."""
    if data[:8] == PNG_MAGIC:
        return decode_png(bytes(data))
    if data[12:20] != PNG_MAGIC:
        raise NotImplementedError(_("{form!r} images are not PNG", form=form[:40]))
    image = decode_png(bytes(data[12:]))
    if not form.startswith("32FC1"):
        return image
    scale, shift = struct.unpack("<ff", data[4:12])  # Floats are stored as quantised inverse depth.
    with np.errstate(all="ignore"):
        return as_depth(np.where(image > 0, scale / (image - shift), 0))


def read_camera_info(fields: FieldReader) -> CameraInfo:
    """Decode a CameraInfo message."""
    frame_id = fields.header()[1]
    rows, columns, model = fields.integer(), fields.integer(), fields.text()
    distortion, raw, _rotation, rectified = (
        fields.floats(fields.integer()),
        fields.floats(9),
        fields.floats(9),
        fields.floats(12),
    )
    across, down = max(fields.integer(), 1), max(fields.integer(), 1)
    left, top, height, width = (fields.integer() for _field in range(4))
    with np.errstate(all="ignore"):
        lenses = (np.array([raw[[0, 4, 2, 5]], rectified[[0, 5, 2, 6]]]) - (0, 0, left, top)) / ((across, down) * 2)
    size = (height or rows) // down, (width or columns) // across
    lens, rectified_lens = map(tuple, lenses.tolist())
    return CameraInfo(frame_id, *size, model, distortion, lens, rectified_lens, 0 < height * width < rows * columns)


def read_pose(fields: FieldReader) -> Floats:
    """Return the (7,) position and xyzw quaternion of a PoseStamped message."""
    fields.header()
    return fields.floats(7)


def read_turns(fields: FieldReader) -> list[tuple[str, str, Floats]]:
    """Return each parent and child of a TFMessage, with the (3, 3) rotation from the child's axes to the parent's."""
    from scipy.spatial.transform import Rotation

    links = [(fields.header()[1], fields.text(), fields.floats(7)[3:]) for _link in range(fields.integer())]
    return [
        (parent.lstrip("/"), child.lstrip("/"), Rotation.from_quat(quat_xyzw.astype(float)).as_matrix())
        for parent, child, quat_xyzw in links
        if quat_xyzw.any()
    ]


def trailing_unit_m(fields: FieldReader) -> float:
    """Return the depth unit that RealSense appends to a ROS 1 image, or 0."""
    fields.header(), fields.integer(), fields.integer(), fields.text()
    fields.integer("B"), fields.integer(), fields.block()
    return float(fields.floats(1, 4)[0]) if fields.left == 4 else 0.0


def read_orbbec_profile(fields: FieldReader) -> CameraInfo:
    """Decode the OBStreamProfileInfo of Orbbec's SDK 2."""
    fields.header(), fields.integer("H"), fields.floats(12, 4)  # Kind and format of the stream, and its extrinsics.
    columns, rows, _fps = (fields.integer("H") for _field in range(3))
    lens, distortion = tuple(fields.floats(4, 4).tolist()), fields.floats(8, 4)[[0, 1, 6, 7, 2, 3, 4, 5]]
    number = fields.integer("B")
    model = "rational_polynomial" if number in _ORBBEC_BROWN_CONRADY else f"Orbbec {number}"
    return CameraInfo("", rows, columns, model, distortion, lens, lens)


def read_acceleration(fields: FieldReader) -> Floats:
    """Return the (3,) linear acceleration of an Imu message: at rest it points up."""
    fields.header()
    return fields.floats(28)[25:]
