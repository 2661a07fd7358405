"""Finding font faces in folders and on the system."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fontTools.ttLib import TTCollection, TTFont

from tcc_keras.characters import BUNDLED_FONT
from tcc_keras.errors import InputError
from tcc_keras.glyphs.catalogue import catalogue
from tcc_keras.glyphs.hands import HANDS
from tcc_keras.glyphs.skeletons import is_archive, read_medians

log = logging.getLogger(__name__)

SUFFIXES = {".ttf", ".otf", ".ttc", ".otc", ".woff2"}
LOCAL = Path("fonts")
SYSTEM = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/usr/share/texmf/fonts/opentype",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)


@dataclass(frozen=True)
class Face:
    path: Path
    index: int
    name: str

    def characters(self) -> frozenset[str]:
        """Return what the font claims to hold. The atlas checks the ink."""
        if is_archive(self.path):
            return frozenset(read_medians(self.path))
        with TTFont(self.path, fontNumber=self.index, lazy=True) as font:
            return frozenset(map(chr, font.getBestCmap() or ()))

    @property
    def style(self) -> str | None:
        entry = catalogue().get((self.path.name, 0 if is_archive(self.path) else self.index))
        return entry.style if entry else None


def find_faces(
    paths: Sequence[Path] = (), *, system: bool = True, catalogued: bool = False
) -> list[Face]:
    """Return the faces in `paths` and the package and, with `system`, in `fonts/` and the system.

    `catalogued` keeps to the open fonts of the catalogue.
    """
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such font file or folder.")
    usual = [LOCAL, *(Path(os.path.expandvars(folder)).expanduser() for folder in SYSTEM)]
    files = [file for root in [*paths, *(usual if system else [])] for file in _files(root)]
    listed = {name for name, _ in catalogue()}
    faces: dict[str, Face] = {}
    for file in files:
        if catalogued and file.name not in listed:
            continue
        for face in _faces(file):
            if face.style or not catalogued:
                faces.setdefault(f"{file.name} {face.name}", face)
    return [faces[key] for key in sorted(faces)] + _faces(BUNDLED_FONT)


def _files(root: Path) -> Iterator[Path]:
    found = sorted(root.rglob("*")) if root.is_dir() else [root]
    return (f for f in found if (f.suffix.lower() in SUFFIXES or is_archive(f)) and f.is_file())


def _faces(file: Path) -> list[Face]:
    try:
        if is_archive(file):
            read_medians(file)  # so that damage is found here, as it is for a font
            return [Face(file, number, f"Invented hand {number:02}") for number in range(HANDS)]
        with file.open("rb") as stream:
            is_collection = stream.read(4) == b"ttcf"
            stream.seek(0)
            fonts = TTCollection(stream, lazy=True).fonts if is_collection else [TTFont(stream)]
            return [
                Face(file, index, font["name"].getBestFullName() or file.stem)
                for index, font in enumerate(fonts)
            ]
    except Exception as error:  # fontTools raises a dozen types for damaged tables
        log.warning("Skipped the damaged font %s: %s", file, error)
        return []
