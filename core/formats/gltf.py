"""glTF 2.0 as its JSON tree and one buffer, so that an edit keeps whatever it does not touch.

To write a moving body::

    gltf = mesh_gltf(vertices_m, faces, colours)
    nodes = gltf.add_skeleton(JOINT_NAMES, PARENTS, rest_joints_m)
    gltf.set_weights(gltf.tree["meshes"][0]["primitives"][0], *strongest_weights(weights))
    gltf.add_animation(time_s, dict(zip(nodes, rotvecs.swapaxes(0, 1))), {nodes[0]: pelvis_m})
    gltf.save(path)
"""

import base64
import copy
import json
import re
import struct
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bytes, Floats, Ints
from ..errors import InputError
from ..language import _
from ..reasons import reason_of

Json: TypeAlias = dict[str, Any]

POINTS, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = 0, 4, 5, 6
_VERTEX_DATA, _INDEX_DATA = 34962, 34963
_DTYPES = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_COMPONENTS = {np.dtype(dtype): code for code, dtype in _DTYPES.items()}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TYPES = {width: name for name, width in _WIDTHS.items()}
_COMPRESSED = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_INSTANCING = "EXT_mesh_gpu_instancing"
_UNDERSTOOD = re.compile(rf"{_INSTANCING}|KHR_mesh_quantization|[A-Z]+_(materials|texture|lights)_\w+")
"""The extensions that a file may require: those that we read, and those that change only how it looks."""
MOST_INSTANCES = 50_000


class Gltf:
    """One document. ``tree`` is the specification's JSON; every buffer view points into ``buffer``."""

    def __init__(self, tree: Json, buffer: bytes | bytearray = b"") -> None:
        self.tree = tree
        self.buffer = bytearray(buffer)

    def copy(self) -> "Gltf":
        """Return a document that shares nothing with this one."""
        return Gltf(copy.deepcopy(self.tree), self.buffer)

    def append(self, kind: str, item: Json) -> int:
        """Add an item to a top-level list, such as ``nodes``, and return its index."""
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def view_bytes(self, index: int) -> bytes:
        """Return the contents of a buffer view, such as an image's."""
        view = self.tree["bufferViews"][index]
        start = view.get("byteOffset", 0)
        return bytes(memoryview(self.buffer)[start : start + view["byteLength"]])

    def read(self, index: int) -> NDArray[Any]:
        """Return an accessor's (count, width) values; normalised integers come as floats."""
        accessor = self.tree["accessors"][index]
        dtype, width = np.dtype(_DTYPES[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        values = self._rows(accessor, accessor["count"], width, dtype)
        if sparse := accessor.get("sparse"):
            where = self._rows(sparse["indices"], sparse["count"], 1, _DTYPES[sparse["indices"]["componentType"]])
            values[where[:, 0]] = self._rows(sparse["values"], sparse["count"], width, dtype)
        if accessor.get("normalized"):
            return np.asarray(np.maximum(values / np.float32(np.iinfo(dtype).max), -1))
        return values

    def _rows(self, source: Json, count: int, width: int, dtype: Any) -> NDArray[Any]:
        if "bufferView" not in source:
            return np.zeros((count, width), dtype)
        view, size = self.tree["bufferViews"][source["bufferView"]], np.dtype(dtype).itemsize
        start = view.get("byteOffset", 0) + source.get("byteOffset", 0)
        strides = (view.get("byteStride") or width * size, size)
        return np.ndarray((count, width), dtype, self.buffer, start, strides).copy()

    def add_view(self, data: bytes, target: int | None = None) -> int:
        """Store bytes as a buffer view and return its index. ``target`` is OpenGL's kind of buffer."""
        self.buffer += bytes(-len(self.buffer) % 4)
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data
        return self.append("bufferViews", view | ({"target": target} if target else {}))

    def add(self, values: NDArray[Any], target: int | None = None, *, bounds: bool = False) -> int:
        """Store (count, ...) values as an accessor and return its index. Floats become float32."""
        rows = values.reshape(len(values), -1).astype("<f4" if values.dtype.kind == "f" else values.dtype)
        accessor = {
            "bufferView": self.add_view(rows.tobytes(), target),
            "componentType": _COMPONENTS[rows.dtype],
            "count": len(rows),
            "type": _TYPES[rows.shape[1]],
        }
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()} if bounds else {}
        return self.append("accessors", accessor | limits)

    def set_attribute(self, attributes: Json, name: str, values: NDArray[Any]) -> None:
        """Store per-vertex values in a primitive's ``attributes``, or in one of its morph targets."""
        attributes[name] = self.add(values, _VERTEX_DATA, bounds=name == "POSITION")

    def set_faces(self, primitive: Json, faces: Ints) -> None:
        """Make a primitive (faces, 3) triangles of its vertices."""
        primitive.update(mode=TRIANGLES, indices=self.add(faces.astype("<u4").ravel(), _INDEX_DATA))

    def set_weights(self, primitive: Json, joints: Ints, weights: Floats) -> None:
        """Replace all of a primitive's skin weights by (vertices, 4) joints and weights that sum to one."""
        kept = {name: i for name, i in primitive["attributes"].items() if not name.startswith(("JOINTS_", "WEIGHTS_"))}
        primitive["attributes"] = kept
        self.set_attribute(kept, "JOINTS_0", np.where(weights > 0, joints, 0).astype("<u2"))
        self.set_attribute(kept, "WEIGHTS_0", weights)

    @property
    def roots(self) -> list[int]:
        """The default scene's own list of root nodes."""
        scenes = self.tree.setdefault("scenes", [{"nodes": np.flatnonzero(self.parents() < 0).tolist()}])
        roots: list[int] = scenes[self.tree.get("scene", 0)].setdefault("nodes", [])
        return roots

    def parents(self) -> Ints:
        """Return each node's parent; -1 for a root."""
        parents = np.full(len(self.tree.get("nodes", [])), -1)
        for index, node in enumerate(self.tree.get("nodes", [])):
            parents[node.get("children", [])] = index
        return parents

    def descendants(self, nodes: Sequence[int]) -> list[int]:
        """Return these nodes and all below them, parents first."""
        order = list(nodes)
        for index in order:
            order += self.tree["nodes"][index].get("children", [])
            if len(order) > len(self.tree["nodes"]):
                raise ValueError(_("its nodes do not form a tree"))
        return order

    def world_matrices(self) -> Floats:
        """Return the (nodes, 4, 4) transforms into the scene's frame, without animation."""
        parents = self.parents()
        matrices = np.array([node_matrix(node) for node in self.tree.get("nodes", [])]).reshape(-1, 4, 4)
        for index in self.descendants(np.flatnonzero(parents < 0).tolist()):
            if parents[index] >= 0:
                matrices[index] = matrices[parents[index]] @ matrices[index]
        return matrices

    def add_skeleton(self, names: Sequence[str], parents: Ints, joints_m: Floats) -> list[int]:
        """Add unrotated joints (parents first) at (joints, 3) places, as every mesh's skin. Return their nodes."""
        nodes: list[int] = []
        for name, parent, place in zip(names, parents, joints_m, strict=True):
            siblings = self.roots if parent < 0 else self.tree["nodes"][nodes[parent]].setdefault("children", [])
            offset = place if parent < 0 else place - joints_m[parent]
            nodes.append(self.append("nodes", {"name": name, "translation": offset.tolist()}))
            siblings.append(nodes[-1])
        transposed = np.tile(np.eye(4), (len(nodes), 1, 1))
        transposed[:, 3, :3] = -joints_m
        skin = self.append("skins", {"joints": nodes, "inverseBindMatrices": self.add(transposed)})
        for node in self.tree["nodes"]:
            if "mesh" in node:
                node["skin"] = skin
        return list(nodes)

    def add_animation(
        self, time_s: Floats, rotvecs: Mapping[int, Floats], translations: Mapping[int, Floats], name: str = "motion"
    ) -> None:
        """Add a linear animation of nodes' (frames, 3) finite rotations and translations against their parents."""
        from scipy.spatial.transform import Rotation  # Slow to import, and the window starts without it.

        tracks = [(node, "translation", values) for node, values in translations.items()]
        for node, values in rotvecs.items():
            quats_xyzw = Rotation.from_rotvec(np.array(values)).as_quat()
            # Some players interpolate the long way round between quaternions of opposite sign.
            flipped = np.einsum("fi,fi->f", quats_xyzw[1:], quats_xyzw[:-1]) < 0
            quats_xyzw[1:] *= np.cumprod(np.where(flipped, -1, 1))[:, None]
            tracks.append((node, "rotation", quats_xyzw))
        times = self.add(time_s, bounds=True)
        samplers = [{"input": times, "output": self.add(values)} for *_, values in tracks]
        channels = [{"sampler": i, "target": {"node": node, "path": path}} for i, (node, path, _) in enumerate(tracks)]
        self.append("animations", {"name": name, "samplers": samplers, "channels": channels})

    def save(self, path: Path) -> None:
        """Write one self-contained .glb file."""
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self.buffer)}]}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        padding = bytes(-len(self.buffer) % 4)
        size = len(self.buffer) + len(padding)
        with path.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON") + text)
            file.writelines([struct.pack("<I4s", size, b"BIN\0"), self.buffer, padding])


def node_matrix(node: Json) -> Floats:
    """Return a node's (4, 4) transform against its parent."""
    from scipy.spatial.transform import Rotation

    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1.0)
    matrix[:3, 3] = node.get("translation", 0.0)
    return matrix


def vertex_normals(vertices: Floats, faces: Ints) -> Floats:
    """Return (vertices, 3) unit normals, weighted by area; up where a vertex has no face."""
    corners = vertices[faces]
    crossed = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, axis=0)
    sums = np.stack([np.bincount(faces.ravel(), column, len(vertices)) for column in crossed.T], axis=1)
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return np.asarray(np.where(lengths > 0, sums / np.where(lengths > 0, lengths, 1), (0.0, 1.0, 0.0)))


def strongest_weights(weights: Floats) -> tuple[Ints, Floats]:
    """Reduce (vertices, joints) weights to glTF's (vertices, 4) joints and weights, strongest first."""
    padded = np.pad(weights, ((0, 0), (0, max(0, 4 - weights.shape[1]))))
    joints = np.argsort(-padded, axis=1, kind="stable")[:, :4]
    kept = np.take_along_axis(padded, joints, axis=1)
    return np.where(kept > 0, joints, 0), (kept / kept.sum(axis=1, keepdims=True)).astype(np.float32)


def mesh_gltf(vertices_m: Floats, faces: Ints | None, colours: Floats | Bytes | None = None) -> Gltf:
    """Return a document of one mesh, or of points without faces. Colours are (vertices, 3) sRGB: bytes, or 0 to 1."""
    gltf = Gltf({"asset": {"version": "2.0", "generator": "ergodepth"}, "scene": 0, "scenes": [{"nodes": [0]}]})
    material = gltf.append("materials", {"pbrMetallicRoughness": {"metallicFactor": 0.0, "roughnessFactor": 0.8}})
    primitive: Json = {"attributes": {}, "mode": POINTS, "material": material}
    gltf.set_attribute(primitive["attributes"], "POSITION", vertices_m)
    if faces is not None and len(faces):
        gltf.set_faces(primitive, faces)
        gltf.set_attribute(primitive["attributes"], "NORMAL", vertex_normals(vertices_m, faces))
    if colours is not None:
        srgb = colours / 255 if colours.dtype == np.uint8 else colours
        linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
        gltf.set_attribute(primitive["attributes"], "COLOR_0", linear)
    gltf.append("nodes", {"name": "character", "mesh": gltf.append("meshes", {"primitives": [primitive]})})
    return gltf


@contextmanager
def reading_gltf(path: Path) -> Iterator[None]:
    """Turn what a damaged document raises into one message."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
        raise InputError(
            _(
                "{path} is cut short or is not valid glTF ({reason}). Export it again.",
                path=path,
                reason=reason_of(error),
            )
        ) from error


def require_at_most(path: Path, count: int, limit: int, things: str) -> None:
    """Refuse a model that has too many of something."""
    if count > limit:
        raise InputError(
            _(
                "{path} has {count:,} {things}, and the limit is {limit:,}. Simplify it first.",
                path=path,
                count=count,
                things=things,
                limit=limit,
            )
        )


def read_gltf(path: Path, most_bytes: int = sys.maxsize, *, textures: bool = True) -> Gltf:
    """Read a .glb or .gltf file, with the buffers that it names, and the images if ``textures`` are wanted."""
    with reading_gltf(path):
        return parse_gltf(path.read_bytes(), path, most_bytes, textures=textures)


def parse_gltf(data: bytes, path: Path, most_bytes: int = sys.maxsize, *, textures: bool = True) -> Gltf:
    """Read the bytes of the file at ``path``."""
    text, chunk = data, memoryview(b"")
    if data[:4] == b"glTF":
        (length,) = struct.unpack_from("<I", data, 12)
        text, chunk = data[20 : 20 + length], memoryview(data)[28 + length :]
    gltf = Gltf(json.loads(text))
    if not gltf.tree["asset"]["version"].startswith("2."):
        raise InputError(
            _("{path} is glTF {version}. Export it as glTF 2.0.", path=path, version=gltf.tree["asset"]["version"])
        )
    if compressed := _COMPRESSED.intersection(gltf.tree.get("extensionsRequired", [])):
        raise InputError(
            _(
                "{path} is compressed with {extension}. Export it again without mesh compression.",
                path=path,
                extension=min(compressed),
            )
        )
    if unknown := [name for name in gltf.tree.get("extensionsRequired", []) if not _UNDERSTOOD.fullmatch(name)]:
        problem = _("{path} needs the glTF extension {extension}, which cannot be read here. Export it without that.")
        raise InputError(problem(path=path, extension=unknown[0]))
    buffers, images = gltf.tree.pop("buffers", []), gltf.tree.get("images", []) if textures else []
    linked = [each["uri"] for each in (*buffers, *images) if not each.get("uri", "data:").startswith("data:")]
    size = len(data) + sum(_linked_file(uri, path).stat().st_size for uri in linked)
    require_at_most(path, size, most_bytes, _("bytes"))
    starts = []
    for buffer in buffers:
        content = _linked_bytes(buffer["uri"], path) if "uri" in buffer else chunk
        if len(content) < buffer["byteLength"]:
            raise ValueError(
                _(
                    "{count:,} of {declared:,} bytes of data are there",
                    count=len(content),
                    declared=buffer["byteLength"],
                )
            )
        gltf.buffer += bytes(-len(gltf.buffer) % 4)
        starts.append(len(gltf.buffer))
        gltf.buffer += content
    for view in gltf.tree.get("bufferViews", []):
        view.update(byteOffset=view.get("byteOffset", 0) + starts[view["buffer"]], buffer=0)
    for image in images:
        if "uri" in image:
            picture = _linked_bytes(image.pop("uri"), path)
            image["bufferView"] = gltf.add_view(picture)
            image.setdefault("mimeType", "image/png" if picture.startswith(b"\x89PNG") else "image/jpeg")
    _place_instances(gltf, path)
    return gltf


def _place_instances(gltf: Gltf, path: Path) -> None:
    """Give each instance of a mesh a node of its own."""
    nodes = [node for node in gltf.tree.get("nodes", []) if _INSTANCING in node.get("extensions", {})]
    listed = [node["extensions"].pop(_INSTANCING)["attributes"] for node in nodes]
    counts = [max(gltf.tree["accessors"][index]["count"] for index in each.values()) for each in listed]
    require_at_most(path, sum(counts), MOST_INSTANCES, _("instances"))
    for node, attributes, count in zip(nodes, listed, counts, strict=True):
        names = attributes.keys() & {"TRANSLATION", "ROTATION", "SCALE"}
        moves, mesh = {name.lower(): gltf.read(attributes[name]).tolist() for name in sorted(names)}, node.pop("mesh")
        for at in range(count):
            instance = {"mesh": mesh} | {name: values[at] for name, values in moves.items()}
            node.setdefault("children", []).append(gltf.append("nodes", instance))
    for key in gltf.tree.keys() & {"extensionsUsed", "extensionsRequired"}:
        if others := [name for name in gltf.tree.pop(key) if name != _INSTANCING]:
            gltf.tree[key] = others


def _linked_bytes(uri: str, path: Path) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    return _linked_file(uri, path).read_bytes()


def _linked_file(uri: str, path: Path) -> Path:
    linked = (path.parent / unquote(uri).replace("\\", "/")).resolve()
    # What is read here is copied into the files we write, so a stranger's model must not reach outside its folder.
    if not linked.is_relative_to(path.parent.resolve()) or not linked.is_file():
        raise InputError(
            _(
                "{path} needs {name}, which is not in its folder. Put it there, or export a .glb.",
                path=path,
                name=unquote(uri),
            )
        )
    return linked
