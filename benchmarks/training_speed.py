"""Samples a second of a recipe, with its input pipeline and with one batch repeated.

python benchmarks/training_speed.py RECIPE [STEPS]
"""

import sys
import time

from tcc_keras.training.hardware import find_hardware
from tcc_keras.training.recipe import load_recipe
from tcc_keras.training.trainer import compiled_task


def main(name: str, steps: int) -> None:
    recipe, hardware = load_recipe(name), find_hardware(None)
    task = compiled_task(recipe, hardware)
    fresh = hardware.feed(task.batch, 0, traced=task.traced)
    feeds = {"with the pipeline": fresh, "without": fresh.take(1).cache().repeat()}
    for label, feed in [*feeds.items()] * 2:
        task.learner.fit(feed, steps_per_epoch=2, verbose=0, shuffle=False)
        start = time.perf_counter()
        task.learner.fit(feed, steps_per_epoch=steps, verbose=0, shuffle=False)
        print(f"{label}: {steps * recipe.batch / (time.perf_counter() - start):.0f} a second")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 30)
