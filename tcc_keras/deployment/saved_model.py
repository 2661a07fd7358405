"""SavedModels for TF Serving. docs/serving.md lists their signatures."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from tcc_keras import maps
from tcc_keras.deployment.warm_up import write_warm_up
from tcc_keras.files import next_version
from tcc_keras.manifest import Manifest
from tcc_keras.networks.serving import check_against_keras, example_input, serving_model
from tcc_keras.networks.storage import load_network
from tcc_keras.reading.recognition import class_prior

Outputs = dict[str, tf.Tensor]

TOP = 5
DETECTOR_SIDE = 1024
_STRINGS = tf.TensorSpec([None], tf.string)


def export_saved_model(source: Path, network: str, base: Path) -> Path:
    stored, manifest = load_network(source, network)
    model = serving_model(stored, manifest)
    archive = keras.export.ExportArchive()
    archive.track(model)
    described = json.dumps(asdict(manifest))

    def add(name: str, function: Callable[..., Outputs], **inputs: tf.TensorSpec) -> None:
        specs = [tf.TensorSpec(spec.shape, spec.dtype, key) for key, spec in inputs.items()]
        archive.add_endpoint(name, function, input_signature=specs)

    if network in ("recogniser", "classifier"):
        add(
            "serving_default",
            lambda files: _classify(model, manifest, files),
            image_bytes=_STRINGS,
        )
    elif network == "detector":
        add("serving_default", lambda files: _detect(model, files), image_bytes=_STRINGS)
    add(
        "tensors",
        lambda images: model(images),
        images=tf.TensorSpec(model.input.shape, model.input.dtype),
    )
    shapes = tf.TensorSpec([None, 4], tf.int32)
    add("packed", lambda raw, shape: _packed(model, raw, shape), raw_bytes=_STRINGS, shape=shapes)
    add(
        "manifest",
        lambda unused: {"manifest": tf.fill(tf.shape(unused), described)},
        unused=_STRINGS,
    )
    with next_version(base / network) as (scratch, version):
        archive.write_out(str(scratch), verbose=False)
        loaded = tf.saved_model.load(str(scratch))
        tensors = loaded.signatures["tensors"]
        check_against_keras(
            model, lambda images: np.array(*tensors(images=tf.constant(images)).values())
        )
        write_warm_up(scratch, network, example_input(model))
    return version


def _decode(file: tf.Tensor) -> tf.Tensor:
    return tf.ensure_shape(tf.io.decode_image(file, 3, expand_animations=False), [None, None, 3])


def _classify(model: keras.Model, manifest: Manifest, files: tf.Tensor) -> Outputs:
    def crop(file: tf.Tensor) -> tf.Tensor:
        resized = tf.image.resize(_decode(file), [manifest.size] * 2, antialias=True)
        return tf.saturate_cast(tf.round(resized), tf.uint8)

    logits = model(tf.map_fn(crop, files, fn_output_signature=tf.uint8))["logits"]
    answer = "classes"
    if manifest.network == "recogniser":
        answer, logits = "characters", logits[:, :-1] + class_prior(manifest.classes)
    scores, best = tf.math.top_k(tf.nn.softmax(logits), min(TOP, len(manifest.names)))
    return {answer: tf.gather(manifest.names, best), "scores": scores}


def _detect(model: keras.Model, files: tf.Tensor) -> Outputs:
    """Fit each photo into the top left of one square, so that any photos can share a batch."""

    def fitted(file: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        photo = _decode(file)
        resized = tf.image.resize(
            photo, [DETECTOR_SIDE] * 2, preserve_aspect_ratio=True, antialias=True
        )
        square = tf.image.pad_to_bounding_box(resized, 0, 0, DETECTOR_SIDE, DETECTOR_SIDE)
        cell = maps.STRIDE * tf.cast(tf.reduce_max(tf.shape(photo)[:2]), tf.float32) / DETECTOR_SIDE
        return tf.saturate_cast(tf.round(square), tf.uint8), cell

    squares, cells = tf.map_fn(fitted, files, fn_output_signature=(tf.uint8, tf.float32))
    return {**model(squares), "cell_size": cells}


def _packed(model: keras.Model, raw: tf.Tensor, shapes: tf.Tensor) -> Outputs:
    """Take and give whole tensors as bytes, which are compact and batch at any shape."""

    def run(item: tuple[tf.Tensor, tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
        images = tf.reshape(tf.io.decode_raw(item[0], model.input.dtype), item[1])
        (output,) = model(tf.ensure_shape(images, model.input.shape)).values()
        # The values are the last field of a serialised tensor.
        serialised, length = tf.io.serialize_tensor(output), 4 * tf.size(output)
        values = tf.strings.substr(serialised, tf.strings.length(serialised) - length, length)
        return values, tf.shape(output)

    values, output_shapes = tf.map_fn(run, (raw, shapes), fn_output_signature=(tf.string, tf.int32))
    return {"float32_bytes": values, "shape": output_shapes}
