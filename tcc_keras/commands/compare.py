"""Train the Vietnamese paper's two networks on the same images, and compare them as it does."""

import argparse
from pathlib import Path

from tcc_keras.commands.options import add_fonts_option
from tcc_keras.errors import InputError

RECIPES = ("vietnamese_deep", "vietnamese_wide")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", type=Path, default="runs/compare", metavar="DIR", help="default: %(default)s")
    source = parser.add_mutually_exclusive_group().add_argument
    source(
        "--data",
        type=Path,
        action="append",
        metavar="DIR",
        help="a folder with a sub-folder for each class (default: generated signs)",
    )
    source("--near-misses", action="store_true", help="generate bùn, phố and cốm among the others")
    add("--words", nargs="+", metavar="CLASS", help="to score apart (default: bún phở cơm)")
    add("--seeds", type=int, default=3, metavar="N", help="runs of each network (default: 3)")
    add("--steps", type=int, metavar="N", help="train for so many batches")
    add("--backgrounds", type=Path, action="append", metavar="PATH", help="pictures without text")
    add_fonts_option(parser)


def run(options: argparse.Namespace) -> None:
    from tcc_keras.deployment.to_onnx import export_onnx
    from tcc_keras.evaluation.contest import chosen_words, examine, table
    from tcc_keras.evaluation.contest_pictures import draw_confusion, draw_examples
    from tcc_keras.training.hardware import find_hardware
    from tcc_keras.training.recipe import load_recipe, recipe_settings
    from tcc_keras.training.runs import claimed
    from tcc_keras.training.sorted_images import split
    from tcc_keras.training.trainer import train

    if options.seeds < 1:
        raise InputError(f"--seeds must be at least 1, not {options.seeds}")
    exams: dict = {name: [] for name in RECIPES}
    for seed in range(options.seeds):
        recipes = {
            name: load_recipe(name, **recipe_settings(vars(options)), seed=seed) for name in RECIPES
        }
        _, held_out = split(recipes[RECIPES[0]])
        words = chosen_words(held_out, options.words)
        for name, recipe in recipes.items():
            folder = options.output / f"{name}-{seed}"
            with claimed(folder, recipe):
                train(recipe, folder, find_hardware(None))
                export_onnx(folder / "models", recipe.network, folder / "models", int8=False)
            exams[name].append(examine(folder, held_out))
    report = table(exams, words)
    (options.output / "report.md").write_text(report, encoding="utf-8")
    draw_confusion(exams, options.output / "confusion.png")
    draw_examples(exams, options.output / "examples.png")
    print(f"{report}\nAlso in {options.output}: report.md, confusion.png and examples.png")
