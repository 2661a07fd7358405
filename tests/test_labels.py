import json

import numpy as np
import pytest
from helpers import photo_of
from PIL import Image

from tcc_keras import InputError
from tcc_keras.evaluation.scoring import compare, one_minus_ned, summarise
from tcc_keras.labels.dataset import load_dataset
from tcc_keras.labels.photo import LabelledPhoto, Region
from tcc_keras.training.real_data import whole_scene

QUAD = [[10, 10], [50, 10], [50, 30], [10, 30]]
FLAT = "10,10,50,10,50,30,10,30"
TEXT = "1,200元"


def dumps(content):
    return json.dumps(content, ensure_ascii=False)


def box(text, ignore=0):
    return {"points": np.ravel(QUAD).tolist(), "transcription": text, "ignore": ignore}


def shape(label, group, points=QUAD, kind="polygon"):
    return {"label": label, "points": points, "group_id": group, "shape_type": kind}


CHARACTER = {"polygon": QUAD, "text": "元"}
FORMATS = {  # the file, its content, and its lines, characters and ignored regions
    "icdar2015": ("gt_a.txt", f"{FLAT},{TEXT}\n\n{FLAT},###\n", [TEXT], [], 1),
    "mlt2017": ("gt_a.txt", f"{FLAT},Chinese,{TEXT}\n{FLAT},Latin,###\n", [TEXT], [], 1),
    "msra": ("a.gt", "0 0 10 10 40 20 0\n1 1 10 10 40 20 0\n", [None], [], 1),
    "paddle": ("Label.txt", f"old\\a.jpg\t{dumps([box(TEXT), box('###')])}\n", [TEXT], [], 1),
    "rects": (
        "a.json",
        dumps({"lines": [box(TEXT)], "chars": [box("元"), box("x", 1)]}),
        [TEXT],
        ["元"],
        1,
    ),
    "labelme": (
        "a.json",
        dumps(
            {
                "shapes": [
                    shape(TEXT, None, [[50, 30], [10, 10]], "rectangle"),
                    shape("元", 1),
                    shape("", 255),
                ]
            }
        ),
        [TEXT],
        ["元"],
        1,
    ),
    "ctw": (
        "train.jsonl",
        dumps({"file_name": "a.jpg", "annotations": [[CHARACTER]], "ignore": [{"polygon": QUAD}]}),
        [],
        ["元"],
        1,
    ),
    "own": (
        "truth.jsonl",
        dumps(
            {
                "image": "a.jpg",
                "lines": [{"text": TEXT, "polygon": QUAD, "characters": [CHARACTER]}],
            }
        ),
        [TEXT],
        ["元"],
        0,
    ),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (64, 64)).save(tmp_path / "images/a.jpg")
    return tmp_path


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format(folder, name, windows):
    file, content, lines, characters, ignored = FORMATS[name]
    saved = "\ufeff" + content.replace("\n", "\r\n") if windows else content
    (folder / file).write_bytes(saved.encode())
    (photo,) = load_dataset(folder)
    assert photo.image == folder / "images/a.jpg"
    assert [region.text for region in photo.lines] == lines
    assert [region.text for region in photo.characters] == characters
    assert len(photo.ignored) == ignored
    np.testing.assert_allclose((photo.lines + photo.characters)[0].quad, QUAD, atol=0.01)
    scene = whole_scene(photo)
    assert (scene.knows_lines, scene.knows_characters) == (bool(lines), bool(characters))


def test_crops_by_folder_and_by_list(folder):
    (folder / "images").rename(folder / "茶")
    assert load_dataset(folder)[0].crop_text == "茶"
    (folder / "list.txt").write_text("茶/a.jpg\t紅茶\n", encoding="utf-8")
    assert load_dataset(folder)[0].crop_text == "紅茶"


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("gt_a.txt", f"{FLAT},a\n\n1,2,3,b".encode(), r"gt_a.txt, line 3: expected 8"),
        ("gt_a.txt", f"{FLAT},牛肉麵".encode("big5"), r"gt_a.txt: the encoding"),
        ("gt_b.txt", f"{FLAT},a".encode(), r"gt_b.txt: its image b was not found"),
        ("a.jsonl", b'{"image": "a.jpg"}', r"a.jsonl, line 1: the field 'lines'"),
        ("a.json", b'{"shapes":\n[', r"a.json: .*line 2"),
        ("notes.md", b"", "no labels in a known format"),
    ],
)
def test_a_bad_label_names_its_place(folder, file, content, message):
    (folder / file).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_dataset(folder)


@pytest.mark.parametrize(
    ("label", "reading", "score"),
    [
        ("牛肉麵", "牛內麵", 2 / 3),
        ("Ｔea-1.5", "tea 1.5", 1),
        ("1.5", "15", 2 / 3),
        ("台", "臺", 0),
        ("清", "淸", 1),
    ],
)
def test_one_minus_ned(label, reading, score):
    assert one_minus_ned(label, reading) == pytest.approx(score)


def test_detection_and_end_to_end_scores(folder):
    def at(x, text):
        return Region.of(np.add(QUAD, [x, 0]), text)

    labels = [at(0, "紅茶"), at(100, "綠茶"), at(200, "奶茶"), at(300, "###")]
    found = [at(2, "紅茶"), at(100, "綠菜"), at(300, "不計"), at(400, "多"), at(500, "餘")]
    photo = LabelledPhoto.of(folder / "images/a.jpg", labels, [])
    scores = summarise(compare(lambda _, mode: found if mode == "photo" else [], photo))
    assert list(scores.values())[3:] == pytest.approx(
        [2 / 4, 2 / 3, 4 / 7, 2 / 7, 1.5 / 5], abs=1e-4
    )


def test_evaluate_reports_errors_as_text(cli, tmp_path):
    photo_of("紅茶").save("a.png")
    (tmp_path / "gt_a.txt").write_text("94,74,194,74,194,122,94,122,<b>紅茶", encoding="utf-8")
    scores = json.loads(cli("evaluate", ".", "--report", "errors.html")[1])
    assert (scores["detection_f"], scores["line_1ned"], scores["character_accuracy"]) == (
        1,
        0.6667,
        None,
    )
    page = (tmp_path / "errors.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;紅茶" in page
    assert "data:image/jpeg" in page
