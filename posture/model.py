"""A posture model and its file: the classes, the LLE-SVM that tells them apart, and their templates."""

import zlib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
from numpy.typing import NDArray

from ..core import files
from ..core.arrays import Bytes, Floats
from ..core.errors import InputError
from ..core.joints import JOINT_COUNT
from ..core.language import _
from ..core.postures import UNKNOWN
from ..core.versions import require_version
from .descriptor import DESCRIPTOR_SIZE
from .lle_svm import LleSvm
from .shipped import SHIPPED, model_file
from .templates import Templates

FORMAT_VERSION = 1
FEATURE_SIZES = dict.fromkeys(SHIPPED, DESCRIPTOR_SIZE) | {"pixels": 120 * 90}
_KIND = "ergodepth posture model"


@dataclass(frozen=True, eq=False)
class PostureModel:
    """All that classifies a posture and repairs its hidden limbs."""

    classes: tuple[str, ...]
    features: str
    """Which of a frame's ``Descriptors`` it takes, or ``pixels`` for the paper's picture."""
    lle_svm: LleSvm
    templates: Templates

    @property
    def answers(self) -> NDArray[np.str_]:
        """What each of the probabilities stands for."""
        return np.array([*self.classes, UNKNOWN])

    def probabilities(self, vector: Floats | Bytes) -> Floats:
        """Return one frame's (classes + 1,) probabilities, the last being that of ``unknown``."""
        return np.asarray(self.lle_svm.judge(np.asarray(vector, np.float32).reshape(1, -1))[0])


def load_model(path: Path | str | None = None) -> PostureModel:
    """Read what ``train`` wrote, or a shipped model: the default, ``"silhouette"`` or ``"pose"``."""
    return _read(file) if (file := model_file(path)) else _shipped(str(path or "learned").lower())


def require_free(path: Path, *, overwrite: bool) -> None:
    """Refuse a name that is taken. Even ``overwrite`` replaces only a model, never a recording or labels."""
    files.require_free(path, overwrite=overwrite)
    if not path.exists():
        return
    if path.is_file() and is_zipfile(path):
        with ZipFile(path) as archive:
            if "template_postures.npy" in archive.namelist():
                return
    raise InputError(
        _("{path} exists and is not a posture model, so it is left alone. Choose another name.", path=path)
    )


def save_model(model: PostureModel, path: Path | str, *, overwrite: bool = False) -> None:
    """Write a model as one ``.npz`` file, whole or not at all."""
    require_free(Path(path), overwrite=overwrite)
    arrays = {field.name: getattr(model.lle_svm, field.name) for field in fields(LleSvm)}
    # Given a name, NumPy would add ".npz" to it.
    with files.written_whole(Path(path), overwrite=overwrite) as scratch, scratch.open("wb") as file:
        np.savez_compressed(
            file,
            kind=_KIND,
            format_version=FORMAT_VERSION,
            classes=model.classes,
            features=model.features,
            template_postures=model.templates.postures,
            template_rotvecs=model.templates.rotvecs,
            **arrays,
        )


@cache
def _shipped(features: str) -> PostureModel:
    return _read(SHIPPED[features])


def _read(path: Path) -> PostureModel:
    if not path.is_file():
        raise InputError(_("There is no posture model at {path}. Make one with `ergodepth train`.", path=path))
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            version = int(archive["format_version"]) if archive["kind"] == _KIND else None
            if version == FORMAT_VERSION:
                return _unpacked({name: archive[name] for name in archive.files})
    except (OSError, EOFError, BadZipFile, zlib.error, KeyError, IndexError, TypeError, ValueError, RuntimeError):
        version = None
    if version is not None:
        require_version(path, version, FORMAT_VERSION)
    raise InputError(_("{path} is not a posture model, or it is damaged. Make one with `ergodepth train`.", path=path))


def _unpacked(arrays: dict[str, NDArray[np.generic]]) -> PostureModel:
    values = {field.name: arrays[field.name] for field in fields(LleSvm)}
    lle_svm = LleSvm(**{name: value if value.ndim else value.item() for name, value in values.items()})  # type: ignore[arg-type]
    templates = Templates(arrays["template_postures"].astype(np.str_), arrays["template_rotvecs"].astype(np.float32))
    model = PostureModel(tuple(map(str, arrays["classes"])), str(arrays["features"]), lle_svm, templates)
    # Judging one frame tries every array's shape against the others.
    probabilities = model.probabilities(np.zeros(FEATURE_SIZES[model.features]))
    whole = (
        templates.rotvecs.shape == (len(templates.postures), JOINT_COUNT, 3) and np.isfinite(templates.rotvecs).all()
    )
    if not whole or probabilities.shape != model.answers.shape or not np.isfinite(probabilities).all():
        raise ValueError("the arrays do not fit together")
    return model
