"""Building a network from its manifest, and its float16 weights on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import keras
import numpy as np

from tcc_keras.errors import InputError
from tcc_keras.files import replacing
from tcc_keras.manifest import Manifest
from tcc_keras.networks import classifier, detector, refiner, resnest

PRESETS = {
    "detector": detector.PRESETS,
    "refiner": refiner.PRESETS,
    "recogniser": resnest.PRESETS,
    "classifier": classifier.PRESETS,
}


def build_network(manifest: Manifest) -> keras.Model:
    presets = list(PRESETS[manifest.network])  # type: ignore[call-overload]
    if manifest.preset not in presets:
        raise InputError(
            f"A {manifest.network}'s preset is one of {presets}, not {manifest.preset!r}."
        )
    if manifest.network == "classifier":
        return classifier.build_classifier(manifest.preset, len(manifest.names), manifest.size)
    outputs = len(manifest.classes) + 1
    if manifest.network == "detector":
        return detector.build_detector(manifest.preset)
    if manifest.network == "refiner":
        return refiner.build_refiner(manifest.preset, outputs)
    return resnest.build_resnest(manifest.preset, outputs, manifest.size)


@contextmanager
def precision(policy: str) -> Iterator[None]:
    """Build layers under a dtype policy."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


def save_network(weights: list[np.ndarray], manifest: Manifest, folder: Path) -> None:
    network = build_network(manifest)
    network.set_weights(weights)
    with replacing(folder / f"{manifest.network}.weights.h5") as scratch:
        whole = scratch.with_name("float32.weights.h5")
        network.save_weights(whole)
        with h5py.File(whole) as source, h5py.File(scratch, "w", libver="v110") as halved:

            def copy(name: str, item: h5py.HLObject) -> None:
                if isinstance(item, h5py.Group):
                    halved.require_group(name)
                else:  # variances can pass float16's range, so only the large arrays shrink
                    halved[name] = item[()].astype(np.float16) if item.ndim > 1 else item[()]

            source.visititems(copy)
            halved.attrs["classes"] = manifest.fingerprint
    manifest.write(folder)


def load_network(folder: Path, network: str) -> tuple[keras.Model, Manifest]:
    manifest = Manifest.read(folder, network)
    path = folder / f"{network}.weights.h5"
    try:
        with h5py.File(path) as stored:
            manifest.check(stored.attrs.get("classes"), path)
    except OSError as error:
        raise InputError(f"{path} is missing or damaged.") from error
    model = build_network(manifest)
    model.load_weights(path)
    return model, manifest
