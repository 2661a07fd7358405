"""Adding characters to a trained recogniser by computing their class vectors from fonts.

A class's trained vector is not the mean of its embeddings, but close to a linear function of it.
That function is fitted on classes that the network knows, and applied to the new ones.
"""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from tcc_keras.characters import is_square
from tcc_keras.errors import InputError
from tcc_keras.files import replacing
from tcc_keras.geometry import Pyramid, box_frame
from tcc_keras.glyphs.atlas import BODY, CELL, build_atlas
from tcc_keras.glyphs.fonts import Face
from tcc_keras.manifest import Manifest

FACES = 8
KNOWN_CLASSES = 1200
RIDGE = 0.03
_STYLES = ("hei", "kai", "rounded", "ming", "poster", "hei", "kai", "brush")
_VECTORS = "layers/cosine_classifier/vars/0"


def add_characters(source: Path, wanted: str, faces: Sequence[Face], folder: Path) -> str:
    """Write a copy of the recogniser that also reads `wanted`, and return what was new."""
    manifest = Manifest.read(source, "recogniser")
    new = "".join(c for c in dict.fromkeys(wanted) if c not in manifest.classes and is_square(c))
    if not new:
        raise InputError(
            "There is no Han character, kana or Zhuyin there that is not read already."
        )
    graph = onnx.load(source / "recogniser.onnx")
    manifest.check({p.key: p.value for p in graph.metadata_props}.get("classes"), source)
    with h5py.File(source / "recogniser.weights.h5") as stored:
        if _VECTORS not in stored:
            raise InputError(f"The {manifest.preset} network has no class vectors to add to.")
        vectors = stored[_VECTORS][()].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=0)
    (table,) = (t for t in graph.graph.initializer if tuple(t.dims) == vectors.shape)
    squares = [i for i, character in enumerate(manifest.classes) if is_square(character)]
    known = squares[:: max(1, len(squares) // KNOWN_CLASSES)]
    characters = new + "".join(manifest.classes[i] for i in known)
    means = _mean_embeddings(graph, table.name, manifest.size, characters, varied_faces(faces, new))
    if blank := "".join(c for c, mean in zip(new, means, strict=False) if not mean.any()):
        raise InputError(f"No font here draws {blank[:30]}. Name one that does with --fonts.")
    added = _fit_vectors(means[len(new) :], vectors.T[known], means[: len(new)])
    # The last column stays last: it stands for "none of these".
    vectors = np.concatenate([vectors[:, :-1], added.T, vectors[:, -1:]], axis=1)
    _write(source, folder, replace(manifest, classes=manifest.classes + new), graph, table, vectors)
    return new


def varied_faces(faces: Sequence[Face], characters: str) -> list[Face]:
    """Pick faces in the styles of signs that hold the characters, and more for any left over."""
    held = {face: face.characters() & set(characters) for face in faces}
    ranked = sorted(faces, key=lambda f: (-len(held[f]), "Bold" not in f.name))
    chosen: list[Face] = []
    for style in _STYLES[:FACES]:
        rest = [face for face in ranked if face not in chosen]
        chosen += [face for face in rest if face.style == style][:1] or rest[:1]
    for face in ranked:
        if held[face] - set().union(*(held[other] for other in chosen)):
            chosen.append(face)
    return list(dict.fromkeys([*chosen, faces[-1]]))  # the bundled face draws the known classes


def _mean_embeddings(
    graph: onnx.ModelProto, table: str, size: int, characters: str, faces: list[Face]
) -> np.ndarray:
    (last,) = (
        n for n in graph.graph.node if n.op_type == "MatMul" and table.startswith(n.input[1])
    )
    probe = onnx.ModelProto.FromString(graph.SerializeToString())
    probe.graph.output.append(onnx.ValueInfoProto(name=last.input[0]))
    session = onnxruntime.InferenceSession(probe.SerializeToString())
    atlas = build_atlas(faces, characters, CELL)
    margin = CELL * (1 - 1.1 * BODY) / 2
    frame = box_frame(margin, margin, CELL - margin, CELL - margin)
    crops = np.array([Pyramid(cell).cut(frame, size) for cell in atlas.cells])[..., None]
    batches = np.split(crops, range(128, len(crops), 128))
    embeddings = np.concatenate(
        [session.run([last.input[0]], {"images": batch.repeat(3, axis=3)})[0] for batch in batches]
    )
    return _unit((embeddings[atlas.index] * (atlas.index >= 0)[..., None]).sum(axis=0))


def _fit_vectors(
    known_means: np.ndarray, known_vectors: np.ndarray, means: np.ndarray
) -> np.ndarray:
    gram = known_means.T @ known_means
    ridge = RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
    return _unit(means @ np.linalg.solve(gram + ridge, known_means.T @ known_vectors))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _write(
    source: Path,
    folder: Path,
    manifest: Manifest,
    graph: onnx.ModelProto,
    table: onnx.TensorProto,
    vectors: np.ndarray,
) -> None:
    scale = np.linalg.norm(numpy_helper.to_array(table)[:, 0].astype(np.float32))
    table.CopyFrom(numpy_helper.from_array((scale * vectors).astype(np.float16), table.name))
    graph.graph.output[0].type.tensor_type.shape.dim[1].dim_value = vectors.shape[1]
    onnx.helper.set_model_props(graph, {"classes": manifest.fingerprint})
    with replacing(folder) as scratch:
        scratch.mkdir()
        for file in (f for name in ("detector", "refiner") for f in source.glob(f"{name}.*")):
            shutil.copyfile(file, scratch / file.name)
        onnx.save(graph, scratch / "recogniser.onnx")
        weights = shutil.copyfile(
            source / "recogniser.weights.h5", scratch / "recogniser.weights.h5"
        )
        with h5py.File(weights, "r+") as stored:
            length = np.linalg.norm(stored[_VECTORS][()].astype(np.float32), axis=0).mean()
            del stored[_VECTORS]
            stored[_VECTORS] = (length * vectors).astype(np.float16)
            stored.attrs["classes"] = manifest.fingerprint
        manifest.write(scratch)
