"""RapidOCR (PP-OCRv6 small), set up as a careful user in Taiwan would.

Needs: pip install rapidocr opencc-python-reimplemented
Run as a script, it reads the files that it is given, to be timed as a process.
"""

import sys
from typing import Any

import numpy as np
from opencc import OpenCC
from rapidocr import RapidOCR

_TIGHT_BOXES = {"Det.unclip_ratio": 1.0, "Det.use_dilation": False, "Det.box_thresh": 0.3}
_AT_960_PIXELS = {"Global.max_side_len": 960, "Det.limit_side_len": 32}


class Peer:
    def __init__(self, fast: bool) -> None:
        common = {"Global.log_level": "critical", "Global.use_cls": False} | _TIGHT_BOXES
        self._engine: Any = RapidOCR(params=common | (_AT_960_PIXELS if fast else {}))
        self._converter = OpenCC("s2tw")

    def photo(self, source: Any) -> list[tuple[Any, str]]:
        """Take a path or BGR pixels, and return each line's quad and text."""
        result = self._engine(source, use_det=True)
        texts = getattr(result, "txts", None) or ()
        return [(result.boxes[i], self._traditional(text)) for i, text in enumerate(texts)]

    def crop(self, pixels: np.ndarray, is_line: bool) -> str:
        if is_line and pixels.shape[0] >= 1.5 * pixels.shape[1]:
            pixels = np.ascontiguousarray(np.rot90(pixels))
        return self._traditional("".join(self._engine(pixels, use_det=False).txts or ()))

    def _traditional(self, text: str) -> str:
        in_big5 = set(text.encode("cp950", "ignore").decode("cp950"))
        return "".join(c if c in in_big5 else self._converter.convert(c) for c in text)


if __name__ == "__main__":
    peer = Peer(fast=True)
    for file in sys.argv[1:]:
        print([text for _, text in peer.photo(file)])
