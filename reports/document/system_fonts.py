"""Finding installed fonts that have some letters, on Linux, macOS and Windows."""

import os
import struct
import sys
from collections.abc import Iterator, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import uharfbuzz
from fontTools.pens.recordingPen import RecordingPen

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_OS2 = struct.Struct(">4xHHH52xH")
"""Of OpenType's table OS/2: the weight, the width, the rights of embedding and the style."""
_REGULAR, _ITALIC = (400, 5, 0, 0), 0x1
_RIGHTS, _RESTRICTED, _ONLY_WHOLE_OR_BITMAPS = 0xE, 0x2, 0x300
_SANS = ("sans", "gothic", "malgun", "arial", "segoe", "tahoma", "leelawadee", "nirmala", "thonburi", "hei")
"""Parts of the names of fonts without serifs, as ours are."""
_KOREAN = ("malgun", "applesdgothic", "cjkkr", "sanskr", "nanum")
"""The same of Korean fonts. Chinese and Japanese ones draw some Hanja differently."""


@dataclass(frozen=True)
class Font:
    """One face of a font file."""

    shaper: Any
    """HarfBuzz's font."""
    letters: Set[str]
    """Those that it can draw, of the letters that were asked for."""


def font_folders() -> list[Path]:
    """Return where this system and its user keep fonts."""
    if sys.platform == "win32":
        windows = Path(os.environ.get("WINDIR", "C:/Windows"))
        return [windows / "Fonts", platformdirs.user_data_path() / "Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), Path.home() / "Library/Fonts"]
    shared = (*platformdirs.site_data_dir(multipath=True).split(os.pathsep), "/usr/share", platformdirs.user_data_dir())
    return [*dict.fromkeys(Path(each, "fonts") for each in shared), Path.home() / ".fonts"]


def installed_fonts(letters: Set[str]) -> list[Font]:
    """Return the fonts that have any of the letters and may be embedded, those most like the report's own first."""
    files = sorted(path for folder in font_folders() for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)
    return sorted((font for path in files for font in fonts_in(path, letters)), key=_unlikeness)


def fonts_in(path: Path, letters: Set[str]) -> Iterator[Font]:
    """Yield the faces of a file that have any of the letters and may be embedded. A damaged file has none."""
    try:
        content = uharfbuzz.Blob.from_file_path(path)
    except uharfbuzz.HarfBuzzError:
        return
    for index in range(uharfbuzz.Face(content).count):
        shaper = uharfbuzz.Font(face := uharfbuzz.Face(content, index))
        drawn = {letter for letter in letters if _has_outline(shaper, letter)}
        # The Last Resort font of macOS has a placeholder for every letter.
        if drawn and _may_be_embedded(face) and "lastresort" not in _name(face):
            yield Font(shaper, drawn)


def _has_outline(shaper: Any, letter: str) -> bool:
    """Fonts of coloured emoji have pictures instead."""
    if not (glyph := shaper.get_nominal_glyph(ord(letter))):
        return False
    shaper.draw_glyph_with_pen(glyph, pen := RecordingPen())
    return bool(pen.value)


def _may_be_embedded(face: Any) -> bool:
    rights = _properties(face)[2]
    return rights & _RIGHTS != _RESTRICTED and not rights & _ONLY_WHOLE_OR_BITMAPS


def _unlikeness(font: Font) -> tuple[int, ...]:
    (weight, width, _rights, style), name = _properties(font.shaper.face), _name(font.shaper.face)
    named = (not any(word in name for word in words) for words in (_SANS, _KOREAN))
    return style & _ITALIC, abs(weight - _REGULAR[0]), abs(width - _REGULAR[1]), "mono" in name, *named


def _properties(face: Any) -> tuple[int, ...]:
    table = face.reference_table("OS/2").data
    return _OS2.unpack_from(table) if len(table) >= _OS2.size else _REGULAR


def _name(face: Any) -> str:
    return str(face.get_name(uharfbuzz.OTNameIdPredefined.POSTSCRIPT_NAME)).lower()
