"""The three networks on a TF Serving server, through its REST API."""

import base64
import http.client
import json
import urllib.error
import urllib.request
from typing import Any

import numpy as np

from tcc_keras.errors import InputError, ServerError
from tcc_keras.manifest import NETWORKS, Manifest
from tcc_keras.reading.runtime import Network

TIMEOUT_SECONDS = 30.0


class RemoteNetwork:
    def __init__(self, server: str, network: str) -> None:
        self._server, self._network = server, network
        self._url = f"{server.rstrip('/')}/v1/models/{network}"
        try:
            states = {int(v["version"]): v["state"] for v in self._ask("")["model_version_status"]}
            ready = [version for version, state in states.items() if state == "AVAILABLE"]
            if not ready:
                raise ServerError(
                    f"The {network} at {server} is not ready: {', '.join(states.values())}."
                )
            # A later version may have other classes than the ones read here.
            self._url += f"/versions/{max(ready)}"
            self.manifest = Manifest(**json.loads(self._predict("manifest", unused=[""])[0]))
        except (KeyError, TypeError) as error:
            raise ServerError(
                f"{server} does not answer as TF Serving with our models does."
            ) from error

    def __call__(self, images: np.ndarray) -> np.ndarray:
        raw = {"b64": base64.b64encode(images.tobytes()).decode()}
        outputs = self._predict("packed", raw_bytes=[raw], shape=[images.shape])
        values = base64.b64decode(outputs["float32_bytes"][0]["b64"])
        return np.frombuffer(values, np.float32).reshape(outputs["shape"][0]).copy()

    def _predict(self, signature: str, **inputs: Any) -> Any:
        body = json.dumps({"signature_name": signature, "inputs": inputs}).encode()
        return self._ask(":predict", body)["outputs"]

    def _ask(self, verb: str, body: bytes | None = None) -> Any:
        request = urllib.request.Request(
            self._url + verb, body, {"Content-Type": "application/json"}
        )
        subject = f"The {self._network} at {self._server}"
        try:
            with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            detail = " ".join(error.read(400).decode(errors="replace").split())
            raise ServerError(f"{subject} answered {error.code}: {detail}") from error
        except TimeoutError as error:
            raise ServerError(f"{subject} timed out after {TIMEOUT_SECONDS:g} s.") from error
        except OSError as error:
            raise ServerError(
                f"{subject} cannot be reached: {getattr(error, 'reason', error)}"
            ) from error
        except (http.client.HTTPException, ValueError) as error:
            raise ServerError(
                f"{subject} did not answer in whole JSON; is that its REST port?"
            ) from error


def remote_networks(server: str) -> dict[str, Network]:
    if not server.startswith(("http://", "https://")) or "@" in server:
        raise InputError(
            "The server must be a URL such as http://localhost:8501, with no password."
        )
    return {network: RemoteNetwork(server, network) for network in NETWORKS}
