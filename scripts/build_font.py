"""Rebuild the bundled font: python scripts/build_font.py NotoSansCJK-Bold.ttc"""

import sys

from fontTools import subset
from fontTools.ttLib import TTFont

from tcc_keras.characters import BUNDLED_FONT, load_classes, with_alphabet

TRADITIONAL_FACE = 3

if __name__ == "__main__":
    font = TTFont(sys.argv[1], fontNumber=TRADITIONAL_FACE)
    options = subset.Options(layout_features=[], hinting=False, desubroutinize=True, name_IDs=["*"])
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=with_alphabet(load_classes("signs") | load_classes("paper")) + " _")
    subsetter.subset(font)
    font.flavor = "woff2"
    font.save(BUNDLED_FONT)
