"""Writing a file or a folder so that it appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        os.replace(scratch, path)


@contextmanager
def next_version(base: Path) -> Iterator[tuple[Path, Path]]:
    """Yield a scratch folder, and the new numbered folder that it becomes if the block succeeds."""
    numbers = [int(path.name) for path in base.glob("*") if path.name.isdecimal()]
    version = base / str(max(numbers, default=0) + 1)
    with replacing(version) as scratch:  # which fails rather than replace a folder with files
        scratch.mkdir()
        yield scratch, version
