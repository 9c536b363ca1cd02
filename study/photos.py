"""The assessor's own photographs. The study keeps only their pixels: no place, time or camera."""

import hashlib
import io
import re
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageOps

from ..core.files import written_whole
from ..core.language import _
from .entries import Entry

PHOTOS = "photos"
"""Within a study."""
MOST_PHOTOS = 12
"""Of one unit task."""
_LONGEST_SIDE, _QUALITY = 1600, 88
_OURS = re.compile(rf"{PHOTOS}/[0-9a-f]{{16}}\.jpg")


def with_own_photos(task: Entry, folder: Path) -> Entry:
    """Copy a unit task's new photographs into the study, and return the task naming the copies."""
    if len(names := task.names("photos")) > MOST_PHOTOS:
        raise task.error(_("a unit task may have {most} photographs.", most=MOST_PHOTOS))
    own = [name if _OURS.fullmatch(name) else _kept(task, folder / name, folder) for name in names]
    return replace(task, cells={**task.cells, "photos": "; ".join(dict.fromkeys(own))}) if own != names else task


def _kept(task: Entry, path: Path, folder: Path) -> str:
    if not path.exists():
        raise task.error(_("{path} does not exist.", path=path))
    try:
        content = pixels_only(path, _LONGEST_SIDE)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise task.error(_("{path} cannot be read as a photograph. Save it as JPEG or PNG.", path=path)) from error
    name = f"{PHOTOS}/{hashlib.sha256(content).hexdigest()[:16]}.jpg"
    with written_whole(folder / name, overwrite=True) as scratch:
        scratch.write_bytes(content)
    return name


def pixels_only(path: Path, longest_side: int) -> bytes:
    """Return a picture as an upright JPEG file with no metadata, and no larger than a size."""
    with Image.open(path) as picture:
        picture.thumbnail((longest_side, longest_side))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    plain = Image.new("RGB", upright.size, "white")
    plain.paste(upright, mask=upright)
    plain.save(content := io.BytesIO(), "JPEG", quality=_QUALITY)
    return content.getvalue()
