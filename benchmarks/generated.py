"""What the real sets hold too little of: right-to-left rows, and numbers.

python benchmarks/generated.py TEXT_FOLDER LATIN_FONT...
The fonts should be ones that training did not use.
"""

import random
import sys
from pathlib import Path

import numpy as np

from tcc_keras import Line, Reader
from tcc_keras.characters import BUNDLED_FONT, is_han
from tcc_keras.reading.language import is_held_out
from tcc_keras.synthesis.plain_signs import plain_sign
from tcc_keras.synthesis.scenes import photograph
from tcc_keras.textfiles import read_lines, read_text

SIGNS, NUMBERS = 300, 1000
COLOURS = (
    ("white", "#b3202a"),
    ("#222", "#f3d53b"),
    ("#17408b", "#f4f1e8"),
    ("#e8c872", "#2b211c"),
)


def read_sign(reader: Reader, rng: random.Random, text: str, font: Path) -> tuple[Line, ...]:
    ink, board = rng.choice(COLOURS)
    sign = plain_sign(
        text, size=rng.randint(20, 60), gap=rng.uniform(0, 0.12), ink=ink, board=board, font=font
    )
    return reader.read(
        photograph(rng, np.array(sign.rotate(rng.gauss(0, 2), fillcolor=board)))
    ).lines


def held_out_names(rng: random.Random, folder: Path) -> list[str]:
    """Take restaurants that the language model has not seen. The ending 公司 would be too easy."""
    restaurants = read_lines(folder / "restaurants.txt")
    others = [read_text(file) for file in folder.iterdir() if file.stem != "restaurants"]
    corpus = "\n".join(others + [name for name in restaurants if not is_held_out(name)])
    names = [name for name in restaurants if is_held_out(name) and len(name) >= 4]
    names = [n for n in names if all(map(is_han, n)) and "公司" not in n and n not in corpus]
    return rng.sample(names, min(SIGNS, len(names)))


def made_up_names(rng: random.Random, folder: Path) -> list[str]:
    """Join two characters drawn at random to a common word. No list holds the result."""
    counts = dict(map(str.split, read_lines(folder / "sign_character_counts.tsv")))
    words = [row.split()[0] for row in read_lines(folder / "word_counts.tsv")[:10_000]]
    words = [word for word in words if len(word) > 1 and set(word) <= set(filter(is_han, counts))]
    corpus = "".join(read_text(file) for file in folder.iterdir())
    letters = [c for c in counts if is_han(c)]
    odds = [int(counts[c]) for c in letters]
    names = ("".join(rng.choices(letters, odds, k=2)) + rng.choice(words) for _ in range(2 * SIGNS))
    return [name for name in names if name not in corpus][:SIGNS]


def number(rng: random.Random) -> str:
    pattern = rng.choice(["09##-###-###", "(0#)####-####", "####-####", "$###", "NT$#,###", "##.#"])
    return "".join(str(rng.randrange(10)) if c == "#" else c for c in pattern)


def directions(reader: Reader, rng: random.Random, kind: str, names: list[str]) -> None:
    backwards = [read_sign(reader, rng, name[::-1], BUNDLED_FONT) for name in names]
    texts = ([line.text for line in lines] for lines in backwards)
    right = sum(read == [name] for name, read in zip(names, texts, strict=True))
    print(f"{kind} names, right to left: {right} of {len(names)} right")
    forwards = [line for name in names for line in read_sign(reader, rng, name, BUNDLED_FONT)]
    flipped = sum(line.direction == "rtl" for line in forwards)
    print(f"{kind} names, left to right: {flipped} of {len(forwards)} flipped")


def main(folder: Path, *fonts: Path) -> None:
    reader, rng = Reader(), random.Random(0)
    directions(reader, rng, "held-out", held_out_names(rng, folder))
    directions(reader, rng, "made-up", made_up_names(rng, folder))
    numbers = [number(rng) for _ in range(NUMBERS)]
    exact = sum(
        [line.text for line in read_sign(reader, rng, n, rng.choice(fonts))] == [n] for n in numbers
    )
    print(f"numbers: {exact} of {NUMBERS} exact")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
