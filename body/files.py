"""Reading and writing body models."""

from functools import cache
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.files import written_whole
from .model import SEXES, BodyModel
from .skinning import PoseShapes

FORMAT_VERSION = 1
DATA = Path(__file__).parent / "data"


@cache
def default_body(sex: str) -> BodyModel:
    """Return the shipped model of ``female`` or ``male``."""
    if sex not in SEXES:
        raise InputError(f"There is no body for the sex {sex!r}. Choose from: {', '.join(SEXES)}.")
    return load_body(DATA / f"{sex}.npz")


def load_body(path: Path) -> BodyModel:
    with np.load(path) as saved:
        return BodyModel(
            str(saved["sex"]),
            saved["template_m"],
            saved["faces"],
            saved["shape_dirs"],
            saved["joint_regressor"],
            saved["weights"],
            PoseShapes.none(),
        )


def save_body(model: BodyModel, path: Path, *, overwrite: bool = False, modifiers: Floats | None = None) -> None:
    names = ("template_m", "shape_dirs", "joint_regressor", "weights")
    arrays = {name: getattr(model, name).astype(np.float32) for name in names}
    if modifiers is not None:
        arrays["modifiers"] = modifiers.astype(np.float32)
    with written_whole(path, overwrite=overwrite) as scratch:
        np.savez_compressed(scratch, format_version=FORMAT_VERSION, sex=model.sex, faces=model.faces, **arrays)
