"""Whole words read right on VinText's crops: python benchmarks/vintext.py FOLDER [OUTPUT]

FOLDER holds rec_gt_test.txt, rec_gt_train.txt, test/ and train/. With OUTPUT, it instead sorts the
crops of bún, phở, cơm and seven other words into a folder for `tcc-keras compare --data`.
VinText is for research and education only, and may not be passed on.
"""

import shutil
import sys
import unicodedata
from collections import Counter
from functools import partial
from pathlib import Path

from PIL import Image

from tcc_keras import Reader
from tcc_keras.parallel import in_order
from tcc_keras.synthesis.word_signs import WORDS
from tcc_keras.textfiles import read_lines

LEAST_HEIGHT = 16
OTHER_WORDS, CROPS_OF_EACH = 7, 36


def crops(folder: Path, part: str) -> dict[Path, str]:
    rows = (line.partition("\t") for line in read_lines(folder / f"rec_gt_{part}.txt"))
    return {folder / part / name: unicodedata.normalize("NFC", t).lower() for name, _, t in rows}


def score(folder: Path) -> None:
    labels = {
        f: t for f, t in crops(folder, "test").items() if Image.open(f).height >= LEAST_HEIGHT
    }
    results = in_order(partial(Reader(threads=1).read, mode="line"), labels)
    right = sum(r.text.lower() == t for r, t in zip(results, labels.values(), strict=True))
    print(f"{right:,} of {len(labels):,} right: {right / len(labels):.1%}")


def sort(folder: Path, output: Path) -> None:
    labels = crops(folder, "train") | crops(folder, "test")
    common = [
        w for w, _ in Counter(labels.values()).most_common() if w.isalpha() and w not in WORDS
    ]
    for word in (*WORDS, *common[:OTHER_WORDS]):
        files = [file for file, text in labels.items() if text == word]
        (output / word).mkdir(parents=True)
        for file in files if word in WORDS else files[:: len(files) // CROPS_OF_EACH]:
            shutil.copyfile(file, output / word / f"{file.parent.name}-{file.name}")


if __name__ == "__main__":
    (sort if sys.argv[2:] else score)(*map(Path, sys.argv[1:]))
