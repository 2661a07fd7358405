"""What the habits of signs say about small marks, which a picture shows poorly."""

import re

import numpy as np

RARE, RARE_ODDS = "=*", 0.05
"""Far rarer on signs than the dashes and dots that they resemble."""
CLOSING_ODDS = 200.0
THOUSANDS_ODDS = 20.0
_THOUSANDS = re.compile(r"\$\d{1,3}(\W)\d{3}(?!\d)")


def weigh_marks(codes: np.ndarray, odds: np.ndarray) -> None:
    """Scale the odds of each glyph's candidates, in place."""
    text = "".join(map(chr, codes[:, 0]))
    for mark in RARE:
        odds[codes == ord(mark)] *= RARE_ODDS
    if "(" in text:  # it is closed somewhere, though perhaps by what looks like a 1
        after = np.arange(len(text))[:, None] > text.rindex("(")
        closing = odds * (codes == ord(")")) * after
        odds.flat[closing.argmax()] += CLOSING_ODDS * closing.max()
    for price in _THOUSANDS.finditer(text):  # dollars have two decimals at most
        odds[price.start(1), codes[price.start(1)] == ord(",")] *= THOUSANDS_ODDS
