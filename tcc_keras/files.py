"""Listing files, and writing a file or a folder so that it appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def visible_files(folder: Path) -> list[Path]:
    """Return the files in and below a folder, sorted, but none that is hidden."""
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return [f for f in files if not any(p.startswith(".") for p in f.relative_to(folder).parts)]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        scratch.replace(path)


@contextmanager
def next_version(base: Path) -> Iterator[tuple[Path, Path]]:
    """Yield a scratch folder, and the new numbered folder that it becomes if the block succeeds."""
    numbers = [int(path.name) for path in base.glob("*") if path.name.isdecimal()]
    version = base / str(max(numbers, default=0) + 1)
    with replacing(version) as scratch:  # which fails rather than replace a folder with files
        scratch.mkdir()
        yield scratch, version
