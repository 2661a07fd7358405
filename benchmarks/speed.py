"""Time and peak memory through the command and the class, beside RapidOCR at its fastest.

python benchmarks/speed.py FOLDER_OF_PHOTOS [HOW_MANY]
"""

import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from time import perf_counter

from peer import Peer
from PIL import Image

from tcc_keras import Reader
from tcc_keras.characters import load_classes
from tcc_keras.images import find_images
from tcc_keras.synthesis.plain_signs import plain_sign

OURS = [sys.executable, "-m", "tcc_keras", "read"]
THEIRS = [sys.executable, str(Path(__file__).with_name("peer.py"))]
# A child's peak memory starts from its parent's, so a small process launches it.
LAUNCH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def as_process(command: list[str], files: Sequence[Path]) -> str:
    start = perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", LAUNCH, *command, *map(os.fspath, files)])
    return f"{perf_counter() - start:.2f} s, {int(peak) // 1024} MB"


def inputs(photo: Path, folder: Path) -> dict[str, Path]:
    rng, classes = random.Random(0), load_classes("signs")
    rows = ("".join(rng.choices(list(classes), list(classes.values()), k=20)) for _ in range(25))
    street = Image.open(photo)
    pictures = {
        "One sign": plain_sign("阿公牛肉麵"),
        "Menu of 500 characters": plain_sign("\n".join(rows), size=28),
        **{
            f"{w * w * 0.75e-6:.2g} megapixels": street.resize((w, w * 3 // 4))
            for w in (640, 4000, 8000)
        },
    }
    for name, picture in pictures.items():
        picture.save(folder / f"{name}.jpg", quality=90)
    return {name: folder / f"{name}.jpg" for name in pictures}


def main(folder: Path, count: int) -> None:
    photos = list(find_images([folder]))
    reads = Reader().read, Peer(fast=True).photo
    print("| Input | `Reader` | RapidOCR in Python | `tcc-keras read` | RapidOCR as a process |")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, file in inputs(photos[0], Path(scratch)).items():
            seconds = [
                min(timeit.repeat(partial(read, file), number=1, repeat=3)) for read in reads
            ]
            cells = [f"{1000 * s:.0f} ms" for s in seconds] + [
                as_process(c, [file]) for c in (OURS, THEIRS)
            ]
            print("|", " | ".join([name, *cells]), "|", flush=True)
    seconds = [
        statistics.mean(timeit.timeit(partial(read, p), number=1) for p in photos) for read in reads
    ]
    many = list(itertools.islice(itertools.cycle(photos), count))
    cells = [f"{1000 * s:.0f} ms each" for s in seconds] + [
        as_process(c, many) for c in (OURS, THEIRS)
    ]
    print("|", " | ".join([f"{count} photos", *cells]), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1000)
