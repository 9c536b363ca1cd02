"""SMPL's own file layout, in both directions."""

import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.files import written_whole
from ...core.joints import JOINT_COUNT, PARENTS
from ...core.language import _
from ..model import COMPONENTS, BodyModel, sole_vertices
from ..skinning import PoseShapes

_NO_PARENT = 2**32 - 1
_MALE_ABOVE_M = 1.68
"""Between the mean statures of women and of men."""


def save_smpl(model: BodyModel, path: Path | str, *, overwrite: bool = False) -> None:
    """Write a model under the keys of an official SMPL file, as .npz or as the .pkl that many SMPL tools insist on."""
    path = Path(path)
    if path.suffix.lower() not in (".pkl", ".npz"):
        raise InputError(_("{path} must end in .pkl or .npz.", path=path))
    with written_whole(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".pkl":
            # NumPy 1 has no numpy._core, and NumPy 2 still opens pickles that name numpy.core.
            file.write(pickle.dumps(_smpl_arrays(model), protocol=3).replace(b"cnumpy._core.", b"cnumpy.core.", 1))
        else:
            np.savez_compressed(file, **_smpl_arrays(model))


def _smpl_arrays(model: BodyModel) -> dict[str, Any]:
    template_m, regressor = model.template_m.astype(np.float64), model.joint_regressor.astype(np.float64)
    shape_dirs = model.shape_dirs.astype(np.float64)
    template_m[:, 1] -= model.lift_m[0]
    shape_dirs[:, 1] -= model.lift_m[1:]
    return {
        "v_template": template_m,
        "f": model.faces.astype(np.uint32),
        "shapedirs": shape_dirs,
        "posedirs": model.pose_shapes.dense(len(template_m)).astype(np.float64),
        "J_regressor": regressor,
        "J": regressor @ template_m,
        "weights": model.weights.astype(np.float64),
        "kintree_table": np.array([np.where(PARENTS < 0, _NO_PARENT, PARENTS), np.arange(JOINT_COUNT)], np.uint32),
        "bs_style": "lbs",
        "bs_type": "lrotmin",
        "gender": model.sex,
    }


def model_from_smpl(arrays: Mapping[str, Any], name: str) -> BodyModel:
    """Read the arrays of the SMPL file called ``name``, and stand its bodies on the floor."""
    parents = np.asarray(arrays["kintree_table"])[0]
    if not np.array_equal(parents[1:], PARENTS[1:]):
        raise ValueError(
            _("its {count} joints are not SMPL's 24 (SMPL-H, SMPL-X and MANO are other models)", count=len(parents))
        )
    template_m = np.array(arrays["v_template"], np.float32)
    shape_dirs = np.asarray(arrays["shapedirs"], np.float32)[:, :, :COMPONENTS]
    shapes = np.dstack([template_m, np.pad(shape_dirs, ((0, 0), (0, 0), (0, COMPONENTS - shape_dirs.shape[2])))])
    if not np.isfinite(shapes).all():
        raise ValueError(_("its shapes hold values that are not numbers"))
    lift_m = -shapes[sole_vertices(template_m), 1].mean(0)
    shapes[:, 1] += lift_m
    return BodyModel(
        _sex(f"{arrays.get('gender', '')} {name}", shapes[:, 1, 0].max()),
        np.ascontiguousarray(shapes[:, :, 0]),
        np.asarray(arrays["f"]).astype(np.int32),
        np.ascontiguousarray(shapes[:, :, 1:]),
        np.asarray(arrays["J_regressor"], np.float32),
        np.asarray(arrays["weights"], np.float32),
        PoseShapes.from_dense(np.asarray(arrays["posedirs"], np.float32)),
        lift_m=lift_m,
    )


def _sex(names: str, stature_m: float) -> str:
    """Official files tell their sex only by their names. A neutral one takes the landmarks of the nearer in size."""
    sexes = {"f": "female", "female": "female", "m": "male", "male": "male"}
    named = [sexes[word] for word in re.findall("[a-z]+", names.lower()) if word in sexes]
    return named[0] if named else "male" if stature_m > _MALE_ABOVE_M else "female"
