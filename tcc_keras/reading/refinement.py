"""Turning proposed lines into runs of placed glyphs, with the refiner."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tcc_keras import maps, strips
from tcc_keras.geometry import ACROSS, ALONG, CENTRE, Pyramid, lengths, off_centre
from tcc_keras.reading.linking import Proposal
from tcc_keras.reading.runtime import Network, softmax
from tcc_keras.strips import Strip

THRESHOLD = 0.4
NEW_LINE_THRESHOLD = 0.55
NEW_WORD_THRESHOLD = 0.7
EXTENSION_THRESHOLD = 0.78
FAINTEST = 0.55
HOPELESS = 0.57
"""Lines that both networks doubt this much are not worth reading."""
APART = 0.5
BATCH_WIDTH = 2048
FIRST_REACH, SECOND_REACH = 1.4, 0.7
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

    @classmethod
    def of_squares(cls, proposal: Proposal, heat: float, alphabet: int) -> "Run":
        """Take each frame of the proposal for a square character, without the refiner."""
        count = len(proposal.frames)
        symbols = square_symbols(count, alphabet)
        no_breaks = np.zeros(count), np.zeros(count, bool)
        return cls(proposal.frames, np.full(count, heat), symbols, *no_breaks, proposal)

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, glyphs: np.ndarray | slice) -> "Run":
        return self._with(array[glyphs] for array in self._arrays())

    def __add__(self, other: "Run") -> "Run":
        return self._with(map(np.concatenate, zip(self._arrays(), other._arrays(), strict=True)))

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.frames, self.heat, self.symbols, self.new_line, self.new_word

    def _with(self, arrays: Iterable[np.ndarray]) -> "Run":
        frames, heat, symbols, new_line, new_word = arrays
        return Run(frames, heat, symbols, new_line, new_word, self.proposal)

    @property
    def square(self) -> np.ndarray:
        return self.symbols[:, -1] > 0.5

    def as_proposal(self) -> Proposal:
        cells = strips.best_view(self.frames, self.square, self.proposal.vertical)
        return replace(self.proposal, frames=cells)


def square_symbols(count: int, alphabet: int) -> np.ndarray:
    """Return the `Run.symbols` of glyphs that are surely square characters."""
    symbols = np.zeros((count, alphabet + 1), np.float32)
    symbols[:, -1] = 1
    return symbols


def refine(refiner: Network, photo: Pyramid, proposals: list[Proposal], reach: float) -> list[Run]:
    """Return a run for each proposal. Their strips go through the network end to end."""
    runs: list[Run] = []
    batch: list[tuple[Proposal, Strip]] = []
    width = 0
    for proposal in proposals:
        batch.append((proposal, strip := Strip.through(proposal.frames, proposal.vertical, reach)))
        width += len(strip.columns) + strips.GAP
        if width > BATCH_WIDTH or proposal is proposals[-1]:
            runs += _refine_batch(refiner, photo, batch, width)
            batch, width = [], 0
    return runs


def _refine_batch(
    refiner: Network, photo: Pyramid, batch: list[tuple[Proposal, Strip]], width: int
) -> list[Run]:
    images = np.zeros((1, strips.HEIGHT, width, 4), np.float32)
    whole, starts = Strip(np.zeros((width, 3, 2), np.float32), False), [0]
    for _, strip in batch:
        span = slice(starts[-1], starts[-1] + len(strip.columns))
        images[0, :, span] = strip.network_input(strip.cut(photo))
        whole.columns[span] = strip.columns
        starts.append(span.stop + strips.GAP)
    answers = refiner(images)[0]
    in_strip = whole.columns[:: strips.STRIDE, ACROSS].any(axis=1)
    peaks, frames = _peaks(answers, answers[:, strips.HEAT] * in_strip)
    found = answers[peaks]
    glyphs = Run(
        whole.to_photo(frames, peaks * strips.STRIDE),
        found[:, strips.HEAT],
        softmax(found[:, strips.SYMBOLS]),
        found[:, strips.NEW_LINE],
        found[:, strips.NEW_WORD] > NEW_WORD_THRESHOLD,
        batch[0][0],
    )
    bounds = pairwise(np.searchsorted(peaks * strips.STRIDE, starts).tolist())
    return [
        replace(glyphs[first:last], proposal=proposal)
        for (proposal, _), (first, last) in zip(batch, bounds, strict=True)
    ]


def _peaks(answers: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places and frames that non-maximum suppression along the line keeps."""
    padded = np.concatenate([[0], heat, [0]])
    peaks = np.flatnonzero((heat > THRESHOLD) & (heat >= padded[:-2]) & (heat >= padded[2:]))
    points = np.stack([(peaks + 0.5) * strips.STRIDE, np.full(len(peaks), strips.HEIGHT / 2)], 1)
    frames = maps.decode_frames(answers[peaks, strips.GEOMETRY], points)
    centres, halves = frames[:, CENTRE, 0].tolist(), frames[:, ALONG, 0].tolist()
    kept: set[int] = set()
    for i in np.argsort(-heat[peaks]).tolist():
        rivals = kept.intersection(range(i - 5, i + 6))
        if all(abs(centres[i] - centres[k]) > APART * (halves[i] + halves[k]) for k in rivals):
            kept.add(i)
    return peaks[sorted(kept)], frames[sorted(kept)]


def refine_all(refiner: Network, photo: Pyramid, proposals: list[Proposal]) -> list[Run]:
    """Refine, join the pieces of a line that turn out to meet, and refine the better guesses."""

    def lines(proposals: list[Proposal], reach: float) -> list[Run]:
        runs = refine(refiner, photo, proposals, reach)
        found = (line for run in runs if len(run) for line in _own_lines(run))
        return [line for line in found if line.heat.mean() * line.proposal.heat**0.5 > HOPELESS]

    first = lines(proposals, FIRST_REACH)
    return lines(_joined([run.as_proposal() for run in first]), SECOND_REACH)


def _own_lines(run: Run) -> list[Run]:
    """Split a run where new lines begin, and keep what was proposed or clearly continues it."""
    inside = (off_centre(run.proposal.frames, run.frames[:, None, CENTRE]).min(axis=1) < 1).tolist()
    heat, new_line = run.heat.tolist(), run.new_line.tolist()
    starts = [i for i in range(1, len(run)) if new_line[i] > NEW_LINE_THRESHOLD]
    lines = []
    for start, end in pairwise([0, *starts, len(run)]):
        if any(inside[start:end]) and max(heat[start:end]) > FAINTEST:
            firm = [i for i in range(start, end) if inside[i] or heat[i] > EXTENSION_THRESHOLD]
            lines.append(run[firm[0] : firm[-1] + 1])
    return lines


def _joined(proposals: list[Proposal]) -> list[Proposal]:
    """Merge each proposal into an earlier one whose last glyph it shares."""
    merged: list[Proposal] = []
    ends = np.zeros((len(proposals), 3, 2), np.float32)
    for proposal in sorted(proposals, key=lambda p: p.frames[0, CENTRE, int(p.vertical)]):
        apart = off_centre(ends[: len(merged), None], proposal.frames[:, CENTRE])
        for number, glyph in zip(*np.nonzero(apart < 0.4), strict=True):
            other = merged[number]
            ratio = lengths(ends[number, ACROSS]) / lengths(proposal.frames[glyph, ACROSS])
            if other.vertical == proposal.vertical and 0.74 < ratio < 1.35:
                merged[number] = Proposal(
                    np.concatenate([other.frames, proposal.frames[glyph + 1 :]]),
                    other.vertical,
                    max(other.heat, proposal.heat),
                    max(other.linkage, proposal.linkage),
                )
                ends[number] = merged[number].frames[-1]
                break
        else:
            ends[len(merged)] = proposal.frames[-1]
            merged.append(proposal)
    return merged
