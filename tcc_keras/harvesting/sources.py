"""Where photos come from. A source yields sightings, and a photo is fetched only if it is new."""

import hashlib
import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tcc_keras.errors import InputError, ServerError
from tcc_keras.harvesting.client import Client, key_from
from tcc_keras.images import find_images

MAPILLARY_URL = "https://graph.mapillary.com/images"
PLACES_URL = "https://places.googleapis.com/v1/places:searchNearby"
STREET_VIEW_URL = "https://maps.googleapis.com/maps/api/streetview"

Point = tuple[float, float]
"""Latitude and longitude."""

_TILE_DEGREES = 0.004  # Mapillary takes boxes under 0.01 degrees square
_METRES_A_DEGREE = 111_320


@dataclass(frozen=True)
class Sighting:
    key: str
    """The same for the same photo, in every run."""
    fetch: Callable[[], bytes | None]
    origin: str
    name: str | None = None
    """Of the place, whose sign is likely in the photo."""
    location: Point | None = None
    author: str | None = None
    licence: str | None = None


def from_folder(folder: Path, harvest: Path) -> Iterator[Sighting]:
    if not folder.exists():
        raise InputError(f"{folder} is not mapillary, google or a folder.")
    for file in find_images([folder]):
        if not file.resolve().is_relative_to(harvest.resolve()):
            yield Sighting(
                hashlib.sha256(file.read_bytes()).hexdigest(), file.read_bytes, str(file)
            )


def from_mapillary(client: Client, centre: Point, radius: float) -> Iterator[Sighting]:
    headers = {"Authorization": f"OAuth {key_from('MAPILLARY_TOKEN')}"}
    for box in _tiles(centre, radius):
        query = {
            "bbox": box,
            "fields": "id,thumb_2048_url,creator,geometry",
            "is_pano": "false",
            "limit": 2000,
        }
        for image in client.get_json(MAPILLARY_URL, query=query, headers=headers).get("data", []):
            if "thumb_2048_url" in image:
                longitude, latitude = image["geometry"]["coordinates"]
                yield Sighting(
                    f"mapillary {image['id']}",
                    partial(client.get, image["thumb_2048_url"]),
                    f"Mapillary image {image['id']}",
                    location=(latitude, longitude),
                    author=image.get("creator", {}).get("username"),
                    licence="CC BY-SA 4.0",
                )


def _tiles(centre: Point, radius: float) -> list[str]:
    """Cover the square round a point with boxes, the nearest first."""
    latitude, longitude = centre
    half_height = radius / _METRES_A_DEGREE
    half_width = half_height / math.cos(math.radians(latitude))
    count = math.ceil(2 * half_width / _TILE_DEGREES)
    steps = [(2 * i + 1) / count - 1 for i in range(count)]
    middles = sorted(((x, y) for x in steps for y in steps), key=lambda xy: math.hypot(*xy))
    return [
        ",".join(
            f"{longitude + half_width * (x + side):.6f},{latitude + half_height * (y + side):.6f}"
            for side in (-1 / count, 1 / count)
        )
        for x, y in middles
    ]


def from_google(client: Client, start: Point, radius: float) -> Iterator[Sighting]:
    """The paper's crawl: photograph the places near a point, then search on from each of them."""
    key = key_from("GOOGLE_MAPS_API_KEY")
    headers = {
        "Content-Type": "application/json",
        "X-Goog-Api-Key": key,
        "X-Goog-FieldMask": "places.id,places.displayName,places.location",
    }
    centres, seen = deque([start]), set()
    while centres:
        centre = dict(zip(("latitude", "longitude"), centres.popleft(), strict=True))
        body = {
            "languageCode": "zh-TW",
            "locationRestriction": {"circle": {"center": centre, "radius": radius}},
        }
        for place in client.get_json(PLACES_URL, headers=headers, body=body).get("places", []):
            if place["id"] not in seen:
                seen.add(place["id"])
                location = place["location"]["latitude"], place["location"]["longitude"]
                centres.append(location)
                yield Sighting(
                    f"google {place['id']}",
                    partial(_street_view, client, key, location),
                    f"Street View of place {place['id']}",
                    name=place.get("displayName", {}).get("text"),
                    location=location,
                    author="Google",
                    licence="the user's own licence from Google",
                )


def _street_view(client: Client, key: str, location: Point) -> bytes | None:
    query = {"location": "{},{}".format(*location), "source": "outdoor", "key": key}
    status = client.get_json(f"{STREET_VIEW_URL}/metadata", query=query).get("status")
    if status in ("ZERO_RESULTS", "NOT_FOUND"):
        return None
    if status != "OK":
        raise ServerError(f"Street View answered {status}. Check the key and its quota.")
    # With no heading, the camera turns towards the place.
    view = {"size": "640x640", "fov": 60, "pitch": 10, "return_error_code": "true"}
    return client.get(STREET_VIEW_URL, query=query | view)
