"""The networks, behind one small interface."""

from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from tcc_keras.errors import InputError
from tcc_keras.manifest import Manifest, locate_networks
from tcc_keras.parallel import cores


class Network(Protocol):
    manifest: Manifest

    def __call__(self, images: np.ndarray) -> np.ndarray: ...


class OnnxNetwork:
    def __init__(self, folder: Path, network: str, threads: int | None) -> None:
        self.manifest = Manifest.read(folder, network)
        path = folder / f"{network}.onnx"
        if not path.is_file():
            raise InputError(f"{path} is missing. `tcc-keras export --format onnx` writes it.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or cores()
        # Threads that spin between runs would take the cores from the other two networks.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # it keeps a plan for every size of photo
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # the runtime's errors share no narrower base
            raise InputError(f"{path} is damaged: {error}") from error
        self.manifest.check(self._session.get_modelmeta().custom_metadata_map.get("classes"), path)

    def __call__(self, images: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"images": images})[0]


def local_networks(models: Path | None, threads: int | None) -> dict[str, Network]:
    folders = locate_networks(models)
    return {name: OnnxNetwork(folder, name, threads) for name, folder in folders.items()}


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
