"""Rebuild the language model: python scripts/build_language.py TEXT_FOLDER

docs/model-card.md lists the files of the folder and where they come from.
"""

import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from build_classes import read_counts

from tcc_keras.characters import is_square, load_classes
from tcc_keras.reading import language
from tcc_keras.textfiles import read_lines

Phrases = list[tuple[str, float]]

# Each list's weight. Shops are most of what stands on signs.
NAME_LISTS = {
    "restaurants": 2.0,
    "brands_tw": 4.0,
    "clinics_pharmacies": 0.5,
    "cram_schools": 0.4,
    "roads": 0.3,
    "districts": 2.0,
}
MOST_TRUST = 0.7
"""Names are puns, so even a common character keeps 30% for followers never seen after it."""


def weighted_phrases(folder: Path) -> Phrases:
    names = [
        (line, weight)
        for name, weight in NAME_LISTS.items()
        for line in read_lines(folder / f"{name}.txt")
        if not (name == "restaurants" and language.is_held_out(line))
    ]
    words = read_counts(folder / "word_counts.tsv")
    return names + [(word, (count + 1) ** 0.6) for word, count in words.items() if len(word) > 1]


def closing_lifts(phrases: Phrases, size: int) -> np.ndarray:
    """Return, by code point, the log odds that a character ends a phrase rather than opens it."""
    ends = np.zeros((2, size))
    for phrase, weight in phrases:
        for side in (0, -1):
            if is_square(phrase[side]) and ord(phrase[side]) < size - 1:
                ends[side, ord(phrase[side])] += weight
    opens, closes = np.log(ends + 20 + 0.05 * ends.sum(axis=0))
    return (np.round((closes - opens) * 8) / 8).astype(np.float16)


def count_pairs(phrases: Phrases) -> dict[tuple[str, str], float]:
    counts: dict[tuple[str, str], float] = defaultdict(float)
    for phrase, weight in phrases:
        for pair in pairwise(phrase):
            counts[pair] += weight
    square = {character for character in load_classes("signs") if is_square(character)}
    # Damped, so that the stock phrases of the registers do not take over.
    return {pair: count**0.75 for pair, count in sorted(counts.items()) if square.issuperset(pair)}


def main(folder: Path) -> None:
    phrases = weighted_phrases(folder)
    counts = count_pairs(phrases)
    totals: dict[str, float] = defaultdict(float)
    for (first, _), count in counts.items():
        totals[first] += count
    trust = {first: MOST_TRUST * total / (total + 15) for first, total in totals.items()}
    firsts, seconds = ("".join(side) for side in zip(*counts, strict=True))
    share = np.array([trust[first] for first in firsts])
    seen = np.array([count / totals[first] for (first, _), count in counts.items()])
    lifts = np.log(1 - share + share * seen / np.exp(language.log_frequencies(seconds)))
    unseen = np.zeros(max(map(ord, trust)) + 2, np.float16)
    unseen[language.code_points("".join(trust))] = np.log(1 - np.array(list(trust.values())))
    np.savez_compressed(
        language.PATH,
        first=language.code_points(firsts),
        second=language.code_points(seconds),
        lifts=(np.round(lifts * 8) / 8).astype(np.float16),
        unseen=unseen,
        closing=closing_lifts(phrases, len(unseen)),
    )
    print(f"{len(counts):,} pairs")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
