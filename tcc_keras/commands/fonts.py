"""List the fonts that training would use, install the open ones, or pack their glyphs."""

import argparse
import shutil
from pathlib import Path

from tcc_keras.characters import ALPHABET, load_classes, with_alphabet
from tcc_keras.commands.options import add_fonts_option


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "install", "pack"), default="list")
    add_fonts_option(parser)
    parser.add_argument("--classes", default="signs", help="signs, paper or a file of characters")
    parser.add_argument(
        "--output",
        type=Path,
        help="install: the folder for npm's fonts (fonts); pack: the file (atlas.npz)",
    )
    parser.add_argument("--faces", type=int, default=40, help="pack: how many Chinese faces")


def run(options: argparse.Namespace) -> None:
    if options.action == "install":
        _install(options.output or Path("fonts"))
    elif options.action == "pack":
        _pack(
            options.fonts or [], options.classes, options.faces, options.output or Path("atlas.npz")
        )
    else:
        _list(options.fonts or [], options.classes)


def _list(paths: list[Path], class_list: str) -> None:
    import numpy as np

    from tcc_keras.glyphs.atlas import CELL, face_glyphs
    from tcc_keras.glyphs.fonts import find_faces

    classes = load_classes(class_list)
    characters = with_alphabet(classes)
    in_alphabet = np.array([character in ALPHABET for character in characters])
    covered, faces = np.zeros(len(classes), bool), find_faces(paths)
    print("classes  Latin  face")
    for face in faces:
        inked, _ = face_glyphs(face, characters, CELL)
        covered |= inked[: len(classes)]
        shares = f"{inked[: len(classes)].mean():7.1%} {inked[in_alphabet].mean():6.1%}"
        print(f"{shares}  {face.name} ({face.path})", flush=True)
    print(f"{len(faces)} faces draw {covered.sum():,} of the {len(classes):,} classes.")


def _pack(paths: list[Path], class_list: str, count: int, output: Path) -> None:
    from tcc_keras.glyphs.atlas import CELL, build_atlas
    from tcc_keras.glyphs.fonts import find_faces
    from tcc_keras.glyphs.packing import most_different, save_pack

    atlas = build_atlas(find_faces(paths), with_alphabet(load_classes(class_list)), CELL)
    faces = most_different(atlas, count)
    save_pack(atlas, faces, output)
    print(f"{output}: {len(faces)} faces, {output.stat().st_size / 1e6:.1f} MB")


def _install(folder: Path) -> None:
    from tcc_keras.glyphs.catalogue import catalogue, install_debian, install_npm

    by_hand = []
    for registry, tool in (("debian", "apt-get"), ("npm", "npm"), ("github", None)):
        entries = [entry for entry in catalogue().values() if entry.registry == registry]
        if not tool or not shutil.which(tool):
            by_hand += entries
        elif registry == "debian":
            install_debian(entries)
        else:
            install_npm(entries, folder)
    print(f"No package tool here has these. To train on them too, put them in {folder}:")
    for entry in by_hand:
        print(f"  {entry.file}  ({entry.registry}: {entry.package})")
