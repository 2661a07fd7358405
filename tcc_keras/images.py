"""The one decoder: paths, bytes, PIL images and arrays all become upright RGB arrays."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from tcc_keras.errors import InputError
from tcc_keras.files import visible_files

register_heif_opener()

Source = str | os.PathLike[str] | bytes | Image.Image | np.ndarray

MAX_PIXELS = 80_000_000
MAX_SIDE = 32_000  # OpenCV warps nothing larger
_BAND_PIXELS = 65_536
# Named, so that no file can make Pillow start Ghostscript or another outside program.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif"),
    *(".tif", ".tiff", ".bmp", ".gif", ".ppm", ".pgm"),
}


def find_images(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield files as given, and the images in and below folders, but not hidden ones."""
    for path in paths:
        if path.is_dir():
            yield from (file for file in visible_files(path) if file.suffix.lower() in SUFFIXES)
        else:
            yield path


def require_images(paths: list[Path]) -> list[Path]:
    if files := list(find_images(paths)):
        return files
    raise InputError(f"No images in {', '.join(map(str, paths))}.")


def image_suffix(content: bytes) -> str:
    with _opened(content) as image:
        return ".jpg" if image.format in ("JPEG", "MPO") else f".{image.format}".lower()


def load_image(source: Source) -> np.ndarray:
    """Return the (height, width, 3) uint8 pixels of a source that has a single page."""
    if isinstance(source, np.ndarray) and source.shape[2:] == (3,) and source.dtype == np.uint8:
        _check_size(source.shape[1], source.shape[0])
        return np.ascontiguousarray(source)
    with _opened(source) as image:
        if (pages := _count_pages(image)) > 1:
            raise InputError(f"the file has {pages} pages; read it with Reader.read_pages")
        return _pixels(image)


def load_pages(source: Source) -> Iterator[tuple[int | None, np.ndarray]]:
    """Yield each page's number, which is None where there is only one, and its pixels."""
    with _opened(source) as image:
        pages = _count_pages(image)
        for page in range(pages):
            if pages > 1:
                image.seek(page)
            yield (page + 1 if pages > 1 else None), _pixels(image)


def _count_pages(image: Image.Image) -> int:
    # The further frames of a camera's MPO are previews and depth maps.
    return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


@contextmanager
def _opened(source: Source) -> Iterator[Image.Image]:
    try:
        if isinstance(source, Image.Image):
            yield source
        elif isinstance(source, np.ndarray):
            yield _from_array(source)
        elif isinstance(source, bytes | str | os.PathLike):
            file = io.BytesIO(source) if isinstance(source, bytes) else source
            with Image.open(file, formats=FORMATS) as image:
                yield image
        else:
            kind = type(source).__name__
            raise InputError(f"expected a path, bytes, a PIL image or an array, not {kind}")
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"not an image in any of the formats {', '.join(FORMATS)}") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"the image is over the limit of {MAX_PIXELS:,} pixels") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or f"the image is damaged: {error}"
        raise InputError(reason) from error


def _from_array(array: np.ndarray) -> Image.Image:
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))
    if array.dtype != np.uint8 or not shaped or not array.size:
        raise InputError(
            "expected a uint8 array of shape (height, width) or (height, width, 1, 3 or 4) "
            f"in RGB order, not {array.dtype} of shape {array.shape}"
        )
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)


def _check_size(width: int, height: int) -> None:
    if not width * height:
        raise InputError("the image is empty")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        limit = f"{MAX_PIXELS:,} pixels, or {MAX_SIDE:,} on a side"
        raise InputError(f"{width}x{height} is over the limit of {limit}")


def _pixels(image: Image.Image) -> np.ndarray:
    _check_size(*image.size)
    image.load()
    if image.getexif().get(0x0112, 1) != 1:  # the orientation; transposing always copies
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        deep = np.asarray(image, np.float32)
        image = Image.fromarray((deep * (255 / max(deep.max(), 1e-6))).clip(0).astype(np.uint8))
    if image.has_transparency_data:
        image = _flattened(image.convert("RGBA"))
    # In bands, since Pillow holds two more copies of whatever it hands to NumPy.
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), _BAND_PIXELS // image.width
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(band if band.mode == "RGB" else band.convert("RGB"))
    return pixels


def _flattened(image: Image.Image) -> Image.Image:
    """Lay the image on black or white, whichever shows it better."""
    visible = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    is_light = visible.count[0] and visible.mean[0] > 127
    return Image.alpha_composite(
        Image.new("RGBA", image.size, "black" if is_light else "white"), image
    )
