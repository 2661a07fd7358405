"""What line correction mends and breaks on line crops, and what confidence means in photos.

python benchmarks/correction.py TEXT_FOLDER LABELLED_FOLDER...
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import shapely

from tcc_keras import Line, Reader
from tcc_keras.characters import is_han
from tcc_keras.evaluation.scoring import comparable, one_minus_ned
from tcc_keras.labels.dataset import load_dataset
from tcc_keras.labels.photo import LabelledPhoto
from tcc_keras.textfiles import read_text


def tally(label: str, lines: tuple[Line, ...]) -> Counter[str]:
    characters = [character for line in lines for character in line.characters]
    before, after = (
        "".join(c.candidates[0][0] for c in characters),
        "".join(c.text for c in characters),
    )
    counts = Counter(lines=1)
    for name, text in (("before", before), ("after", after)):
        counts[f"wrong lines {name}"] += comparable(text) != comparable(label)
        counts[f"1000 x NED {name}"] += round(1000 * (1 - one_minus_ned(label, text)))
    if len(label := label.replace(" ", "")) == len(before):
        for wanted, old, new in zip(
            label.casefold(), before.casefold(), after.casefold(), strict=False
        ):
            counts["right characters"] += old == wanted
            counts["broken"] += old == wanted != new
            counts["mended"] += new == wanted != old
    return counts


def is_right(line: Line, photo: LabelledPhoto) -> bool | None:
    """A line must equal its label, or the labels that it spans. None if it is not scored."""
    shape = shapely.make_valid(shapely.Polygon(line.polygon))

    def under(polygon: object) -> bool:
        other = shapely.make_valid(shapely.Polygon(polygon))
        return shape.intersection(other).area > 0.4 * min(shape.area, other.area)

    if any(under(region.polygon) for region in photo.ignored):
        return None
    labels = [region for region in photo.lines if under(region.polygon)]
    labels.sort(key=lambda region: region.polygon[:, int(line.direction == "ttb")].mean())
    return comparable("".join(region.text or "" for region in labels)) == comparable(line.text)


def main(text: Path, *sets: Path) -> None:
    corpus = "".join(read_text(file) for file in text.iterdir())
    reader, verdicts = Reader(), []
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for photo in (photo for folder in sets for photo in load_dataset(folder)):
        pixels = photo.load()
        for region in photo.lines:
            if region.text and any(map(is_han, region.text)):
                group = "in the corpus" if region.text in corpus else "not in it"
                totals[group].update(
                    tally(region.text, reader.read(region.crop(pixels), "line").lines)
                )
        verdicts += [(line.confidence, is_right(line, photo)) for line in reader.read(pixels).lines]
    for group, counts in totals.items():
        print(group, dict(counts))
    for low, high in ((0.9, 2), (0.5, 0.9), (0, 0.5)):
        scored = [right for sure, right in verdicts if low <= sure < high and right is not None]
        print(f"confidence from {low}: {sum(scored)} of {len(scored)} lines right")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
