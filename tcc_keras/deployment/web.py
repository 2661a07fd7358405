"""The web front: a page, `POST /read` and `GET /health`."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tcc_keras.characters import ASSETS
from tcc_keras.errors import InputError, ServerError
from tcc_keras.parallel import cores
from tcc_keras.reading.reader import Reader

UPLOAD_SECONDS = 60


def create_app(reader: Reader, most_bytes: int, most_waiting: int) -> Starlette:
    workers, waiting = ThreadPoolExecutor(cores()), 0

    async def read(request: Request) -> Response:
        nonlocal waiting
        if waiting >= most_waiting:
            raise HTTPException(503, "Too many photos are waiting.", {"Retry-After": "1"})
        waiting += 1
        try:
            name, content = await asyncio.wait_for(_upload(request, most_bytes), UPLOAD_SECONDS)
            mode = request.query_params.get("mode", "photo")
            result = await asyncio.wrap_future(workers.submit(reader.read, content, mode))  # type: ignore[arg-type]
        except (InputError, MultiPartException) as error:
            raise HTTPException(400, str(error)) from error
        except ServerError as error:
            raise HTTPException(502, str(error)) from error
        except (TimeoutError, ClientDisconnect) as error:
            raise HTTPException(408, "The upload was not finished.") from error
        finally:
            waiting -= 1
        return JSONResponse(result.to_dict() | {"image": name})

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    routes = [
        Route("/read", read, methods=["POST"]),
        Route("/health", health),
        Mount("/", StaticFiles(directory=ASSETS / "page", html=True)),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _as_json})


async def _upload(request: Request, most_bytes: int) -> tuple[str | None, bytes]:
    """Return the name and content of a form's one file, or the body itself."""
    too_large = HTTPException(413, f"The upload is over the limit of {most_bytes / 1e6:g} MB.")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large

    async def limited() -> AsyncIterator[bytes]:
        received = 0
        async for chunk in request.stream():
            received += len(chunk)
            if received > most_bytes:
                raise too_large
            yield chunk

    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return None, b"".join([chunk async for chunk in limited()])
    try:
        form = await MultiPartParser(request.headers, limited(), max_files=1).parse()  # type: ignore[arg-type]
    except ValueError as error:
        raise InputError(f"The form is malformed: {error}") from error
    try:
        for file in form.values():
            if isinstance(file, UploadFile):
                return file.filename, await file.read()
        raise InputError("The form holds no file.")
    finally:
        await form.close()


def _as_json(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
