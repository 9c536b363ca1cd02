"""Reading and writing body models: our own format, and SMPL's."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.files import written_whole
from ...core.joints import JOINT_COUNT
from ...core.language import _
from ...core.reasons import reason_of
from ...core.versions import require_version
from ..items import ITEMS, LANDMARKS
from ..model import COMPONENTS, PARTS, PERCENTILES, SEXES, BodyModel, ShapePrior
from ..skinning import PoseShapes
from .archive import read_arrays
from .smpl import model_from_smpl

FORMAT_VERSION = 1
DATA = Path(__file__).parents[1] / "data"
_ARRAYS = ("template_m", "shape_dirs", "joint_regressor", "weights", "lift_m")
_MODIFIER_STEP_M = 2.0**-15
"""Modifiers are kept as whole numbers of this, which takes a quarter of the room."""
_TALLEST_M = 3.0


@cache
def default_body(sex: str) -> BodyModel:
    """Return the shipped model of ``female`` or ``male``, built from SizeKorea."""
    return load_body(shipped_file(sex))


@cache
def base_body(sex: str) -> BodyModel:
    """Return the model that every build starts from. It knows nothing of any survey."""
    return load_body(shipped_file(sex, "base-"))


def base_modifiers(sex: str) -> Floats:
    """Return the (vertices, 3, n) ways in which the base body can change, in metres per standard deviation."""
    with np.load(shipped_file(sex, "base-")) as saved:
        return np.asarray(saved["modifiers"].T * np.float32(_MODIFIER_STEP_M), order="C")


def shipped_file(sex: str, prefix: str = "") -> Path:
    """Return the path of a sex's default model, or with the prefix ``base-`` of its base model."""
    if sex not in SEXES:
        raise InputError(
            _("There is no body for the sex {sex!r}. Choose from: {names}.", sex=sex, names=", ".join(SEXES))
        )
    return DATA / f"{prefix}{sex}.npz"


def load_body(path: Path | str, sex: str | None = None) -> BodyModel:
    """Read one of our own files, or an SMPL model as .pkl or .npz. ``sex`` chooses, if the file holds both."""
    models = load_bodies(path)
    return models.get(sex or "") or next(iter(models.values()))


def load_bodies(path: Path | str) -> dict[str, BodyModel]:
    """Return a file's one or two models, by sex."""
    path = Path(path)
    arrays = read_arrays(path)
    try:
        if "v_template" in arrays:
            models = [model_from_smpl(arrays, path.stem)]
        elif "sexes" not in arrays:
            raise ValueError(_("it holds no body mesh. Give a file from 'body make' or 'body build', or an SMPL model"))
        else:
            require_version(path, int(arrays["format_version"]), FORMAT_VERSION)
            if arrays["sexes"].tolist() not in (["female"], ["male"], list(SEXES)):
                raise ValueError(_("it is of neither sex"))
            models = [_own_model(sex, arrays) for sex in arrays["sexes"].tolist()]
        return {model.sex: _checked(model) for model in models}
    except InputError:
        raise
    except KeyError as error:
        raise InputError(
            _("{path} cannot be used as a body: it lacks {reason}.", path=path, reason=reason_of(error))
        ) from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(_("{path} cannot be used as a body: {reason}.", path=path, reason=reason_of(error))) from error


def save_body(
    model: BodyModel | Iterable[BodyModel],
    path: Path | str,
    *,
    overwrite: bool = False,
    modifiers: Floats | None = None,
) -> None:
    """Write one model, or one of each sex, as our own .npz. Only a base body has ``modifiers``."""
    models = sorted([model] if isinstance(model, BodyModel) else model, key=lambda each: each.sex)
    arrays = {f"{each.sex}/{name}": array for each in models for name, array in _own_arrays(each).items()}
    if modifiers is not None:
        arrays["modifiers"] = np.round(modifiers.T / _MODIFIER_STEP_M).astype(np.int16, order="C")
    with written_whole(Path(path), overwrite=overwrite) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, format_version=FORMAT_VERSION, sexes=[each.sex for each in models], **arrays)


def _own_arrays(model: BodyModel) -> dict[str, Any]:
    arrays: dict[str, Any] = {name: getattr(model, name).astype(np.float32) for name in _ARRAYS}
    arrays |= {"faces": model.faces, "personal": model.personal}
    arrays |= {"landmark_names": list(model.landmarks), "landmarks": list(model.landmarks.values())}
    arrays |= {f"pose_{name}": array for name, array in vars(model.pose_shapes).items()}
    return arrays | ({f"prior_{name}": value for name, value in vars(model.prior).items()} if model.prior else {})


def _own_model(sex: str, saved: Mapping[str, Any]) -> BodyModel:
    arrays, prior = {name.removeprefix(f"{sex}/"): array for name, array in saved.items()}, None
    if "prior_people" in arrays:
        statistics = (arrays[f"prior_{name}"] for name in ("covariance", "noise", "percentiles"))
        covariance, noise, percentiles = (np.asarray(array, np.float64) for array in statistics)
        prior = ShapePrior(covariance, noise, percentiles, int(arrays["prior_people"]))
    return BodyModel(
        sex=sex,
        faces=np.asarray(arrays["faces"], np.int32),
        pose_shapes=PoseShapes(
            np.asarray(arrays["pose_vertices"], np.int32),
            np.asarray(arrays["pose_joints"], np.int32),
            np.asarray(arrays["pose_dirs"], np.float32),
        ),
        landmarks={str(name): int(at) for name, at in zip(arrays["landmark_names"], arrays["landmarks"], strict=True)},
        prior=prior,
        personal=bool(arrays["personal"]),
        **{name: np.asarray(arrays[name], np.float32) for name in _ARRAYS},
    )


def _checked(model: BodyModel) -> BodyModel:
    """Compiled loops trust every index and shape, so a file's are checked here."""
    count, pose, entries = len(model.template_m), model.pose_shapes, len(model.pose_shapes.vertices)
    expected: dict[str, tuple[Any, tuple[int, ...], float, float]] = {
        _("vertices"): (model.template_m, (count, 3), -_TALLEST_M, _TALLEST_M),
        _("faces"): (model.faces, (max(len(model.faces), 1), 3), 0, count - 1),
        _("shape components"): (model.shape_dirs, (count, 3, COMPONENTS), -1, 1),
        _("joint regressor's weights"): (model.joint_regressor, (JOINT_COUNT, count), -2, 2),
        _("skinning weights"): (model.weights, (count, JOINT_COUNT), -1, 2),
        _("floor offsets"): (model.lift_m, (1 + COMPONENTS,), -_TALLEST_M, _TALLEST_M),
        _("pose blend shapes"): (pose.dirs, (entries, 3, 9), -1, 1),
        _("pose blend shapes' vertices"): (pose.vertices, (entries,), 0, count - 1),
        _("pose blend shapes' joints"): (pose.joints, (entries,), 1, JOINT_COUNT - 1),
    }
    if model.landmarks:
        expected[_("landmarks")] = (
            np.array([model.landmarks[name] for name in LANDMARKS]),
            (len(LANDMARKS),),
            0,
            count - 1,
        )
    if model.prior:
        expected[_("shape statistics")] = (model.prior.covariance, (len(PARTS) * COMPONENTS,) * 2, -1e4, 1e4)
        expected[_("measurement statistics")] = (model.prior.noise, (2, len(ITEMS)), 1e-9, 100)
        expected[_("percentiles")] = (model.prior.percentiles, (len(PERCENTILES), 2), 0, 1000)
    for name, (array, shape, least, most) in expected.items():
        if array.shape != shape:
            raise ValueError(
                _("its {name} have the shape {found}, not {shape}", name=name, found=array.shape, shape=shape)
            )
        if not ((array >= least) & (array <= most)).all():
            raise ValueError(
                _("its {name} are not all numbers from {least:g} to {most:g}", name=name, least=least, most=most)
            )
    if abs(model.weights.sum(1) - 1).max() > 0.01:
        raise ValueError(_("its skinning weights do not add up to one"))
    return model
