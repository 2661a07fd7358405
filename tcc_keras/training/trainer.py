"""The one trainer: a recipe in, a run folder with checkpoints, logs and models out."""

import logging
import sys
from pathlib import Path

import keras

from tcc_keras.networks.storage import precision, save_network
from tcc_keras.training.hardware import Hardware
from tcc_keras.training.journal import Journal
from tcc_keras.training.muon import ConvMuon
from tcc_keras.training.progress import Progress, rate_factor
from tcc_keras.training.recipe import Recipe
from tcc_keras.training.tasks import Task, make_task

log = logging.getLogger(__name__)

LOG_STEPS = 140


def compiled_task(recipe: Recipe, hardware: Hardware) -> Task:
    keras.utils.set_random_seed(recipe.seed)
    with precision(hardware.policy):
        task = make_task(recipe, hardware)
    with hardware.scope(), precision(hardware.policy):
        kind = ConvMuon if recipe.optimiser == "muon" else keras.optimizers.AdamW
        rate = recipe.learning_rate * rate_factor(0)
        optimiser = kind(learning_rate=rate, weight_decay=recipe.weight_decay, beta_2=0.99)
        optimiser.exclude_from_weight_decay(var_names=["gamma", "beta", "bias"])
        optimiser.build(task.learner.trainable_variables)
        task.learner.compile(optimiser, task.loss, jit_compile=hardware.jit)
    return task


def train(recipe: Recipe, folder: Path, hardware: Hardware) -> keras.Model:
    """Train, or go on from the folder's checkpoint, and save the network in its `models/`."""
    checkpoint = folder / "checkpoint.npz"
    if checkpoint.exists():  # what the run started from may have changed or gone since
        recipe = recipe.model_copy(update={"init": None})
    task = compiled_task(recipe, hardware)
    learner = task.learner
    with hardware.scope():
        state = [*learner.network.weights, *learner.optimizer.variables]
        progress = Progress(recipe, state, checkpoint, hardware)
    if progress.done >= 1:
        log.info("The run in %s is finished already.", folder)
    else:
        log.info(
            "Training the %s %s from step %d, on %d x %s in %s.",
            *(recipe.preset, recipe.network, progress.step),
            *(hardware.replicas, hardware.platform.upper(), hardware.policy),
        )
        learner.fit(
            hardware.feed(task.batch, progress.step, traced=task.traced),
            epochs=sys.maxsize,  # `progress` ends the run
            steps_per_epoch=LOG_STEPS,
            callbacks=[Journal(folder, progress, task), progress],
            shuffle=False,
            verbose=0,
        )
    weights = learner.network.get_weights()  # every worker takes part
    if hardware.is_chief:
        save_network(weights, task.manifest, folder / "models")
    return learner.network
