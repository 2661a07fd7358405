"""Exporting a stored network to ONNX, checked against Keras."""

from pathlib import Path

import keras
import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
import tf2onnx
from onnx import numpy_helper

from tcc_keras.deployment.calibration import typical_inputs
from tcc_keras.deployment.quantising import quantised
from tcc_keras.files import replacing
from tcc_keras.manifest import NETWORKS
from tcc_keras.networks.serving import check_against_keras, serving_model
from tcc_keras.networks.storage import load_network

OPSET = 17
_LARGE = 1024


def export_onnx(source: Path, network: str, folder: Path, *, int8: bool) -> None:
    stored, manifest = load_network(source, network)
    model = serving_model(stored, manifest)
    graph = _convert(model)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    check_against_keras(model, lambda images: session.run(None, {"images": images})[0])
    if int8 and network in NETWORKS:  # a classifier is small, and timed as it is
        graph = quantised(graph, typical_inputs(manifest))
    _halve_weights(graph.graph)
    onnx.helper.set_model_props(graph, {"classes": manifest.fingerprint})
    with replacing(folder / f"{network}.onnx") as scratch:
        onnx.save(graph, scratch)


def _convert(model: keras.Model) -> onnx.ModelProto:
    signature = [tf.TensorSpec(model.input.shape, model.input.dtype, "images")]
    function = tf.function(lambda images: model(images, training=False))
    return tf2onnx.convert.from_function(function, signature, opset=OPSET)[0]


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store weights as float16. The runtime casts them back once, as it loads the file."""
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size >= _LARGE:
            name, half = tensor.name, f"{tensor.name}_float16"
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), half))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [half], [name], to=onnx.TensorProto.FLOAT)
            )
