"""Choosing among each glyph's candidates by their neighbours, and the direction of a row."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.reading.language import Language
from tcc_keras.reading.punctuation import weigh_marks
from tcc_keras.reading.recognition import Candidates
from tcc_keras.reading.words import favour_words

LANGUAGE_WEIGHT = 0.8
CLEAR = 0.995
"""A glyph this likely from the picture alone is never overwritten."""
REVERSAL_MARGIN = 2.5
ENDS_WEIGHT = 0.7

SQUARE, DIGIT, UPPER, LOWER, MARK = range(5)
# The lift from each kind of glyph (row) to the next. It settles 一 and -, 口 and 0, O and 0.
_KIND_LIFTS = np.array(
    [
        [0.0, -1.0, -2.0, -3.0, -1.0],
        [-1.0, 0.5, -1.5, -2.0, 0.0],
        [-2.0, -1.5, 0.5, 0.0, -0.5],
        [-3.0, -2.0, -2.0, 0.5, -0.5],
        [-1.0, 0.0, -0.5, -0.5, -1.0],
    ]
)


@dataclass(frozen=True)
class Choice:
    """In the order of the glyphs on the sign."""

    text: str
    confidences: np.ndarray
    fluency: float = 0.0
    """The log of how much likelier the language model makes the line."""
    reverse: bool = False


def uncorrected(candidates: Candidates) -> Choice:
    return Choice("".join(map(chr, candidates.codes[:, 0])), candidates.probabilities[:, 0])


def correct(
    candidates: Candidates, new_word: np.ndarray, language: Language, reverse: bool | None
) -> Choice:
    """With `reverse` None, read from the right only on strong evidence."""
    odds, word_lift = favour_words(candidates.codes, _visual_odds(candidates), new_word)
    kinds = np.array([_kind(code) for code in candidates.codes.ravel().tolist()]).reshape(
        odds.shape
    )
    if reverse is None and (len(odds) < 2 or (kinds[:, 0] != SQUARE).any()):
        reverse = False
    best = _decode(candidates, odds, kinds, language, bool(reverse))
    if reverse is None:
        backwards = _decode(candidates, odds, kinds, language, True)
        ends = ENDS_WEIGHT * language.runs_onwards(best.text)
        if backwards.fluency - best.fluency - ends > REVERSAL_MARGIN:
            best = backwards
    return replace(best, fluency=best.fluency + word_lift)


def _visual_odds(candidates: Candidates) -> np.ndarray:
    odds = candidates.probabilities.astype(np.float64)
    odds[odds[:, 0] > CLEAR, 1:] = 0
    weigh_marks(candidates.codes, odds)
    odds[:, 0] += 1e-12
    return odds / odds.sum(axis=1, keepdims=True)


def _decode(
    candidates: Candidates, odds: np.ndarray, kinds: np.ndarray, language: Language, reverse: bool
) -> Choice:
    """Run the forward-backward algorithm, and take the likeliest candidate at each place."""
    first, second = (slice(1, None), slice(-1)) if reverse else (slice(-1), slice(1, None))
    codes = candidates.codes
    lifts = LANGUAGE_WEIGHT * language.lifts(codes[first, :, None], codes[second, None])
    steps = np.exp(lifts + _KIND_LIFTS[kinds[first, :, None], kinds[second, None]])
    if reverse:
        steps = steps.swapaxes(1, 2)
    forward, backward, fluency = odds.copy(), np.ones_like(odds), 0.0
    for i, step in enumerate(steps):
        forward[i + 1] *= forward[i] @ step
        total = forward[i + 1].sum()
        forward[i + 1] /= total
        fluency += np.log(total)
    for i in range(len(steps) - 1, -1, -1):
        backward[i] = steps[i] @ (backward[i + 1] * odds[i + 1])
        backward[i] /= backward[i].sum()
    posterior = forward * backward
    best, listed = posterior.argmax(axis=1), candidates.probabilities.sum(axis=1)
    text = "".join(map(chr, codes[np.arange(len(best)), best]))
    return Choice(text, listed * posterior.max(axis=1) / posterior.sum(axis=1), fluency, reverse)


@cache
def _kind(code: int) -> int:
    character = chr(code)
    tests = is_square(character), character.isdigit(), character.isupper(), character.islower()
    return tests.index(True) if any(tests) else MARK
