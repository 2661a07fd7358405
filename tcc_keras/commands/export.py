"""Write the models as SavedModels for TF Serving, or as ONNX."""

import argparse
from pathlib import Path

from tcc_keras.files import next_version
from tcc_keras.manifest import CLASSIFIER, Manifest, locate_networks, models_folder


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--models",
        type=Path,
        metavar="DIR",
        help="a training run or models folder (default: shipped)",
    )
    add("--format", choices=("saved-model", "onnx", "onnx-int8"), default="saved-model")
    add("--output", type=Path, default="saved_models", metavar="DIR", help="default: %(default)s")


def run(options: argparse.Namespace) -> None:
    folders = _to_export(options.models)
    if options.format == "saved-model":
        from tcc_keras.deployment.saved_model import export_saved_model

        for network, folder in folders.items():
            print(export_saved_model(folder, network, options.output))
        return
    from tcc_keras.deployment.to_onnx import export_onnx

    with next_version(options.output / "onnx") as (scratch, version):
        for network, folder in folders.items():
            export_onnx(folder, network, scratch, int8=options.format == "onnx-int8")
            Manifest.read(folder, network).write(scratch)
    print(version)


def _to_export(models: Path | None) -> dict[str, Path]:
    if models and (models_folder(models) / f"{CLASSIFIER}.json").exists():
        return {CLASSIFIER: models_folder(models)}
    return locate_networks(models)
