"""Where training runs: the distribution strategy and the precision."""

import contextlib
import itertools
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

from tcc_keras.errors import InputError


class JaxHardware:
    """One device of JAX's: a TPU core, a GPU or the CPU."""

    replicas, is_chief, renders_in_step = 1, True, True

    def __init__(self, strategy: str | None) -> None:
        import jax

        self.platform = jax.default_backend()
        if strategy == "multi-worker" or (strategy == "tpu" and self.platform != "tpu"):
            raise InputError(
                f"--strategy {strategy} is not available: JAX sees one {self.platform}."
            )
        self.policy = "float32"
        if self.platform == "tpu" or float(getattr(jax.devices()[0], "compute_capability", 0)) >= 8:
            self.policy = "mixed_bfloat16"
        self.jit = True

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()

    def mean(self, value: float) -> float:
        return value

    def feed(self, batch: Callable[[Any], Any], first_step: int, *, traced: bool) -> Any:
        return (batch(number) for number in itertools.count(first_step))


class TensorFlowHardware:
    def __init__(self, strategy: str | None) -> None:
        import tensorflow as tf

        self.strategy = _strategy(strategy)
        self.replicas = self.strategy.num_replicas_in_sync
        self.is_chief = self.strategy.extended.should_checkpoint
        self.is_cluster = strategy == "multi-worker"
        gpus = tf.config.get_visible_devices("GPU")
        self.platform = "tpu" if strategy == "tpu" else "gpu" if gpus else "cpu"
        self.renders_in_step = self.platform != "cpu"
        self.jit = False  # a TPU compiles regardless, and elsewhere XLA loses the fused kernels
        if gpus:
            details = tf.config.experimental.get_device_details(gpus[0])
            has_bfloat16 = details.get("compute_capability", (0,))[0] >= 8
        else:
            has_bfloat16 = self.platform == "tpu" or _cpu_has_bfloat16()
        self.policy = "mixed_bfloat16" if has_bfloat16 else "float32"

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        return self.strategy.scope()

    def mean(self, value: float) -> float:
        """Average a number over the workers, so that they all decide alike."""
        if not self.is_cluster:
            return value
        import tensorflow as tf

        local = self.strategy.experimental_distribute_values_from_function(
            lambda _: tf.constant(value, tf.float64)
        )
        return float(self.strategy.reduce("MEAN", local, axis=None))

    def feed(self, batch: Callable[[Any], Any], first_step: int, *, traced: bool) -> Any:
        """Return a dataset that gives each replica batches with numbers of its own.

        `batch` is made of tensor ops if `traced`, and is plain NumPy otherwise.
        """
        import tensorflow as tf

        def in_python(number: tf.Tensor) -> Any:
            def call(number: np.ndarray) -> Any:
                return batch(int(number))

            example = batch(first_step * self.replicas)
            arrays = tf.numpy_function(call, [number], [tf.as_dtype(a.dtype) for a in example])
            return tuple(tf.ensure_shape(a, e.shape) for a, e in zip(arrays, example, strict=True))

        def dataset(context: tf.distribute.InputContext) -> tf.data.Dataset:
            # Endless, because Keras fails on a distributed dataset that might run out.
            start = first_step * self.replicas + context.input_pipeline_id
            numbers = tf.data.Dataset.counter(start, context.num_input_pipelines)
            return numbers.map(batch if traced else in_python).prefetch(2 * self.replicas)

        if self.replicas == 1:
            return dataset(tf.distribute.InputContext())
        return self.strategy.distribute_datasets_from_function(dataset)


Hardware = JaxHardware | TensorFlowHardware


def find_hardware(strategy: str | None) -> Hardware:
    on_jax = keras.backend.backend() == "jax"
    return JaxHardware(strategy) if on_jax else TensorFlowHardware(strategy)


def _strategy(name: str | None) -> Any:
    import tensorflow as tf

    if name == "mirrored":
        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        return tf.distribute.MirroredStrategy([device.name for device in devices])
    if name == "multi-worker":
        try:
            json.loads(os.environ["TF_CONFIG"])["cluster"]
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                "--strategy multi-worker needs the cluster, as JSON in TF_CONFIG."
            ) from error
        return tf.distribute.MultiWorkerMirroredStrategy()
    if name == "tpu":
        try:
            resolver = tf.distribute.cluster_resolver.TPUClusterResolver.connect(
                os.environ.get("TPU_NAME", "local")
            )
        except (ValueError, RuntimeError, tf.errors.OpError) as error:
            raise InputError("TensorFlow finds no TPU. On Colab, set KERAS_BACKEND=jax.") from error
        return tf.distribute.TPUStrategy(resolver)
    return tf.distribute.get_strategy()


def _cpu_has_bfloat16() -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and "avx512_bf16" in info.read_text()
