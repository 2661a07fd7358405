import struct
import zlib

import numpy as np
import pytest
from helpers import encoded, photo_of
from PIL import Image, ImageOps

from tcc_keras import InputError
from tcc_keras.images import load_image

TEXT = "鐵板燒"
PHOTO = photo_of(TEXT)


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, "FLIP_LEFT_RIGHT"),
        (3, "ROTATE_180"),
        (4, "FLIP_TOP_BOTTOM"),
        (5, "TRANSPOSE"),
        (6, "ROTATE_90"),
        (7, "TRANSVERSE"),
        (8, "ROTATE_270"),
    ],
)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation(orientation, stored, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    pixels = load_image(encoded(PHOTO.transpose(Image.Transpose[stored]), kind, exif=exif))
    assert np.abs(pixels - np.array(PHOTO, int)).mean() < 3


def deep(levels):
    return Image.fromarray((np.array(PHOTO.convert("L")) / 255 * levels).astype(np.uint16))


def only_alpha(colour):
    image = Image.new("RGBA", PHOTO.size, colour)
    image.putalpha(PHOTO.convert("L").point(lambda level: 255 * (level > 200)))
    return image


@pytest.mark.parametrize(
    ("image", "kind"),
    [
        (PHOTO.convert("CMYK"), "JPEG"),
        (PHOTO.convert("P"), "GIF"),
        (ImageOps.grayscale(PHOTO), "JPEG"),
        (deep(65535), "PNG"),
        (deep(4095), "TIFF"),
        (only_alpha("white"), "PNG"),
        (only_alpha("black"), "PNG"),
        (PHOTO, "WEBP"),
        (PHOTO, "AVIF"),
        (PHOTO, "BMP"),
    ],
)
def test_encodings_read_alike_under_any_name(reader, tmp_path, image, kind):
    path = tmp_path / "招牌 圖" / "測試.JPG"
    path.parent.mkdir()
    path.write_bytes(encoded(image, kind))
    assert reader.read(path).text == TEXT


def test_heic(reader, request):
    assert reader.read(request.path.parent / "data" / "sign.heic").text == TEXT


def test_every_kind_of_source(reader, tmp_path):
    PHOTO.save(path := tmp_path / "a.png")
    sources = [
        path,
        str(path),
        path.read_bytes(),
        PHOTO,
        np.array(PHOTO),
        np.array(PHOTO.convert("RGBA")),
    ]
    assert len({reader.read(source).lines for source in sources}) == 1


def test_no_page_is_dropped(reader):
    file = encoded(PHOTO, "TIFF", save_all=True, append_images=[photo_of("洗衣店")])
    assert [(r.page, r.text) for r in reader.read_pages(file)] == [(1, TEXT), (2, "洗衣店")]
    with pytest.raises(InputError, match="2 pages"):
        reader.read(file)


def claiming(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return (
        encoded(PHOTO)[:12] + header + struct.pack(">I", zlib.crc32(header)) + encoded(PHOTO)[33:]
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "not an image"),
        (b"%PDF-1.7", "not an image"),
        (encoded(PHOTO, "JPEG")[:2000], "damaged"),
        (claiming(9_000), "over the limit"),
        (claiming(60_000), "over the limit"),
        ("no/such/file.jpg", "No such file"),
        (np.zeros((5, 5, 3)), "uint8"),
        (np.zeros((3, 50, 50), np.uint8), "shape"),
        (np.zeros((0, 5, 3), np.uint8), "empty"),
        (np.zeros((9, 40_000), np.uint8), "on a side"),
        (Image.new("RGB", (0, 4)), "empty"),
        (None, "NoneType"),
    ],
    ids=range(12),
)
def test_bad_input_names_its_cause(source, message):
    with pytest.raises(InputError, match=message):
        load_image(source)
