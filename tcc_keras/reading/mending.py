"""Joining the pieces of a line that spacing or colour has parted, and telling if any is missing."""

from dataclasses import replace

import numpy as np

from tcc_keras.geometry import ACROSS, CENTRE, as_cells, lengths, sizes, swap_axes, to_local
from tcc_keras.reading.correction import Choice
from tcc_keras.reading.detection import Cells
from tcc_keras.reading.language import Language, code_points
from tcc_keras.reading.readings import Reading

# From centre to centre, in half characters.
NEAR, FARTHEST = 3.0, 9.0
ASIDE = 0.45
MISMATCH = 0.3
LIFT, LONE_LIFT = 1.5, 0.0
"""How well two characters must go together across a gap, and if one has no other line."""
LOOSE_END, LONE = 0.4, 0.8


def mended(readings: list[Reading], language: Language) -> list[Reading]:
    """Join square characters that are in line, alike in size, and likely to follow each other."""
    for vertical in (False, True):
        pieces = {i: piece for i, r in enumerate(readings) if (piece := _as_piece(r, vertical))}
        following = _following(pieces, language)
        lines = dict(enumerate(readings))
        for start in sorted(following.keys() - following.values()):
            lines[start], at = pieces[start], start
            while at in following:
                del lines[at := following[at]]
                lines[start] = _joined(lines[start], pieces[at])
        readings = list(lines.values())
    return readings


def wholeness(reading: Reading, cells: Cells) -> float:
    """Return how likely it is that a line is all there, by the cells just beyond its ends."""
    run = reading.run
    ends = as_cells(run.frames, run.square)[[0, -1], None]
    along, aside = np.moveaxis(to_local(ends, cells.frames[:, CENTRE]), -1, 0)
    if len(run) == 1:  # which may be part of a row or of a column
        along, aside = np.sort(np.abs([along, aside]), axis=0)[::-1]
    else:
        along = along * [[-1], [1]]
    alike = np.abs(np.log(sizes(ends) / cells.sizes)) < 0.3
    beyond = (along > 1.3) & (along < 4) & (np.abs(aside) < 0.6) & alike
    loose = float((cells.scores * beyond).max(initial=0))
    return (1 - LOOSE_END * loose) * (LONE if len(run) == 1 else 1)


def _as_piece(reading: Reading, vertical: bool) -> Reading | None:
    """A lone character can be part of a row or of a column."""
    run = reading.run
    if reading.choice.reverse or (len(run) > 1 and run.proposal.vertical != vertical):
        return None
    if run.proposal.vertical == vertical:
        return reading
    proposal = replace(run.proposal, vertical=vertical)
    return replace(reading, run=replace(run, frames=swap_axes(run.frames), proposal=proposal))


def _following(pieces: dict[int, Reading], language: Language) -> dict[int, int]:
    if len(pieces) < 2:
        return {}
    numbers, lines = list(pieces), pieces.values()
    ends = np.array([line.run.frames[-1] for line in lines])[:, None]
    starts = np.array([line.run.frames[0] for line in lines])
    forward, backward = to_local(ends, starts[:, CENTRE]), -to_local(starts, ends[..., CENTRE, :])
    along, aside = np.moveaxis(forward + backward, -1, 0) / 2
    mismatch = np.abs(np.log(lengths(ends[..., ACROSS, :]) / lengths(starts[:, ACROSS])))
    last, first = (code_points("".join(line.choice.text[i] for line in lines)) for i in (-1, 0))
    squares = np.array([line.run.square[[-1, 0]] for line in lines])
    counts = np.array([len(line.run) for line in lines])
    pitches = np.array([_pitch(line) for line in lines])
    # A gap much wider than the line's own spacing ends it.
    farthest = np.minimum(1.6 * np.minimum(pitches[:, None], pitches), FARTHEST)
    needed = np.where(np.minimum(counts[:, None], counts) > 1, LIFT, LONE_LIFT)
    fit = (np.minimum(forward, backward)[..., 0] > 1) & (along < farthest) & (mismatch < MISMATCH)
    fit &= (np.abs(aside) < ASIDE + 0.08 * along) & squares[:, :1] & squares[:, 1]
    fit &= (along < NEAR) | (language.lifts(last[:, None], first) > needed)
    following: dict[int, int] = {}
    for a, b in np.argwhere(fit)[np.argsort(along[fit], kind="stable")]:
        if numbers[a] not in following and numbers[b] not in following.values():
            following[numbers[a]] = numbers[b]
    return following


def _pitch(line: Reading) -> float:
    frames = line.run.frames
    return to_local(frames[:-1], frames[1:, CENTRE])[:, 0].mean() if len(frames) > 1 else np.inf


def _joined(a: Reading, b: Reading) -> Reading:
    confidences = np.append(a.choice.confidences, b.choice.confidences)
    choice = Choice(a.choice.text + b.choice.text, confidences, a.choice.fluency + b.choice.fluency)
    return Reading(a.run + b.run, a.candidates + b.candidates, choice)
