"""SMPL's forward pass (Loper et al. 2015), with K-SMPL's four separately shaped parts (Choi and Lee 2022).

Rest pose: a T with palms down, +X the person's left, +Y up, +Z forward, soles at y = 0.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.joints import JOINT_COUNT, Joint
from ..core.language import _
from .items import SEXES as SEXES
from .kinematics import forward_kinematics, to_rotmats
from .mesh_measures import blurred, volume_m3
from .skinning import PoseShapes, SparseWeights, skin

COMPONENTS = 10
PARTS = ("head", "torso", "arms", "legs")
PERCENTILES = np.arange(1, 100)
DENSITY_KG_M3 = 1000.0
"""Mass is the mesh's volume times this. Tissue is denser than water, but the mesh also encloses the lungs' air."""

_SEAM_STEPS = 15
"""Weights are blurred this much before they blend parts, so that a thick arm meets a thin trunk without a ridge."""
_BRANCHES = (
    ("head", Joint.NECK, [12, 15]),
    ("arms", Joint.LEFT_SHOULDER, [16, 18, 20, 22]),
    ("arms", Joint.RIGHT_SHOULDER, [17, 19, 21, 23]),
    ("legs", Joint.LEFT_HIP, [1, 4, 7, 10]),
    ("legs", Joint.RIGHT_HIP, [2, 5, 8, 11]),
)
"""What hangs from the torso: its part, the joint that it hangs by, and all its joints."""


@dataclass(frozen=True, eq=False)
class ShapePrior:
    """What a survey taught about fitting this model to measurements."""

    covariance: Floats
    """(40, 40) of the four parts' shape parameters."""
    noise: Floats
    """(2, items) how far a real measurement strays from the fitted body's: with one part, and with four."""
    percentiles: Floats
    """(99, 2) stature in metres and mass in kilograms, at each of ``PERCENTILES``."""
    people: int


@dataclass(frozen=True, eq=False)
class BodyModel:
    """The bodies of one population, as a mean and its principal components."""

    sex: str
    template_m: Floats
    """(vertices, 3) the mean body at rest."""
    faces: Ints
    """(faces, 3) counter-clockwise seen from outside."""
    shape_dirs: Floats
    """(vertices, 3, 10) metres per standard deviation."""
    joint_regressor: Floats
    """(24, vertices)."""
    weights: Floats
    """(vertices, 24) skinning weights; each row sums to one."""
    pose_shapes: PoseShapes = field(default_factory=PoseShapes.none)
    landmarks: dict[str, int] = field(default_factory=dict)
    """The vertex of each anatomical landmark; empty for a mesh that is not ours."""
    prior: ShapePrior | None = None
    personal: bool = False
    """Whether the template is one particular person, whose shape need not be estimated."""
    lift_m: Floats = field(default_factory=lambda: np.zeros(1 + COMPONENTS, np.float32))
    """(11,) how far an SMPL file's template and each of its directions were raised to stand on the floor."""

    def shaped(self, betas: Floats | None = None) -> "ShapedBody":
        """Return the body of (10,) shape parameters, or of (40,): ten for each of ``PARTS`` in turn."""
        betas = np.zeros(COMPONENTS) if betas is None else np.array(betas, np.float64)
        if betas.shape not in ((COMPONENTS,), (len(PARTS) * COMPONENTS,)) or not np.isfinite(betas).all():
            raise InputError(
                _("A body takes 10 or 40 finite shape parameters, not an array of shape {shape}.", shape=betas.shape)
            )
        vertex_rows, joint_rows = self._whole_rows if len(betas) == COMPONENTS else self._part_rows
        mix = np.concatenate([[1.0], betas])
        vertices_m = (mix.astype(np.float32) @ vertex_rows).reshape(-1, 3)
        return ShapedBody(self, betas, vertices_m, (mix @ joint_rows).reshape(JOINT_COUNT, 3))

    def dirs(self, parameters: int) -> Floats:
        """Return the (vertices, 3, parameters) directions of 10 shape parameters, or of 40."""
        return self.shape_dirs if parameters == COMPONENTS else self.part_dirs

    @cached_property
    def part_dirs(self) -> Floats:
        """(vertices, 3, 40) each component shared out among the parts by the skinning weights.

        The paper multiplies component by weight, so a head and a torso that disagree about stature stretch the neck
        by their whole disagreement. Here a part changes about the joint that it hangs by, and the torso carries it.
        Four equal sets of parameters still give exactly the body of one set.
        """
        dirs = np.zeros((len(self.template_m), 3, len(PARTS), COMPONENTS))
        for part, root, joints in _BRANCHES:
            about_root = self.shape_dirs - np.tensordot(self.joint_regressor[root], self.shape_dirs, 1)
            share = blurred(self.weights[:, joints].sum(1), self.faces, _SEAM_STEPS)
            dirs[:, :, PARTS.index(part)] += share[:, None, None] * about_root
        dirs[:, 1] -= dirs[self.soles, 1].mean(0)
        dirs[:, :, PARTS.index("torso")] = self.shape_dirs - dirs.sum(2)
        return dirs.reshape(len(dirs), 3, -1).astype(np.float32)

    @cached_property
    def soles(self) -> Ints:
        """The vertices that stand on the floor."""
        return sole_vertices(self.template_m)

    @cached_property
    def sparse_weights(self) -> SparseWeights:
        """``weights`` without their zeros, for posing."""
        return SparseWeights.of(self.weights)

    @cached_property
    def _whole_rows(self) -> tuple[Floats, Floats]:
        return self._rows(self.shape_dirs)

    @cached_property
    def _part_rows(self) -> tuple[Floats, Floats]:
        return self._rows(self.part_dirs)

    def _rows(self, dirs: Floats) -> tuple[Floats, Floats]:
        """Lay the template and then each direction out as one row of vertices and one of joints."""
        stack = np.concatenate([self.template_m[None], np.moveaxis(dirs, 2, 0)])
        joints = self.joint_regressor.astype(np.float64) @ stack
        return np.ascontiguousarray(stack.reshape(len(stack), -1), np.float32), joints.reshape(len(stack), -1)


@dataclass(frozen=True, eq=False)
class ShapedBody:
    """One body, ready to be posed."""

    model: BodyModel
    betas: Floats
    vertices_m: Floats
    """(vertices, 3) at rest."""
    joints_m: Floats
    """(24, 3) at rest."""

    @cached_property
    def stature_m(self) -> float:
        """From the soles to the crown, at rest."""
        return float(self.vertices_m[:, 1].max() - self.vertices_m[self.model.soles, 1].mean())

    @cached_property
    def mass_kg(self) -> float:
        """The mesh's volume at ``DENSITY_KG_M3``."""
        return DENSITY_KG_M3 * volume_m3(self.vertices_m, self.model.faces)

    @property
    def smpl_pelvis_m(self) -> Floats:
        """(3,) the pelvis at rest as the model's SMPL file has it, which is what SMPL's ``trans`` is added to."""
        torso = self.betas.reshape(-1, COMPONENTS)[PARTS.index("torso") if len(self.betas) > COMPONENTS else 0]
        return np.asarray(self.joints_m[0] - (0, self.model.lift_m @ np.r_[1, torso], 0))

    def posed(self, rotvecs: Floats, pelvis_m: Floats) -> Floats:
        """Return the (vertices, 3) float32 surface in a (24, 3) pose, with the pelvis joint at (3,) ``pelvis_m``."""
        rotvecs = np.asarray(rotvecs).reshape(JOINT_COUNT, 3)
        turned, joints_m = forward_kinematics(rotvecs, self.joints_m, pelvis_m)
        shifts_m = joints_m - (turned @ self.joints_m[:, :, None])[:, :, 0]
        corrected_m = self.model.pose_shapes.added_to(self.vertices_m, to_rotmats(rotvecs))
        return skin(corrected_m, self.model.sparse_weights, turned, shifts_m)


def personal_model(body: ShapedBody) -> BodyModel:
    """Return a model whose mean is this body, which tracking then takes as it is."""
    return replace(body.model, template_m=body.vertices_m, prior=None, personal=True, lift_m=0 * body.model.lift_m)


def sole_vertices(vertices_m: Floats) -> Ints:
    """Return the vertices of a standing body that lie within 2 mm of its lowest."""
    return np.flatnonzero(vertices_m[:, 1] < vertices_m[:, 1].min() + 0.002)
