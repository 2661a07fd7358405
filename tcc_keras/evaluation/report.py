"""One self-contained HTML page of the scores and the worst errors, as pictures."""

import base64
import io
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from pathlib import Path

import numpy as np
from PIL import Image

from tcc_keras.evaluation.scoring import Comparison, summarise
from tcc_keras.labels.photo import LabelledPhoto

WORST = 40
_HEADINGS = {
    "character": "Misread character crops",
    "line": "Misread line crops",
    "latin_line": "Misread Latin line crops",
    "found": "Lines found in photos, but misread",
    "missed": "Lines missed, or boxed differently",
    "invented": "Lines that match no label",
}
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>tcc-keras evaluation</title>
<style>body{font:15px system-ui,sans-serif;margin:2rem}td{padding:0 1rem 0 0}ins{color:#b3261e}
figure{display:inline-block;vertical-align:top;margin:0 1rem 1rem 0;max-width:320px}
ins{text-decoration:none}small{color:#666}</style><h1>Evaluation</h1>"""


def error_page(comparisons: Sequence[Comparison]) -> str:
    @lru_cache(2)
    def load(image: Path) -> np.ndarray:
        return LabelledPhoto(image).load()

    scores = summarise(comparisons).items()
    rows = "".join(f"<tr><td>{name}<td>{value}" for name, value in scores if value is not None)
    parts = [
        _HEAD,
        f"<table>{rows}</table><p>Under each picture: the label, and <ins>the reading</ins>.",
    ]
    for kind, heading in _HEADINGS.items():
        wrong = [c for c in comparisons if c.kind == kind and c.similarity < 1]
        wrong = [c for c in wrong if c.label is not None or kind != "found"]
        if wrong:
            parts.append(f"<h2>{heading} ({len(wrong)})</h2>")
            worst = sorted(wrong, key=lambda c: c.similarity)[:WORST]
            parts += [_figure(error, load(error.photo.image)) for error in worst]
    return "\n".join(parts)


def _figure(error: Comparison, pixels: np.ndarray) -> str:
    crop, file = (
        Image.fromarray(error.region.crop(pixels) if error.region else pixels),
        io.BytesIO(),
    )
    longest = 80 if error.kind == "character" else 320
    scale = min(longest / max(crop.size), 64 / min(crop.size))
    crop.resize((max(1, round(crop.width * scale)), max(1, round(crop.height * scale)))).save(
        file, "JPEG"
    )
    source = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    label, reading, name = map(escape, (error.label or "", error.reading, error.photo.image.name))
    return (
        f'<figure><img alt="" src="{source}"><figcaption lang="zh-Hant">{label}<br>'
        f"<ins>{reading}</ins><br><small>{name}</small></figcaption></figure>"
    )
