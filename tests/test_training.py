import json
import signal
import socket
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import TOY_CLASSES, finished, photo_of, start_command, start_python, toy_recipe

from tcc_keras import InputError, Reader
from tcc_keras.characters import with_alphabet
from tcc_keras.glyphs.atlas import build_atlas
from tcc_keras.glyphs.fonts import find_faces
from tcc_keras.glyphs.packing import save_pack
from tcc_keras.manifest import Manifest
from tcc_keras.networks import resnest
from tcc_keras.networks.layers import InkOnPaper
from tcc_keras.networks.storage import load_network
from tcc_keras.synthesis.plain_signs import plain_sign
from tcc_keras.training.hardware import find_hardware
from tcc_keras.training.progress import rate_factor
from tcc_keras.training.recipe import PIPELINES, load_recipe
from tcc_keras.training.runs import claimed, default_folder
from tcc_keras.training.trainer import train

NO_EXPORT = "import tcc_keras.commands.train as command; command._export = lambda *_: None\n"


def history(run):
    return [json.loads(row) for row in (run / "history.jsonl").read_text().splitlines()]


def checkpoint(run):
    with np.load(run / "checkpoint.npz") as stored:
        return dict(stored)


@pytest.mark.parametrize("path", sorted(PIPELINES.glob("*.toml")), ids=lambda path: path.stem)
def test_built_in_recipes_load_by_name(path):
    assert load_recipe(path.stem) == load_recipe(str(path))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rat": 1}, "did you mean learning_rate"),
        ({"batch": 0}, "batch: "),
        ({"fewest_kinds": 9}, "exceed"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        load_recipe(str(toy_recipe(tmp_path, **settings)))


def test_the_rate_warms_up_and_ends_at_nothing():
    assert [rate_factor(done) for done in (0, 0.2, 0.65, 1)] == pytest.approx([0.02, 1, 0.5, 0])


def test_a_run_never_takes_another_runs_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (load_recipe("paper", steps=steps) for steps in (1, 2))
    folder = default_folder("paper", first)
    with claimed(folder, first):
        (folder / "checkpoint.npz").touch()
        with pytest.raises(InputError, match="Another process"), claimed(folder, first):
            pass
    assert (default_folder("paper", first), default_folder("paper", second)) == (
        folder,
        Path("runs/paper-2"),
    )
    with pytest.raises(InputError, match="another steps"), claimed(folder, second):
        pass


def test_a_refiner_goes_on_at_the_depth_that_it_has(tmp_path):
    Manifest("refiner", "compact", 256).write(tmp_path)
    assert load_recipe("refiner", init=tmp_path).preset == "compact"
    copied = toy_recipe(tmp_path, network="refiner", preset="compact", size=64, init="shipped")
    assert load_recipe(str(copied)).preset == "deep"


def test_a_run_resumes_from_its_own_recipe_when_its_start_is_gone(tmp_path):
    recipe = load_recipe(str(toy_recipe(tmp_path, steps=2)))
    weights = train(recipe, tmp_path, find_hardware(None)).get_weights()
    stored = recipe.model_dump(mode="json", exclude={"close_up_share", "near_misses"})
    (tmp_path / "recipe.json").write_text(json.dumps(stored | {"init": "gone"}))
    resumed = train(load_recipe(str(tmp_path / "recipe.json")), tmp_path, find_hardware(None))
    np.testing.assert_equal(resumed.get_weights(), weights)


def test_a_toy_network_learns_on_two_devices_and_reads(tmp_path):
    two_devices = (
        "import tensorflow as tf; tf.config.set_logical_device_configuration("
        "tf.config.list_physical_devices('CPU')[0], [tf.config.LogicalDeviceConfiguration()] * 2)"
    )
    recipe, run = toy_recipe(tmp_path, steps=200), tmp_path / "runs" / "toy"
    process = start_command(
        "train", recipe, "--strategy", "mirrored", before=two_devices, cwd=tmp_path
    )
    output = finished(process)
    assert all(said in output for said in ("2 x CPU", "Found 1 font faces", "expect it to take"))
    assert history(run)[-1]["accuracy"] > 0.9
    for kept in ("recipe.json", "curves.png", "logs/events.*", "saved_models/*/1/saved_model.pb"):
        assert list(run.glob(kept)), kept
    crops, reader = [plain_sign(c).crop((22, 22, 74, 74)) for c in TOY_CLASSES], Reader(run)
    assert "".join(reader.read(crop, "character").text for crop in crops) == TOY_CLASSES


def test_the_papers_kind_of_network_ends_as_a_saved_model(cli, tmp_path, monkeypatch):
    shallow = replace(resnest.PRESETS["resnest50"], stages=(resnest.Stage(1, 16, 32, 2),))
    monkeypatch.setitem(resnest.PRESETS, "resnest50", shallow)
    recipe = toy_recipe(tmp_path, preset="resnest50", framing="page", optimiser="adamw", steps=3)
    assert cli("train", recipe, "--strategy", "mirrored")[0] == 0
    assert Path("runs/toy/saved_models/recogniser/1/saved_model.pb").exists()
    normalisation = load_network(Path("runs/toy/models"), "recogniser")[0].get_layer(
        "normalisation"
    )
    assert 0.5 < normalisation.mean.numpy() < 0.9  # mostly white paper


def test_two_workers_agree_on_weights_but_not_on_batches(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{s.getsockname()[1]}" for s in (a, b)]}
    code = """
from pathlib import Path
from tcc_keras.training import hardware, recipe, trainer
cluster = hardware.find_hardware("multi-worker")
network = trainer.train(recipe.load_recipe(sys.argv[1]), Path(sys.argv[2]), cluster)
numbers = iter(cluster.feed(lambda number: number, 0, traced=True))
print([int(next(numbers).values[0]) for _ in range(3)])
# Batch statistics are each worker's own, and the chief's are saved.
print(sum(float(abs(weight.numpy()).sum()) for weight in network.trainable_weights))
"""
    recipe, workers = toy_recipe(tmp_path, minutes=0.1), []
    for index in (0, 1):
        (tmp_path / str(index)).mkdir()
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        options = {"env": {"TF_CONFIG": config}, "stderr": None}
        workers.append(start_python(code, recipe, tmp_path / str(index), **options))
    try:
        chief, other = (finished(worker).splitlines()[-2:] for worker in workers)
    finally:
        workers[1].kill()
    assert (chief[0], other[0]) == ("[0, 2, 4]", "[1, 3, 5]")
    assert chief[1] == other[1]
    assert (tmp_path / "0/models/recogniser.weights.h5").exists()
    assert not list((tmp_path / "1").iterdir())


def test_a_run_stopped_and_killed_ends_as_if_it_never_was(tmp_path):
    recipe, often = (
        toy_recipe(tmp_path, steps=150),
        "import tcc_keras.training.progress as p; p.CHECKPOINT_SECONDS = 0",
    )
    broken, whole = tmp_path / "broken", tmp_path / "whole"
    step = 0
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        process = start_command("train", recipe, "--output", broken, before=NO_EXPORT + often)
        while not (broken / "checkpoint.npz").exists() or checkpoint(broken)["step"] < step + 5:
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.02)
        process.send_signal(stop)
        finished(process, status)
        step = int(checkpoint(broken)["step"])
    assert f"from step {step}," in finished(
        start_command("train", recipe, "--output", broken, before=NO_EXPORT)
    )
    finished(start_command("train", recipe, "--output", whole, before=NO_EXPORT))
    resumed = checkpoint(broken)
    for name, value in checkpoint(whole).items():
        if name != "seconds":
            np.testing.assert_allclose(resumed[name], value, atol=1e-5)


def test_jax_trains_from_a_packed_atlas_without_tensorflow(tmp_path):
    atlas = build_atlas(find_faces(system=False), with_alphabet(TOY_CLASSES), 48)
    save_pack(atlas, np.array([0]), tmp_path / "atlas.npz")
    recipe, run = toy_recipe(tmp_path, steps=200), tmp_path / "run"
    arguments = "train", recipe, "--atlas", tmp_path / "atlas.npz", "--output", run
    finished(start_command(*arguments, without=["tensorflow"]))
    assert history(run)[-1]["accuracy"] > 0.9
    assert load_network(run / "models", "recogniser")[1].classes == TOY_CLASSES


def test_rendering_in_the_train_step_and_distilling(tmp_path):
    def run(name, in_step, **settings):
        hardware = find_hardware(None)
        hardware.renders_in_step = in_step
        (tmp_path / name).mkdir()
        train(load_recipe(str(toy_recipe(tmp_path, **settings))), tmp_path / name, hardware)
        return history(tmp_path / name)[-1]["loss"]

    mapped = run("mapped", False)
    assert run("in_step", True) == pytest.approx(mapped, rel=0.02)
    # Runs are seeded, so without a teacher the loss would be the same.
    assert run("taught", False, teacher=str(tmp_path / "mapped")) != pytest.approx(mapped, rel=1e-3)


@pytest.mark.parametrize("network", ["detector", "refiner"])
def test_the_locators_learn_from_generated_and_real_scenes(tmp_path, reader, network):
    photo_of("中山茶水").save(tmp_path / "a.png")
    (tmp_path / "a.jsonl").write_text(json.dumps(reader.read(tmp_path / "a.png").to_dict()))
    settings = {"size": 96, "batch": 4, "steps": 560, "data": [str(tmp_path / "a.jsonl")]}
    settings["close_up_share"] = 0.5 * (network == "refiner")
    train(
        load_recipe(str(toy_recipe(tmp_path, network=network, **settings))),
        tmp_path,
        find_hardware(None),
    )
    first, *_, last = history(tmp_path)
    assert last["loss"] < 0.95 * first["loss"]


def test_real_crops_are_learned(tmp_path):
    """The crop is of a glyph that no class has, so only the real sample can teach it."""
    (tmp_path / "crops/茶").mkdir(parents=True)
    crop = plain_sign("X", size=60).crop((34, 34, 86, 86))
    crop.save(tmp_path / "crops/茶/a.png")
    recipe = toy_recipe(tmp_path, steps=200, data=[str(tmp_path / "crops")])
    network = train(load_recipe(str(recipe)), tmp_path, find_hardware(None))
    logits = network(InkOnPaper()(np.array([crop.resize((24, 24))], np.float32)))
    assert TOY_CLASSES[np.argmax(logits)] == "茶"
