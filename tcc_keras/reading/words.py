"""Favouring English words and Vietnamese syllables where the picture leaves doubt."""

import re
import string
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tcc_keras.characters import ASSETS, VIETNAMESE
from tcc_keras.reading.language import code_points
from tcc_keras.textfiles import read_text

ENGLISH, SYLLABLES = ASSETS / "words_english.tsv", ASSETS / "words_vietnamese.tsv"
WEIGHT = 0.8
"""Of the lists against the picture."""
COUNT_POWER = 0.6
UNLISTED = (-2.0, -3.0)
"""The log probability of a name or a code that is in no list: to begin, and for each glyph."""
STRAY_MARK = -4.0
"""For each tone mark outside a syllable. Most are dirt."""
VIETNAMESE_LINE = -1.5
MOST_TRUST = 0.98

# Small letters and digits are numbered from 1, capitals as their small letters, and the rest 0.
_GLYPHS = string.digits + string.ascii_lowercase + VIETNAMESE[: len(VIETNAMESE) // 2]
_NUMBERS = np.zeros(max(map(ord, _GLYPHS)) + 2, np.intp)
_NUMBERS[code_points(_GLYPHS)] = _NUMBERS[code_points(_GLYPHS.upper())] = range(1, len(_GLYPHS) + 1)
_STRAY = np.array([-np.inf] + [0 if glyph.isascii() else STRAY_MARK for glyph in _GLYPHS])
_STRAY[_NUMBERS[ord("é")]] /= 3  # it is at home in café and other French names


@dataclass(frozen=True)
class _Guess:
    """The best spelling of one kind, its log probability, and that of all of its kind."""

    letters: np.ndarray
    score: float
    total: float


def favour_words(
    codes: np.ndarray, odds: np.ndarray, new_word: np.ndarray
) -> tuple[np.ndarray, float]:
    """Move each word's odds to its likeliest spelling. Also return the log lift of the lists."""
    numbers = _NUMBERS.take(codes, mode="clip")
    words = _words(numbers[:, 0], new_word)
    if not words:
        return odds, 0.0
    seen = np.full((len(odds), len(_STRAY)), 1e-9)
    np.add.at(seen, (np.arange(len(odds))[:, None], numbers), odds)
    guesses = [_guesses(np.log(seen[word])) for word in words]
    scores = np.array([[guess.score for guess in three] for three in guesses])
    # A line is Vietnamese or it is not, so one clear syllable vouches for the others' marks.
    if scores.max(axis=1).sum() + VIETNAMESE_LINE < scores[:, :2].max(axis=1).sum():
        scores = scores[:, :2]
    odds = odds * np.exp(np.where(numbers, _STRAY[numbers], 0))
    odds /= odds.sum(axis=1, keepdims=True)
    for word, three, row in zip(words, guesses, scores, strict=True):
        best = three[row.argmax()]
        spelled = odds[word] * (numbers[word] == best.letters[:, None])
        if row.argmax() and spelled.any(axis=1).all():
            total = np.logaddexp.reduce([guess.total for guess in three[: len(row)]])
            trust = min(np.exp((best.score - total) / 2), MOST_TRUST)
            odds[word] += trust * (spelled / spelled.sum(axis=1, keepdims=True) - odds[word])
    return odds, float((scores.max(axis=1) - scores[:, 0]).sum())


def _words(numbers: np.ndarray, new_word: np.ndarray) -> list[slice]:
    """Find the runs of letters and digits that hold a letter."""
    kinds = "".join(
        "." if not number else "S" if starts else "c"
        for number, starts in zip(numbers.tolist(), new_word.tolist(), strict=True)
    )
    spans = [slice(*match.span()) for match in re.finditer("[Sc]c*", kinds)]
    return [span for span in spans if numbers[span].max() > len(string.digits)]


def _guesses(logs: np.ndarray) -> list[_Guess]:
    """Return the best spelling that is in no list, in the English list and in the Vietnamese."""
    length, free = len(logs), logs + _STRAY
    prior = WEIGHT * (UNLISTED[0] + UNLISTED[1] * length)
    total = np.log(np.exp(free).sum(axis=1)).sum()
    guesses = [_Guess(free.argmax(axis=1), free.max(axis=1).sum() + prior, total + prior)]
    for path in (ENGLISH, SYLLABLES):
        if length not in _by_length(path):
            guesses.append(_Guess(guesses[0].letters, -np.inf, -np.inf))
            continue
        words, priors = _by_length(path)[length]
        scores = logs[np.arange(length), words].sum(axis=1) + WEIGHT * priors
        guesses.append(_Guess(words[scores.argmax()], scores.max(), np.log(np.exp(scores).sum())))
    return guesses


@cache
def _by_length(path: Path) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """Return the (words, length) letter numbers and the log probabilities for each length."""
    fields = read_text(path).split()
    words, counts = np.array(fields[::2]), np.array(fields[1::2], np.float32) ** COUNT_POWER
    letters = _NUMBERS[words.view(np.int32).reshape(len(words), -1)]
    lengths, priors = (letters > 0).sum(axis=1), np.log(counts / counts.sum())
    return {
        length: (letters[lengths == length, :length], priors[lengths == length])
        for length in set(lengths.tolist())
    }
