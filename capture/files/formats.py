"""The formats of recordings. A format is one reader and one entry in ``FORMATS``.

Readers and writers are named, not imported, so that this module loads at once and a run pays for only one of them.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from ...core.language import _


@dataclass(frozen=True)
class RecordingFormat:
    """How to recognise, read and write one kind of recording."""

    name: str
    """As in the list of what opens. ChannelIndex may share one."""
    suffixes: tuple[str, ...]
    """In lower case, with the dot."""
    magic: bytes
    """How its files begin. If empty, they are known by their suffix."""
    reader: str
    """``module:name`` in this package, of a ``Recording`` that is made from a path and ``CameraHints``."""
    writer: str | None = None
    """``module:name`` of a function of a recording, a path, and a function to call after each frame."""
    kind: Literal["file", "bag", "folder", "phone"] = "file"
    """A bag holds ROS messages: its reader is a ``Bag``, made from the path alone. The suffix of a folder's format
    is that of a list of its frames, so it marks no file as a recording. A phone's recording is a folder or a zip of
    one: its reader is made from a ``FileTree`` and the hints."""


_ROS_BAGS = _("RealSense and ROS .bag and .db3")
PNG_FOLDER = RecordingFormat(_("folders of depth frames"), (".txt",), b"", "frame_folder:FrameFolder", kind="folder")
STRAY_SCANNER = RecordingFormat("Stray Scanner", (".zip",), b"", "stray_scanner:StrayRecording", kind="phone")
RECORD3D = RecordingFormat("Record3D", (".r3d",), b"", "record3d:Record3dRecording", kind="phone")
FORMATS = (
    RecordingFormat(".npz", (".npz",), b"PK", "npz:NpzRecording", "npz:write_npz"),
    RecordingFormat(".mcap", (".mcap",), b"\x89MCAP0\r\n", "mcap_bag:McapBag", "mcap_writer:write_mcap", kind="bag"),
    RecordingFormat(_ROS_BAGS, (".bag",), b"#ROSBAG V2.0\n", "ros1_bag:Ros1Bag", kind="bag"),
    RecordingFormat(_ROS_BAGS, (".db3",), b"SQLite format 3\0", "sqlite_bag:SqliteBag", kind="bag"),
    RecordingFormat("Azure Kinect .mkv", (".mkv",), b"\x1a\x45\xdf\xa3", "azure_kinect:AzureKinectRecording"),
    RecordingFormat("RealSense Viewer .raw", (".raw",), b"", "viewer_snapshot:ViewerSnapshot"),
    STRAY_SCANNER,
    RECORD3D,
    PNG_FOLDER,
)

RECORDING_SUFFIXES = tuple(suffix for each in FORMATS if each.kind != "folder" for suffix in each.suffixes)
"""Of the files that open as recordings."""
MOTION_SUFFIXES = (".trc", ".c3d", ".bvh")
"""Of the files that hold another system's points, and no depth images."""
ANALYSED_SUFFIXES = (*RECORDING_SUFFIXES, *MOTION_SUFFIXES)
"""Of all the files that a result can be made from."""
WRITERS = dict(sorted((suffix, each.writer) for each in FORMATS if each.writer for suffix in each.suffixes))
"""For each suffix that can be written, its ``RecordingFormat.writer``."""
ZIP_SUFFIXES = tuple(suffix for each in FORMATS if each.kind == "phone" for suffix in each.suffixes)
"""Of the files that may hold a phone's folder."""
LIST_NAME = "depth.txt"
"""Of the list that gives the frames of a folder their times."""
RECORDER_SUFFIX = ".mcap"
"""Of the format that a camera is recorded in, which outlives a crash."""


def is_motion_file(path: Path | str) -> bool:
    """Return whether a path is named as a motion file is."""
    return Path(path).suffix.lower() in MOTION_SUFFIXES and not Path(path).is_dir()


def imported(name: str) -> Any:
    """Return the reader or writer that an entry names."""
    module, attribute = name.split(":")
    return getattr(import_module(f".{module}", __package__), attribute)
