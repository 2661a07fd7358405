"""For each network: the batches that it learns from, and the loss of a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from tcc_keras.characters import ALPHABET
from tcc_keras.errors import InputError
from tcc_keras.manifest import NETWORKS, Manifest, locate_networks, models_folder
from tcc_keras.networks.layers import Normalise, Tensor
from tcc_keras.networks.storage import build_network, load_network
from tcc_keras.synthesis.crops import REJECT_SHARE
from tcc_keras.training import losses
from tcc_keras.training.hardware import Hardware
from tcc_keras.training.learners import CropLearner, Learner, Renderer, sample_loss
from tcc_keras.training.materials import Materials
from tcc_keras.training.recipe import Recipe
from tcc_keras.training.scene_batches import SceneBatches
from tcc_keras.training.sorted_images import split, varied_batch

VALIDATION_CROPS = 512


@dataclass(frozen=True)
class Task:
    manifest: Manifest
    learner: Learner
    batch: Callable[[Any], Any]
    """From a batch's number to what the learner takes."""
    loss: Callable[[Tensor, Tensor], Tensor]
    traced: bool = False
    """Whether `batch` is made of tensor ops."""
    validation: tuple[np.ndarray, np.ndarray] | None = None


def make_task(recipe: Recipe, hardware: Hardware) -> Task:
    if recipe.network == "classifier":
        return _classifier_task(recipe, hardware)
    materials = Materials(recipe)
    classes = {"detector": "", "refiner": ALPHABET, "recogniser": "".join(materials.classes)}
    manifest = Manifest(recipe.network, recipe.preset, recipe.size, classes[recipe.network])
    with hardware.scope():
        network = _continued(recipe.init, manifest) if recipe.init else build_network(manifest)
    if recipe.network == "recogniser":
        return _recogniser_task(materials, hardware, manifest, network)
    batches = SceneBatches(materials.scene, recipe.batch, recipe.seed)
    with hardware.scope():
        learner = Learner(network)
    if recipe.network == "detector":
        return Task(manifest, learner, batches.for_detector, losses.detector_loss)
    return Task(manifest, learner, batches.for_refiner, losses.refiner_loss)


def _stored(models: Path, manifest: Manifest) -> tuple[keras.Model, Manifest]:
    reads = manifest.network in NETWORKS
    folder = locate_networks(models)[manifest.network] if reads else models_folder(models)
    network, stored = load_network(folder, manifest.network)
    if stored.classes != manifest.classes:
        raise InputError(
            f"The {manifest.network} in {models} has another class list than the recipe."
        )
    return network, stored


def _continued(models: Path, manifest: Manifest) -> keras.Model:
    network, stored = _stored(models, manifest)
    resized = manifest.network in ("recogniser", "classifier") and stored.size != manifest.size
    if stored.preset != manifest.preset or resized:
        raise InputError(
            f"The {manifest.network} in {models} has preset {stored.preset!r} and size "
            f"{stored.size}; the recipe must have the same."
        )
    return network


def _classifier_task(recipe: Recipe, hardware: Hardware) -> Task:
    images, _ = split(recipe)
    manifest = Manifest(recipe.network, recipe.preset, recipe.size, "\n".join(images.names))
    with hardware.scope():
        network = _continued(recipe.init, manifest) if recipe.init else build_network(manifest)
        learner = Learner(network)
    return Task(manifest, learner, partial(varied_batch, images, recipe), losses.classifier_loss)


def _recogniser_task(
    materials: Materials, hardware: Hardware, manifest: Manifest, network: keras.Model
) -> Task:
    recipe, odds = materials.recipe, materials.class_odds
    # Outside the strategy, which cannot mirror bytes.
    render = Renderer(materials.synthesiser(recipe.batch), recipe, hardware.replicas)
    for layer in network.layers:
        if isinstance(layer, Normalise) and recipe.init is None:
            numbers = np.linspace(0, recipe.epoch_steps * hardware.replicas - 1, 7, dtype=np.int32)
            layer.adapt(np.concatenate([render(ops.array(number))[0] for number in numbers]))
    validation = None
    if materials.held_out.any():
        crops = materials.synthesiser(VALIDATION_CROPS, validation=True)
        images, labels = crops(
            ops.array(0), ops.array((recipe.fewest_kinds + recipe.most_kinds) // 2)
        )
        validation = ops.convert_to_numpy(images), ops.convert_to_numpy(labels)
    unused = np.zeros(recipe.batch, np.float32)

    def batch(number: Tensor) -> tuple[Tensor, Tensor]:
        if hardware.renders_in_step:
            return ops.full((recipe.batch,), number, "int32"), unused
        return render(number), unused

    log_prior = np.log(np.append(odds / odds.sum(), REJECT_SHARE)).astype(np.float32)
    with hardware.scope():
        teacher = _stored(recipe.teacher, manifest)[0] if recipe.teacher else None
        learner = CropLearner(
            network, log_prior, render if hardware.renders_in_step else None, teacher
        )
    return Task(manifest, learner, batch, sample_loss, True, validation)
