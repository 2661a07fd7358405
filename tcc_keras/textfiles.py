"""Text files that users write: word lists, labels and recipes."""

from pathlib import Path

from tcc_keras.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: the encoding is not UTF-8 (Big5 or UTF-16, perhaps). Save it as UTF-8."
        ) from error


def read_lines(path: Path) -> list[str]:
    """Return the lines that are not blank, stripped."""
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]
