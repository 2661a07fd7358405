"""A recipe: the data, augmentation schedule, network and optimiser of one training run."""

import difflib
import json
import tomllib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from tcc_keras import maps
from tcc_keras.errors import InputError
from tcc_keras.manifest import SHIPPED, Manifest, locate_networks
from tcc_keras.textfiles import read_text

_PACKAGE = Path(__file__).parents[1]
# An installed package holds the folder that lies beside it in a checkout.
PIPELINES = next(p for p in (_PACKAGE / "pipelines", _PACKAGE.parent / "pipelines") if p.is_dir())


class Recipe(BaseModel):
    """docs/training.md describes each setting."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    network: Literal["recogniser", "detector", "refiner", "classifier"]
    preset: str = "compact"
    size: int = Field(40, ge=16)
    init: Path | None = None
    teacher: Path | None = None

    fonts: list[Path] = []
    system_fonts: bool = True
    catalogued_fonts_only: bool = False
    atlas: Path | None = None
    data: list[Path] = []
    real_share: float = Field(0.25, gt=0, le=1)
    heads: Literal["both", "lines", "characters"] = "both"
    backgrounds: list[Path] = []
    corpus: list[Path] = []
    classes: str = "signs"
    frequency_power: float = Field(0.0, ge=0)
    latin_share: float = Field(0.3, ge=0, le=1)
    close_up_share: float = Field(0.0, ge=0, le=1)
    near_misses: bool = False
    atlas_size: int = Field(48, ge=16)
    validation_share: float = Field(0.0, ge=0, lt=1)

    framing: Literal["street", "page"] = "street"
    fewest_kinds: int = Field(1, ge=0, le=15)
    most_kinds: int = Field(7, ge=0, le=15)

    optimiser: Literal["muon", "adamw"] = "muon"
    learning_rate: float = Field(0.003, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    batch: int = Field(256, ge=2)
    epoch_steps: int = Field(140, ge=1)
    steps: int = Field(10_000, ge=1)
    minutes: float | None = Field(None, gt=0)
    seed: int = Field(0, ge=0)

    @field_validator("init", "teacher")
    @classmethod
    def _shipped_by_name(cls, models: Path | None) -> Path | None:
        return SHIPPED if models == Path("shipped") else models

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.fewest_kinds > self.most_kinds:
            raise ValueError("fewest_kinds must not exceed most_kinds")
        if self.network in ("detector", "refiner") and self.size % maps.ALIGNMENT:
            raise ValueError(f"a scene's size must be a multiple of {maps.ALIGNMENT}")
        if self.close_up_share and self.network != "refiner":
            raise ValueError("close_up_share is for the refiner only")
        return self


def load_recipe(name: str, **overrides: object) -> Recipe:
    """Read a TOML file, a built-in recipe by name, or the `recipe.json` of a run.

    Overrides that are None change nothing.
    """
    built_in = {path.stem: path for path in sorted(PIPELINES.glob("*.toml"))}
    path = Path(name) if Path(name).is_file() else built_in.get(name)
    if path is None:
        raise InputError(f"{name}: no such file. The built-in recipes are {', '.join(built_in)}.")
    try:
        settings = dict((json if path.suffix == ".json" else tomllib).loads(read_text(path)))
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        raise InputError(f"{path}: {error}") from error
    if overrides.get("steps"):
        settings.pop("minutes", None)
    try:
        recipe = Recipe.model_validate(
            settings | {k: v for k, v in overrides.items() if v is not None}
        )
    except ValidationError as error:
        problems = [_describe(str(*e["loc"][:1]), e["type"], e["msg"]) for e in error.errors()]
        raise InputError(f"{path}: {'; '.join(problems)}") from error
    if recipe.network == "refiner" and recipe.init and path.suffix != ".json":
        # Refiners of either depth are about, and one recipe goes on from any of them.
        stored = Manifest.read(locate_networks(recipe.init)["refiner"], "refiner")
        return recipe.model_copy(update={"preset": stored.preset})
    return recipe


def recipe_settings(options: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in options.items() if key in Recipe.model_fields}


def _describe(key: str, kind: str, message: str) -> str:
    if kind != "extra_forbidden":
        return f"{key}: {message}" if key else message
    near = difflib.get_close_matches(key, Recipe.model_fields, 1)
    return f"unknown setting {key}" + (f" (did you mean {near[0]}?)" if near else "")
