"""A second look at narrow glyphs that may be the parts of one character, as 15 is of 巧."""

from dataclasses import replace

import numpy as np

from tcc_keras.geometry import ACROSS, ALONG, CENTRE, Pyramid, lengths, swap_axes
from tcc_keras.reading.recognition import MARGIN, Recogniser
from tcc_keras.reading.refinement import Run

SURE = 0.9


def rejoined(run: Run, recogniser: Recogniser, photo: Pyramid) -> Run:
    """Join two or three narrow glyphs that fill one square, if the recogniser is sure of it."""
    if run.square.all() or not run.square.any():
        return run
    usual = np.median(lengths(run.frames[run.square, ALONG]))
    edges = np.flatnonzero(np.diff(np.concatenate([[True], run.square, [True]])))
    frames, symbols, kept = run.frames.copy(), run.symbols.copy(), np.ones(len(run), bool)
    for start, end in edges.reshape(-1, 2):
        first, last = frames[start], frames[end - 1]
        left, right = first[CENTRE] - first[ALONG], last[CENTRE] + last[ALONG]
        whole = np.array([left + right, right - left, first[ACROSS] + last[ACROSS]]) / 2
        if not (2 <= end - start <= 3 and 0.7 < lengths(whole[ALONG]) / usual < 1.3):
            continue
        upright = swap_axes(whole) if run.proposal.vertical else whole
        spelled = symbols[start:end].max(axis=1).prod()
        if recogniser.sureness(photo, upright[None] * [[1], [MARGIN], [MARGIN]])[0] > max(
            SURE, spelled
        ):
            frames[start], kept[start + 1 : end] = whole, False
            symbols[start], symbols[start, -1] = 0, 1
    return replace(run, frames=frames, symbols=symbols)[kept]
