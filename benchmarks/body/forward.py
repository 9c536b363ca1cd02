"""Check the forward pass against smplfitter, time both, and weigh the body in a squat and an overhead reach.

    pip install smplfitter
    python -m benchmarks.body.forward

smplfitter reads the shipped model as ``ergodepth body smpl`` writes it. Both shape and pose each body, on one thread.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numba
import numpy as np
import smplfitter.nb
import smplfitter.np
from threadpoolctl import threadpool_limits

from benchmarks.body.pictures import REACH, SQUAT
from ergodepth.body.files.models import default_body
from ergodepth.body.files.smpl import save_smpl
from ergodepth.body.mesh_measures import volume_m3
from ergodepth.body.model import SEXES
from ergodepth.body.skinning import PoseShapes

BODIES = 64


def best_ms(work):
    times_s = []
    for _ in range(5):
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    return 1000 * min(times_s) / BODIES


def compare(model, folder):
    save_smpl(model, folder / "basicmodel_neutral_lbs_10_207_0_v1.1.0.pkl")
    np.save(folder / "kid_template.npy", np.zeros_like(model.template_m))
    random = np.random.default_rng(0)
    inputs = [random.normal(0, sd, (BODIES, size)).astype(np.float32) for sd, size in ((0.5, 72), (1.5, 10), (1, 3))]

    def ours():
        bodies = map(model.shaped, inputs[1])
        return [b.posed(pose, b.smpl_pelvis_m + trans) for b, pose, trans in zip(bodies, *inputs[::2], strict=True)]

    print(f"ergodepth: {best_ms(ours):.3f} ms a body")
    for backend in (smplfitter.np, smplfitter.nb):
        oracle = backend.BodyModel("smpl", "neutral", str(folder))
        apart_mm = 1000 * np.linalg.norm(oracle(*inputs)["vertices"] - ours(), axis=2).max()
        singly_ms = best_ms(lambda o=oracle: [o(*(rows[at : at + 1] for rows in inputs)) for at in range(BODIES)])
        batched_ms = best_ms(lambda o=oracle: o(*inputs))
        print(f"{backend.__name__}: {singly_ms:.3f} ms singly, {batched_ms:.3f} in a batch; {apart_mm:.4f} mm apart")


def main():
    numba.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        compare(default_body("female"), Path(folder))
    for model in map(default_body, SEXES):
        for name, pose in (("squat", SQUAT), ("reach", REACH)):
            plain, corrected = (
                100 * volume_m3(body.posed(pose, np.zeros(3)), model.faces) / volume_m3(body.vertices_m, model.faces)
                for body in (replace(model, pose_shapes=PoseShapes.none()).shaped(), model.shaped())
            )
            print(
                f"{model.sex} {name}: {plain:.1f}% of the volume by skinning alone, {corrected:.1f}% with pose shapes"
            )


if __name__ == "__main__":
    main()
