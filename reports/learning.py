"""One self-contained page on a posture model: recall, confusion, the embedding, and the worst mistakes."""

import base64
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..capture.files.open import open_recording
from ..core.arrays import Bytes, Floats
from ..core.errors import InputError
from ..core.files import require_free, written_whole
from ..core.language import _, require_language
from ..core.postures import POSTURES
from ..pipeline.learning.evaluation import Evaluation
from ..posture.classifier import ranks_within
from ..posture.decision_map import decision_map
from ..render.colours import posture_colour
from ..render.pictures import depth_picture, draw_skeleton
from .document.templates import filled_page

_TITLE = _("Posture model")
_MISTAKES, _DOTS_OF_A_CLASS, _MAP_PIXELS, _PICTURE_COLUMNS = 12, 150, 400, 400


def require_report_path(path: Path, *, overwrite: bool) -> None:
    """Refuse a name that ``write_report`` would refuse, before the long work."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(_("Cannot write {path}: a report's name must end in .html.", path=path))
    require_free(path, overwrite=overwrite)


def write_report(
    evaluation: Evaluation, path: Path | str, *, title: str = _TITLE, overwrite: bool = False, lang: str = "en"
) -> None:
    """Write the page as one HTML file."""
    require_report_path(Path(path), overwrite=overwrite)
    require_language(lang)
    colours = {name: _colour(name) for name in (*evaluation.model.classes, *evaluation.names)}
    page = filled_page(
        "learning.html",
        lang,
        title=title,
        evaluation=evaluation,
        colours={name: "#" + bytes((255 * colour).astype(np.uint8)).hex() for name, colour in colours.items()},
        map=_map(evaluation, np.array([colours[name] for name in evaluation.model.classes])),
        mistakes=[_mistake(evaluation, frame) for frame in evaluation.worst_mistakes(_MISTAKES)],
    )
    with written_whole(Path(path), overwrite=overwrite) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _colour(name: str) -> Floats:
    """The colours of users' classes are made for the window's dark ground."""
    return posture_colour(name) * (1.0 if name in POSTURES else 0.75)


def _map(evaluation: Evaluation, colours: Floats) -> dict[str, Any]:
    examples, model = evaluation.examples, evaluation.model
    frames = np.flatnonzero(evaluation.counted & examples.found)
    frames = frames[ranks_within(examples.postures[frames], np.random.default_rng(0)) < _DOTS_OF_A_CLASS]
    drawn = decision_map(model.lle_svm, examples.vectors[frames], _MAP_PIXELS)
    picture = 255 - 0.25 * 255 * (1 - colours[drawn.regions])
    picture[cv2.morphologyEx(drawn.regions.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2))) > 0] = 120
    postures = examples.postures[frames]
    return {
        "picture": _address(picture.astype(np.uint8), "png"),
        "dots": sorted(
            zip((postures != evaluation.answers[frames]).tolist(), postures, (100 * drawn.points).tolist(), strict=True)
        ),
        "examples": (100 * drawn.examples[:: max(len(drawn.examples) // 500, 1)]).tolist(),
        "names": list(zip(model.classes, (100 * drawn.middles).tolist(), strict=True)),
        "dimensions": model.lle_svm.coordinates.shape[1],
    }


def _mistake(evaluation: Evaluation, index: int) -> dict[str, Any]:
    frame = evaluation.examples.frames[index]
    label = evaluation.examples.labels[frame["label"]]
    with open_recording(label.recording, evaluation.examples.hints) as recording:
        step = max(round(recording.intrinsics.columns / _PICTURE_COLUMNS), 1)
        picture = depth_picture(recording.frame(int(frame["index"])).depth_m[::step, ::step])
        if frame["found"]:
            draw_skeleton(picture, recording.intrinsics.every(step), frame["camera_joints_m"], frame["sources"])
    return {
        "picture": _address(picture, "jpeg"),
        "label": label,
        "row": Path(label.place).name,
        "answer": evaluation.answers[index],
        "confidence": evaluation.probabilities[index].max() if frame["found"] else None,
        "time_s": frame["time_s"],
    }


def _address(picture: Bytes, kind: str) -> str:
    encoded = cv2.imencode(f".{kind}", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1]
    return f"data:image/{kind};base64,{base64.b64encode(encoded.tobytes()).decode()}"
