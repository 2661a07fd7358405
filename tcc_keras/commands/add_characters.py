"""Add characters to a copy of the recogniser, from fonts and without training."""

import argparse
from pathlib import Path

from tcc_keras.commands.options import add_fonts_option
from tcc_keras.errors import InputError
from tcc_keras.manifest import locate_networks
from tcc_keras.textfiles import read_text


def configure(parser: argparse.ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("characters", nargs="?", help="those that are read already are passed over")
    given.add_argument("--file", type=Path, help="a text file of them")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument("--models", type=Path, metavar="DIR", help="default: the shipped ones")
    add_fonts_option(parser)


def run(options: argparse.Namespace) -> None:
    from tcc_keras.glyphs.fonts import find_faces
    from tcc_keras.glyphs.new_classes import add_characters

    if any(options.output.glob("*")):
        raise InputError(f"{options.output} holds other files. Choose another --output.")
    wanted = read_text(options.file) if options.file else options.characters
    source, faces = locate_networks(options.models)["recogniser"], find_faces(options.fonts or [])
    added = add_characters(source, wanted, faces, options.output)
    print(
        f"Added {len(added)} characters. Read with: tcc-keras read --models {options.output} PHOTO"
    )
