"""The request that TF Serving replays as it loads a model, so that the first user does not wait."""

from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2


def write_warm_up(saved_model: Path, network: str, images: np.ndarray) -> None:
    record = prediction_log_pb2.PredictionLog()
    request = record.predict_log.request
    request.model_spec.name, request.model_spec.signature_name = network, "packed"
    request.inputs["raw_bytes"].CopyFrom(tf.make_tensor_proto([images.tobytes()]))
    request.inputs["shape"].CopyFrom(tf.make_tensor_proto([images.shape], tf.int32))
    path = saved_model / "assets.extra" / "tf_serving_warmup_requests"
    path.parent.mkdir()
    with tf.io.TFRecordWriter(str(path)) as writer:
        writer.write(record.SerializeToString())
