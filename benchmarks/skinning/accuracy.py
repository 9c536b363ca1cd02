"""Measure automatic skinning.

python -m benchmarks.skinning.accuracy accuracy RIGS_FOLDER    both methods on the families left out of training
python -m benchmarks.skinning.accuracy tune RIGS_FOLDER        the baseline's best settings
python -m benchmarks.skinning.accuracy fit RIGS_FOLDER         fitted joints against the authors' own
python -m benchmarks.skinning.accuracy speed                   time and memory of the whole command
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

from ergodepth.avatar.features import features_of
from ergodepth.avatar.fitting import fit_skeleton
from ergodepth.avatar.geodesic import Falloff, geodesic_weights
from ergodepth.avatar.geometry import rig_geometry
from ergodepth.avatar.names import match_joints
from ergodepth.avatar.network import SHIPPED, load_network, network_weights
from ergodepth.avatar.weights import NO_SMOOTHING, Smoothing, vertex_weights
from ergodepth.body.files.models import default_body
from ergodepth.core.errors import InputError
from ergodepth.core.formats.gltf import mesh_gltf
from ergodepth.core.joints import JOINT_NAMES, PARENTS, Joint
from training.skinning.rigs import TEST_FAMILIES, as_cloud, read_rigs, with_holes

INFLUENCE = 1e-4


def scores(rig, joints, weights):
    """Return precision, recall and mean L1 over the vertices whose true weights are known."""
    predicted = np.zeros_like(rig.weights)
    np.add.at(predicted, (np.arange(len(joints))[:, None], joints), weights)
    known = rig.weights.any(axis=1)
    predicted, truth = predicted[known], rig.weights[known]
    said, true = predicted >= INFLUENCE, truth >= INFLUENCE
    hits = (said & true).sum()
    return hits / said.sum(), hits / true.sum(), np.abs(predicted - truth).sum(axis=1).mean()


def by_family(rigs, rows):
    families = np.array([rig.family for rig in rigs])
    return {family: np.mean(np.array(rows)[families == family], axis=0) for family in np.unique(families).tolist()}


def accuracy(options):
    rigs, rng = read_rigs(options.rigs, TEST_FAMILIES.__contains__), np.random.default_rng(0)
    damage = {"mesh": lambda rig: rig, "holes": lambda rig: with_holes(rig, rng)}
    rigs = [damage.get(options.form, lambda rig: as_cloud(rig, 5000, rng))(rig) for rig in rigs]
    rows = []
    for rig in rigs:
        geometry = rig_geometry(rig.vertices, rig.faces, rig.skeleton)
        baseline = vertex_weights(geometry, geodesic_weights(geometry.nearest, Falloff()), NO_SMOOTHING)
        ours = vertex_weights(
            geometry, network_weights(load_network(options.network), features_of(geometry)), Smoothing()
        )
        rows.append([*scores(rig, *baseline), *scores(rig, *ours)])
    families = by_family(rigs, rows)
    means = {"mean of families": np.mean([*families.values()], axis=0), f"mean of {len(rigs)}": np.mean(rows, axis=0)}
    print(f"{'':18}geodesic: precision, recall, L1; network: the same; L1 saved")
    for name, row in (families | means).items():
        print(f"{name:18}", *(f"{value:7.3f}" for value in row), f"{1 - row[5] / row[2]:7.0%}")


def tune(options):
    """The baseline is tuned on the test families themselves, so no setting of it could do better there."""
    rigs = read_rigs(options.rigs, TEST_FAMILIES.__contains__)
    settings = [Falloff(*values) for values in itertools.product((0, 0.7), (4, 8, 10, 12, 16), (2, 4))]
    rows = []
    for rig in rigs:
        geometry = rig_geometry(rig.vertices, rig.faces, rig.skeleton)
        answers = (
            vertex_weights(geometry, geodesic_weights(geometry.nearest, each), NO_SMOOTHING) for each in settings
        )
        rows.append([scores(rig, *answer)[2] for answer in answers])
    of_families, of_characters = np.mean([*by_family(rigs, rows).values()], axis=0), np.mean(rows, axis=0)
    for index in np.argsort(of_families + of_characters)[:5]:
        print(f"{settings[index]}: L1 {of_families[index]:.3f} by family, {of_characters[index]:.3f} by character")


def fit(options):
    limbs = [joint for joint in Joint if joint.name.endswith(("HIP", "KNEE", "ANKLE", "SHOULDER", "ELBOW", "WRIST"))]
    errors, fitted, refused, others = [], [], [], []
    for rig in read_rigs(options.rigs, lambda _: True):
        drivers = match_joints(rig.skeleton)
        try:
            joints = fit_skeleton(rig.vertices, rig.faces).joints
        except InputError:
            refused.append((rig.name, bool(drivers)))
            continue
        if not drivers:
            others.append(rig.name)
            continue
        misses = [joints[ours] - rig.skeleton.places[theirs] for theirs, ours in drivers.items() if ours in limbs]
        errors.append(np.linalg.norm(misses, axis=1).mean() / np.ptp(rig.vertices[:, 1]))
        fitted.append(rig)
    for family, error in by_family(fitted, errors).items():
        print(f"{family:18}{sum(rig.family == family for rig in fitted):3} characters, {error:.1%} of stature")
    print(f"worst character: {max(errors):.1%}")
    print("humanoids refused:", [name for name, is_humanoid in refused if is_humanoid])
    print(f"others refused: {sum(not is_humanoid for _, is_humanoid in refused)}; others taken for people: {others}")


def _body_of(vertex_count):
    """Our own body, with its largest triangles split until it has that many vertices."""
    body = default_body("male").shaped()
    mesh = trimesh.Trimesh(body.vertices_m, body.model.faces, process=False)
    while (wanted := min(vertex_count - len(mesh.vertices), len(mesh.faces) // 2)) > 0:
        order = np.argsort(-mesh.area_faces)
        split, centres = mesh.faces[order[:wanted]], len(mesh.vertices) + np.arange(wanted)
        faces = [mesh.faces[order[wanted:]], *(np.c_[split[:, i], split[:, i - 2], centres] for i in range(3))]
        mesh = trimesh.Trimesh(np.r_[mesh.vertices, mesh.vertices[split].mean(axis=1)], np.vstack(faces), process=False)
    return body, mesh


def speed(options):
    with tempfile.TemporaryDirectory() as folder:
        for count in options.vertices:
            body, mesh = _body_of(count)
            rigged = mesh_gltf(np.asarray(mesh.vertices), np.asarray(mesh.faces))
            rigged.add_skeleton(JOINT_NAMES, PARENTS, body.joints_m)
            rigged.save(Path(folder, "rigged.glb"))
            mesh.export(Path(folder, "bare.obj"))
            trimesh.PointCloud(mesh.sample(count)).export(Path(folder, "cloud.ply"))
            for name in "rigged.glb", "bare.obj", "cloud.ply":
                command = ["skin", f"{folder}/{name}", "--out", f"{folder}/out.glb", "--overwrite"]
                start = time.perf_counter()
                child = subprocess.Popen([sys.executable, "-m", "ergodepth", *command], stdout=subprocess.DEVNULL)
                _, status, usage = os.wait4(child.pid, 0)
                assert status == 0
                cpu_s, wall_s = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
                print(f"{count:9,} {name:11}{cpu_s:5.1f} s CPU {wall_s:5.1f} s wall {usage.ru_maxrss / 1024:5.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    verbs = parser.add_subparsers(required=True)
    for run in accuracy, tune, fit, speed:
        verb = verbs.add_parser(run.__name__)
        verb.set_defaults(run=run)
        if run is speed:
            verb.add_argument("--vertices", type=int, nargs="+", default=[20_000, 200_000])
        else:
            verb.add_argument("rigs", type=Path)
        if run is accuracy:
            verb.add_argument("--form", choices=["mesh", "holes", "cloud"], default="mesh")
            verb.add_argument("--network", type=Path, default=SHIPPED)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
