"""Sort whole images into the classes of a trained classifier."""

import argparse
import json
import sys
from pathlib import Path

from tcc_keras.errors import InputError
from tcc_keras.images import require_images
from tcc_keras.reading.classifier import Classifier


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="FILE|FOLDER")
    add("--models", type=Path, required=True, metavar="DIR", help="a classifier's training run")
    add("--format", choices=("text", "json"), default="text", help="json lists every class")


def run(options: argparse.Namespace) -> int:
    classifier, status = Classifier(options.models), 0
    files = require_images(options.paths)
    for file in files:
        try:
            odds = {name: round(p, 4) for name, p in classifier.classify(file).items()}
        except InputError as error:
            print(f"tcc-keras: {file}: {error}", file=sys.stderr)
            status = 1
            continue
        if options.format == "json":
            print(json.dumps({"image": str(file), "classes": odds}, ensure_ascii=False), flush=True)
        else:
            print(file, *next(iter(odds.items())), sep="\t", flush=True)
    return status
