"""Flags shared by the verbs that change the work, or put it in a scene."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from ..core.language import _

if TYPE_CHECKING:
    from ..body.model import ShapedBody
    from ..core.things import Things
    from ..results.result import Result


def add_scene_arguments(parser: argparse.ArgumentParser) -> None:
    scene = parser.add_argument_group("the planned workstation")
    scene.add_argument(
        "--scene", type=Path, metavar="FILE", help="a .glb, .gltf, .obj or .stl, or a result that has a scene"
    )
    scene.add_argument("--scene-unit", type=str.lower, choices=("m", "cm", "mm", "in"), help="needed for .obj and .stl")
    scene.add_argument(
        "--scene-up", type=str.lower, choices=("y", "z"), help="its upward axis (default: z for .stl, else y)"
    )
    scene.add_argument(
        "--scene-at", type=float, nargs=3, metavar=("RIGHT_M", "AWAY_M", "TURN_DEG"),
        help="where a mesh's middle stands, from beneath the camera (default: 0 3 0)",
    )  # fmt: skip


def scene_things(options: argparse.Namespace) -> "Things":
    """Read ``--scene``, if the verb has it and it is given."""
    if getattr(options, "scene", None) is None:
        if any(getattr(options, name, None) for name in ("scene_unit", "scene_up", "scene_at")):
            raise InputError(_("--scene-unit, --scene-up and --scene-at need --scene."))
        return ()
    from ..results.store.scene import read_scene

    things = read_scene(options.scene, options.scene_unit, options.scene_up)
    if options.scene_at and len(things) != 1:
        raise InputError(_("--scene-at places one mesh. A stored scene's things are moved in the window."))
    if options.scene_at:
        right_m, away_m, turn_deg = options.scene_at
        return (replace(things[0], place_m=(right_m, 0.0, -away_m), turn_deg=turn_deg),)
    return things


def in_scene(result: "Result", options: argparse.Namespace) -> "Result":
    """Return a result with ``--scene`` added to its own."""
    from ..core.things import with_things

    things = scene_things(options)
    return replace(result, scene=with_things(result.scene or (), things)) if things else result


def add_part_arguments(parser: argparse.ArgumentParser) -> None:
    part = parser.add_argument_group("only a part of the recording")
    part.add_argument("--between-s", type=float, nargs=2, metavar=("START", "END"))
    part.add_argument("--task-name", metavar="NAME", help="as in the task's name column")


def part_of(options: argparse.Namespace) -> dict[str, Any]:
    """Return what the flags of ``add_part_arguments`` say."""
    return {"between_s": options.between_s and tuple(options.between_s), "task": options.task_name}


def add_worker_arguments(parser: argparse.ArgumentParser, title: str) -> None:
    worker = parser.add_argument_group(title)
    worker.add_argument("--sex", type=str.lower, choices=("female", "male"))
    worker.add_argument("--percentile", type=float, metavar="P", help="of stature among Korean adults of that sex")
    worker.add_argument("--stature-mm", type=float, metavar="MM")
    worker.add_argument("--mass-kg", type=float, metavar="KG")
    worker.add_argument("--body", type=Path, metavar="FILE", help="a body made by body, in place of the four above")


def worker_of(options: argparse.Namespace) -> "ShapedBody | None":
    """Return the body that the flags of ``add_worker_arguments`` give, if they give one."""
    from ..body.anthropometry.making import make_body
    from ..body.files.models import load_body

    sizes = {name: getattr(options, name) for name in ("percentile", "stature_mm", "mass_kg")}
    sized = any(size is not None for size in sizes.values())
    if options.body and (options.sex or sized):
        raise InputError(_("Give the worker as --body, or by --sex and size, not both."))
    if sized and not options.sex:
        raise InputError(_("Another worker's size needs --sex too."))
    if options.body:
        return load_body(options.body).shaped()
    return make_body(options.sex, **sizes, parts=1) if options.sex else None
