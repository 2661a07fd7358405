"""Our scores beside RapidOCR's, with 95% paired bootstrap intervals over the photos.

python benchmarks/compare.py LABELLED_FOLDER
"""

import random
import sys
from pathlib import Path

import numpy as np
from peer import Peer

from tcc_keras import Reader
from tcc_keras.evaluation.scoring import Comparison, compare, regions_read_by, summarise
from tcc_keras.labels.dataset import load_dataset
from tcc_keras.labels.photo import Region

RESAMPLES = 500


def main(data: Path) -> None:
    photos, peer = load_dataset(data), Peer(fast=False)

    def peer_reads(pixels: np.ndarray, mode: str) -> list[Region]:
        bgr = np.ascontiguousarray(pixels[..., ::-1])
        if mode == "photo":
            return [Region(np.array(quad, np.float32), text) for quad, text in peer.photo(bgr)]
        return [Region(np.zeros((4, 2)), peer.crop(bgr, mode == "line"))]

    sides = [
        [compare(read, photo) for photo in photos]
        for read in (regions_read_by(Reader()), peer_reads)
    ]

    def scores(side: list[list[Comparison]], chosen: list[int]) -> dict[str, float | None]:
        return summarise([comparison for i in chosen for comparison in side[i]])

    every, rng = list(range(len(photos))), random.Random(0)
    draws = [rng.choices(every, k=len(every)) for _ in range(RESAMPLES)]
    resampled = [[scores(side, chosen) for side in sides] for chosen in draws]
    ours, theirs = (scores(side, every) for side in sides)
    print("| Score | tcc-keras | RapidOCR | Difference |\n|---|---|---|---|")
    for name in (name for name in ours if ours[name] is not None):
        pairs = np.array([[side[name] for side in pair] for pair in resampled], float)
        low, high = np.nanpercentile(pairs[:, 0] - pairs[:, 1], [2.5, 97.5])
        print(f"| {name} | {ours[name]:.3f} | {theirs[name]:.3f} | {low:+.2f} to {high:+.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
