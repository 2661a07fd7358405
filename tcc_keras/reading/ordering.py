"""The order in which a person would read the lines of a photo."""

import numpy as np

from tcc_keras.results import Line

_CORE = 0.15
"""The share of a line's thickness that may overlap its neighbour's."""


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Cut at the widest empty band, again and again: top first, and columns from the right."""
    if not lines:
        return []
    boxes = np.array([[np.min(line.polygon, 0), np.max(line.polygon, 0)] for line in lines], float)
    boxes += _CORE * (boxes[:, 1] - boxes[:, 0]).min(axis=1)[:, None, None] * [[1], [-1]]
    vertical = np.array([line.direction == "ttb" for line in lines])
    ordered, pending = [], [np.arange(len(lines))]
    while pending:
        group = pending.pop()
        if len(group) == 1:
            ordered.append(lines[group[0]])
            continue
        (gap_x, *sides), (gap_y, *storeys) = (
            _widest_gap(boxes[..., axis], group) for axis in (0, 1)
        )
        columns = vertical[group].mean() > 0.8
        # A price belongs with the dish on its row, so rows part sideways only when they must.
        if gap_x > 0 and ((columns and gap_x > gap_y / 3) or gap_y <= 0):
            pending += sides if columns else sides[::-1]
        else:
            pending += storeys[::-1]
    return ordered


def _widest_gap(spans: np.ndarray, group: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    group = group[np.argsort(spans[group, 0], kind="stable")]
    gaps = spans[group[1:], 0] - np.maximum.accumulate(spans[group[:-1], 1])
    cut = int(gaps.argmax()) + 1
    return gaps.max(), group[:cut], group[cut:]
