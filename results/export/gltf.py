"""Animated, skinned glTF: the worker's body in work clothes, or a character that follows it."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...body.meshes import add_body_skeleton
from ...body.model import ShapedBody
from ...core.formats.gltf import Gltf, Json, mesh_gltf
from ...core.things import Thing, Things
from ...render.colours import THING
from ...render.figure import figure_of
from .timing import SPAN_COLUMNS, Clip, unmeasured_spans

if TYPE_CHECKING:
    from ...avatar.character import Character

FORMAT_VERSION = 1


def _animated_body(clip: Clip, body: ShapedBody) -> Gltf:
    figure = figure_of(body)
    gltf = mesh_gltf(figure.rest_m, figure.faces, figure.colours)
    gltf.set_attribute(gltf.tree["meshes"][0]["primitives"][0]["attributes"], "NORMAL", figure.rest_normals)
    nodes = add_body_skeleton(gltf, body, figure.bones, figure.weights)
    rotvecs = dict(zip(nodes, clip.rotvecs.swapaxes(0, 1), strict=True))
    gltf.add_animation(clip.time_s, rotvecs, {nodes[0]: clip.pelvis_m})
    return gltf


def write_gltf(
    clip: Clip, body: ShapedBody, path: Path, character: "Character | None" = None, things: Things = ()
) -> None:
    """Write a key for each frame at its own time, which need not be even."""
    if character is None:
        gltf = _animated_body(clip, body)
    else:
        from ...avatar.driving import avatar_of

        gltf = avatar_of(character, body).animated(clip.time_s, clip.rotvecs, clip.pelvis_m)
    spans = [dict(zip(SPAN_COLUMNS, span, strict=True)) for span in unmeasured_spans(clip)]
    gltf.tree["animations"][-1]["extras"] = {"format_version": FORMAT_VERSION, "not_measured": spans}
    for thing in things:
        _add_thing(gltf, thing)
    gltf.save(path)


def _add_thing(gltf: Gltf, thing: Thing) -> None:
    """With no normals, a viewer shades each face flat."""
    surface = {"baseColorFactor": [*(THING**2.2).tolist(), 1.0], "metallicFactor": 0.0}
    material = gltf.append("materials", {"pbrMetallicRoughness": surface, "doubleSided": True})
    primitive: Json = {"attributes": {}, "material": material}
    gltf.set_attribute(primitive["attributes"], "POSITION", thing.surface.vertices_m @ thing.rotmat.T)
    gltf.set_faces(primitive, thing.surface.faces)
    mesh = gltf.append("meshes", {"primitives": [primitive]})
    node = gltf.append("nodes", {"name": str(thing.label), "mesh": mesh, "translation": [*map(float, thing.place_m)]})
    gltf.tree["scenes"][gltf.tree.get("scene", 0)]["nodes"].append(node)
