"""Telling which files and folders are recordings, without opening them as such."""

import fnmatch
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ...core.result_folder import is_result, is_study
from .file_tree import FileTree, FolderTree, ZipTree
from .formats import ANALYSED_SUFFIXES, LIST_NAME, RECORD3D, STRAY_SCANNER, ZIP_SUFFIXES, RecordingFormat
from .frame_images import suffix_of
from .frame_series import child_named, depth_series, frames_folder, natural_key
from .split_bag import parts_from

_ROS2_SUFFIXES = {".db3", ".mcap"}
"""Of the parts that ``ros2 bag record`` leaves in a folder."""


def recordings_in(path: Path) -> list[Path]:
    """Return the recordings under a folder of them. Any other path is returned as it is."""
    if not path.is_dir() or is_result(path) or ros2_parts(path) or _is_all_one(path) or _holds_frames(path):
        return [path]
    return [each for each in found_under(path) if not is_result(each)] or [path]


def found_under(folder: Path) -> Iterator[Path]:
    """Yield the recordings, motion files and results under a folder, but not the results that were made of those."""
    if is_frame_folder(folder):
        yield folder
        return
    paths = sorted(folder.glob("[!.]*"))
    later_parts = {part for path in paths for part in parts_from(path)[1:]}
    folders = [path for path in paths if path.is_dir() and not is_study(path) and path.name != "__MACOSX"]
    whole = {path for path in folders if (path / "metadata.yaml").exists() or is_frame_folder(path)}
    unpacked = {path.with_name(path.name + suffix) for path in whole for suffix in ZIP_SUFFIXES}
    files = [path for path in paths if path not in later_parts and path not in unpacked and _is_analysed_file(path)]
    yield from files
    for path in folders:
        if path in whole or is_result(path):
            yield path
        elif not (path.name == "results" and (files or whole or is_study(folder))):
            yield from found_under(path)


def is_frame_folder(folder: Path) -> bool:
    """Return whether a folder is a phone's recording, or holds depth frames and no other recording."""
    if not _holds_frames(folder):
        return False
    return bool(phone_format(FolderTree(folder))) or not any(map(_is_analysed_file, _named_as_recordings(folder)))


def frames_in(folder: Path) -> tuple[Path, list[str]]:
    """Return where a folder keeps its depth frames, and their names in order. There may be none."""
    tree = FolderTree(folder)
    if packed := [name for name in tree.names("rgbd") if name.endswith(".depth")]:
        return folder / "rgbd", sorted(packed, key=natural_key)
    tree = frames_folder(folder)
    return tree.path, [name for _stem, names in sorted(depth_series(tree).items()) for name in names]


def phone_format(tree: FileTree) -> RecordingFormat | None:
    """Return the app that wrote a folder, if any did. A file that others name alike is not enough."""
    if tree.has("metadata") and tree.has("rgbd"):
        return RECORD3D
    if tree.has("metadata.json") and any(suffix_of(name) == ".exr" for name in tree.names("depth")):
        return RECORD3D
    tables = tree.has("odometry.csv") + tree.has("camera_matrix.csv")
    if tables and tables + (tree.has("confidence") or tree.has("rgb.mp4")) > 1:
        return STRAY_SCANNER
    if tree.has("odometry.csv") and tree.has("depth"):
        with tree.open("odometry.csv") as file:
            if file.read(40).startswith(b"timestamp, frame, x, y, z, qx"):
                return STRAY_SCANNER
    return None


def is_named_zip(path: Path) -> bool:
    """Return whether a file is named as a phone's archive is, and begins as a zip does."""
    if path.suffix.lower() not in ZIP_SUFFIXES or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def ros2_parts(folder: Path) -> list[Path]:
    """Return the files of the ROS 2 bag that a folder is, in order; none if it is no such bag."""
    names = [name for name in FolderTree(folder).names() if any(suffix in name for suffix in _ROS2_SUFFIXES)]
    files = [folder / name for name in sorted(names, key=natural_key) if _ROS2_SUFFIXES & set(Path(name).suffixes)]
    # ROS 2 names the parts after their folder, and writes metadata.yaml only on a clean stop.
    if (folder / "metadata.yaml").exists():
        return files
    return [file for file in files if file.stem.rpartition("_")[0] == folder.resolve().name]


def sole_recording(folder: Path) -> list[Path]:
    """Return the start of a split ROS 1 bag, or a Viewer's depth snapshot, if the folder has no other of its kind."""
    names = FolderTree(folder).names()
    if len(snapshots := fnmatch.filter(names, "*Depth*.raw")) == 1:
        return [folder / snapshots[0]]
    bags = {folder / name for pattern in ("*.bag", "*.bag.active") for name in fnmatch.filter(names, pattern)}
    return [first for first in bags if len(bags) > 1 and set(parts_from(first)) == bags]


def _is_all_one(folder: Path) -> bool:
    return any(
        all(path.suffix == sole.suffix for path in _named_as_recordings(folder)) for sole in sole_recording(folder)
    )


def _holds_frames(folder: Path) -> bool:
    """One depth image is somebody's snapshot, and no recording."""
    return bool(phone_format(FolderTree(folder)) or child_named(folder, LIST_NAME)) or len(frames_in(folder)[1]) > 1


def _named_as_recordings(folder: Path) -> list[Path]:
    return [folder / name for name in FolderTree(folder).names() if suffix_of(name) in ANALYSED_SUFFIXES]


def _is_analysed_file(path: Path) -> bool:
    if path.suffix.lower() not in ZIP_SUFFIXES:
        return path.suffix.lower() in ANALYSED_SUFFIXES and not path.is_dir()
    try:
        with closing(ZipTree(path)) as tree:
            return phone_format(tree) is not None
    except Exception:  # It may be a recording that was cut, and opening it will say so.
        return is_named_zip(path)
