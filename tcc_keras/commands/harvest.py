"""Collect street photos and label them with the reader, to fine-tune on."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from tcc_keras.commands.options import add_reader_options, make_reader
from tcc_keras.errors import InputError
from tcc_keras.harvesting import trust

if TYPE_CHECKING:
    from tcc_keras.harvesting.sources import Point, Sighting


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a folder of photos, mapillary, or google")
    add("--output", type=Path, required=True, metavar="DIR", help="made, or added to")
    add("--near", type=point, metavar="LAT,LON", help="where a service is searched")
    add("--radius", type=float, default=200, metavar="METRES", help="default: %(default)s")
    add("--budget", type=int, default=100, metavar="N", help="the most requests (%(default)s)")
    add("--cap", type=int, default=200, metavar="N", help="the most crops of a class (%(default)s)")
    add(
        "--my-google-licence-allows-this",
        action="store_true",
        help="Google's standard terms forbid storing its imagery and training on it",
    )
    add_reader_options(parser)
    parser.set_defaults(threshold=trust.THRESHOLD)


def point(text: str) -> "Point":
    latitude, longitude = map(float, text.split(","))
    if not (abs(latitude) < 85 and abs(longitude) <= 180):
        raise argparse.ArgumentTypeError("give the latitude first, as in 25.0330,121.5654")
    return latitude, longitude


def run(options: argparse.Namespace) -> int:
    from tcc_keras.harvesting.client import BudgetSpent
    from tcc_keras.harvesting.sheet import write_sheet
    from tcc_keras.harvesting.store import Harvest

    sightings, reader = _sightings(options), make_reader(options)
    harvest, added, status = Harvest(options.output, options.cap), 0, 0
    try:
        for sighting in tqdm(sightings, unit="photo", disable=None):
            try:
                added += harvest.add(sighting, reader)
            except InputError as error:
                tqdm.write(f"tcc-keras: {sighting.origin}: {error}", sys.stderr)
                status = 1
    except BudgetSpent:
        print(
            f"Stopped after {options.budget} requests. Run it again, or raise --budget, for more."
        )
    finally:
        sheet = write_sheet(options.output, harvest.crops)
    crops = f"{harvest.counts.total()} crops of {len(+harvest.counts)} characters"
    print(f"{added} new photos. The harvest has {crops}: see {sheet}")
    return status


def _sightings(options: argparse.Namespace) -> Iterator["Sighting"]:
    from tcc_keras.harvesting import sources
    from tcc_keras.harvesting.client import Client

    services = {"mapillary": sources.from_mapillary, "google": sources.from_google}
    if options.source not in services:
        return sources.from_folder(Path(options.source), options.output)
    if options.source == "google" and not options.my_google_licence_allows_this:
        raise InputError(
            "Google's standard terms forbid storing its imagery and training on it. "
            "If your own licence allows both, say so with --my-google-licence-allows-this."
        )
    if not options.near or not 0 < options.radius <= 20_000:
        raise InputError(f"{options.source} needs --near LAT,LON and a --radius up to 20000.")
    return services[options.source](Client(options.budget), options.near, options.radius)
