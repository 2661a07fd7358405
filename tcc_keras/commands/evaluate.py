"""Score the reader on labelled photos or crops."""

import argparse
import json
from functools import partial
from pathlib import Path

from tqdm import tqdm

from tcc_keras.commands.options import add_reader_options, make_reader
from tcc_keras.parallel import in_order


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a label file, or a folder with some"
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="write an HTML page of errors")
    add_reader_options(parser)


def run(options: argparse.Namespace) -> None:
    from tcc_keras.evaluation.report import error_page
    from tcc_keras.evaluation.scoring import compare, regions_read_by, summarise
    from tcc_keras.files import replacing
    from tcc_keras.labels.dataset import load_dataset

    photos = load_dataset(options.data)
    score = partial(compare, regions_read_by(make_reader(options, threads=1)))
    scored = tqdm(in_order(score, photos), total=len(photos), unit="image", disable=None)
    comparisons = [comparison for each in scored for comparison in each]
    print(json.dumps({"images": len(photos), **summarise(comparisons)}, indent=1))
    if options.report:
        with replacing(options.report) as scratch:
            scratch.write_text(error_page(comparisons), encoding="utf-8", errors="replace")
