"""Sorting whole images into classes, with a trained classifier."""

import os
from pathlib import Path

import cv2
import numpy as np

from tcc_keras.images import Source, load_image
from tcc_keras.manifest import CLASSIFIER, models_folder
from tcc_keras.reading.runtime import OnnxNetwork, softmax


class Classifier:
    """Sorts images. One classifier serves any number of calls and threads.

    Args:
        models: The run or the models folder of a trained classifier.
    """

    def __init__(self, models: str | os.PathLike[str], *, threads: int | None = None) -> None:
        self._network = OnnxNetwork(models_folder(Path(models)), CLASSIFIER, threads)
        self.names = self._network.manifest.names

    def classify(self, source: Source) -> dict[str, float]:
        """Return each class with its probability, likeliest first. Raises `InputError`."""
        size = (self._network.manifest.size,) * 2
        image = cv2.resize(load_image(source), size, interpolation=cv2.INTER_AREA)
        (odds,) = softmax(self._network(image[None]))
        return {self.names[i]: float(odds[i]) for i in np.argsort(-odds)}
