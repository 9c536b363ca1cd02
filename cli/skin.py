"""``ergodepth skin``."""

import argparse
from pathlib import Path

from ..avatar import METHODS
from ..core.language import _
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "character",
        type=Path,
        metavar="CHARACTER",
        help="a .glb, .gltf, .obj or .ply mesh or point cloud: with a skeleton, or a person in a T- or A-pose",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.glb", help="the skinned character")
    parser.add_argument("--method", choices=METHODS, default=METHODS[0], help="default: %(default)s")
    parser.add_argument("--new-skeleton", action="store_true", help="fit our 24 joints in place of the file's own")
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..avatar.names import match_joints
    from ..avatar.rigging import skin_file

    character = skin_file(
        options.character,
        options.out,
        method=options.method,
        new_skeleton=options.new_skeleton,
        overwrite=options.overwrite,
    )
    assert character.skeleton is not None
    terminal.outcome(
        _(
            "Wrote {path}: {vertices:,} vertices on {joints} joints.",
            path=options.out,
            vertices=len(character.vertices),
            joints=len(character.skeleton),
        )
    )
    if match_joints(character.skeleton):
        terminal.outcome(_("To see it move: ergodepth replay RECORDING --avatar {path}", path=options.out))
    return 0
