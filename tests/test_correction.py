import numpy as np
import pytest

from tcc_keras.reading.correction import correct
from tcc_keras.reading.language import Language
from tcc_keras.reading.recognition import Candidates

LANGUAGE = Language()


def corrected(candidates, language=LANGUAGE, spaces=()):
    return correct(candidates, np.isin(np.arange(len(candidates.codes)), spaces), language, None)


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
        (["N", "G", "Ư", ("ỎỜ", 0.7), "I"], "NGƯỜI"),
        (["O", ("FP", 0.7), "E", "N"], "OPEN"),
        (["O", ("FP", 0.999), "E", "N"], "OFEN"),
        (["H", "O", "T", ("ÉE", 0.9), "L"], "HOTEL"),
        (["(", "0", "2", ("1)", 0.9), "8"], "(02)8"),
        (["0", "2", ("1)", 0.9), "8"], "0218"),
        (["2", ("=-", 0.8), "5"], "2-5"),
        (["(", "0", "2", (")1", 0.55), "8"], "(02)8"),
        (["$", "5", (".,", 0.8), "0", "8", "1"], "$5,081"),
        (["$", "5", (".,", 0.8), "5", "0"], "$5.50"),
        (["2", ("4A", 0.7), "H"], "24H"),
    ],
)
def test_context_settles_only_doubt(glyphs, text):
    assert corrected(lattice(*glyphs)).text == text


def test_a_lexicon_wins_doubtful_glyphs_and_does_not_leak():
    doubtful = lattice(("曉饒", 0.8), "鑫")
    assert corrected(doubtful, LANGUAGE.preferring(["饒鑫"])).text == "饒鑫"
    assert corrected(doubtful).text == "曉鑫"


@pytest.mark.parametrize(
    ("row", "reverse"),
    [("行銀灣臺", True), ("臺灣銀行", False), ("鑫饒", False), ("館麵鑫饒", True)],
)
def test_a_row_is_reversed_only_on_evidence(row, reverse):
    assert corrected(lattice(*row)).reverse == reverse


def test_a_lexicon_outweighs_the_word_lists():
    doubtful = lattice("O", ("FP", 0.7), "E", "N")
    assert corrected(doubtful, LANGUAGE.preferring(["OFEN"])).text == "OFEN"


def test_a_clear_syllable_vouches_for_the_marks_of_its_neighbour():
    doubtful = ["C", ("ÁA", 0.5), "T"]
    assert corrected(lattice(*doubtful)).text == "CAT"
    assert corrected(lattice(*"BIỂN", *doubtful), spaces=[4]).text == "BIỂNCÁT"
