"""Turning proposed lines into runs of placed glyphs, with the refiner."""

from dataclasses import dataclass, replace

import numpy as np

from tcc_keras import maps, strips
from tcc_keras.geometry import ACROSS, ALONG, CENTRE, Pyramid, lengths, to_local
from tcc_keras.reading.linking import Proposal
from tcc_keras.reading.runtime import Network, softmax
from tcc_keras.strips import Strip

THRESHOLD = 0.4
NEW_LINE_THRESHOLD = 0.55
NEW_WORD_THRESHOLD = 0.5
EXTENSION_THRESHOLD = 0.78
REACHES = (1.4, 0.7)
"""How many characters beyond a proposal's ends the refiner looks, in each pass."""


@dataclass(frozen=True)
class Run:
    """The glyphs of one line, in order."""

    frames: np.ndarray
    heat: np.ndarray
    symbols: np.ndarray
    """(glyphs, alphabet + 1): probabilities, the last for "a square character"."""
    new_line: np.ndarray
    new_word: np.ndarray
    proposal: Proposal

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, glyphs: np.ndarray | slice) -> "Run":
        arrays = self.frames, self.heat, self.symbols, self.new_line, self.new_word
        frames, heat, symbols, new_line, new_word = (array[glyphs] for array in arrays)
        return Run(frames, heat, symbols, new_line, new_word, self.proposal)

    @property
    def square(self) -> np.ndarray:
        return self.symbols[:, -1] > 0.5

    def as_proposal(self) -> Proposal:
        cells = strips.best_view(self.frames, self.square, self.proposal.vertical)
        return replace(self.proposal, frames=cells)


def refine(refiner: Network, photo: Pyramid, proposal: Proposal, reach: float) -> Run:
    strip = Strip.through(proposal.frames, proposal.vertical, reach)
    answers = refiner(strip.network_input(strip.cut(photo))[None])[0]
    x = (np.arange(len(answers)) + 0.5) * strips.STRIDE
    points = np.stack([x, np.full_like(x, strips.HEIGHT / 2)], axis=1)
    frames = maps.decode_frames(answers[:, strips.GEOMETRY], points)
    peaks = _peaks(answers[:, strips.HEAT], frames)
    found = answers[peaks]
    return Run(
        strip.to_photo(frames[peaks]),
        found[:, strips.HEAT],
        softmax(found[:, strips.SYMBOLS]),
        found[:, strips.NEW_LINE],
        found[:, strips.NEW_WORD] > NEW_WORD_THRESHOLD,
        proposal,
    )


def _peaks(heat: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Non-maximum suppression along the line."""
    padded = np.concatenate([[0], heat, [0]])
    peaks = np.flatnonzero((heat > THRESHOLD) & (heat >= padded[:-2]) & (heat >= padded[2:]))
    centres, halves = frames[:, CENTRE, 0].tolist(), frames[:, ALONG, 0].tolist()
    kept: list[int] = []
    for peak in peaks[np.argsort(-heat[peaks])].tolist():
        if all(abs(centres[peak] - centres[k]) > 0.62 * (halves[peak] + halves[k]) for k in kept):
            kept.append(peak)
    return np.array(sorted(kept), int)


def refine_all(refiner: Network, photo: Pyramid, proposals: list[Proposal]) -> list[Run]:
    """Refine, join the pieces of a line that turn out to meet, and refine the better guesses."""
    for reach in REACHES:
        runs = [run for p in proposals for run in _own_lines(refine(refiner, photo, p, reach))]
        proposals = _joined([run.as_proposal() for run in runs])
    return runs


def _own_lines(run: Run) -> list[Run]:
    """Split a run where new lines begin, and keep what was proposed or clearly continues it."""
    inside = np.abs(to_local(run.proposal.frames, run.frames[:, None, CENTRE])).max(axis=2) < 1
    starts = np.flatnonzero(run.new_line[1:] > NEW_LINE_THRESHOLD) + 1
    lines = []
    for part in np.split(np.arange(len(run)), starts):
        if inside[part].any():
            firm = part[inside[part].any(axis=1) | (run.heat[part] > EXTENSION_THRESHOLD)]
            lines.append(run[firm[0] : firm[-1] + 1])
    return lines


def _joined(proposals: list[Proposal]) -> list[Proposal]:
    """Merge each proposal into an earlier one whose last glyph it shares."""
    merged: list[Proposal] = []
    for proposal in sorted(proposals, key=lambda p: p.frames[0, CENTRE, int(p.vertical)]):
        ends = np.array([other.frames[-1] for other in merged]).reshape(-1, 3, 2)
        local = np.abs(to_local(ends[:, None], proposal.frames[:, CENTRE]))
        ratio = lengths(ends[:, None, ACROSS]) / lengths(proposal.frames[:, ACROSS])
        same = (local.max(axis=2) < 0.4) & (np.abs(np.log(ratio)) < 0.3)
        for number in np.flatnonzero(same.any(axis=1)):
            other = merged[number]
            if other.vertical == proposal.vertical:
                rest = proposal.frames[local[number, :, 0].argmin() + 1 :]
                merged[number] = Proposal(
                    np.concatenate([other.frames, rest]),
                    other.vertical,
                    max(other.heat, proposal.heat),
                    max(other.linkage, proposal.linkage),
                )
                break
        else:
            merged.append(proposal)
    return merged
