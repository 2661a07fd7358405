"""Train a network from a recipe. The same command resumes a run that was stopped."""

import argparse
import contextlib
import importlib.util
import os
from pathlib import Path

from tcc_keras.commands.options import add_fonts_option
from tcc_keras.errors import InputError
from tcc_keras.manifest import SHIPPED
from tcc_keras.reading.reader import Reader


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "recipe",
        nargs="?",
        metavar="RECIPE",
        help="a TOML file or a built-in name (default: paper, or finetune with --init)",
    )
    add("--strategy", choices=("mirrored", "multi-worker", "tpu"), help="default: one device")
    add("--output", type=Path, metavar="DIR", help="the run's folder (default: runs/RECIPE)")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, metavar="N", help="train for so many batches")
    length.add_argument("--minutes", type=float, metavar="M", help="fit the schedule to this time")
    add_fonts_option(parser)
    add("--atlas", type=Path, metavar="FILE", help="glyphs from `fonts pack`, in place of fonts")
    for option, meaning in (
        ("--data", "labelled photos or crops to mix in"),
        ("--backgrounds", "a folder of pictures without text"),
        ("--corpus", "a file of wording for signs"),
    ):
        add(option, type=Path, action="append", metavar="PATH", help=f"{meaning}; may be repeated")
    add("--test", type=Path, metavar="DATA", help="labelled data to score on, before and after")
    add(
        "--init",
        type=Path,
        nargs="?",
        const=SHIPPED,
        metavar="DIR",
        help="start from these models (default: the shipped ones)",
    )


def run(options: argparse.Namespace) -> None:
    from tcc_keras.training.recipe import load_recipe, recipe_settings
    from tcc_keras.training.runs import claimed, default_folder

    name = options.recipe or ("finetune" if options.init else "paper")
    recipe = load_recipe(name, **recipe_settings(vars(options)))
    if options.test and recipe.network == "classifier":
        raise InputError("--test scores reading; `tcc-keras compare` scores classifiers.")
    has_tensorflow = importlib.util.find_spec("tensorflow") is not None
    if not has_tensorflow and importlib.util.find_spec("jax"):
        os.environ.setdefault("KERAS_BACKEND", "jax")

    from tcc_keras.training.hardware import TensorFlowHardware, find_hardware
    from tcc_keras.training.trainer import train

    if options.strategy == "multi-worker" and not options.output:
        raise InputError("--strategy multi-worker needs --output, a folder that the workers share.")
    hardware = find_hardware(options.strategy)
    folder = options.output or default_folder(Path(name).stem, recipe)
    with claimed(folder, recipe) if hardware.is_chief else contextlib.nullcontext():
        if options.test and hardware.is_chief:
            _score("Before" if recipe.init else "Shipped", recipe.init, options.test)
        train(recipe, folder, hardware)
        if hardware.is_chief and isinstance(hardware, TensorFlowHardware):
            _export(folder, recipe.network)
            if options.test:
                _score("After", folder, options.test)
        elif hardware.is_chief:
            print("Next, where TensorFlow is:")
            print(f"tcc-keras export --format onnx-int8 --models {folder}")


def _export(folder: Path, network: str) -> None:
    from tcc_keras.deployment.saved_model import export_saved_model
    from tcc_keras.deployment.to_onnx import export_onnx

    export_onnx(folder / "models", network, folder / "models", int8=True)
    saved = folder / "saved_models"
    if not (saved / network / "1").exists():
        export_saved_model(folder / "models", network, saved)
    verb = "classify" if network == "classifier" else "read"
    print(f"SavedModel: {saved / network / '1'}")
    print(f"{verb.capitalize()} with it: tcc-keras {verb} --models {folder} PHOTO")


def _score(moment: str, models: Path | None, data: Path) -> None:
    from tcc_keras.evaluation.scoring import compare_all, summarise
    from tcc_keras.labels.dataset import load_dataset

    scores = summarise(compare_all(Reader(models, threads=1), load_dataset(data)))
    print(
        f"{moment}:", ", ".join(f"{n} {v}" for n, v in scores.items() if v is not None), flush=True
    )
