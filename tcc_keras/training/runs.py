"""Run folders. The same command resumes its run, and no run overwrites another."""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tcc_keras.errors import InputError
from tcc_keras.files import replacing
from tcc_keras.training.recipe import Recipe

RUNS = Path("runs")
RECIPE_FILE = "recipe.json"


def default_folder(name: str, recipe: Recipe) -> Path:
    """Return the first of `runs/NAME`, `runs/NAME-2`... that is free or holds this recipe's run."""
    folders = (RUNS / (f"{name}-{number}" if number > 1 else name) for number in itertools.count(1))
    return next(folder for folder in folders if not _obstacle(folder, recipe))


@contextmanager
def claimed(folder: Path, recipe: Recipe) -> Iterator[None]:
    """Hold the folder for this run."""
    if obstacle := _obstacle(folder, recipe):
        raise InputError(f"{folder} holds {obstacle}. Choose another --output.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            with replacing(folder / RECIPE_FILE) as scratch:
                scratch.write_text(recipe.model_dump_json(indent=1) + "\n", encoding="utf-8")
            yield
    except Timeout as error:
        raise InputError(f"Another process is training in {folder}.") from error


def _obstacle(folder: Path, recipe: Recipe) -> str:
    contents = {path.name for path in folder.glob("[!.]*")}
    if contents <= {RECIPE_FILE} and not _is_locked(folder):  # nothing was learned there
        return ""
    if RECIPE_FILE not in contents:
        return "other files" if contents else ""
    stored = Recipe(**json.loads((folder / RECIPE_FILE).read_text(encoding="utf-8")))
    changed = [key for key, value in recipe if getattr(stored, key) != value]
    return f"a run with another {', '.join(changed)}" if changed else ""


def _is_locked(folder: Path) -> bool:
    if not (folder / ".lock").exists():
        return False
    try:
        with FileLock(folder / ".lock", timeout=0):
            return False
    except Timeout:
        return True
