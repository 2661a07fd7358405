"""The class lists, and which script a character belongs to."""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import editdistance

from tcc_keras.errors import InputError
from tcc_keras.textfiles import read_lines

ASSETS = Path(__file__).parent / "assets"
BUNDLED_FONT = ASSETS / "fonts" / "NotoSansCJKtc-Bold-subset.woff2"
CLASS_LISTS = ("signs", "paper")

_TONES = ("", "\u0300", "\u0301", "\u0303", "\u0309", "\u0323")
_VOWELS = [unicodedata.normalize("NFC", v + tone) for v in "aăâeêioôơuưy" for tone in _TONES]
_LOWER_VIETNAMESE = "".join(vowel for vowel in _VOWELS if not vowel.isascii()) + "đ"
VIETNAMESE = _LOWER_VIETNAMESE + _LOWER_VIETNAMESE.upper()
PUNCTUATION = "-.,:/()&'!?+$%#@~*=·、"
ALPHABET = string.digits + string.ascii_letters + PUNCTUATION + VIETNAMESE
"""What the refiner spells itself. Square characters go to the recogniser."""


def with_alphabet(classes: Iterable[str]) -> str:
    """Return the classes, in order, and then the rest of the alphabet."""
    return "".join(dict.fromkeys([*classes, *ALPHABET]))


def is_han(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")


@cache
def is_square(character: str) -> bool:
    """Tell Han characters, kana and Zhuyin, which fill a square, from proportional glyphs."""
    return unicodedata.east_asian_width(character) == "W" and character.isalnum()


def load_classes(name: str) -> dict[str, int]:
    """Return the characters of a built-in list or a file, each with its relative frequency."""
    path = ASSETS / f"classes_{name}.tsv" if name in CLASS_LISTS else Path(name)
    rows = [line.split() for line in read_lines(path)]
    for row in rows:
        if len(row[0]) != 1 or not all(map(str.isdecimal, row[1:])):
            raise InputError(f"{path}: a line holds one character and perhaps a count, not {row}")
    return {row[0]: int(row[1]) if row[1:] else 1 for row in rows}


def similarity(a: str, b: str) -> float:
    """Return 1 less the edit distance in shares of the longer text."""
    return 1 - editdistance.eval(a, b) / max(len(a), len(b), 1)
