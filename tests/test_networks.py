import keras
import numpy as np
import pytest

from tcc_keras.deployment import quantising
from tcc_keras.deployment.calibration import typical_inputs
from tcc_keras.deployment.to_onnx import export_onnx
from tcc_keras.manifest import NETWORKS, SHIPPED, Manifest
from tcc_keras.networks.layers import BatchNorm
from tcc_keras.networks.resnest import build_resnest
from tcc_keras.networks.serving import check_against_keras, serving_model
from tcc_keras.networks.storage import build_network, load_network, save_network
from tcc_keras.reading.runtime import OnnxNetwork
from tcc_keras.training.muon import orthogonalise


@pytest.mark.parametrize(
    ("preset", "count"), [("resnest50", 27_483_240), ("resnest101", 48_275_016)]
)
def test_published_parameter_counts(preset, count):
    model = build_resnest(preset, classes=1000, size=64, channels=3)
    assert sum(np.prod(weight.shape) for weight in model.trainable_weights) == count


@pytest.mark.parametrize("network", NETWORKS)
def test_shipped_onnx_matches_shipped_keras_weights(network):
    stored, manifest = load_network(SHIPPED, network)
    model, onnx = serving_model(stored, manifest), OnnxNetwork(SHIPPED, network, 1)
    images = max(typical_inputs(manifest), key=np.size)
    (expected,) = map(np.array, model(images).values())
    assert np.abs(onnx(images) - expected).mean() < quantising.TOLERANCE * expected.std()
    with pytest.raises(RuntimeError, match="differ"):
        check_against_keras(model, lambda images: 1.1 * np.array(*model(images).values()))


@pytest.mark.parametrize(("tolerance", "int8"), [(quantising.TOLERANCE, True), (0, False)])
def test_int8_is_kept_only_if_it_is_close(tmp_path, monkeypatch, tolerance, int8):
    monkeypatch.setattr(quantising, "TOLERANCE", tolerance)
    export_onnx(SHIPPED, "refiner", tmp_path, int8=True)
    assert (b"QuantizeLinear" in (tmp_path / "refiner.onnx").read_bytes()) == int8


def test_normalisation_is_stored_with_the_model(tmp_path):
    manifest = Manifest("recogniser", "resnest50", 32, "甲乙")
    network = build_network(manifest)
    images = np.random.default_rng(0).normal(0.7, 0.2, (8, 32, 32, 1))
    network.get_layer("normalisation").adapt(images)
    save_network(network.get_weights(), manifest, tmp_path)
    normalised = np.array(
        load_network(tmp_path, "recogniser")[0].get_layer("normalisation")(images)
    )
    assert (normalised.mean(), normalised.std()) == pytest.approx((0, 1), abs=0.01)


def test_fused_batch_norm_matches_keras():
    images = np.random.default_rng(0).normal(2, 3, (16, 8, 8, 4)).astype(np.float32)
    fused, plain = BatchNorm(momentum=0.5), keras.layers.BatchNormalization(momentum=0.5)
    np.testing.assert_allclose(
        fused(images, training=True), plain(images, training=True), atol=1e-4
    )
    np.testing.assert_allclose(fused.get_weights(), plain.get_weights(), rtol=1e-2)


def test_muon_evens_out_singular_values():
    matrix = np.random.default_rng(0).normal(size=(90, 20)) * np.linspace(0.05, 1, 20)
    values = np.linalg.svd(orthogonalise(keras.ops.array(matrix, "float32"), "float32"))[1]
    assert 0.6 < values.min() <= values.max() < 1.25
