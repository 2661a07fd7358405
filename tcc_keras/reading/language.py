"""A language model of signs: how common each character is, and which follow which."""

import copy
import unicodedata
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np

from tcc_keras.characters import ASSETS, load_classes

PATH = ASSETS / "language.npz"
LEXICON_LIFT = 6.0
ADDED_COUNT = 10
"""In a million: how common a character is taken to be if a user added it."""
_SMOOTHING = 3.0


def is_held_out(name: str) -> bool:
    """One restaurant in ten is left out of the model, to measure it on unseen names."""
    return zlib.crc32(name.encode()) % 10 == 0


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.int64) << 21 | second


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.int32)


def log_frequencies(characters: str) -> np.ndarray:
    counts = _sign_counts()
    return np.log(
        np.array([counts.get(c, ADDED_COUNT) + _SMOOTHING for c in characters], np.float32) / 1e6
    )


@cache
def _sign_counts() -> dict[str, int]:
    return load_classes("signs")


class Language:
    """Holds each pair's lift: the log of how much likelier the first makes the second."""

    def __init__(self) -> None:
        with np.load(PATH) as stored:
            self._keys = pair_keys(stored["first"], stored["second"])
            self._lifts, self._unseen = stored["lifts"], stored["unseen"]
            self._closing = stored["closing"]
        self._lexicon = np.zeros(0, np.int64)

    def preferring(self, lexicon: Iterable[str]) -> "Language":
        names = [unicodedata.normalize("NFKC", name).replace(" ", "") for name in lexicon]
        pairs = code_points("".join(a + b for name in names for a, b in pairwise(name)))
        other = copy.copy(self)
        other._lexicon = np.sort(np.append(self._lexicon, pair_keys(pairs[::2], pairs[1::2])))
        return other

    def runs_onwards(self, text: str) -> float:
        """Return the log odds that a line runs as given, by its two ends: 店 closes, 老 opens."""
        first, last = self._closing.take(code_points(text[0] + text[-1]), mode="clip")
        return float(last - first)

    def lifts(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Take code points that broadcast."""
        keys = pair_keys(first, second)
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        unseen = self._unseen.take(first, mode="clip")
        lifts = np.where(self._keys[at] == keys, self._lifts[at], unseen).astype(np.float32)
        if len(self._lexicon):
            at = np.searchsorted(self._lexicon, keys).clip(max=len(self._lexicon) - 1)
            lifts = np.where(self._lexicon[at] == keys, np.maximum(lifts, 0) + LEXICON_LIFT, lifts)
        return lifts
