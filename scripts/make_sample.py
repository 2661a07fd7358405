"""Redraw docs/sample.jpg, and the README's picture of what is read in it."""

import random
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from tcc_keras import Reader
from tcc_keras.images import load_image
from tcc_keras.reading.drawing import draw_result
from tcc_keras.synthesis.backgrounds import clutter
from tcc_keras.synthesis.plain_signs import plain_sign
from tcc_keras.synthesis.scenes import photograph

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    wall = Image.fromarray(clutter(np.random.default_rng(3), 1000)[:520] // 3 + 110)
    for sign, corner in (
        (plain_sign("阿公牛肉麵", size=76), (50, 40)),
        (
            plain_sign("外送專線02-2345-6789", size=32, gap=0.02, ink="#222", board="#f3d53b"),
            (70, 205),
        ),
        (plain_sign("傳統手工豆花", "arc", size=46, ink="#17408b", board="#f4f1e8"), (50, 330)),
        (plain_sign("行銀灣臺", size=36, gap=0.3, ink="#e8c872", board="#2b211c"), (425, 370)),
        (plain_sign("珍珠奶茶\n冬瓜檸檬\n現打果汁", "column", size=50, board="#176b45"), (690, 90)),
    ):
        wall.paste(ImageOps.expand(sign, 4, "#444"), corner)
    view = np.array([[1.02, -0.02, 0], [0.03, 1.02, -8], [4e-5, 0, 1]])
    pixels = cv2.warpPerspective(np.array(wall), view, wall.size, borderMode=cv2.BORDER_REFLECT)
    Image.fromarray(photograph(random.Random(4), pixels)).save(DOCS / "sample.jpg", quality=85)
    pixels = load_image(DOCS / "sample.jpg")
    draw_result(pixels, Reader().read(pixels)).save(DOCS / "sample-read.jpg", quality=85)


if __name__ == "__main__":
    main()
