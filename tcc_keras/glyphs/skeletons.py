"""The centre lines of characters' strokes, from the npm package `hanzi-writer-data`."""

import json
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

_EM = 1024
_LONGEST_SEGMENT = 0.14


@dataclass(frozen=True)
class Skeleton:
    points: np.ndarray
    """All strokes' points in writing order, as x + iy in ems, with y down."""
    stroke: np.ndarray
    """Each point's stroke."""
    progress: np.ndarray
    """How far along its stroke each point is, from 0 to 1."""
    lengths: np.ndarray
    in_radical: np.ndarray
    """For each stroke, whether it belongs to the radical."""

    @property
    def starts(self) -> np.ndarray:
        return np.flatnonzero(self.progress == 0)

    @property
    def ends(self) -> np.ndarray:
        return np.flatnonzero(self.progress == 1)


def is_archive(file: Path) -> bool:
    return file.match("hanzi-writer-data-*.tgz")


@cache
def read_medians(archive: Path) -> dict[str, tuple[list[list[list[int]]], list[int]]]:
    """Return each character's centre lines, and the numbers of its radical's strokes."""
    medians = {}
    with tarfile.open(archive) as members:
        for member in members:
            name = Path(member.name)
            if len(name.stem) == 1 and (content := members.extractfile(member)):
                entry = json.load(content)
                medians[name.stem] = entry["medians"], entry.get("radStrokes", [])
    return medians


@cache
def skeleton(archive: Path, character: str) -> Skeleton:
    medians, radical = read_medians(archive)[character]
    points, progress, lengths = [], [], []
    for median in medians:
        corners = np.array(median) @ [1, -1j] / _EM
        travelled = np.append(0, np.abs(np.diff(corners)).cumsum())
        stops = np.union1d(travelled, np.arange(0, travelled[-1], _LONGEST_SEGMENT))
        points.append(np.interp(stops, travelled, corners))
        progress.append(stops / stops[-1])
        lengths.append(stops[-1])
    numbers = np.arange(len(medians))
    return Skeleton(
        np.concatenate(points),
        np.repeat(numbers, [len(p) for p in points]),
        np.concatenate(progress),
        np.array(lengths),
        np.isin(numbers, radical),
    )
