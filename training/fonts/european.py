"""Cut Noto Sans down to the letters that the PDF needs beside Nanum Gothic's: Latin, Vietnamese, Greek and Cyrillic.

python -m training.fonts.european NotoSans-Regular.ttf --out reports/data/NotoSans-European.ttf

The shipped file is from version 2.004, in Debian's fonts-noto-core 20201225-1. The same font gives the same bytes.
"""

import argparse
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

BLOCKS = {
    "Latin, phonetic letters, combining marks, Greek and Cyrillic": "20-52F",
    "Latin Extended Additional, with Vietnamese, and Greek Extended": "1E00-1FFF",
    "Punctuation, super- and subscripts, currencies, letterlike symbols, fractions and operators": "2000-22FF",
    "Latin Extended-C and -D": "2C60-2C7F,A720-A7FF",
    "Latin ligatures, which come with text copied from a PDF": "FB00-FB06",
    "The replacement character": "FFFD",
}
ALIKE = {"−": "‒", "∕": "/", "∙": "·"}
"""Operators that the font lacks, each with the letter whose glyph serves."""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("font", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    font = TTFont(options.font, recalcTimestamp=False)
    for table in font["cmap"].tables:
        table.cmap |= {ord(lacking): table.cmap[ord(letter)] for lacking, letter in ALIKE.items()}
    # The layout features that are kept put combining marks in their places. The names include the licence.
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=["ccmp", "mark", "mkmk"], name_IDs=["*"]))
    cutter.populate(unicodes=subset.parse_unicodes(",".join(BLOCKS.values())))
    cutter.subset(font)
    font.save(options.out)
