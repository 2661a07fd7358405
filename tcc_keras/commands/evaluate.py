"""Score the reader on labelled photos or crops."""

import argparse
import json
from pathlib import Path

from tcc_keras.commands.options import add_reader_options, make_reader


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a label file, or a folder with some"
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="write an HTML page of errors")
    add_reader_options(parser)


def run(options: argparse.Namespace) -> None:
    from tcc_keras.evaluation.report import error_page
    from tcc_keras.evaluation.scoring import compare_all, summarise
    from tcc_keras.files import replacing
    from tcc_keras.labels.dataset import load_dataset

    photos = load_dataset(options.data)
    comparisons = compare_all(make_reader(options, threads=1), photos)
    print(json.dumps({"images": len(photos), **summarise(comparisons)}, indent=1))
    if options.report:
        with replacing(options.report) as scratch:
            scratch.write_text(error_page(comparisons), encoding="utf-8", errors="replace")
