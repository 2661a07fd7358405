"""Read photos, or crops of lines or characters."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from tcc_keras.commands.options import add_reader_options, make_reader
from tcc_keras.errors import InputError
from tcc_keras.images import load_pages, require_images
from tcc_keras.parallel import cores, in_order
from tcc_keras.reading import output
from tcc_keras.reading.drawing import draw_result, save_drawing
from tcc_keras.reading.reader import Mode, Reader
from tcc_keras.results import Result

STANDARD_INPUT = Path("-")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths", nargs="+", type=Path, metavar="FILE|FOLDER", help="images, folders, or - for stdin"
    )
    add(
        "--format",
        choices=("text", "json", "csv"),
        default="text",
        help="json is one object a line",
    )
    add("--mode", choices=get_args(Mode), default="photo", help="line and character take crops")
    add("--draw", type=Path, metavar="DIR", help="also write each photo with its lines drawn on")
    add("--candidates", action="store_true", help="put each character's candidates in the JSON")
    add_reader_options(parser)


def run(options: argparse.Namespace) -> int:
    files = require_images(options.paths)
    # A photo on each core is quicker than all the cores on one photo.
    reader = make_reader(options, threads=max(1, cores() // len(files)))
    if options.draw:
        options.draw.mkdir(parents=True, exist_ok=True)
    renderers: dict[str, Callable[[Result], str]] = {
        "text": partial(output.as_text, named=files != options.paths[:1]),
        "json": partial(output.as_json, candidates=options.candidates),
        "csv": output.as_csv,
    }
    if options.format == "csv":
        sys.stdout.write(output.CSV_HEADER)
    answers = in_order(partial(_read_file, reader, options), files)
    status = 0
    for results, problem in tqdm(
        answers, total=len(files), unit="file", disable=len(files) < 4 or None
    ):
        tqdm.write("".join(map(renderers[options.format], results)), sys.stdout, end="")
        sys.stdout.flush()
        if problem:
            tqdm.write(f"tcc-keras: {problem}", sys.stderr)
            status = 1
    return status


def _read_file(reader: Reader, options: argparse.Namespace, file: Path) -> tuple[list[Result], str]:
    """Return the pages that could be read, and what stopped the rest."""
    results = []
    try:
        for page, pixels in load_pages(sys.stdin.buffer.read() if file == STANDARD_INPUT else file):
            results.append(replace(reader.read(pixels, options.mode), image=str(file), page=page))
            if options.draw:
                stem = "stdin" if file == STANDARD_INPUT else file.stem
                save_drawing(draw_result(pixels, results[-1]), options.draw, stem)
    except InputError as error:
        return results, f"{file}: {error}"
    return results, ""
