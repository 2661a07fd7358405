"""A harvest folder. docs/harvesting.md shows its layout."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tcc_keras.errors import InputError
from tcc_keras.files import replacing
from tcc_keras.harvesting.sources import Sighting
from tcc_keras.harvesting.trust import as_label, trusted_characters
from tcc_keras.images import SUFFIXES, image_suffix, load_image
from tcc_keras.labels.dataset import HARVEST_MANIFEST, HARVEST_VERSION, harvest_crops
from tcc_keras.labels.photo import Region
from tcc_keras.reading.reader import Reader
from tcc_keras.results import Character

LARGEST_CROP = 96


class Harvest:
    def __init__(self, folder: Path, cap: int) -> None:
        if not (folder / HARVEST_MANIFEST).exists():
            if any(folder.glob("[!.]*")):
                raise InputError(f"{folder} holds other files. Choose another --output.")
            _write_json(folder / HARVEST_MANIFEST, {"format_version": HARVEST_VERSION})
        self.crops, self.photos, self.cap = harvest_crops(folder), folder / "photos", cap
        self.counts = Counter(crop.parent.name for crop in self.crops.glob("?/*.png"))

    def add(self, sighting: Sighting, reader: Reader) -> bool:
        """Fetch and label a photo, and say whether it was new.

        Its record is written last, so a photo that was cut short is done again, to the same files.
        """
        name = hashlib.sha256(sighting.key.encode()).hexdigest()[:16]
        record = self.photos / f"{name}.jsonl"
        image = None if record.exists() else self._stored_photo(name, sighting)
        if image is None:
            return False
        pixels = load_image(image)
        lines = reader.with_lexicon([sighting.name] if sighting.name else []).read(pixels).lines
        for number, character in enumerate(c for line in lines for c in trusted_characters(line)):
            self._keep(character, pixels, f"{name}-{number}.png")
        credits = {
            key: getattr(sighting, key)
            for key in ("origin", "name", "location", "author", "licence")
        }
        _write_json(
            record, {"image": image.name, **credits, "lines": [as_label(line) for line in lines]}
        )
        return True

    def _stored_photo(self, name: str, sighting: Sighting) -> Path | None:
        for suffix in SUFFIXES:
            if (path := self.photos / f"{name}{suffix}").exists():
                return path
        content = sighting.fetch()
        if content is None:
            return None
        load_image(content)  # a damaged photo is refused before it is stored
        path = self.photos / f"{name}{image_suffix(content)}"
        with replacing(path) as scratch:
            scratch.write_bytes(content)
        return path

    def _keep(self, character: Character, pixels: np.ndarray, name: str) -> None:
        path = self.crops / character.text / name
        if self.counts[character.text] < self.cap and not path.exists():
            crop = Image.fromarray(Region.of(character.polygon, character.text).crop(pixels))
            crop.thumbnail((LARGEST_CROP, LARGEST_CROP))
            with replacing(path) as scratch:
                crop.save(scratch)
            self.counts[character.text] += 1


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        line = json.dumps(content, ensure_ascii=False) + "\n"
        scratch.write_text(line, encoding="utf-8", errors="backslashreplace")
