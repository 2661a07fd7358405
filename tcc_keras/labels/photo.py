"""The one form that every label format is read into."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tcc_keras.errors import InputError
from tcc_keras.images import load_image

IGNORED = "###"
CROP_MARGIN = 0.07


@dataclass(frozen=True)
class Region:
    polygon: np.ndarray
    text: str | None
    """None where the set marks text without transcribing it."""

    @classmethod
    def of(cls, points: Any, text: str | None, ignore: bool = False) -> "Region":
        polygon = np.array(points, np.float32).reshape(-1, 2)
        if len(polygon) < 3 or not np.isfinite(polygon).all():
            raise ValueError(f"a region needs three or more points, not {points}")
        text = text if text is None else text.strip()
        return cls(polygon, IGNORED if ignore or text == "" or IGNORED in (text or "") else text)

    @property
    def quad(self) -> np.ndarray:
        """The corners, clockwise from the top left of upright text."""
        corners = (
            self.polygon if len(self.polygon) == 4 else cv2.boxPoints(cv2.minAreaRect(self.polygon))
        )
        if cv2.contourArea(corners, oriented=True) < 0:
            corners = corners[::-1]
        tops = np.roll(corners, -1, axis=0) - corners
        rightward = tops[:, 0] / (np.hypot(*tops.T) + 1e-6)
        # Sets list the text's own top left first, which is kept unless it cannot be one.
        return (
            corners
            if rightward[0] > 0.3 and len(self.polygon) == 4
            else np.roll(corners, -rightward.argmax(), axis=0)
        )

    def crop(self, pixels: np.ndarray) -> np.ndarray:
        """Return the region seen from the front, with a small margin."""
        top, right, bottom, left = np.hypot(*(np.roll(self.quad, -1, axis=0) - self.quad).T)
        extent = np.array([max(top, bottom), max(left, right)])
        margin = CROP_MARGIN * extent.min()
        upright = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * extent + margin
        matrix = cv2.getPerspectiveTransform(self.quad, upright.astype(np.float32))
        size = np.maximum(np.round(extent + 2 * margin), 1).astype(int).tolist()
        return cv2.warpPerspective(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True)
class LabelledPhoto:
    image: Path
    lines: list[Region] = field(default_factory=list)
    characters: list[Region] = field(default_factory=list)
    ignored: list[Region] = field(default_factory=list)
    crop_text: str | None = None
    """Set where the whole image is a crop of this line or character."""

    @classmethod
    def of(cls, image: Path, lines: list[Region], characters: list[Region]) -> "LabelledPhoto":
        """Set apart the regions that are not to be scored or learned."""
        kept = [[r for r in regions if r.text != IGNORED] for regions in (lines, characters)]
        return cls(image, kept[0], kept[1], [r for r in lines + characters if r.text == IGNORED])

    def load(self) -> np.ndarray:
        try:
            return load_image(self.image)
        except InputError as error:
            raise InputError(f"{self.image}: {error}") from error
