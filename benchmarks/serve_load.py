"""8 clients and 2,000 requests, with bad uploads mixed in, against `tcc-keras serve` on loopback.

python benchmarks/serve_load.py FOLDER_OF_PHOTOS
"""

import random
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tcc_keras.images import find_images

CLIENTS, ROUNDS, ROUND = 8, 4, 500


def load(client: httpx.Client, photos: list[bytes], server_status: Path) -> None:
    def ask(upload: bytes) -> tuple[int, bytes]:
        reply = client.post("/read", content=upload)
        return reply.status_code, reply.content

    uploads = photos + [b"", b"not a photo", photos[0][:3000]] * (len(photos) // 12 + 1)
    alone = {upload: ask(upload) for upload in dict.fromkeys(uploads)}
    rng = random.Random(0)
    for number in range(1, ROUNDS + 1):
        sent, start = rng.choices(uploads, k=ROUND), time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            replies = list(pool.map(ask, sent))
        same = sum(reply == alone[upload] for upload, reply in zip(sent, replies, strict=True))
        memory = int(re.findall(r"VmRSS:\s+(\d+)", server_status.read_text())[0]) // 1024
        print(
            f"{number * ROUND} requests: {same} of {ROUND} answered as alone, "
            f"{sum(status != 200 for status, _ in replies)} refused, "
            f"{ROUND / (time.perf_counter() - start):.1f} a second, {memory} MB"
        )


def main(folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "tcc_keras", "serve", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        waiting = httpx.HTTPTransport(retries=6)
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=60, transport=waiting
        ) as client:
            photos = [file.read_bytes() for file in find_images([folder])]
            load(client, photos, Path(f"/proc/{server.pid}/status"))
    finally:
        server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
