"""The layout of the detector's output, and the coding of frames that both locators share."""

import numpy as np

STRIDE = 4
ALIGNMENT = 32
"""The sides of the detector's input are multiples of this."""

HEAT, ROWS, COLUMNS = 0, 1, 2
GEOMETRY = slice(3, 9)
CHANNELS = 9
_TYPICAL_HALF = 11.0


def encode_frames(frames: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Describe roughly upright frames from points inside them, in units of their own size."""
    halves = np.maximum(np.stack([frames[:, 1, 0], frames[:, 2, 1]], axis=1), 0.5)
    slants = np.stack([frames[:, 1, 1], frames[:, 2, 0]], axis=1) / halves
    offsets = (frames[:, 0] - points) / halves
    return np.concatenate([offsets, np.log(halves / _TYPICAL_HALF), slants.clip(-2, 2)], axis=1)


def decode_frames(codes: np.ndarray, points: np.ndarray) -> np.ndarray:
    halves = _TYPICAL_HALF * np.exp(codes[:, 2:4].clip(-4, 4))
    frames = np.empty((len(codes), 3, 2), np.float32)
    frames[:, 0] = points + codes[:, :2] * halves
    frames[:, 1, 0], frames[:, 2, 1] = halves.T
    frames[:, 1, 1], frames[:, 2, 0] = (codes[:, 4:] * halves).T
    return frames
