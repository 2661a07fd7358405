import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from helpers import encoded, photo_of, stand_in

from tcc_keras import ServerError
from tcc_keras.harvesting import client, sources, store
from tcc_keras.labels.dataset import load_dataset

KEY = "secret-key-123"
PHOTO = encoded(photo_of("茶葉茶具"), "JPEG")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(client.time, "sleep", slept.append)
    for variable in ("MAPILLARY_TOKEN", "GOOGLE_MAPS_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    return slept


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.jpg", "copy.jpg"):
        (tmp_path / "in" / name).write_bytes(PHOTO)
    return tmp_path / "in"


def labels():
    return sorted(photo.crop_text for photo in load_dataset(Path("out")))


def records():
    return [json.loads(path.read_bytes()) for path in Path("out/photos").glob("*.jsonl")]


def test_a_folder_is_labelled_once_and_corrections_last(cli, photos):
    assert cli("harvest", photos, "--output", "out")[0] == 0
    assert labels() == sorted("茶葉茶具")
    assert Path("out/sheet.html").read_text("utf-8").count("<img") == 4
    assert [line.text for line in load_dataset(Path("out/photos"))[0].lines] == ["茶葉茶具"]
    Path("out/crops/具").rename("out/crops/貝")
    next(Path("out/crops/葉").iterdir()).unlink()
    assert "0 new photos" in cli("harvest", photos, "--output", "out")[1]
    assert labels() == sorted("茶茶貝")


def test_a_class_is_capped(cli, photos):
    cli("harvest", photos, "--output", "out", "--cap", 1)
    assert labels() == sorted("茶葉具")


def test_a_harvest_cut_short_is_finished_without_duplicates(cli, photos, monkeypatch):
    def die(line):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(store, "as_label", die)
        assert cli("harvest", photos, "--output", "out")[0] == 130
    assert "1 new photos" in cli("harvest", photos, "--output", "out")[1]
    assert labels() == sorted("茶葉茶具")


def test_foreign_and_newer_folders_are_refused(cli, photos):
    assert "other files" in cli("harvest", photos, "--output", photos)[2]
    (photos / "harvest.json").write_text('{"format_version": 2}')
    assert "newer" in cli("harvest", photos, "--output", photos)[2]


def test_mapillary(cli, monkeypatch):
    requests = []

    def answer(request, _):
        requests.append((urlsplit(request.path), request.headers["Authorization"]))
        image = {
            "id": "7",
            "thumb_2048_url": f"{url}/photo",
            "creator": {"username": "mapper", "id": "1"},
            "geometry": {"type": "Point", "coordinates": [121.5, 25.0]},
        }
        return 200, PHOTO if request.path == "/photo" else {"data": [image] * (len(requests) < 4)}

    with stand_in(answer) as url:
        monkeypatch.setattr(sources, "MAPILLARY_URL", f"{url}/images")
        assert (
            cli("harvest", "mapillary", "--near", "25,121.5", "--radius", 600, "--output", "out")[0]
            == 0
        )
    assert [header for place, header in requests if place.path == "/photo"] == [None]
    assert requests[0][1] == f"OAuth {KEY}"
    west, south, east, north = map(float, parse_qs(requests[0][0].query)["bbox"][0].split(","))
    assert west < 121.5 < east < west + 0.01
    assert south < 25 < north < south + 0.01
    (record,) = records()
    assert (record["location"], record["author"], record["licence"]) == (
        [25, 121.5],
        "mapper",
        "CC BY-SA 4.0",
    )


def test_the_google_crawl(cli, monkeypatch):
    paths = []

    def answer(request, body):
        place = urlsplit(request.path)
        paths.append(place.path)
        if place.path == "/search":
            assert request.headers["X-Goog-FieldMask"]
            n = int(body["locationRestriction"]["circle"]["center"]["latitude"]) + 1
            found = {
                "id": str(n),
                "displayName": {"text": "茶葉"},
                "location": {"latitude": n, "longitude": 121},
            }
            return 200, {"places": [found]} if n < 28 else {}
        seen = not parse_qs(place.query)["location"][0].startswith("26")
        return 200, PHOTO if place.path == "/view" else {"status": "OK" if seen else "ZERO_RESULTS"}

    command = "harvest", "google", "--near", "25,121", "--output", "out"
    with stand_in(answer) as url:
        monkeypatch.setattr(sources, "PLACES_URL", f"{url}/search")
        monkeypatch.setattr(sources, "STREET_VIEW_URL", f"{url}/view")
        assert "forbid" in cli(*command)[2]
        assert not paths
        command += ("--my-google-licence-allows-this",)
        assert "Stopped after 2" in cli(*command, "--budget", 2)[1]
        assert len(paths) == 2
        assert (cli(*command)[0], cli(*command)[0]) == (0, 0)
    assert paths.count("/view") == 1
    assert [record["location"] for record in records()] == [[27, 121]]
    assert not any(KEY.encode() in f.read_bytes() for f in Path("out").rglob("*") if f.is_file())


def test_passing_faults_are_retried_with_longer_waits(waits):
    replies = [
        (503, b""),
        (200, b"cut", {"Content-Length": 99}),
        (429, b"", {"Retry-After": 40}),
        (200, b"whole"),
    ]
    with stand_in(lambda *_: replies.pop(0)) as url:
        assert client.Client(10).get(url) == b"whole"
    assert waits == pytest.approx([0.2, 0.8, 3.2, 40])


@pytest.mark.parametrize(("status", "attempts"), [(403, 1), (500, client.ATTEMPTS)])
def test_a_refusal_does_not_show_the_key(status, attempts):
    asker = client.Client(10)
    with stand_in(lambda *_: (status, {"error": KEY})) as url, pytest.raises(ServerError) as caught:
        asker.get(url, query={"key": KEY})
    assert str(status) in str(caught.value)
    assert KEY not in str(caught.value)
    assert asker.left == 10 - attempts
