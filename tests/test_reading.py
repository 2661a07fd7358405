"""The shipped weights on generated signs."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from helpers import photo_of
from PIL import Image

from tcc_keras import InputError, Reader
from tcc_keras.characters import ALPHABET
from tcc_keras.geometry import Pyramid, box_frame
from tcc_keras.manifest import SHIPPED
from tcc_keras.reading import refinement
from tcc_keras.reading.line_crops import best_reading
from tcc_keras.reading.linking import Proposal
from tcc_keras.reading.refinement import Run
from tcc_keras.synthesis.plain_signs import plain_sign


def texts(result):
    return [line.text for line in result.lines]


@pytest.mark.parametrize(
    ("written", "layout", "text", "direction"),
    [
        ("阿嬤牛肉麵", "row", "阿嬤牛肉麵", "ltr"),
        ("阿嬤牛肉麵", "column", "阿嬤牛肉麵", "ttb"),
        ("傳統手工豆花店", "arc", "傳統手工豆花店", "ltr"),
        ("行銀灣臺", "row", "臺灣銀行", "rtl"),
    ],
)
def test_each_direction(reader, written, layout, text, direction):
    (line,) = reader.read(photo_of(written, layout)).lines
    assert (line.text, line.direction) == (text, direction)
    assert "".join(character.text for character in line.characters) == text
    outline = shapely.Polygon(line.polygon)
    assert outline.is_valid
    assert all(outline.contains(shapely.Polygon(c.polygon).centroid) for c in line.characters)
    assert (len(line.polygon) > 4) == (layout == "arc")


@pytest.mark.parametrize(
    "text",
    [
        "中山路195號",
        "7-ELEVEN",
        "0800-123-456",
        "幸福の小舖",
        "台双麵",
        "COFFEE SHOP",
        "TEL 2345 6789",
        "PHỞ BÒ ĐẶC BIỆT",
        "Cơm tấm Sài Gòn",
        "NGUYỄN ẨM THỰC",
    ],
)
def test_scripts_are_read_as_written(reader, text):
    assert reader.read(photo_of(text, gap=0.02)).text == text


@pytest.mark.parametrize("glyph", "一0茶")
def test_a_lone_glyph(reader, glyph):
    assert reader.read(photo_of(glyph)).text == glyph


def test_a_fretwork_border_is_no_text(reader):
    assert texts(reader.read(photo_of("回" * 8))) == []
    assert texts(reader.read(photo_of("哈哈哈哈"))) == ["哈哈哈哈"]
    assert texts(reader.read(photo_of("20000"))) == ["20000"]


def test_neighbouring_columns_stay_apart_and_run_from_the_right(reader):
    columns = ["排骨便當", "雞腿便當", "招牌炒飯"]
    assert texts(reader.read(photo_of("\n".join(columns), "column"))) == columns


def test_rows_come_from_the_top(reader):
    rows = ["珍珠奶茶", "現打果汁", "手工布丁"]
    assert texts(reader.read(photo_of("\n".join(rows)))) == rows


def test_widely_spaced_characters_form_one_line(reader):
    assert texts(reader.read(photo_of("理髮廳", gap=1.2))) == ["理髮廳"]


@pytest.mark.parametrize("size", [11, 24, 130, 600])
def test_any_size_with_polygons_in_original_pixels(reader, size):
    (line,) = reader.read(photo_of("中山水果", size=size)).lines
    assert line.text == "中山水果"
    centre = np.mean(line.characters[0].polygon, axis=0)
    assert centre == pytest.approx([70 + size, 50 + size], abs=0.15 * size + 1)


@pytest.mark.parametrize("layout", ["row", "column"])
def test_a_long_thin_strip_is_read_whole(reader, layout):
    text = "歡迎光臨本店商品全面特價" * 8
    strip = plain_sign(text, layout, size=38)
    strip = strip.crop((0, 14, strip.width, 62) if layout == "row" else (14, 0, 62, strip.height))
    assert texts(reader.read(strip)) == [text]


@pytest.mark.parametrize("mode", ["photo", "line", "character"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (300, 400)])
def test_blank_images_have_no_lines(reader, shape, mode):
    assert reader.read(np.full(shape, 200, np.uint8), mode).lines == ()


@pytest.mark.parametrize("layout", ["row", "column"])
@pytest.mark.parametrize("mode", ["photo", "line"])
def test_a_tight_crop(reader, layout, mode):
    sign = plain_sign("機車維修", layout)
    assert (
        reader.read(sign.crop((21, 21, sign.width - 21, sign.height - 21)), mode).text == "機車維修"
    )


@pytest.mark.parametrize("turns", [1, 3])
def test_a_crop_of_letters_on_their_side(reader, turns):
    sign = plain_sign("HOTEL PLAZA")
    crop = np.array(sign.crop((26, 22, sign.width - 26, 76)))
    assert reader.read(np.rot90(crop, turns), "line").text == "HOTEL PLAZA"


@pytest.mark.parametrize("layout", ["row", "column"])
@pytest.mark.parametrize("text", ["麵", "檳榔", "傳統手工豆花店"])
def test_a_line_crop_is_cut_evenly_where_the_refiner_sees_nothing(
    reader, text, layout, monkeypatch
):
    monkeypatch.setattr(refinement, "THRESHOLD", 2)
    sign = plain_sign(text, layout)
    assert reader.read(sign.crop((21, 21, sign.width - 21, sign.height - 21)), "line").text == text


def test_the_work_on_a_long_doubtful_line_crop_is_in_step_with_its_length(reader):
    width = 3200
    noise = np.random.default_rng(0).integers(0, 255, (16, width, 3), np.uint8)
    glyphs = []
    best_reading(reader._refiner, Pyramid(noise), lambda runs: glyphs.extend(map(len, runs)) or [])
    assert sum(glyphs) < 30 * width / 16


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photo_on_its_side(reader, turns):
    photo = np.array(photo_of("海鮮熱炒餐廳"))
    first_glyph = np.zeros(photo.shape[:2], bool)
    first_glyph[88:108, 108:128] = True
    (line,) = reader.read(np.rot90(photo, turns)).lines
    x, y = np.mean(line.characters[0].polygon, axis=0).astype(int)
    assert line.text == "海鮮熱炒餐廳"
    assert np.rot90(first_glyph, turns)[y, x]


def test_a_character_crop_keeps_its_candidates(reader):
    (line,) = reader.read(plain_sign("讚").crop((22, 22, 74, 74)), "character").lines
    assert line.characters[0].candidates[0] == ("讚", line.confidence)


@pytest.mark.parametrize("turns", [1, 3])
@pytest.mark.parametrize("character", "麵診館")
def test_a_character_crop_on_its_side(reader, character, turns):
    crop = np.array(plain_sign(character).crop((22, 22, 74, 74)))
    assert reader.read(np.rot90(crop, turns), "character").text == character


def test_a_second_look_reads_a_glyph_that_was_cut_off_centre(reader):
    photo = Pyramid(np.array(plain_sign("藥")))
    frames = np.array([box_frame(24 + off, 24, 72 + off, 72) for off in range(8, 24)])
    run = Run.of_squares(Proposal(frames, False, 1, 1), 1, len(ALPHABET))
    [(_, first)] = reader._recogniser.read_runs(photo, [run])
    second = reader._recogniser.look_again(photo, run, first)
    before, after = ((c.probabilities[c.codes == ord("藥")] > 0.5).sum() for c in (first, second))
    assert after >= before + 2


def test_colours_of_equal_brightness(reader):
    assert reader.read(photo_of("生鮮超市", ink="#ff2020", board="#00a000")).text == "生鮮超市"


def test_a_character_that_was_cut_in_two_is_rejoined(reader):
    photo = Pyramid(np.array(plain_sign("明天", gap=0)))
    frames = np.array([box_frame(a, 24, b, 72) for a, b in ((24, 44), (44, 72), (72, 120))])
    symbols = np.eye(len(ALPHABET) + 1)[[ALPHABET.index("B"), ALPHABET.index("A"), -1]]
    symbols[:2, ALPHABET.index("8")] = 0.7  # a rival for each of the two halves
    run = Run(frames, np.ones(3), symbols, *np.zeros((2, 3)), Proposal(frames, False, 1, 1))
    assert [reading.choice.text for reading in reader._readings(photo, [run])] == ["明天"]


def test_a_forced_direction():
    assert Reader(direction="ltr").read(photo_of("行銀灣臺")).text == "行銀灣臺"
    assert Reader(direction="rtl").read(photo_of("臺灣銀行")).text == "行銀灣臺"


def test_an_allow_list_narrows_the_classes():
    read = Reader(allow="0123456789").read(photo_of("電話\n23456789")).text
    assert read == "23456789"


def test_threads_give_the_serial_results(reader):
    photos = [photo_of(text) for text in ("早餐店", "自助洗衣", "24H", "五金百貨")] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(reader.read, photos)) == [reader.read(photo) for photo in photos]


def test_a_class_list_that_is_not_the_weights_own_is_refused(tmp_path):
    from tcc_keras.networks.storage import load_network

    for file in SHIPPED.glob("recogniser.*"):
        shutil.copy(file, tmp_path)
    manifest = tmp_path / "recogniser.json"
    manifest.write_text(manifest.read_text("utf-8").replace("一丁", "丁一"), "utf-8")
    with pytest.raises(InputError, match="another class list"):
        Reader(tmp_path)
    with pytest.raises(InputError, match="another class list"):
        load_network(tmp_path, "recogniser")


@pytest.mark.parametrize(
    "options", [{"direction": "up"}, {"megapixels": 0}, {"threshold": 2}, {"allow": ""}]
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Reader(**options)


def test_a_wrong_mode_is_named(reader):
    with pytest.raises(InputError, match="mode must be one of"):
        reader.read(Image.new("L", (9, 9)), "word")
