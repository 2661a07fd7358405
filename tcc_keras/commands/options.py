"""Options that several commands take."""

import argparse
from pathlib import Path
from typing import get_args

from tcc_keras.reading.reader import MEGAPIXELS, THRESHOLD, Reader, RowDirection


def add_reader_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reader").add_argument
    add("--models", type=Path, metavar="DIR", help="a training run or models folder to read with")
    add("--server", metavar="URL", help="run the networks on TF Serving, at its REST port")
    add("--lexicon", type=Path, metavar="FILE", help="names to prefer where in doubt, one a line")
    add("--allow", metavar="CHARACTERS", help="read only these characters")
    add("--direction", choices=get_args(RowDirection), default="auto", help="how rows run")
    add("--no-correction", action="store_true", help="take each character by itself")
    add(
        "--threshold",
        type=float,
        default=THRESHOLD,
        metavar="X",
        help="the evidence that a line needs; less finds and invents more (default: %(default)s)",
    )
    add(
        "--megapixels",
        type=float,
        default=MEGAPIXELS,
        metavar="N",
        help="the most that the detector looks at; more finds smaller text (default: %(default)s)",
    )


def make_reader(options: argparse.Namespace, threads: int | None = None) -> Reader:
    return Reader(
        options.models,
        server=options.server,
        lexicon=options.lexicon or (),
        allow=options.allow,
        direction=options.direction,
        correction=not options.no_correction,
        threshold=options.threshold,
        megapixels=options.megapixels,
        threads=threads,
    )


def add_fonts_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fonts",
        type=Path,
        action="append",
        metavar="PATH",
        help="a font or a folder of fonts, besides fonts/ and the system's; may be repeated",
    )
