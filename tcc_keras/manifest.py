"""A models folder: for each network a manifest, float16 Keras weights and their ONNX export."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from tcc_keras.characters import ASSETS
from tcc_keras.errors import InputError, refuse_newer
from tcc_keras.files import replacing
from tcc_keras.textfiles import read_text

FORMAT_VERSION = 1
SHIPPED = ASSETS / "models"
NETWORKS = ("detector", "refiner", "recogniser")
"""The networks that read a photo."""
CLASSIFIER = "classifier"


@dataclass(frozen=True)
class Manifest:
    network: str
    preset: str
    size: int
    classes: str = ""
    """In the order of the outputs. The network has one more output, for "none of these".

    A classifier has no such output, and its classes are names, one on each line.
    """

    @property
    def names(self) -> list[str]:
        return self.classes.split("\n") if self.network == CLASSIFIER else list(self.classes)

    @property
    def fingerprint(self) -> str:
        """Stored inside the weights, to bind them to the class list."""
        return hashlib.sha256(self.classes.encode()).hexdigest()

    def check(self, fingerprint: object, weights: Path) -> None:
        if fingerprint != self.fingerprint:
            raise InputError(
                f"{weights} was trained with another class list than the one in "
                f"{self.network}.json. Use the files of one training run together."
            )

    def write(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        with replacing(folder / f"{self.network}.json") as scratch:
            scratch.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path, network: str) -> "Manifest":
        path = folder / f"{network}.json"
        if not path.is_file():
            raise InputError(f"{folder} holds no {network}: {path.name} is missing.")
        try:
            content = json.loads(read_text(path))
            refuse_newer(path, content.pop("format_version"), FORMAT_VERSION)
            return cls(**content)
        except (json.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} is not a model manifest: {error}") from error


def models_folder(path: Path) -> Path:
    """Take a training run or the models folder itself."""
    return path / "models" if (path / "models").is_dir() else path


def locate_networks(models: Path | None) -> dict[str, Path]:
    """Return each network's folder: that of `models` if it is there, else the package's."""
    if models is None:
        return dict.fromkeys(NETWORKS, SHIPPED)
    models = models_folder(models)
    own = {network: models for network in NETWORKS if (models / f"{network}.json").exists()}
    if not own:
        raise InputError(f"{models} is not a models folder: it has no recogniser.json or the like.")
    return dict.fromkeys(NETWORKS, SHIPPED) | own
