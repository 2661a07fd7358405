"""The SavedModels and their client. Set TCC_KERAS_SERVER to test a real TF Serving."""

import base64
import json
import os
import re
import socket
import time
import urllib.request

import numpy as np
import pytest
import tensorflow as tf
import yaml
from google.protobuf import text_format
from helpers import ROOT, encoded, finished, photo_of, stand_in, start_python
from tensorflow_serving.config import model_server_config_pb2

from tcc_keras import Reader, ServerError, maps
from tcc_keras.cli import main
from tcc_keras.files import next_version
from tcc_keras.manifest import NETWORKS
from tcc_keras.reading import remote
from tcc_keras.synthesis.plain_signs import plain_sign


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    base = tmp_path_factory.mktemp("saved_models")
    assert main(["export", "--output", str(base)]) == 0
    return base


def from_json(value):
    if isinstance(value, list):
        return [from_json(item) for item in value]
    return base64.b64decode(value["b64"]) if isinstance(value, dict) else value


def to_json(value, binary):
    if isinstance(value, list):
        return [to_json(item, binary) for item in value]
    if isinstance(value, bytes):
        return {"b64": base64.b64encode(value).decode()} if binary else value.decode()
    return value


@pytest.fixture(scope="module")
def server(request):
    """Follows Serving's REST documentation, for the columnar format."""
    if url := os.environ.get("TCC_KERAS_SERVER"):
        yield url
        return
    base = request.getfixturevalue("exported")
    models = {network: tf.saved_model.load(str(base / network / "1")) for network in NETWORKS}

    def answer(request, body):
        name = re.fullmatch(r"/v1/models/(\w+)(/versions/1)?(:predict)?", request.path)[1]
        if body is None:
            return 200, {"model_version_status": [{"version": "1", "state": "AVAILABLE"}]}
        function = models[name].signatures[body.get("signature_name", "serving_default")]
        specs = function.structured_input_signature[1]
        inputs = {k: tf.constant(from_json(v), specs[k].dtype) for k, v in body["inputs"].items()}
        outputs = {
            k: to_json(v.numpy().tolist(), k.endswith("_bytes"))
            for k, v in function(**inputs).items()
        }
        return 200, {"outputs": outputs if len(outputs) > 1 else outputs.popitem()[1]}

    with stand_in(answer) as url:
        yield url


def post_files(server, network, files):
    body = json.dumps({"inputs": {"image_bytes": to_json(files, True)}}).encode()
    with urllib.request.urlopen(f"{server}/v1/models/{network}:predict", body) as reply:
        return json.load(reply)["outputs"]


def test_reading_through_the_server_gives_the_local_text(server, reader):
    photo = photo_of("機車出租\n24H服務")
    assert Reader(server=server).read(photo).text == reader.read(photo).text == "機車出租\n24H服務"


def test_encoded_crops_come_back_as_characters(server):
    crops = [
        encoded(plain_sign("茶").crop((22, 22, 74, 74))),
        encoded(plain_sign("麵").crop((21, 20, 75, 76)), "JPEG"),
    ]
    outputs = post_files(server, "recogniser", crops)
    assert [best for best, *_ in outputs["characters"]] == ["茶", "麵"]
    assert min(best for best, *_ in outputs["scores"]) > 0.5


def test_an_encoded_photo_comes_back_as_maps(server):
    photo = photo_of("茶", size=40).crop((0, 0, 900, 300))
    outputs = post_files(server, "detector", [encoded(photo)])
    heat = np.array(outputs["maps"])[0, ..., maps.HEAT]
    peak = np.add(np.unravel_index(heat.argmax(), heat.shape), 0.5) * outputs["cell_size"][0]
    assert peak == pytest.approx([90, 110], abs=8)


def test_exports_warm_up_with_tensorflow_alone(exported):
    code = """
import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog
for folder in sys.argv[1:]:
    (record,) = tf.data.TFRecordDataset(f"{folder}/assets.extra/tf_serving_warmup_requests")
    request = PredictionLog.FromString(record.numpy()).predict_log.request
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta = tf.compat.v1.saved_model.load(session, ["serve"], folder)
        graph = meta.graph_def
        nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
        assert not [n.op for n in nodes if "PyFunc" in n.op or "Xla" in n.op]
        assert not [node.name for node in nodes if node.attr["_XlaMustCompile"].b]
        signature = meta.signature_def[request.model_spec.signature_name]
        feed = {signature.inputs[k].name: tf.make_ndarray(v) for k, v in request.inputs.items()}
        print("batch", session.run(signature.outputs["shape"].name, feed)[0, 0])
"""
    folders = [exported / network / "1" for network in NETWORKS]
    assert finished(start_python(code, *folders, without=["tcc_keras"])).count("batch 2") == 3


def test_the_configuration_parses_and_stays_on_loopback():
    folder = ROOT / "saved_models"
    models = text_format.Parse(
        (folder / "models.config").read_text(), model_server_config_pb2.ModelServerConfig()
    )
    assert [(c.name, c.base_path) for c in models.model_config_list.config] == [
        (n, f"/models/{n}") for n in NETWORKS
    ]
    # Serving's Python package lacks BatchingParameters. These are its Int64Value fields.
    fields = {"max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads"}
    batching = re.sub(r"#.*", "", (folder / "batching.config").read_text())
    assert re.sub(rf"({'|'.join(fields)}) {{ value: \d+ }}", "", batching).split() == []
    (service,) = yaml.safe_load((folder / "compose.yaml").read_text())["services"].values()
    assert service["ports"] == ["127.0.0.1:8501:8501"]


def test_a_version_appears_whole_or_not_at_all(tmp_path):
    for _ in range(2):
        with next_version(tmp_path) as (scratch, version):
            (scratch / "model").touch()
            assert not version.exists()
    with pytest.raises(OSError, match="full"), next_version(tmp_path):
        raise OSError("full")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1", "2"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda *_: (404, {"error": "Servable not found"}), "404.*Servable not found"),
        (
            lambda *_: (200, {"model_version_status": [{"version": "1", "state": "LOADING"}]}),
            "not ready: LOADING",
        ),
        (lambda *_: (200, b"<html>"), "JSON"),
        (lambda *_: (200, {}), "does not answer as TF Serving"),
        (lambda *_: (time.sleep(1) or 200, {}), "timed out"),
    ],
)
def test_server_faults_are_named(monkeypatch, answer, message):
    monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 0.5)
    with stand_in(answer) as url, pytest.raises(ServerError, match=message):
        Reader(server=url)


def test_no_server_is_named(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        status, _, errors = cli(
            "read", "a.png", "--server", f"http://127.0.0.1:{closed.getsockname()[1]}"
        )
    assert (status, "cannot be reached" in errors) == (1, True)
