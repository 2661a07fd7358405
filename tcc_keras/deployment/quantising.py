"""Turning the trunk of an ONNX graph to int8, which about doubles its speed on a CPU."""

import logging
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization.quant_utils import add_pre_process_metadata

log = logging.getLogger(__name__)

TOLERANCE = 0.1
"""The mean error that is allowed, in standard deviations of the outputs."""
_TRUNK = {"Conv", "MatMul", "Relu", "Add", "Resize", "Split", "Transpose", "Reshape"}


class _Feed(quantization.CalibrationDataReader):
    def __init__(self, batches: list[np.ndarray]) -> None:
        self._feeds = ({"images": batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantised(model: onnx.ModelProto, batches: list[np.ndarray]) -> onnx.ModelProto:
    """Return the graph in int8, or as it was if that would change its answers."""
    source = onnx.shape_inference.infer_shapes(model)
    _pool_by_convolution(source.graph)
    add_pre_process_metadata(source)  # tf2onnx has folded all that there is to fold
    with tempfile.TemporaryDirectory() as scratch:
        quantization.quantize_static(
            source,
            path := Path(scratch, "int8.onnx"),
            _Feed(batches),
            per_channel=True,
            reduce_range=True,  # with all eight bits, sums overflow on x86 without VNNI
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=_trunk(source.graph),
        )
        result = onnx.load(path)
    wanted, got = (_outputs(graph, batches[::4]) for graph in (model, result))
    if np.abs(got - wanted).mean() < TOLERANCE * wanted.std():
        return result
    log.warning("This network loses too much in int8, so its ONNX file stays in floating point.")
    return model


def _trunk(graph: onnx.GraphProto) -> list[str]:
    """Name the nodes from the first convolution to the last layer but one, less the attention."""
    weights = {tensor.name for tensor in graph.initializer}
    layers = [i for i, n in enumerate(graph.node) if n.op_type in ("Conv", "MatMul")]
    first = next(i for i in layers if graph.node[i].op_type == "Conv")
    pooled: set[str] = set()
    names = []
    for node in graph.node[first : layers[-2] + 2]:
        if node.op_type == "GlobalAveragePool" or set(node.input) - weights <= pooled:
            pooled.update(node.output)
        elif node.op_type in _TRUNK:
            names.append(node.name)
    return names


def _pool_by_convolution(graph: onnx.GraphProto) -> None:
    """ONNX Runtime's int8 average pool is far slower than the same depthwise convolution."""
    shapes = {value.name: value.type.tensor_type.shape.dim for value in graph.value_info}
    for node in graph.node:
        settings = {a.name: list(a.ints) for a in node.attribute}
        if node.op_type != "AveragePool" or settings["kernel_shape"] != [2, 2]:
            continue
        channels, *sides = (side.dim_value for side in shapes[node.input[0]][1:])
        if not any(side % 2 for side in sides):
            kernel = np.full((channels, 1, 2, 2), 0.25, np.float32)
            graph.initializer.append(numpy_helper.from_array(kernel, f"{node.name}/kernel"))
            inputs = [node.input[0], f"{node.name}/kernel"]
            node.CopyFrom(
                onnx.helper.make_node(
                    "Conv", inputs, node.output, node.name, group=channels, strides=[2, 2]
                )
            )


def _outputs(model: onnx.ModelProto, batches: list[np.ndarray]) -> np.ndarray:
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return np.concatenate([session.run(None, {"images": b})[0].ravel() for b in batches])
