"""Rebuild the lists of Latin words: python scripts/build_words.py VIETNAMESE_COUNTS SCOWL_FOLDER

docs/model-card.md says where the two come from.
"""

import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path

from tcc_keras.reading.words import ENGLISH, SYLLABLES
from tcc_keras.textfiles import read_lines

TONES = "\u0300\u0301\u0303\u0309\u0323"
SYLLABLE = re.compile(
    "(ngh|ng|nh|ch|gh|gi|kh|ph|qu|th|tr|[bcdđghklmnprstvx])?"
    "((?:[aăâeêioôơuưy]|o[aăe]|oo|u[âêôơy]|ươ|[iy]ê|uyê)(?P<end>ng|nh|ch|[cmnpt])?"
    "|a[iouy]|â[uy]|eo|êu|i[au]|[iy]êu|o[a]?i|oa[oy]|oeo|[ôơuư]i|u[aô]|uây|uôi|uy[au]|ư[au]|ươ[iu])"
)
# SCOWL sorts words into sizes of dictionary. A count for each, by Zipf's law.
SCOWL_COUNTS = {10: 100, 20: 12, 35: 2}
PLAIN_WORD = re.compile("[a-z]{2,12}")


def syllable_spellings(token: str) -> list[str]:
    """Return nothing for what is no Vietnamese syllable, and both of hoà and hòa for either."""
    parts = unicodedata.normalize("NFD", token)
    tone = "".join(c for c in parts if c in TONES)
    bare = unicodedata.normalize("NFC", "".join(c for c in parts if c not in TONES))
    match = SYLLABLE.fullmatch(bare)
    if not match or len(tone) > 1:
        return []
    if match["end"] in ("c", "ch", "p", "t") and tone not in ("\u0301", "\u0323"):
        return []
    if tone and bare.endswith(("oa", "oe", "uy")) and not bare.startswith("qu"):
        return [unicodedata.normalize("NFC", w) for w in (bare + tone, bare[:-1] + tone + bare[-1])]
    return [unicodedata.normalize("NFC", token)]


def write(path: Path, counts: Counter[str]) -> None:
    path.write_text("".join(f"{word}\t{counts[word]}\n" for word in sorted(counts)), "utf-8")
    print(f"{path.name}: {len(counts):,}")


def main(vietnamese: Path, scowl: Path) -> None:
    syllables: Counter[str] = Counter()
    for token, count in map(str.split, read_lines(vietnamese)):
        syllables.update(dict.fromkeys(syllable_spellings(token), int(count)))
    write(SYLLABLES, syllables)
    english: Counter[str] = Counter()
    for size, usual in SCOWL_COUNTS.items():
        for kind in ("english-words", "american-words", "english-upper"):
            for file in scowl.glob(f"{kind}.{size}"):
                words = file.read_text("utf-8").lower().split()
                english |= Counter({w: usual for w in words if PLAIN_WORD.fullmatch(w)})
    write(ENGLISH, english)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
