"""Opening a recording of any kind. Files are told apart by content, as RealSense has put bags under .db3 names.

Each reader is imported only when needed, so that a run pays for one.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import InputError
from ..checks import parsing
from ..corrected import CorrectedRecording
from ..hints import CameraHints
from ..recording import Recording

if TYPE_CHECKING:
    from .bag import Bag

__all__ = ["CameraHints", "open_recording"]

_KINDS = {
    b"PK": "npz",
    b"\x89MCAP0\r\n": "mcap",
    b"#ROSBAG V2.0\n": "ros1",
    b"SQLite format 3\0": "sqlite",
    b"\x1a\x45\xdf\xa3": "mkv",
}
_BAGS = ("mcap", "ros1", "sqlite")
_NEAR_MISSES = {
    b"\x89PNG": "is one picture. Give the folder that holds the frames.",
    b"\x93NUMPY": "is one array. Save it with numpy.savez as 'depth', beside depth_unit_m, intrinsics and time_s.",
    b"\x28\xb5\x2f\xfd": "is compressed as a whole. Unpack it first, with: zstd -d",
    b"version https://git-lfs": "is a Git LFS pointer, not the recording. Fetch it with: git lfs pull",
}


def open_recording(path: Path | str, hints: CameraHints = CameraHints()) -> Recording:  # noqa: B008  It is frozen.
    """Open a recording for reading a frame at a time. Close it, or use it as a context manager."""
    recording = _open(Path(path), hints)
    if hints.mirrored or hints.ignore_gravity:
        return CorrectedRecording(recording, mirror=hints.mirrored, ignore_gravity=hints.ignore_gravity)
    return recording


def _open(path: Path, hints: CameraHints) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    with parsing(path):
        if path.is_dir() or path.name == "metadata.yaml":
            return _open_folder(path if path.is_dir() else path.parent, hints)
        kind = _kind(path)
        if kind in _BAGS:
            return _open_bags(path, [path], hints)
        if kind == "npz":
            from .npz import NpzRecording

            return NpzRecording(path, hints)
        if kind == "mkv":
            from .azure_kinect import AzureKinectRecording

            return AzureKinectRecording(path, hints)
        if path.suffix.lower() == ".txt":
            from .png_folder import PngRecording

            return PngRecording(path, hints)
    raise InputError(f"{path} {_why_not(_start(path))}")


def _start(path: Path) -> bytes:
    if not path.is_file():  # Opening a pipe would wait for ever.
        raise InputError(f"{path} is not an ordinary file. Save the recording to a file first.")
    with path.open("rb") as file:
        return file.read(32)


def _kind(path: Path) -> str | None:
    start = _start(path)
    return next((kind for magic, kind in _KINDS.items() if start.startswith(magic)), None)


def _why_not(start: bytes) -> str:
    if not start:
        return "is empty."
    if any(magic.startswith(start) for magic in _KINDS):
        return "is cut short after its first bytes."
    return next(
        (advice for magic, advice in _NEAR_MISSES.items() if start.startswith(magic)),
        "is not a depth recording. These open: .npz, .mcap, RealSense and ROS .bag and .db3, "
        "Azure Kinect .mkv, and folders of 16-bit PNGs.",
    )


def _open_folder(folder: Path, hints: CameraHints) -> Recording:
    from .png_folder import PngRecording, in_natural_order

    files = [file for file in folder.iterdir() if {".db3", ".mcap"} & set(file.suffixes) and file.name[0] != "."]
    # ROS 2 names the parts after their folder, and writes metadata.yaml only on a clean stop.
    if not (folder / "metadata.yaml").exists():
        files = [file for file in files if file.stem.rpartition("_")[0] == folder.resolve().name]
    if parts := [file for file in in_natural_order(files) if _kind(file) in _BAGS]:
        return _open_bags(folder, parts, hints)
    return _open(files[0], hints) if files else PngRecording(folder, hints)


def _open_bags(path: Path, parts: list[Path], hints: CameraHints) -> Recording:
    from .bag import JoinedBag
    from .bag_recording import BagRecording

    with ExitStack() as opened:
        bags = []
        for part in parts:
            bags.append(_open_bag(part))
            opened.callback(bags[-1].close)
        recording = BagRecording(path, JoinedBag(bags), hints)
        opened.pop_all()
    return recording


def _open_bag(path: Path) -> "Bag":
    kind = _kind(path)
    if kind == "mcap":
        from .mcap_bag import McapBag

        return McapBag(path)
    if kind == "ros1":
        from .ros1_bag import Ros1Bag

        return Ros1Bag(path)
    from .sqlite_bag import SqliteBag

    return SqliteBag(path)
