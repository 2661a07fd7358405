"""Requests to outside services: within a budget, at a polite pace, and with no key in any error."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlencode, urlsplit

from tcc_keras.errors import InputError, ServerError

ATTEMPTS = 5
PAUSE_SECONDS = 0.2
LONGEST_WAIT_SECONDS = 120
MOST_BYTES = 50_000_000


class BudgetSpent(Exception):
    """Every request that the user allowed has been made."""


def key_from(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key or not key.isascii() or not key.isprintable():
        raise InputError(f"Set the environment variable {variable} to your key.")
    return key


class Client:
    def __init__(self, budget: int) -> None:
        self.left = budget

    def get_json(self, url: str, **request: Any) -> Any:
        try:
            return json.loads(self.get(url, **request) or b"")
        except ValueError:
            raise ServerError(f"{urlsplit(url).hostname} did not answer in JSON.") from None

    def get(
        self,
        url: str,
        query: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
        body: Any = None,
    ) -> bytes | None:
        """Return the reply, or None for 404. A body makes it a POST. Every attempt counts."""
        host = urlsplit(url).hostname
        if urlsplit(url).scheme not in ("http", "https"):
            raise ServerError("The service gave an address that is not HTTP.")
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{url}?{urlencode(query)}" if query else url, data)
        for name, value in (headers or {}).items():
            request.add_unredirected_header(name, value)  # a key must not follow a redirect
        wait = PAUSE_SECONDS
        for attempt in range(1, ATTEMPTS + 1):
            if self.left <= 0:
                raise BudgetSpent
            self.left -= 1
            time.sleep(wait)
            wait = PAUSE_SECONDS * 4**attempt
            try:
                return _download(request)
            except urllib.error.HTTPError as error:
                problem, asked = f"answered {error.code}", error.headers.get("Retry-After", "")
                if error.code == 404:
                    return None
                wait = max(wait, int(asked) if asked.isdecimal() else 0)
                if (error.code < 500 and error.code != 429) or wait > LONGEST_WAIT_SECONDS:
                    break
            except (OSError, http.client.HTTPException) as error:
                problem = f"gave no whole reply ({type(error).__name__})"
        # Neither the URL nor the reply is quoted, since either can hold the key.
        raise ServerError(f"{host} {problem}. Check the key and its quota, or try again later.")


def _download(request: urllib.request.Request) -> bytes:
    with urllib.request.urlopen(request, timeout=30) as reply:
        content = reply.read(MOST_BYTES)
        if reply.length or reply.read(1):
            raise http.client.IncompleteRead(b"")
        return content
