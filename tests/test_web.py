import shutil
import socket
import time

import httpx
import pytest
from helpers import encoded, photo_of, start_command

PHOTO = encoded(photo_of("自助洗衣"))


@pytest.fixture(scope="module")
def url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with start_command("serve", "--port", port, "--max-upload-mb", 1, "--max-waiting", 2) as server:
        assert any(f"http://127.0.0.1:{port}" in line for line in server.stdout)
        yield f"http://127.0.0.1:{port}"
        server.terminate()


def test_a_body_or_a_form_gets_the_json_of_read(url, reader):
    expected = reader.read(PHOTO).to_dict()
    assert httpx.post(f"{url}/read", content=PHOTO).json() == expected
    form = httpx.post(f"{url}/read", files={"photo": ("招牌.png", PHOTO)})
    assert form.json() == expected | {"image": "招牌.png"}
    assert httpx.get(f"{url}/health").json() == {"status": "ok"}


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ({"content": b"hello"}, 400, "not an image"),
        ({"content": PHOTO, "params": {"mode": "word"}}, 400, "mode must be"),
        (
            {"content": b"junk", "headers": {"content-type": "multipart/form-data; boundary=x"}},
            400,
            "",
        ),
        ({"content": bytes(1_100_000)}, 413, "1 MB"),
        ({"content": iter([bytes(600_000)] * 2)}, 413, "1 MB"),
    ],
)
def test_bad_uploads(url, options, status, message):
    reply = httpx.post(f"{url}/read", **options)
    assert reply.status_code == status
    assert message in reply.json()["error"]


def test_waiting_requests_are_limited_and_released(url):
    def status_becomes(wanted):
        for _ in range(100):
            if httpx.post(f"{url}/read", content=b"x").status_code == wanted:
                return True
            time.sleep(0.05)
        return False

    stalled = [socket.create_connection(("127.0.0.1", httpx.URL(url).port)) for _ in range(2)]
    for connection in stalled:
        connection.sendall(b"POST /read HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n")
    time.sleep(0.3)
    assert status_becomes(503)
    for connection in stalled:
        connection.close()
    assert status_becomes(400)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_draws_lines_and_shows_names_as_text(url):
    from playwright.sync_api import expect, sync_playwright

    name = "<img src=x onerror=alert(1)>.png"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": PHOTO})
        expect(page.locator("#status")).to_have_text(f"{name}: 1 line")
        expect(page.locator("textarea")).to_have_value("自助洗衣")
        expect(page.locator("polygon")).to_be_visible()
        page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"no"})
        expect(page.locator("#status")).to_contain_text("not an image")
        expect(page.locator("main")).to_be_hidden()
