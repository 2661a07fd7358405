import numpy as np
import pytest

from tcc_keras.reading.correction import correct
from tcc_keras.reading.language import Language
from tcc_keras.reading.recognition import Candidates

LANGUAGE = Language()


def lattice(*glyphs):
    """Each glyph is a sure character, or two characters and the first one's probability."""
    glyphs = [(glyph + "囧", 1.0) if isinstance(glyph, str) else glyph for glyph in glyphs]
    codes = np.array([[ord(c) for c in pair] for pair, _ in glyphs])
    return Candidates(codes, np.array([[p, 1 - p] for _, p in glyphs]), np.zeros(len(glyphs)))


@pytest.mark.parametrize(
    ("glyphs", "text"),
    [
        (["牛", ("內肉", 0.7), "麵"], "牛肉麵"),
        (["牛", ("內肉", 0.999), "麵"], "牛內麵"),
        (["2", ("一-", 0.7), "5"], "2-5"),
        (["第", ("-一", 0.7), "名"], "第一名"),
        (["1", ("口0", 0.7), "8"], "108"),
        (["H", ("0O", 0.7), "T"], "HOT"),
        (["T", ("ẸE", 0.7), "A"], "TEA"),
        (["P", "H", "Ở"], "PHỞ"),
    ],
)
def test_context_settles_only_doubt(glyphs, text):
    assert correct(lattice(*glyphs), LANGUAGE, None).text == text


def test_a_lexicon_wins_doubtful_glyphs_and_does_not_leak():
    doubtful = lattice(("曉饒", 0.8), "鑫")
    assert correct(doubtful, LANGUAGE.preferring(["饒鑫"]), None).text == "饒鑫"
    assert correct(doubtful, LANGUAGE, None).text == "曉鑫"


@pytest.mark.parametrize(
    ("row", "reverse"), [("行銀灣臺", True), ("臺灣銀行", False), ("鑫饒", False)]
)
def test_a_row_is_reversed_only_on_evidence(row, reverse):
    assert correct(lattice(*row), LANGUAGE, None).reverse == reverse
