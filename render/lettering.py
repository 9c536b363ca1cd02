"""Text in pictures, in a font that has all 11,172 Hangul syllables."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..core.arrays import Bytes

HANGUL_FONT = Path(__file__).parent / "data" / "NanumGothic-Regular.ttf"


@lru_cache(maxsize=64)
def text_picture(text: str, pixels: int) -> Bytes:
    """Return (rows, columns, 3) white lines of ``pixels`` high text on a dark ground."""
    font = ImageFont.truetype(str(HANGUL_FONT), pixels)
    lines, pitch, margin = text.split("\n"), round(1.4 * pixels), pixels // 2
    size = round(max(map(font.getlength, lines))) + 2 * margin, len(lines) * pitch + margin
    picture = Image.new("RGB", size, (28, 31, 36))
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((margin, margin + row * pitch), line, "white", font)
    return np.asarray(picture)
