"""What reading returns. Coordinates are pixels of the upright original."""

from dataclasses import dataclass
from typing import Any, Literal

Direction = Literal["ltr", "rtl", "ttb"]
Polygon = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Character:
    text: str
    confidence: float
    polygon: Polygon
    candidates: tuple[tuple[str, float], ...] = ()
    """The likeliest readings before line correction, with their probabilities."""

    def to_dict(self, candidates: bool = False) -> dict[str, Any]:
        content = _common(self)
        if candidates:
            content["candidates"] = [{"text": t, "confidence": p} for t, p in self.candidates]
        return content


@dataclass(frozen=True)
class Line:
    text: str
    confidence: float
    direction: Direction
    polygon: Polygon
    characters: tuple[Character, ...]
    """In reading order. The spaces of `text` are not among them."""

    def to_dict(self, candidates: bool = False) -> dict[str, Any]:
        characters = [character.to_dict(candidates) for character in self.characters]
        return _common(self) | {"direction": self.direction, "characters": characters}


@dataclass(frozen=True)
class Result:
    image: str | None
    """The path, if the source was one."""
    width: int
    height: int
    lines: tuple[Line, ...]
    page: int | None = None
    """Counted from 1, in a file of several pages."""

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def to_dict(self, candidates: bool = False) -> dict[str, Any]:
        page = {"page": self.page} if self.page else {}
        lines = [line.to_dict(candidates) for line in self.lines]
        return {
            "image": self.image,
            **page,
            "width": self.width,
            "height": self.height,
            "lines": lines,
        }


def _common(part: Character | Line) -> dict[str, Any]:
    polygon = [list(point) for point in part.polygon]
    return {"text": part.text, "confidence": part.confidence, "polygon": polygon}
