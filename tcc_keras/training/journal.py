"""What a run shows and keeps of its curves: a progress bar, TensorBoard logs and a plot."""

import json
import logging
import time
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops
from matplotlib.figure import Figure
from tensorboard.summary import Writer
from tqdm import tqdm

from tcc_keras.training.progress import Progress
from tcc_keras.training.tasks import Task

log = logging.getLogger(__name__)

_TIMED_STEPS = (2, 6)  # the first steps include tracing


class Journal(keras.callbacks.Callback):
    def __init__(self, folder: Path, progress: Progress, task: Task) -> None:
        super().__init__()
        self.folder, self.progress, self.task = folder, progress, task
        self.history = folder / "history.jsonl"
        self._writes = progress.hardware.is_chief

    def on_train_begin(self, logs: Any = None) -> None:
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        hidden = None if self._writes else True
        self._bar = tqdm(total=1.0, initial=self.progress.done, bar_format=layout, disable=hidden)
        self._first_step = self.progress.step

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        progress = self.progress
        self._bar.update(min(progress.done, 1) - self._bar.n)
        steps = progress.step - self._first_step
        if steps == _TIMED_STEPS[0]:
            self._timed_from = time.monotonic(), progress.done
        elif steps == _TIMED_STEPS[1]:
            seconds, share = np.subtract((time.monotonic(), progress.done), self._timed_from)
            samples = np.ptp(_TIMED_STEPS) * progress.recipe.batch * progress.hardware.replicas
            left = tqdm.format_interval(seconds / share * (1 - progress.done))
            self._bar.clear()
            log.info("%.0f samples a second: expect it to take %s more.", samples / seconds, left)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        figures = {name: float(np.mean(value)) for name, value in logs.items()}
        if self.task.validation:
            images, labels = self.task.validation
            logits = self.model.network(images, training=False)
            guesses = ops.convert_to_numpy(ops.argmax(logits, axis=1))
            figures["validation_accuracy"] = float((guesses == labels).mean())
        if not self._writes:
            return
        step = self.progress.step
        with self.history.open("a", encoding="utf-8") as file:
            print(json.dumps({"step": step, **figures}), file=file)
        self._bar.set_postfix({"step": step, **figures})
        if self._bar.disable:
            log.info("step %d: %s", step, ", ".join(f"{n} {v:.3f}" for n, v in figures.items()))
        if not hasattr(self, "_events"):
            self._events = Writer(str(self.folder / "logs"))
        for name, value in figures.items():
            self._events.add_scalar(name, value, step)
        self._events.flush()

    def on_train_end(self, logs: Any = None) -> None:
        self._bar.close()
        if self._writes:
            self._events.close()
            self._plot()

    def _plot(self) -> None:
        rows = self.history.read_text(encoding="utf-8").splitlines()
        # After a kill, a row can be cut short and steps can repeat.
        by_step = {
            row["step"]: row
            for row in (json.loads(r) for r in rows if r.count("{") == r.count("}") == 1)
        }
        steps = sorted(by_step)
        names = [name for name in by_step[steps[-1]] if name != "step"]
        figure = Figure(figsize=(4 * len(names), 3), layout="constrained")
        for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
            axes.plot(steps, [by_step[step][name] for step in steps], marker=".")
            axes.set(title=name, xlabel="step")
        figure.savefig(self.folder / "curves.png")
