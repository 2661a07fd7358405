import contextlib
import io
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image

from tcc_keras.synthesis.plain_signs import plain_sign

ROOT = Path(__file__).parents[1]
TOY_CLASSES = "一口中山水火茶麵"


def photo_of(text, layout="row", **style):
    """A sign on a wall, with its top left corner at (70, 50)."""
    sign = plain_sign(text, layout, **style)
    wall = Image.new("RGB", (sign.width + 170, sign.height + 130), "#9a948a")
    wall.paste(sign, (70, 50))
    return wall


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def toy_recipe(folder, **settings):
    (folder / "classes.txt").write_text("\n".join(TOY_CLASSES), encoding="utf-8")
    recipe = {
        "network": "recogniser",
        "preset": "toy",
        "size": 24,
        "classes": str(folder / "classes.txt"),
        "system_fonts": False,
        "most_kinds": 3,
        "epoch_steps": 6,
        "batch": 32,
        "steps": 12,
        "learning_rate": 0.01,
    } | settings
    path = folder / "toy.toml"
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in recipe.items()))
    return path


def start_python(code, *arguments, without=(), env=None, **options):
    """Start a process in which the packages `without` cannot be imported."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({list(without)}))\n"
    return subprocess.Popen(
        [sys.executable, "-c", hide + code, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"} | options,
    )


def start_command(*arguments, before="", **options):
    code = f"{before}\nfrom tcc_keras.cli import main\nsys.exit(main())"
    return start_python(code, *arguments, **options)


def finished(process, status=0):
    try:
        output, _ = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == status, output
    return output


@contextlib.contextmanager
def stand_in(answer):
    """Serve `answer(request, body)` on loopback. It returns a status, a body and more headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, content, *extra = answer(self, json.loads(body) if body else None)
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                for name, value in ({"Content-Length": len(content)} | dict(*extra)).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
