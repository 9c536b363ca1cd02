"""Opening a recording of any kind. Files are told apart by content, as RealSense has put bags under .db3 names."""

from contextlib import ExitStack, closing
from pathlib import Path
from zipfile import is_zipfile

from ...core.errors import InputError
from ...core.language import Text, _, joined
from ...core.spill import release_pages
from ..checks import parsing
from ..corrected import CorrectedRecording
from ..hints import CameraHints
from ..recording import Recording
from .file_tree import FileTree, FolderTree, ZipTree
from .finding import is_named_zip, phone_format, ros2_parts, sole_recording
from .formats import FORMATS, PNG_FOLDER, RecordingFormat, imported, is_motion_file
from .split_bag import parts_from

__all__ = ["CameraHints", "open_recording"]

_NEAR_MISSES = {
    **dict.fromkeys(
        (b"\x89PNG", b"II*\0", b"MM\0*", b"v/1\x01"), _("{path} is one picture. Give the folder that holds the frames.")
    ),
    b"\x93NUMPY": _(
        "{path} is one array. Save it with numpy.savez as 'depth', beside depth_unit_m, intrinsics and time_s."
    ),
    b"\x28\xb5\x2f\xfd": _("{path} is compressed as a whole. Unpack it first, with: zstd -d"),
    b"version https://git-lfs": _("{path} is a Git LFS pointer, not the recording. Fetch it with: git lfs pull"),
}


def open_recording(path: Path | str, hints: CameraHints = CameraHints()) -> Recording:  # noqa: B008  It is frozen.
    """Open a recording for reading a frame at a time. Close it, or use it as a context manager."""
    recording = _open(Path(path), hints)
    release_pages()  # The index of a shift's frames is tens of megabytes.
    if hints.mirrored or hints.ignore_gravity:
        return CorrectedRecording(recording, mirror=hints.mirrored, ignore_gravity=hints.ignore_gravity)
    return recording


def _open(path: Path, hints: CameraHints) -> Recording:
    if not path.exists():
        raise InputError(_("{path} does not exist.", path=path))
    if is_motion_file(path):
        raise InputError(_("{path} holds points, and no depth images. Give it to analyze or replay.", path=path))
    with parsing(path):
        if path.is_dir() or path.name == "metadata.yaml":
            return _open_folder(path if path.is_dir() else path.parent, hints)
        if is_named_zip(path) and (phone := _open_zip(path, hints)):
            return phone
        if found := _format_of(path):
            return _read(path, found, hints)
    raise InputError(_why_not(path))


def _read(path: Path, found: RecordingFormat, hints: CameraHints) -> Recording:
    if found.kind == "bag":
        return _open_bags(path, dict.fromkeys(parts_from(path), found), hints)
    recording: Recording = imported(found.reader)(path, hints)
    return recording


def _first_bytes(path: Path) -> bytes:
    if not path.is_file():  # Opening a pipe would wait for ever.
        raise InputError(_("{path} is not an ordinary file. Save the recording to a file first.", path=path))
    with path.open("rb") as file:
        return file.read(max(map(len, [*_NEAR_MISSES, *(each.magic for each in FORMATS)])))


def _format_of(path: Path) -> RecordingFormat | None:
    start = _first_bytes(path)
    by_content = [each for each in FORMATS if each.magic and start.startswith(each.magic)]
    by_name = [each for each in FORMATS if not each.magic and path.suffix.lower() in each.suffixes]
    return next((each for each in by_content + by_name if each.kind != "phone"), None)


def _why_not(path: Path) -> Text:
    start = _first_bytes(path)
    if not start:
        return _("{path} is empty.", path=path)
    if any(each.magic.startswith(start) for each in FORMATS):
        return _("{path} is cut short after its first bytes.", path=path)
    for magic, advice in _NEAR_MISSES.items():
        if start.startswith(magic):
            return advice(path=path)
    *others, last = dict.fromkeys(each.name for each in FORMATS)
    message = _("{path} is not a depth recording. These open: {others}, and {last}.")
    return message(path=path, others=joined(", ", others), last=last)


def _open_folder(folder: Path, hints: CameraHints) -> Recording:
    if phone := _open_phone(FolderTree(folder), hints):
        return phone
    formats = {file: _format_of(file) for file in ros2_parts(folder)}
    if parts := {file: found for file, found in formats.items() if found and found.kind == "bag"}:
        return _open_bags(folder, parts, hints)
    if sole := [*formats][:1] or sole_recording(folder):
        return _open(sole[0], hints)
    return _read(folder, PNG_FOLDER, hints)


def _open_zip(path: Path, hints: CameraHints) -> Recording | None:
    """Return None for an .npz under another name."""
    if not is_zipfile(path):
        raise InputError(_("{path} is cut short: a zip keeps its index at the end. Copy or share it again.", path=path))
    with ExitStack() as opened:
        tree = opened.enter_context(closing(ZipTree(path)))
        if phone := _open_phone(tree, hints):
            opened.pop_all()
        elif not tree.has("depth.npy"):
            problem = _("{path} is not one recording of Stray Scanner or Record3D. Unpack it, and open what it holds.")
            raise InputError(problem(path=path))
    return phone


def _open_phone(tree: FileTree, hints: CameraHints) -> Recording | None:
    found = phone_format(tree)
    return imported(found.reader)(tree, hints) if found else None


def _open_bags(path: Path, parts: dict[Path, RecordingFormat], hints: CameraHints) -> Recording:
    from .bag import JoinedBag
    from .bag_recording import BagRecording

    with ExitStack() as opened:
        bags = []
        for part, found in parts.items():
            bags.append(imported(found.reader)(part))
            opened.callback(bags[-1].close)
        recording = BagRecording(path, JoinedBag(bags), hints)
        opened.pop_all()
    return recording
