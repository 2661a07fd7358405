"""Draw a contact sheet of training samples: crops by kind of augmentation and by N, or scenes."""

import argparse
from pathlib import Path

from tcc_keras.commands.options import add_fonts_option


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", nargs="?", default="recogniser", help="a name or a TOML file")
    parser.add_argument("--output", type=Path, default="preview.png", metavar="FILE")
    add_fonts_option(parser)


def run(options: argparse.Namespace) -> None:
    from tcc_keras.training.preview import contact_sheet
    from tcc_keras.training.recipe import load_recipe

    sheet = contact_sheet(load_recipe(options.recipe, fonts=options.fonts))
    options.output.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(options.output, "PNG")
    print(options.output)
