"""Time each export of a result, and have three.js play the BVH and the glTF and Khronos's validator check the glTF.

npm install --prefix readers three gltf-validator
python -m benchmarks.window.exports RESULT readers [--avatar FILE] [--video]
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from ergodepth.analysis.export import export
from ergodepth.core.joints import JOINT_NAMES
from ergodepth.results.store.files import load_result

READERS = """
import fs from "fs";
import validator from "gltf-validator";
import * as THREE from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
const { folder, names, times } = JSON.parse(fs.readFileSync(0));
function played(root, clip) {
    const mixer = new THREE.AnimationMixer(root);
    mixer.clipAction(clip).play();
    return times.map((time) => {
        mixer.setTime(Math.min(time, clip.duration - 1e-6));
        return names.map((name) => root.getObjectByName(name).getWorldPosition(new THREE.Vector3()).toArray());
    });
}
const bvh = new BVHLoader().parse(fs.readFileSync(`${folder}/body.bvh`, "utf8"));
const gltf = await new GLTFLoader().parseAsync(new Uint8Array(fs.readFileSync(`${folder}/body.glb`)).buffer, "");
const issues = {};
for (const name of fs.readdirSync(folder).filter((name) => name.endsWith(".glb")))
    issues[name] = (await validator.validateBytes(new Uint8Array(fs.readFileSync(`${folder}/${name}`)))).issues;
const joints = { bvh: played(bvh.skeleton.bones[0], bvh.clip), gltf: played(gltf.scene, gltf.animations[0]) };
console.log(JSON.stringify({ joints, issues }));
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("result", type=Path)
    parser.add_argument("readers", type=Path, help="the folder that npm installed into")
    parser.add_argument("--avatar", type=Path)
    parser.add_argument("--video", action="store_true")
    options = parser.parse_args()
    result = load_result(options.result)
    with (options.result / "frames.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    joints_m = np.array(
        [[[row[f"{name}_{axis}_m"] or "nan" for axis in "xyz"] for name in JOINT_NAMES] for row in rows], float
    )
    names = ["body.bvh", "body.glb", "body.npz", *["avatar.glb"] * bool(options.avatar), *["body.mp4"] * options.video]
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            start_s = time.process_time()
            export(result, Path(folder, name), avatar=options.avatar if name == "avatar.glb" else None)
            size_mb = Path(folder, name).stat().st_size / 1e6
            print(f"{name}: {time.process_time() - start_s:.2f} s of CPU, {size_mb:.1f} MB")
        asked = {
            "folder": folder,
            "names": JOINT_NAMES,
            "times": (result.motion.time_s - result.motion.time_s[0]).tolist(),
        }
        command = ["node", "--input-type=module", "-e", READERS]
        told = json.loads(subprocess.check_output(command, input=json.dumps(asked).encode(), cwd=options.readers))
    for name, found_m in told["joints"].items():
        worst_m = np.nanmax(np.linalg.norm(np.array(found_m) - joints_m, axis=2))
        print(f"{name} in three.js: at most {1000 * worst_m:.2f} mm from frames.csv, over {len(rows)} frames")
    for name, issues in told["issues"].items():
        codes = sorted({message["code"] for message in issues["messages"] if message["severity"] < 2})
        print(f"{name} in the validator: {issues['numErrors']} errors, {issues['numWarnings']} warnings {codes}")


if __name__ == "__main__":
    main()
