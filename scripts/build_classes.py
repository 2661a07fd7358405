"""Rebuild the two class lists: python scripts/build_classes.py TEXT_FOLDER

docs/model-card.md lists the files of the folder and where they come from.
"""

import string
import sys
from collections import Counter
from pathlib import Path

from tcc_keras.characters import ASSETS, is_han
from tcc_keras.textfiles import read_lines

PAPER_EXTRAS = 220
SIGN_EXTRAS = 560
NAME_LISTS = ("restaurants", "clinics_pharmacies", "cram_schools", "brands_tw", "roads")
# Kana and Zhuyin that are drawn just like a Han character would only steal from it.
LOOK_ALIKES = "ロカタエニトハヘベペㄧゎゐゑヮヰヱ"
PHONETIC = [*range(0x3042, 0x3094), *range(0x30A2, 0x30F4), *range(0x3105, 0x312A)]


def read_counts(path: Path) -> Counter[str]:
    return Counter({word: int(count) for word, count in map(str.split, read_lines(path))})


def main(folder: Path) -> None:
    common = read_lines(folder / "moe4808.txt")
    signs = read_counts(folder / "sign_character_counts.tsv")
    names = Counter("".join("".join(read_lines(folder / f"{name}.txt")) for name in NAME_LISTS))
    prose: Counter[str] = Counter()
    for word, count in read_counts(folder / "word_counts.tsv").items():
        prose.update(dict.fromkeys(word, count))

    def frequency(character: str) -> float:
        """Occurrences in a million characters of signs, smoothed by names and prose."""
        return 1e6 * sum(share * counts[character] / total for share, counts, total in mixture)

    mixture = [(share, c, c.total()) for share, c in ((0.8, signs), (0.1, names), (0.1, prose))]
    others = sorted(c for c in {*signs, *names} - {*common} if is_han(c))
    by_signs = sorted(others, key=lambda c: -signs[c])
    by_mixture = sorted(others, key=lambda c: -frequency(c))
    phonetic = [c for c in map(chr, PHONETIC) if c not in LOOK_ALIKES]
    shipped = {c: 1 + round(frequency(c)) for c in common + by_mixture[:SIGN_EXTRAS] + phonetic}
    shipped |= {c: max(shipped[c], 100) for c in "のㄟ"}
    shipped |= dict.fromkeys(string.digits + string.ascii_uppercase, 200)
    shipped |= dict.fromkeys(string.ascii_lowercase, 20)
    paper = dict.fromkeys(common + by_signs[:PAPER_EXTRAS], 1)
    for name, classes in (("signs", shipped), ("paper", paper)):
        rows = "".join(f"{character}\t{count}\n" for character, count in classes.items())
        (ASSETS / f"classes_{name}.tsv").write_text(rows, encoding="utf-8")
        covered = sum(signs[c] for c in classes) / signs.total()
        print(f"{name}: {len(classes)} classes, {covered:.3%} of the characters on signs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
