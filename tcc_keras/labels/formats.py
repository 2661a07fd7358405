"""A parser for each label format. docs/data.md shows what each looks like."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tcc_keras.errors import InputError
from tcc_keras.geometry import box_frame, to_quads
from tcc_keras.labels.photo import LabelledPhoto, Region
from tcc_keras.textfiles import read_text

FindImage = Callable[[str], Path]

_MLT_SCRIPTS = {
    *("arabic", "bangla", "chinese", "english", "french", "german", "hindi", "italian"),
    *("japanese", "korean", "latin", "mixed", "none", "symbols"),
}
_AICUP_CHARACTER, _AICUP_LONE_CHARACTER, _AICUP_IGNORE = 1, 4, 255


def parse(file: Path, find: FindImage) -> Iterator[LabelledPhoto]:
    """Yield the photos that a file labels: none, if it is not a label file."""
    suffix = file.suffix.lower()
    if suffix == ".json":
        with blaming(file):
            yield from _json_document(json.loads(read_text(file)), file, find)
    elif suffix == ".jsonl":
        yield from _each_line(file, lambda row: _json_record(json.loads(row), find))
    elif suffix == ".gt":
        lines = _each_line(file, _msra_line)
        yield LabelledPhoto.of(find(file.stem), lines, [])
    elif suffix == ".txt" and file.name.startswith("gt_"):
        lines = _icdar_lines(file)
        yield LabelledPhoto.of(find(file.stem.removeprefix("gt_")), lines, [])
    elif suffix == ".txt" and file.name != "fileState.txt" and "\t" in read_text(file)[:300]:
        yield from _each_line(file, lambda row: _paddle_record(row, find))


@contextmanager
def blaming(place: object) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{place}: the field {error} is missing") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        if isinstance(error, InputError) and str(error).startswith(str(place)):
            raise
        raise InputError(f"{place}: {error}") from error


def _each_line(file: Path, parse_row: Callable[[str], Any]) -> list[Any]:
    parsed = []
    for number, row in enumerate(read_text(file).split("\n"), 1):
        if row.strip():
            with blaming(f"{file}, line {number}"):
                parsed.append(parse_row(row.strip()))
    return parsed


def _icdar_lines(file: Path) -> list[Region]:
    """MLT puts the script before the transcript, which may itself hold commas."""

    def region(row: str) -> Region:
        fields = row.split(",", 8)
        if len(fields) < 9:
            raise ValueError(f"expected 8 coordinates and a transcript, not {row!r}")
        return Region(np.array(fields[:8], np.float32).reshape(4, 2), fields[8])

    rows: list[Region] = _each_line(file, region)
    parts = [(row.text or "").partition(",") for row in rows]
    is_mlt = all(comma and script.strip().lower() in _MLT_SCRIPTS for script, comma, _ in parts)
    return [
        Region.of(r.polygon, p[2] if is_mlt else r.text) for r, p in zip(rows, parts, strict=True)
    ]


def _msra_line(row: str) -> Region:
    _, difficult, x, y, width, height, angle = map(float, row.split())
    box = ((x + width / 2, y + height / 2), (width, height), np.degrees(angle))
    return Region.of(np.roll(cv2.boxPoints(box), -1, axis=0), None, ignore=bool(difficult))


def _paddle_record(row: str, find: FindImage) -> LabelledPhoto:
    name, tab, label = row.partition("\t")
    if not tab:
        raise ValueError(f"expected an image's name, a tab and its label, not {row[:60]!r}")
    if not label.replace(" ", "").startswith(("[{", "[]")):
        return LabelledPhoto(find(name), crop_text=label.strip())
    lines = [
        Region.of(box["points"], box["transcription"], box.get("difficult", False))
        for box in json.loads(label)
    ]
    return LabelledPhoto.of(find(name), lines, [])


def _json_record(record: dict[str, Any], find: FindImage) -> LabelledPhoto:
    def regions(items: list[dict[str, Any]]) -> list[Region]:
        return [Region.of(item["polygon"], item["text"]) for item in items]

    if "annotations" in record:  # CTW, which boxes only characters
        characters = regions([item for sentence in record["annotations"] for item in sentence])
        ignored = [Region.of(item["polygon"], None, ignore=True) for item in record["ignore"]]
        return LabelledPhoto.of(find(record["file_name"]), [], characters + ignored)
    nested = [item for line in record["lines"] for item in line.get("characters", [])]
    characters = regions(record.get("characters", nested))
    return LabelledPhoto.of(find(record["image"]), regions(record["lines"]), characters)


def _json_document(document: Any, file: Path, find: FindImage) -> Iterator[LabelledPhoto]:
    if "shapes" in document:
        yield _labelme(document["shapes"], find(file.stem))
    elif "chars" in document:  # ReCTS
        lines, characters = (
            [Region.of(box["points"], box["transcription"], box["ignore"]) for box in document[key]]
            for key in ("lines", "chars")
        )
        yield LabelledPhoto.of(find(file.stem), lines, characters)


def _labelme(shapes: list[dict[str, Any]], image: Path) -> LabelledPhoto:
    lines, characters = [], []
    for shape in shapes:
        points, group = shape["points"], shape.get("group_id")
        if shape.get("shape_type") == "rectangle":
            points = to_quads(box_frame(*np.min(points, axis=0), *np.max(points, axis=0)))
        region = Region.of(points, shape["label"], group == _AICUP_IGNORE)
        if group in (_AICUP_CHARACTER, _AICUP_LONE_CHARACTER):
            characters.append(region)
        if group != _AICUP_CHARACTER:
            lines.append(region)
    return LabelledPhoto.of(image, lines, characters)
