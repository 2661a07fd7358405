"""The losses of the detector, the refiner and the classifier."""

from keras import ops

from tcc_keras import maps, strips
from tcc_keras.networks.layers import Tensor
from tcc_keras.synthesis import detector_targets, refiner_targets


def _cross_entropy(wanted: Tensor, logits: Tensor) -> Tensor:
    return ops.softplus(logits) - wanted * logits


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return ops.sum(values * weights) / (ops.sum(weights) + 1.0)


def _frame_error(wanted: Tensor, codes: Tensor) -> Tensor:
    return ops.sum(ops.abs(wanted - codes), axis=-1)


def detector_loss(targets: Tensor, outputs: Tensor) -> Tensor:
    outputs = ops.cast(outputs, "float32")
    known = targets[..., detector_targets.HEAT_KNOWN]
    scores = _cross_entropy(
        targets[..., : maps.GEOMETRY.start], outputs[..., : maps.GEOMETRY.start]
    )
    strokes = scores[..., maps.ROWS] + scores[..., maps.COLUMNS]
    lines = _mean(strokes, targets[..., detector_targets.LINES_KNOWN])
    frames = _frame_error(targets[..., maps.GEOMETRY], outputs[..., maps.GEOMETRY])
    frame_weights = known * targets[..., detector_targets.GEOMETRY_WEIGHT]
    return 36 * _mean(scores[..., maps.HEAT], known) + 12 * lines + _mean(frames, frame_weights)


def refiner_loss(targets: Tensor, outputs: Tensor) -> Tensor:
    outputs = ops.cast(outputs, "float32")
    first = strips.GEOMETRY.start
    scores = _cross_entropy(targets[..., :first], outputs[..., :first])
    symbols = ops.sparse_categorical_crossentropy(
        ops.cast(targets[..., refiner_targets.SYMBOL], "int32"),
        outputs[..., strips.SYMBOLS],
        from_logits=True,
    )
    frames = _frame_error(targets[..., strips.GEOMETRY], outputs[..., strips.GEOMETRY])
    glyphs = symbols + frames + scores[..., strips.NEW_LINE] + 0.7 * scores[..., strips.NEW_WORD]
    heat = _mean(scores[..., strips.HEAT], targets[..., refiner_targets.KNOWN])
    return 6 * heat + _mean(glyphs, targets[..., refiner_targets.GLYPH_WEIGHT])


def classifier_loss(labels: Tensor, logits: Tensor) -> Tensor:
    logits = ops.cast(logits, "float32")
    return ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)
