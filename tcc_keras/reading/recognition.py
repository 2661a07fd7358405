"""Candidates for each glyph, from the recogniser and the refiner's spelling."""

from dataclasses import dataclass

import numpy as np

from tcc_keras.characters import is_square
from tcc_keras.geometry import Pyramid, swap_axes
from tcc_keras.manifest import Manifest
from tcc_keras.reading import views
from tcc_keras.reading.language import code_points, log_frequencies
from tcc_keras.reading.refinement import Run
from tcc_keras.reading.runtime import Network

CANDIDATES = 12
MARGIN = 1.12
PRIOR_WEIGHT = 0.8
REJECT_PRIOR = -4.0
_BATCH = 64


@dataclass(frozen=True)
class Candidates:
    codes: np.ndarray
    """(glyphs, CANDIDATES) code points, likeliest first."""
    probabilities: np.ndarray
    nothing: np.ndarray
    """For each glyph, the probability that it is none of the allowed characters."""

    def __getitem__(self, glyphs: np.ndarray | slice) -> "Candidates":
        return Candidates(self.codes[glyphs], self.probabilities[glyphs], self.nothing[glyphs])

    def __add__(self, other: "Candidates") -> "Candidates":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Candidates(*map(np.concatenate, pairs))


Read = tuple[Run, Candidates]


def class_prior(classes: str) -> np.ndarray:
    """Return what to add to the recogniser's logits, which take all classes as equally common."""
    return PRIOR_WEIGHT * log_frequencies(classes)


class Recogniser:
    def __init__(self, network: Network, refiner: Manifest, allow: str | None) -> None:
        self._network = network
        classes = network.manifest.classes
        self.characters = "".join(dict.fromkeys(classes + refiner.classes))
        self._codes = code_points(self.characters)
        self._spelled = np.array([self.characters.index(c) for c in refiner.classes])
        self._square = np.array([*map(is_square, classes), False])
        self._allowed = np.array([allow is None or c in allow for c in self.characters])
        self._prior = np.append(class_prior(classes), np.float32(REJECT_PRIOR))
        self._prior[:-1][~self._allowed[: len(classes)]] = -np.inf

    def read_crop(self, photo: Pyramid, frame: np.ndarray) -> Candidates:
        """A user's crop has a margin and is no clutter, but it may lie on its side."""
        prior = np.append(self._prior[:-1], np.float32(-1e4))
        classified = self._classify(photo, frame[None], views.AS_CUT, prior)
        if classified.max() < views.SURE:
            classified = self._classify(photo, frame[None], views.ANY_SIDE, prior)
        odds = np.zeros((1, len(self.characters)), np.float32)
        odds[:, : len(prior) - 1] = classified[:, :-1]
        return self._best(odds)

    def sureness(self, photo: Pyramid, frames: np.ndarray) -> np.ndarray:
        """Return the probability of each frame's likeliest square character."""
        classified = self._classify(photo, _loosened(frames), views.AS_CUT, self._prior)
        return classified[:, self._square].max(axis=1, initial=0)

    def read_runs(
        self, photo: Pyramid, runs: list[Run], seen: np.ndarray = views.AS_CUT
    ) -> list[Read]:
        if not sum(map(len, runs)):
            return []
        frames = np.concatenate(
            [swap_axes(r.frames) if r.proposal.vertical else r.frames for r in runs]
        )
        symbols = np.concatenate([run.symbols for run in runs])
        step = _BATCH // len(seen)
        parts = [
            self._read(photo, frames[i : i + step], symbols[i : i + step], seen)
            for i in range(0, len(frames), step)
        ]
        candidates = sum(parts[1:], parts[0])
        ends = np.cumsum([len(run) for run in runs])
        return [
            (run, candidates[end - len(run) : end]) for run, end in zip(runs, ends, strict=True)
        ]

    def look_again(self, photo: Pyramid, run: Run, candidates: Candidates) -> Candidates:
        """Read the doubtful square characters once more, in several views."""
        doubtful = np.flatnonzero(run.square & (candidates.probabilities[:, 0] < views.SURE))
        if not len(doubtful):
            return candidates
        [(_, again)] = self.read_runs(photo, [run[doubtful]], views.UPRIGHT)
        chosen = np.arange(len(run))
        chosen[doubtful] = len(run) + np.arange(len(doubtful))
        return (candidates + again)[chosen]

    def _read(
        self, photo: Pyramid, frames: np.ndarray, symbols: np.ndarray, seen: np.ndarray
    ) -> Candidates:
        odds = np.zeros((len(frames), len(self.characters)), np.float32)
        # The recogniser sees more detail than the refiner, so it gets more than its share.
        square = np.sqrt(symbols[:, -1:]) * (symbols[:, -1:] > 0.02)
        if len(maybe := np.flatnonzero(square)):
            classified = self._classify(photo, _loosened(frames[maybe]), seen, self._prior)
            odds[maybe, : len(self._prior) - 1] = classified[:, :-1] * square[maybe]
        # Allowed symbols take up some of what the others had, so that O can become 0.
        spelled = symbols[:, :-1] * self._allowed[self._spelled]
        share = spelled.sum(axis=1) / (symbols[:, :-1].sum(axis=1) + 1e-12)
        odds[:, self._spelled] += spelled / np.sqrt(share + 1e-6)[:, None].clip(max=1)
        return self._best(odds / (symbols[:, :-1].sum(axis=1, keepdims=True) + square))

    def _classify(
        self, photo: Pyramid, frames: np.ndarray, seen: np.ndarray, prior: np.ndarray
    ) -> np.ndarray:
        size, cuts = self._network.manifest.size, (seen @ frames[:, None]).reshape(-1, 3, 2)
        logits = self._network(np.array([photo.cut(frame, size) for frame in cuts])) + prior
        return views.pooled(logits.reshape(len(frames), len(seen), -1))

    def _best(self, odds: np.ndarray) -> Candidates:
        top = np.argpartition(odds, -CANDIDATES, axis=1)[:, -CANDIDATES:]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(odds, top, 1), axis=1), 1)
        return Candidates(self._codes[top], np.take_along_axis(odds, top, 1), 1 - odds.sum(axis=1))


def _loosened(frames: np.ndarray) -> np.ndarray:
    return frames * [[1], [MARGIN], [MARGIN]]
