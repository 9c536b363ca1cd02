"""A character's materials as one colour for each vertex, which is all that our window draws."""

import cv2
import numpy as np

from ..core.arrays import Bytes, Floats
from .character import Character

_PLAIN = 0.6
_GAMMA = 2.2


def vertex_colours(character: Character) -> Floats:
    """Return (vertices, 3) sRGB from 0 to 1: base colour, times its texture, times the vertex's own colour."""
    gltf = character.gltf
    linear = np.empty((len(character.vertices), 3), np.float32)
    images: dict[int, Bytes | None] = {}
    for part in character.parts:
        attributes, material = part.primitive["attributes"], part.primitive.get("material")
        base = {} if material is None else gltf.tree["materials"][material].get("pbrMetallicRoughness", {})
        is_painted = "COLOR_0" in attributes or "baseColorTexture" in base
        linear[part.span] = base.get("baseColorFactor", [1.0 if is_painted else _PLAIN] * 3)[:3]
        if "COLOR_0" in attributes:
            linear[part.span] *= gltf.read(attributes["COLOR_0"])[:, :3]
        texture = base.get("baseColorTexture", {})
        source = gltf.tree["textures"][texture["index"]].get("source") if texture else None
        if source is None or (places := attributes.get(f"TEXCOORD_{texture.get('texCoord', 0)}")) is None:
            continue
        if source not in images:
            data = np.frombuffer(gltf.view_bytes(gltf.tree["images"][source]["bufferView"]), np.uint8)
            images[source] = cv2.imdecode(data, cv2.IMREAD_COLOR)  # type: ignore[assignment]
        if (image := images[source]) is not None:
            columns, rows = (np.nan_to_num(gltf.read(places)) % 1 * (np.array(image.shape[1::-1]) - 1e-3)).astype(int).T
            linear[part.span] *= (image[rows, columns, ::-1] / 255) ** _GAMMA
    return np.asarray(linear.clip(0, 1) ** (1 / _GAMMA))
