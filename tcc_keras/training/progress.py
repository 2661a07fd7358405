"""How far a run has come: its learning rate, its end, and the checkpoints that resume it."""

import signal
import time
from pathlib import Path
from typing import Any

import keras
import numpy as np

from tcc_keras.errors import InputError, refuse_newer
from tcc_keras.files import replacing
from tcc_keras.training.hardware import Hardware
from tcc_keras.training.recipe import Recipe

CHECKPOINT_VERSION = 1
CHECKPOINT_SECONDS = 60
WARM_UP = 0.01
DECAY = 0.7


def rate_factor(done: float) -> float:
    """Warm up, hold, then fall linearly to nothing over the last `DECAY` of the run."""
    return max(0.0, min(0.02 + done / WARM_UP, 1.0, (1 - done) / DECAY))


class Progress(keras.callbacks.Callback):
    def __init__(
        self, recipe: Recipe, variables: list[keras.Variable], path: Path, hardware: Hardware
    ) -> None:
        super().__init__()
        self.recipe, self.variables, self.path, self.hardware = recipe, variables, path, hardware
        self.step, self.seconds, self._saved_at, self._interrupted = 0, 0.0, 0.0, False
        if path.exists():
            self._restore()
        if hardware.mean(self.step) != self.step:
            raise InputError(
                f"The workers see different checkpoints; share {path.parent} among them."
            )

    @property
    def done(self) -> float:
        minutes = self.recipe.minutes
        return self.seconds / (60 * minutes) if minutes else self.step / self.recipe.steps

    def on_train_begin(self, logs: Any = None) -> None:
        self._usual_handler = signal.signal(signal.SIGINT, self._interrupt)
        self._clock = time.monotonic()

    def on_train_end(self, logs: Any = None) -> None:
        signal.signal(signal.SIGINT, self._usual_handler)
        if self.done < 1:
            raise KeyboardInterrupt

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        before, self._clock = self._clock, time.monotonic()
        self.step += 1
        self.seconds += self.hardware.mean(self._clock - before)
        self.model.optimizer.learning_rate = self.recipe.learning_rate * rate_factor(self.done)
        stop = self.model.stop_training = (
            self.done >= 1 or self.hardware.mean(self._interrupted) > 0
        )
        if stop or self.seconds - self._saved_at > CHECKPOINT_SECONDS:
            self._save()

    def _interrupt(self, *_: object) -> None:
        """Let the step end and be saved. A second Ctrl-C stops at once."""
        self._interrupted = True
        signal.signal(signal.SIGINT, self._usual_handler)

    def _save(self) -> None:
        values = [variable.numpy() for variable in self.variables]  # every worker takes part
        self._saved_at = self.seconds
        if self.hardware.is_chief:
            with replacing(self.path) as scratch:
                np.savez(
                    scratch,
                    *values,
                    version=CHECKPOINT_VERSION,
                    step=self.step,
                    seconds=self.seconds,
                )

    def _restore(self) -> None:
        with np.load(self.path) as stored:
            refuse_newer(self.path, stored["version"], CHECKPOINT_VERSION)
            for number, variable in enumerate(self.variables):
                variable.assign(stored[f"arr_{number}"])
            self.step, self.seconds = int(stored["step"]), float(stored["seconds"])
        self._saved_at = self.seconds
