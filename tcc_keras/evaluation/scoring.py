"""Comparing what was read with the labels, one photo at a time."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import shapely
from tqdm import tqdm

from tcc_keras.characters import is_han, similarity
from tcc_keras.labels.photo import LabelledPhoto, Region
from tcc_keras.parallel import in_order
from tcc_keras.reading.reader import Mode, Reader

Read = Callable[[np.ndarray, Mode], list[Region]]

MATCH_IOU = 0.5
# Pairs of code points that differ only by the convention of the font.
_SAME_CHARACTER = {
    ord(variant): standard
    for variant, standard in zip("内册刹淸眞税脱説靑", "內冊剎清真稅脫說青", strict=True)
}


@dataclass(frozen=True)
class Comparison:
    kind: str
    """`character`, `line` or `latin_line` for crops; `found`, `missed` or `invented` in photos."""
    photo: LabelledPhoto
    region: Region | None
    label: str | None
    reading: str
    similarity: float = field(init=False)

    def __post_init__(self) -> None:
        alike = (
            0.0
            if self.kind in ("missed", "invented")
            else one_minus_ned(self.label or "", self.reading)
        )
        object.__setattr__(self, "similarity", alike)


def comparable(text: str) -> str:
    """Drop case, width, spaces and punctuation, but not a decimal point."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(_SAME_CHARACTER)
    neighbours = zip(" " + text, text, text[1:] + " ", strict=False)
    return "".join(
        c
        for before, c, after in neighbours
        if c.isalnum() or (c == "." and (before + after).isdecimal())
    )


def one_minus_ned(label: str, reading: str) -> float:
    return similarity(comparable(label), comparable(reading))


def regions_read_by(reader: Reader) -> Read:
    def read(pixels: np.ndarray, mode: Mode) -> list[Region]:
        return [Region.of(line.polygon, line.text) for line in reader.read(pixels, mode).lines]

    return read


def compare_all(reader: Reader, photos: Sequence[LabelledPhoto]) -> list[Comparison]:
    scored = in_order(partial(compare, regions_read_by(reader)), photos)
    return [c for each in tqdm(scored, total=len(photos), unit="image", disable=None) for c in each]


def compare(read: Read, photo: LabelledPhoto) -> list[Comparison]:
    pixels = photo.load()
    crops: list[tuple[Mode, Region | None, str | None]] = [
        *(("character", region, region.text) for region in photo.characters),
        *(("line", region, region.text) for region in photo.lines),
        ("character" if len(photo.crop_text or "") == 1 else "line", None, photo.crop_text),
    ]
    comparisons = []
    for mode, region, label in crops:
        if label and comparable(label):
            lines = read(region.crop(pixels) if region else pixels, mode)
            kind = mode if mode == "character" or any(map(is_han, label)) else "latin_line"
            reading = "".join(line.text or "" for line in lines)
            comparisons.append(Comparison(kind, photo, region, label, reading))
    if photo.lines or not (photo.characters or photo.crop_text):
        comparisons += _match(photo, read(pixels, "photo"))
    return comparisons


def _match(photo: LabelledPhoto, found: list[Region]) -> list[Comparison]:
    """Pair lines one to one by overlap, as ICDAR does."""
    labelled, shapes = _shapes(photo.lines)[:, None], _shapes(found)
    common = shapely.area(shapely.intersection(labelled, shapes))
    overlap = common / (shapely.area(labelled) + shapely.area(shapes) - common + 1e-9)
    ignored = shapely.union_all(_shapes(photo.ignored))
    unmatched = shapely.area(shapely.intersection(shapes, ignored)) <= 0.5 * shapely.area(shapes)
    comparisons = []
    for line, overlaps in zip(photo.lines, overlap, strict=True):
        if overlaps.max(initial=0) > MATCH_IOU:
            best = int(overlaps.argmax())
            overlap[:, best], unmatched[best] = 0, False
            comparisons.append(Comparison("found", photo, line, line.text, found[best].text or ""))
        else:
            comparisons.append(Comparison("missed", photo, line, line.text, ""))
    invented = [found[i] for i in np.flatnonzero(unmatched)]
    label = "" if not photo.lines or any(line.text for line in photo.lines) else None
    return comparisons + [Comparison("invented", photo, r, label, r.text or "") for r in invented]


def _shapes(regions: Sequence[Region]) -> np.ndarray:
    return shapely.make_valid(np.array([shapely.Polygon(r.polygon) for r in regions], object))


def summarise(comparisons: Sequence[Comparison]) -> dict[str, float | None]:
    """A figure is None where the labels cannot give it."""

    def of(*kinds: str) -> list[Comparison]:
        return [comparison for comparison in comparisons if comparison.kind in kinds]

    def mean(values: Sequence[float]) -> float | None:
        return round(float(np.mean(values)), 4) if values else None

    def f_score(hits: int, lines: list[Comparison]) -> float | None:
        both = len(lines) + sum(line.kind == "found" for line in lines)
        return round(2 * hits / both, 4) if both else None

    lines = of("found", "missed", "invented")
    transcribed = [line for line in lines if line.label is not None]
    return {
        "character_accuracy": mean([c.similarity == 1 for c in of("character")]),
        "line_1ned": mean([c.similarity for c in of("line")]),
        "latin_line_1ned": mean([c.similarity for c in of("latin_line")]),
        "detection_precision": mean([c.kind == "found" for c in of("found", "invented")]),
        "detection_recall": mean([c.kind == "found" for c in of("found", "missed")]),
        "detection_f": f_score(len(of("found")), lines),
        "end_to_end_f": f_score(sum(c.similarity == 1 for c in transcribed), transcribed),
        "end_to_end_1ned": mean([c.similarity for c in transcribed]),
    }
