"""Make backgrounds from labelled photos: python scripts/paint_out_text.py DATA OUTPUT"""

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tcc_keras.labels.dataset import load_dataset

SCALE = 0.5


def main(data: Path, output: Path) -> None:
    output.mkdir(parents=True)
    for photo in load_dataset(data):
        pixels = cv2.resize(photo.load(), None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)
        for region in photo.lines + photo.characters + photo.ignored:
            centre, extent, angle = cv2.minAreaRect(region.polygon * SCALE)
            wider = np.add(extent, 0.35 * min(extent) + 2).tolist()
            box = cv2.boxPoints((centre, wider, angle)).astype(np.int32)
            rim = cv2.polylines(np.zeros(pixels.shape[:2], np.uint8), [box], True, 1) > 0
            if rim.any():
                cv2.fillPoly(pixels, [box], np.median(pixels[rim], axis=0).tolist())
        Image.fromarray(pixels).save(output / f"{photo.image.stem}.jpg", quality=95)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
