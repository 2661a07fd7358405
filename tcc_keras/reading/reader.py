"""The whole path from a photo to its lines."""

import copy
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, get_args

import cv2
import numpy as np

from tcc_keras.errors import InputError
from tcc_keras.geometry import Pyramid, box_frame
from tcc_keras.images import Source, load_image, load_pages
from tcc_keras.reading.correction import correct, uncorrected
from tcc_keras.reading.detection import detect
from tcc_keras.reading.language import Language
from tcc_keras.reading.line_crops import best_reading
from tcc_keras.reading.lines import lone_character, to_line
from tcc_keras.reading.linking import link
from tcc_keras.reading.mending import mended, wholeness
from tcc_keras.reading.ordering import in_reading_order
from tcc_keras.reading.readings import Reading
from tcc_keras.reading.recognition import Candidates, Recogniser
from tcc_keras.reading.refinement import Run, refine_all
from tcc_keras.reading.rejoining import rejoined
from tcc_keras.reading.runtime import local_networks
from tcc_keras.reading.selection import real_glyphs, select
from tcc_keras.reading.turning import quarter_turns, reads_better, turned_back
from tcc_keras.results import Line, Result
from tcc_keras.textfiles import read_lines

Mode = Literal["photo", "line", "character"]
RowDirection = Literal["auto", "ltr", "rtl"]
PathLike = str | os.PathLike[str]

MEGAPIXELS = 1.0
THRESHOLD = 0.45


class Reader:
    """Reads signs. One reader serves any number of calls and threads.

    Args:
        models: A training run or a models folder. The networks that it lacks are the shipped ones.
        server: The URL of TF Serving's REST port, to run the networks there.
        lexicon: Names to prefer where the picture leaves doubt: a file of one a line, or a list.
        allow: The only characters to read.
        direction: How rows run. `auto` reads from the right only on strong evidence.
        correction: Whether to choose among a glyph's candidates by its neighbours.
        threshold: The evidence that a line needs, from 0 to 1. Less finds and invents more.
        megapixels: The most that the detector looks at; larger photos are reduced for it.
        threads: The number of threads for each network.
    """

    def __init__(
        self,
        models: PathLike | None = None,
        *,
        server: str | None = None,
        lexicon: PathLike | Iterable[str] = (),
        allow: str | None = None,
        direction: RowDirection = "auto",
        correction: bool = True,
        threshold: float = THRESHOLD,
        megapixels: float = MEGAPIXELS,
        threads: int | None = None,
    ) -> None:
        _check_choice("direction", direction, get_args(RowDirection))
        if not 0.01 <= megapixels <= 16:
            raise InputError(f"megapixels must be from 0.01 to 16, not {megapixels}")
        if not 0 <= threshold <= 1:
            raise InputError(f"threshold must be from 0 to 1, not {threshold}")
        if allow == "":
            raise InputError("allow must hold at least one character")
        if server and models:
            raise InputError("Give models or a server, not both: the server has its own models.")
        if server:
            from tcc_keras.reading.remote import remote_networks  # HTTP is slow to import

            networks = remote_networks(server)
        else:
            networks = local_networks(None if models is None else Path(models), threads)
        self._detector, self._refiner = networks["detector"], networks["refiner"]
        self._recogniser = Recogniser(networks["recogniser"], self._refiner.manifest, allow)
        names = read_lines(Path(lexicon)) if isinstance(lexicon, str | os.PathLike) else lexicon
        self._language = Language().preferring(names)
        self._reverse = {"auto": None, "ltr": False, "rtl": True}[direction]
        self._correction, self._threshold, self._megapixels = correction, threshold, megapixels

    def with_lexicon(self, names: Iterable[str]) -> "Reader":
        """Return a reader that shares this one's networks and also prefers these names."""
        other = copy.copy(self)
        other._language = self._language.preferring(names)
        return other

    def read(self, source: Source, mode: Mode = "photo") -> Result:
        """Read a path, the bytes of a file, a PIL image or an RGB array.

        The modes `line` and `character` take a crop of just that. Raises `InputError`.
        """
        return self._result(source, None, load_image(source), mode)

    def read_pages(self, source: Source, mode: Mode = "photo") -> Iterator[Result]:
        """Like `read`, for a file that may have several pages or frames."""
        return (self._result(source, page, pixels, mode) for page, pixels in load_pages(source))

    def _result(self, source: Source, page: int | None, pixels: np.ndarray, mode: Mode) -> Result:
        _check_choice("mode", mode, get_args(Mode))
        photo = Pyramid(pixels, mounted=mode == "line")
        read = {"photo": self._photo, "line": self._line, "character": self._character}[mode]
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        return Result(
            name, photo.width, photo.height, () if _is_blank(pixels) else tuple(read(photo)), page
        )

    def _photo(self, photo: Pyramid, may_turn: bool = True) -> list[Line]:
        cells = detect(self._detector, photo, self._megapixels)
        readings = self._readings(photo, refine_all(self._refiner, photo, link(cells)))
        selected = mended(select(readings, cells, self._threshold), self._language)
        selected = [self._reconsidered(photo, reading) for reading in selected]
        lines = in_reading_order([to_line(r, photo, wholeness(r, cells)) for r in selected])
        if may_turn and (turns := quarter_turns(self._recogniser, photo, cells, selected)):
            turned = Pyramid(np.ascontiguousarray(np.rot90(photo.level(1)[0], turns)))
            others = self._photo(turned, may_turn=False)
            if reads_better(others, lines):
                return [turned_back(line, turns, turned) for line in others]
        return lines

    def _line(self, photo: Pyramid) -> list[Line]:
        best = best_reading(self._refiner, photo, partial(self._readings, photo))
        return [to_line(self._reconsidered(photo, best), photo)] if best else []

    def _character(self, photo: Pyramid) -> list[Line]:
        frame = box_frame(0, 0, photo.width, photo.height)
        candidates = self._recogniser.read_crop(photo, frame)
        return [lone_character(candidates, frame, photo)] if candidates.probabilities.any() else []

    def _readings(self, photo: Pyramid, runs: list[Run]) -> list[Reading]:
        readings = []
        reads = self._recogniser.read_runs(photo, runs)
        for run, candidates in rejoined(reads, self._recogniser, photo):
            real = real_glyphs(run, candidates)
            if len(real):
                readings.append(self._reading(run[real], candidates[real]))
        return readings

    def _reconsidered(self, photo: Pyramid, reading: Reading) -> Reading:
        """A second look costs several first ones, so only the lines that are kept get it."""
        candidates = self._recogniser.look_again(photo, reading.run, reading.candidates)
        return (
            reading if candidates is reading.candidates else self._reading(reading.run, candidates)
        )

    def _reading(self, run: Run, candidates: Candidates) -> Reading:
        if not self._correction:
            return Reading(run, candidates, uncorrected(candidates))
        reverse = False if run.proposal.vertical else self._reverse
        return Reading(run, candidates, correct(candidates, run.new_word, self._language, reverse))


def _is_blank(pixels: np.ndarray) -> bool:
    """Tell an image of one colour, or too thin to hold a glyph."""
    if min(pixels.shape[:2]) < 4:
        return True
    middle_row = pixels[len(pixels) // 2][None]  # which settles it for nearly any photo
    return not any(cv2.meanStdDev(part)[1].max() > 0.01 for part in (middle_row, pixels))


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
