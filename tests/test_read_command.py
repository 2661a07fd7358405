import csv
import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import encoded, finished, photo_of, start_command
from PIL import Image

from tcc_keras.reading.output import as_csv
from tcc_keras.results import Line, Result


@pytest.fixture
def photos(tmp_path):
    for folder, text in (("a", "眼鏡行"), ("b", "水果店")):
        (tmp_path / "in" / folder).mkdir(parents=True)
        photo_of(text).save(tmp_path / "in" / folder / "sign.jpg")
    return tmp_path / "in"


def test_text(cli, photos):
    assert cli("read", photos / "a/sign.jpg") == (0, "眼鏡行\n", "")
    assert cli("read", "in/b")[1] == f"==> {Path('in/b/sign.jpg')} <==\n水果店\n"


def test_json_is_one_object_a_line(cli, photos):
    first, second = map(json.loads, cli("read", photos, "--format", "json")[1].splitlines())
    assert set(first) == {"image", "width", "height", "lines"}
    (line,) = second["lines"]
    assert set(line) == {"text", "confidence", "direction", "polygon", "characters"}
    assert set(line["characters"][0]) == {"text", "confidence", "polygon"}
    assert line["text"] == "水果店"


def test_csv_opens_in_excel(cli, photos):
    output = cli("read", photos, "--format", "csv")[1]
    assert output.startswith("\ufeff")
    assert [row["text"] for row in csv.DictReader(io.StringIO(output))] == ["眼鏡行", "水果店"]


@pytest.mark.parametrize("text", ["=1+1", "+886", "-5", "@shop"])
def test_csv_holds_no_formula(text):
    (row,) = csv.reader([as_csv(Result(text, 1, 1, (Line(text, 1, "ltr", (), ()),)))])
    assert row[0] == row[3] == f"'{text}"


def test_bad_files_are_named_and_the_rest_are_read(cli, photos):
    (photos / "empty.jpg").touch()
    status, output, errors = cli("read", "missing.png", photos, "--format", "json")
    assert (status, len(output.splitlines())) == (1, 2)
    assert "missing.png: No such file" in errors
    assert "empty.jpg: not an image" in errors


def test_drawing_overwrites_nothing_and_keeps_colours(cli, photos):
    original = (photos / "a/sign.jpg").read_bytes()
    cli("read", photos, "--draw", photos / "a")
    assert (photos / "a/sign.jpg").read_bytes() == original
    drawings = [np.array(Image.open(path), int) for path in photos.glob("a/sign-*.jpg")]
    assert len(drawings) == 2
    assert drawings[0][140, 75] == pytest.approx([0xB3, 0x20, 0x2A], abs=25)
    assert (drawings[0] @ [-1, 1, 0] > 150).any()  # the green outline


@pytest.mark.parametrize(("encoding", "status"), [("utf-8-sig", 0), ("big5", 1)])
def test_a_lexicon_in_another_encoding(cli, photos, encoding, status):
    Path("names.txt").write_bytes("眼鏡行\r\n\r\n".encode(encoding))
    result = cli("read", photos, "--lexicon", "names.txt")
    assert (result[0], "encoding" in result[2]) == (status, bool(status))


def test_standard_input_and_a_console_that_lacks_chinese():
    options = {"stdin": subprocess.PIPE, "encoding": None, "env": {"PYTHONIOENCODING": "cp1252"}}
    output, _ = start_command("read", "-", **options).communicate(encoded(photo_of("眼鏡行")))
    assert output.decode().strip() == "眼鏡行"


def test_a_closed_pipe_is_quiet(photos):
    process = start_command("read", photos, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize(("command", "extra"), [("train", "train"), ("serve", "serve")])
def test_a_missing_extra_is_named(tmp_path, command, extra):
    process = start_command(command, without=["keras", "uvicorn"], cwd=tmp_path)
    assert f'pip install ".[{extra}]"' in finished(process, 1)
