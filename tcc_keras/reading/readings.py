"""A line as it was read, before it is known whether it is real."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tcc_keras.reading.correction import Choice
from tcc_keras.reading.recognition import Candidates
from tcc_keras.reading.refinement import Run


@dataclass(frozen=True)
class Reading:
    run: Run
    candidates: Candidates
    choice: Choice

    def __getitem__(self, glyphs: np.ndarray) -> "Reading":
        choice = self.choice
        text = "".join(choice.text[i] for i in glyphs)
        kept = Choice(text, choice.confidences[glyphs], choice.fluency, choice.reverse)
        return Reading(self.run[glyphs], self.candidates[glyphs], kept)

    @cached_property
    def evidence(self) -> np.ndarray:
        """For each glyph, how sure it is that it is there and was read right."""
        return self.run.heat * self.choice.confidences

    @cached_property
    def clarity(self) -> np.ndarray:
        """The same from the picture alone."""
        return self.run.heat * self.candidates.probabilities[:, 0]
