"""The models that `fit` is called on: a network, with whatever else runs in its train step."""

from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from tcc_keras.networks.layers import Tensor
from tcc_keras.synthesis.augment import kinds_at
from tcc_keras.synthesis.crops import CropSynthesiser
from tcc_keras.training.recipe import Recipe


class Learner(keras.Model):
    """Works round keras-team/keras#20585, by which `fit` fails on several workers."""

    def __init__(self, network: keras.Model) -> None:
        super().__init__(dtype="float32")
        self.network = network
        self.built = True

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        return self.network(inputs, training=training)

    def _maybe_symbolic_build(self, *_: Any, **__: Any) -> None:
        if keras.backend.backend() != "tensorflow":
            super()._maybe_symbolic_build(*_, **__)

    def train_step(self, *arguments: Any) -> Any:
        logs = super().train_step(*arguments)
        if keras.backend.backend() != "tensorflow":
            return logs
        return {name: ops.reshape(value, (1,)) for name, value in logs.items()}


class CropLearner(Learner):
    """Answers each sample's loss and whether it was right, so that it can render them itself."""

    def __init__(
        self,
        network: keras.Model,
        log_prior: np.ndarray,
        render: "Renderer | None",
        teacher: keras.Model | None,
    ) -> None:
        super().__init__(network)
        self.log_prior, self.render, self.teacher = log_prior, render, teacher
        if teacher is not None:
            teacher.trainable = False
        self.accuracy = keras.metrics.Mean(name="accuracy")

    def compute_metrics(
        self, x: Tensor, y: Tensor, y_pred: Tensor, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        self.accuracy.update_state(y_pred[:, 1])
        return self.get_metrics_result()

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        images, labels = self.render(inputs[0]) if self.render else inputs
        # With the sampling odds added here, the network's own logits carry no prior.
        logits = ops.cast(self.network(images, training=training), "float32") + self.log_prior
        loss = ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)
        if self.teacher is not None:
            resized = ops.image.resize(images, self.teacher.input_shape[1:3])
            taught = ops.cast(self.teacher(resized, training=False), "float32") + self.log_prior
            soft = ops.stop_gradient(ops.softmax(taught))
            loss = (loss + ops.categorical_crossentropy(soft, logits, from_logits=True)) / 2
        right = ops.cast(ops.equal(ops.argmax(logits, axis=1), labels), "float32")
        return ops.stack([loss, right], axis=1)


class Renderer(keras.layers.Layer):
    """Turn a batch's number into its crops, with the N of its step."""

    def __init__(self, synthesiser: CropSynthesiser, recipe: Recipe, replicas: int) -> None:
        super().__init__(dtype="float32")
        self.synthesiser, self.replicas = synthesiser, replicas
        self.kinds = partial(
            kinds_at,
            epoch_steps=recipe.epoch_steps,
            fewest=recipe.fewest_kinds,
            most=recipe.most_kinds,
        )
        self.built = True

    def call(self, number: Tensor) -> tuple[Tensor, Tensor]:
        return self.synthesiser(number, self.kinds(number // self.replicas))


def sample_loss(_: Tensor, answers: Tensor) -> Tensor:
    return answers[:, 0]
