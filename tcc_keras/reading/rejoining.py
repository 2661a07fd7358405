"""A second look at doubtful glyphs that may be the parts of one character, as 15 is of 巧."""

import math
from dataclasses import replace

import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.geometry import ACROSS, ALONG, CENTRE, Pyramid, lengths
from tcc_keras.reading.recognition import Candidates, Read, Recogniser
from tcc_keras.reading.refinement import Run, square_symbols

MOST_PARTS = 4
DOUBTFUL = 0.8
SURE_AMONG_SQUARES, SURE_AMONG_LETTERS = 0.4, 0.9
WIDTHS = (0.7, 1.35)
"""Of a whole character, in widths of the line's others."""


def rejoined(reads: list[Read], recogniser: Recogniser, photo: Pyramid) -> list[Read]:
    """Join neighbours that fill one square, where the recogniser is surer of the whole."""
    spans = [_doubtful_spans(*read) for read in reads]
    asked = [number for number, found in enumerate(spans) if len(found)]
    wholes = [_wholes(reads[number][0], spans[number]) for number in asked]
    reads = list(reads)
    for number, whole in zip(asked, recogniser.read_runs(photo, wholes), strict=True):
        reads[number] = _with_wholes(reads[number], whole, spans[number])
    return reads


def _sureness(run: Run, candidates: Candidates) -> np.ndarray:
    return candidates.probabilities[:, 0] * np.minimum(run.heat / 0.8, 1)


def _doubtful_spans(run: Run, candidates: Candidates) -> np.ndarray:
    """Return the (spans, 2) first and last glyphs of what could be one character."""
    sureness, halves = _sureness(run, candidates), lengths(run.frames[:, ALONG])
    if len(run) < 2 or sureness.prod() > DOUBTFUL:
        return np.zeros((0, 2), int)
    square = run.square
    if square.any():
        usual = np.average(halves[square], weights=(sureness * halves)[square] ** 2 + 1e-9)
    else:
        usual = lengths(run.frames[:, ACROSS]).mean()
    centres = np.append(0, lengths(np.diff(run.frames[:, CENTRE], axis=0)).cumsum())
    starts, ends, sure = (centres - halves).tolist(), (centres + halves).tolist(), sureness.tolist()
    spans = [
        (first, last)
        for first in range(len(run))
        for last in range(first + 1, min(first + MOST_PARTS, len(run)))
        if WIDTHS[0] < (ends[last] - starts[first]) / (2 * usual) < WIDTHS[1]
        and math.prod(sure[first : last + 1]) < DOUBTFUL
    ]
    return np.array(spans, int).reshape(-1, 2)


def _wholes(run: Run, spans: np.ndarray) -> Run:
    first, last = run.frames[spans.T]
    start, end = first[:, CENTRE] - first[:, ALONG], last[:, CENTRE] + last[:, ALONG]
    frames = np.stack([start + end, end - start, first[:, ACROSS] + last[:, ACROSS]], axis=1) / 2
    if run.square.any():  # letters and digits are shorter than the character that they came from
        frames[:, ACROSS] = (frames[:, ACROSS] + run.frames[run.square, ACROSS].mean(axis=0)) / 2
    symbols = square_symbols(len(spans), run.symbols.shape[1] - 1)
    heat = np.maximum(run.heat[spans].max(axis=1), 0.8)
    return replace(run[spans[:, 0]], frames=frames, symbols=symbols, heat=heat)


def _with_wholes(parts: Read, wholes: Read, spans: np.ndarray) -> Read:
    run, candidates = parts
    before, after = _sureness(*parts), _sureness(*wholes)
    least = SURE_AMONG_SQUARES if run.square.any() else SURE_AMONG_LETTERS
    chosen = np.arange(len(run))
    for number in np.argsort(-after):
        span = slice(spans[number, 0], spans[number, 1] + 1)
        is_whole = is_square(chr(wholes[1].codes[number, 0]))
        if (
            is_whole
            and after[number] > max(least, before[span].prod())
            and chosen[span].max() < len(run)
        ):
            chosen[span] = len(run) + number
    kept = chosen[np.diff(chosen, prepend=-1) != 0]
    return (run + wholes[0])[kept], (candidates + wholes[1])[kept]
