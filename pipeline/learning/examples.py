"""From labels to labelled frames, each seen through the tracker as it would be in use."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...capture.files.open import open_recording
from ...capture.hints import CameraHints
from ...capture.timing import usual_interval_s
from ...core.arrays import Bools, Bytes, Floats, Ints
from ...core.errors import InputError
from ...core.formats.tables import name_key
from ...core.joints import JOINT_COUNT
from ...core.language import _, joined
from ...posture.label_folders import folder_labels
from ...posture.labels import Label, read_labels, require_apart, spelt_alike
from ...posture.model import FEATURE_SIZES
from ..offline.recording import observe
from ..settings import TrackSettings

Paths = Path | str | Iterable[Path | str]


@dataclass(frozen=True)
class ExampleParameters:
    most_frames: int = 1_000_000
    """Labels may cover at most this many frames. Chosen: their descriptors take about 1 GB."""
    most_pixel_frames: int = 100_000
    """With the ``pixels`` features, labels may cover at most this many frames. Chosen for the same memory."""
    rounding_s: float = 1e-4
    """A frame this much before a label's start or end counts as at it. Chosen."""
    late_s: float = 0.05
    """A label may end this long after the last frame does, since people round. Chosen."""


EXAMPLES = ExampleParameters()
_FRAME = np.dtype(
    [
        ("label", np.int32),
        ("index", np.int32),
        ("time_s", np.float64),
        ("rotvecs", np.float32, (JOINT_COUNT, 3)),
        ("camera_joints_m", np.float32, (JOINT_COUNT, 3)),
        ("sources", np.uint8, JOINT_COUNT),
        ("found", np.bool_),
    ]
)


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled frames as the tracker saw them."""

    labels: tuple[Label, ...]
    hints: CameraHints
    frames: NDArray[np.void]
    """(n,) by recording and then by time, with the fields of ``_FRAME``. ``label`` indexes ``labels``."""
    vectors: Floats | Bytes
    """(n, features) descriptors or silhouettes."""
    notes: tuple[str, ...]
    """What the recordings' readers had to say."""

    @property
    def found(self) -> Bools:
        return np.asarray(self.frames["found"])

    @property
    def postures(self) -> NDArray[np.str_]:
        return self._each([label.posture for label in self.labels])

    @property
    def recordings(self) -> Ints:
        """(n,) a number for each recording."""
        return np.asarray(
            np.unique([str(label.recording) for label in self.labels], return_inverse=True)[1][self.frames["label"]]
        )

    @property
    def groups(self) -> NDArray[np.str_]:
        """(n,) the person. A row that names none takes its recording's, or else the recording stands for one."""
        named = {label.recording: name_key(label.person) for label in self.labels if name_key(label.person)}
        return self._each(
            [name_key(each.person) or named.get(each.recording, str(each.recording)) for each in self.labels]
        )

    def _each(self, by_label: list[str]) -> NDArray[np.str_]:
        return np.asarray(np.array(by_label)[self.frames["label"]])


def gathered_labels(sources: Paths, known: Collection[str] = ()) -> list[Label]:
    """Read the label files and folders in ``sources``. A name that matches a ``known`` one takes its spelling."""
    paths = [Path(sources)] if isinstance(sources, Path | str) else [Path(source) for source in sources]
    found = (label for path in paths for label in (folder_labels(path) if path.is_dir() else read_labels(path)))
    labels = spelt_alike(found, known)
    if not labels:
        raise InputError(
            _("There are no labels in {names}.", names=", ".join(map(str, paths)) or _("an empty list of files"))
        )
    require_apart(labels)
    return labels


def read_examples(
    labels: Sequence[Label],
    features: str,
    hints: CameraHints,
    most_of_a_class: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Examples:
    """Check every label against its recording, and only then track the labelled frames.

    Args:
        labels: Which frames to read.
        features: The name of the vectors to make.
        hints: What the recordings' files do not say of their camera.
        most_of_a_class: A class with more frames is thinned evenly to this many.
        progress: Is told the frames done, and how many there are.
    """
    rows: dict[Path, list[int]] = defaultdict(list)
    for row in sorted(range(len(labels)), key=lambda row: labels[row].start_s):
        rows[labels[row].recording].append(row)
    spans: dict[int, range] = {}
    for group in rows.values():
        spans.update(zip(group, _spans([labels[row] for row in group], hints), strict=True))
    chosen = _thinned(labels, spans, most_of_a_class)
    total = sum(map(len, chosen.values()))
    most = EXAMPLES.most_pixel_frames if features == "pixels" else EXAMPLES.most_frames
    if total > most:
        raise InputError(
            _(
                "The labels cover {total:,} frames, and the limit is {most:,}. Split them.",
                total=total,
                most=most,
            )
        )
    frames, done, notes = np.zeros(total, _FRAME), 0, []
    frames["label"] = np.repeat(list(spans), [len(chosen[row]) for row in spans])
    frames["index"] = np.concatenate([chosen[row] for row in spans])
    vectors = np.zeros((total, FEATURE_SIZES[features]), np.uint8 if features == "pixels" else np.float32)
    for path, group in rows.items():
        with open_recording(path, hints) as recording:
            for seen in observe(recording, TrackSettings(), [index for row in group for index in chosen[row].tolist()]):
                frame, camera = frames[done], seen.world_from_camera
                frame["time_s"], frame["sources"], frame["rotvecs"] = seen.time_s, seen.sources, seen.rotvecs
                frame["camera_joints_m"] = (seen.joints_m - camera[:3, 3]) @ camera[:3, :3]
                frame["found"] = found = np.isfinite(seen.descriptor).all()
                if found:
                    vectors[done] = seen.features(features)
                done += 1
                if progress:
                    progress(done, total)
        notes += [joined(": ", (path.name, note)) for note in recording.notes]
    return Examples(tuple(labels), hints, frames, vectors, tuple(notes))


def _spans(labels: list[Label], hints: CameraHints) -> list[range]:
    """Return the frames of each label of one recording."""
    try:
        with open_recording(labels[0].recording, hints) as recording:
            time_s = recording.time_s
    except InputError as error:
        raise labels[0].error(error) from error
    name, end_s, spans = labels[0].recording.name, time_s[-1] + usual_interval_s(time_s), []
    for label in labels:
        if end_s + EXAMPLES.late_s < label.end_s < np.inf:
            raise label.error(
                _(
                    "the range ends at {end_s:g} s, past the end of {name} at {last_s:.2f} s.",
                    end_s=label.end_s,
                    name=name,
                    last_s=end_s,
                )
            )
        spans.append(range(*np.searchsorted(time_s + EXAMPLES.rounding_s, [label.start_s, label.end_s])))
        if not spans[-1]:
            raise label.error(
                _(
                    "{name} has no frame from {start_s:g} to {end_s:g} s. "
                    "It runs from {first_s:.2f} to {last_s:.2f} s.",
                    name=name,
                    start_s=label.start_s,
                    end_s=label.end_s,
                    first_s=time_s[0],
                    last_s=end_s,
                )
            )
    return spans


def _thinned(labels: Sequence[Label], spans: dict[int, range], most_of_a_class: int | None) -> dict[int, Ints]:
    totals: dict[str, int] = defaultdict(int)
    for row, span in spans.items():
        totals[labels[row].posture] += len(span)
    chosen: dict[int, Ints] = {}
    for row, span in spans.items():
        share = min((most_of_a_class or np.inf) / totals[labels[row].posture], 1.0)
        count = int(np.ceil(share * len(span)))
        chosen[row] = span.start + (2 * np.arange(count) + 1) * len(span) // (2 * count)
    return chosen
