"""What generated signs say."""

import random
import string
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from tcc_keras.characters import ALPHABET, VIETNAMESE, is_square
from tcc_keras.textfiles import read_lines

Rows = list[list[str]]

# 9 stands for any digit and A for any capital.
_NUMBERS = (
    *("9999-9999", "999-9999", "9999999", "0999-999-999", "0999999999", "0999-999999"),
    *("(09)9999-9999", "09-9999999", "TEL:999-9999", "0800-999-999", "99", "999", "9", "9999"),
    *("$99", "$999", "NT$999", "9,999", "99.9", "99%", "99H", "9F", "9/99", "AAA-9999", "No.99"),
    *("0999.999.999", "(09) 9999 9999", "9.9", "99:90-99:90", "NT$9,999", "999/99A", "9*9=9"),
    *("99:90~99:90", "AM9:90-PM9:90", "9+9", "#99", "@999", "0999 999 999"),
)
_STACKED = "ấầẩẫậắằẳẵặếềểễệốồổỗộớờởỡứừửữ"
_AFTER_NUMBERS = "元元元號號折年月日樓巷個份杯起"


class Wording:
    """Phrases from a corpus, or from character frequencies where there is none.

    A corpus file holds a phrase or a Latin word on each line, and may give a count after it.
    """

    def __init__(self, corpus: Sequence[Path], classes: dict[str, int]) -> None:
        self._characters = [c for c in classes if is_square(c)]
        self._odds = list(accumulate(classes[c] ** 0.8 for c in self._characters))
        square, latin = set(self._characters), set(ALPHABET)
        entries = [[line.split() for line in read_lines(path)] for path in corpus]
        self._phrases = [[row[0] for row in rows] for rows in _groups(entries, square)]
        self._words = [_by_count(rows) for rows in _groups(entries, latin)]

    def square(self, rng: random.Random, length: int) -> str:
        text = ""
        while len(text) < length:
            if self._phrases and rng.random() < 0.7:
                phrase = rng.choice(rng.choice(self._phrases))
                text += phrase[rng.randint(0, max(0, len(phrase) - length)) :]
            else:
                text += "".join(rng.choices(self._characters, cum_weights=self._odds, k=3))
        return text[:length]

    def number(self, rng: random.Random) -> str:
        choices = {"9": string.digits, "A": string.ascii_uppercase}
        return "".join(rng.choice(choices.get(c, c)) for c in rng.choice(_NUMBERS))

    def latin(self, rng: random.Random, length: int) -> str:
        words = rng.choice(self._words) if self._words and rng.random() < 0.65 else None
        # Random letters give the rare ones their turn, above all those with two marks.
        alphabet = string.ascii_letters + rng.choice(["", VIETNAMESE, *[_STACKED * 3] * 3])
        case = rng.choice([str.upper] * 3 + [str.capitalize] * 2 + [str.lower])
        text = ""
        while len(text) < length:
            letters = "".join(rng.choices(alphabet, k=rng.randint(1, 7)))
            word = case(rng.choice(words) if words else letters)
            text += word + rng.choice([" "] * 36 + [" & ", " - ", *"-./·", ". ", ", ", "! ", ": "])
        text = text[: length + 3].strip(" &-/·")
        return text if set(text) <= {*ALPHABET, " "} else self.number(rng)

    def mixed(self, rng: random.Random, length: int) -> str:
        before = rng.randint(0, max(1, length - 2))
        after = max(length - before - 2, 0 if before else 1)
        middle = rng.choice(
            [
                f"{rng.randint(1, 10 ** rng.randint(1, 3))}{rng.choice(_AFTER_NUMBERS)}",
                str(rng.randint(1, 200)),
                rng.choice(["", ":"]) + self.number(rng),
                self.latin(rng, 1),
                *rng.choices("/、·.,-&!()+~ ", k=2),
            ]
        )
        return (self.square(rng, before) + middle + self.square(rng, after)).strip()

    def line(self, rng: random.Random, length: int, latin_share: float) -> str:
        """Return a line about as long as `length` square characters."""
        if rng.random() > latin_share:
            return self.square(rng, length)
        kind = rng.random()
        if kind < 0.35 and length > 2:
            return self.mixed(rng, length)
        if kind < 0.6:
            return min((self.number(rng) for _ in range(3)), key=lambda t: abs(len(t) - 2 * length))
        return self.latin(rng, max(1, round(1.6 * length) - 2))


def _groups(entries: list[Rows], characters: set[str]) -> list[Rows]:
    groups = [[row for row in file if characters.issuperset(row[0])] for file in entries]
    return [
        group for group, file in zip(groups, entries, strict=True) if 2 * len(group) > len(file)
    ]


def _by_count(rows: Rows) -> list[str]:
    """Repeat each word by the cube root of its count, or of its share if the counts are large."""
    counts = [float(row[-1]) if row[1:] and row[-1].isdecimal() else 1 for row in rows]
    unit = max(1, max(counts) / 30_000)
    repeats = (max(1, round((count / unit) ** (1 / 3))) for count in counts)
    return [row[0] for row, times in zip(rows, repeats, strict=True) for _ in range(times)]
