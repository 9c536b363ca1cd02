"""A font for one PDF, made of the letters that it borrows from other fonts.

ReportLab embeds only TrueType outlines, and sets one glyph for each character. Most fonts for Hanja on Linux and macOS
have PostScript outlines, and scripts such as Khmer, Devanagari and Arabic join and reorder their letters. So HarfBuzz
shapes the text, and each cluster that it gives becomes one TrueType glyph, under a private code.
"""

import hashlib
import io
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import uharfbuzz
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.unicodedata import script
from reportlab.pdfbase import pdfmetrics, ttfonts

from ...core.errors import UnavailableError
from ...core.language import _
from .scripts import inked, is_right_to_left, letters_with_marks
from .system_fonts import Font, fonts_in, installed_fonts

_EM, _CURVE_ERROR = 2048, 1.0
"""In the font's units."""
_FIRST_CODE = 0xF0000
"""Of Unicode's Supplementary Private Use Area."""
_ENTRIES_IN_A_BLOCK = 100
"""The most that a ToUnicode map may have."""


@dataclass(frozen=True)
class _Cluster:
    """The least piece of text whose glyphs belong to it alone."""

    text: str
    shaper: Any
    glyphs: tuple[tuple[int, int, int], ...]
    """Each glyph's number, with its place to the right and upwards, in its own font's units."""
    advance: int


def borrowed_runs(word_of: Mapping[str, str], shipped: Sequence[Path]) -> dict[str, tuple[str, str]]:
    """Make a font for some pieces of words, and register it with ReportLab.

    Args:
        word_of: Each piece, with the word that an error names it by.
        shipped: Font files that are tried before the system's.

    Returns:
        For each piece, the font's name and the characters that print the piece in it, from left to right.
    """
    letters = set(inked("".join(piece + unicodedata.normalize("NFKC", piece) for piece in word_of)))
    fonts = [font for path in shipped for font in fonts_in(path, letters)] + installed_fonts(letters)
    shaped = {piece: _shaped(piece, word, fonts) for piece, word in word_of.items()}
    clusters = dict.fromkeys(cluster for each in shaped.values() for cluster in each)
    codes = {cluster: code for code, cluster in enumerate(clusters, _FIRST_CODE)}
    name = _registered(codes)
    return {piece: (name, "".join(chr(codes[cluster]) for cluster in each)) for piece, each in shaped.items()}


def _shaped(text: str, word: str, fonts: Sequence[Font]) -> list[_Cluster]:
    """Take each script's letters from one font. If no font has them all, divide them further."""
    letters, needed = letters_with_marks(text), set(inked(text))
    parts = ["".join(same) for _kind, same in groupby(letters, lambda each: (script(each[0]), each.isdigit()))]
    if len(parts) == 1:
        if font := next((font for font in fonts if font.letters >= needed), None):
            return [*_clusters(text, font.shaper)]
        parts = letters if len(letters) > 1 else [*inked(text)]
    if parts == [text]:
        # A sign such as ㈜ or ㎏ is spelled out.
        parts = [unicodedata.normalize("NFKC", text)]
    if parts == [text]:
        problem = _(
            "The word {word!r} cannot be printed, as no font on this computer has its letter U+{code:04X}. "
            "Install a font for it, such as a Noto font, or write .docx or .html."
        )
        raise UnavailableError(problem(word=word, code=ord(text)))
    return [cluster for part in parts[:: -1 if is_right_to_left(text) else 1] for cluster in _shaped(part, word, fonts)]


def _registered(codes: Mapping[_Cluster, int]) -> str:
    drawn = {f"c{code}": _glyph(cluster) for cluster, code in codes.items()}
    texts = {code: cluster.text for cluster, code in codes.items()}
    # ReportLab keeps the first font of each name for the whole process, so the name stands for the content.
    content = [(glyph.compile(None), advance) for glyph, advance in drawn.values()], texts
    name = "Borrowed" + hashlib.sha256(repr(content).encode()).hexdigest()[:12]
    drawn = {".notdef": (TTGlyphPen(None).glyph(), 0), "space": (TTGlyphPen(None).glyph(), _EM // 4)} | drawn
    builder = FontBuilder(_EM)
    builder.setupGlyphOrder([*drawn])
    builder.setupCharacterMap({ord(" "): "space"} | {code: f"c{code}" for code in texts})
    builder.setupGlyf({key: glyph for key, (glyph, _advance) in drawn.items()})
    builder.setupHorizontalMetrics({key: (advance, glyph.xMin) for key, (glyph, advance) in drawn.items()})
    builder.setupHorizontalHeader(ascent=_EM, descent=-_EM // 4)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    builder.setupOS2(fsType=0, sTypoAscender=_EM * 4 // 5, sTypoDescender=-_EM // 5, sCapHeight=_EM * 7 // 10)
    builder.setupPost(keepGlyphNames=False)
    builder.save(file := io.BytesIO())
    pdfmetrics.registerFont(_SearchableFont(name, file.getvalue(), texts))
    return name


def _clusters(text: str, shaper: Any) -> Iterator[_Cluster]:
    buffer = uharfbuzz.Buffer()
    buffer.add_codepoints([*map(ord, text)])
    buffer.direction = "rtl" if is_right_to_left(text) else "ltr"
    buffer.guess_segment_properties()
    uharfbuzz.shape(shaper, buffer)
    starts = sorted({glyph.cluster for glyph in buffer.glyph_infos})
    ends = dict(zip(starts, [*starts[1:], len(text)], strict=True))
    placed = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
    for start, members in groupby(placed, lambda pair: pair[0].cluster):
        glyphs, advance = [], 0
        for glyph, place in members:
            if glyph.codepoint:
                glyphs.append((glyph.codepoint, advance + place.x_offset, place.y_offset))
            advance += place.x_advance
        # A viewer turns right-to-left text round letter by letter when it is copied.
        letters = text[start : ends[start]][:: -1 if buffer.direction == "rtl" else 1]
        yield _Cluster(letters, shaper, tuple(glyphs), advance)


def _glyph(cluster: _Cluster) -> tuple[Any, int]:
    """Return a TrueType glyph and its advance."""
    outline, scale = TTGlyphPen(None), _EM / cluster.shaper.face.upem
    for number, right, up in cluster.glyphs:
        pen = TransformPen(Cu2QuPen(outline, _CURVE_ERROR), (scale, 0, 0, scale, scale * right, scale * up))
        cluster.shaper.draw_glyph_with_pen(number, pen)
    return outline.glyph(), max(round(scale * cluster.advance), 0)


class _SearchableFont(ttfonts.TTFont):  # type: ignore[misc]
    """Searching and copying find each cluster's own text, and not its private code."""

    def __init__(self, name: str, content: bytes, texts: dict[int, str]) -> None:
        super().__init__(name, io.BytesIO(content), asciiReadable=False)
        self._texts = texts

    def addObjects(self, doc: Any) -> None:
        subsets = {self.getSubsetInternalName(at, doc)[1:]: codes for at, codes in enumerate(self.state[doc].subsets)}
        super().addObjects(doc)
        for name, codes in subsets.items():
            stream = doc.idToObject[doc.idToObject[name].ToUnicode.name]
            stream.content = _to_unicode([self._texts.get(code, " ") for code in codes])


def _to_unicode(texts: Sequence[str]) -> str:
    """Return the map from a font's bytes to their texts (ISO 32000-1, 9.10.3)."""
    entries = [f"<{at:02X}> <{text.encode('utf-16-be').hex()}>" for at, text in enumerate(texts)]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange <00> <FF> endcodespacerange",
    ]
    for first in range(0, len(entries), _ENTRIES_IN_A_BLOCK):
        block = entries[first : first + _ENTRIES_IN_A_BLOCK]
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end"])
