"""Strips cut along imperfect proposals, and what the refiner should answer for them."""

import random
from collections.abc import Iterator

import numpy as np

from tcc_keras import maps, strips
from tcc_keras.characters import ALPHABET, VIETNAMESE
from tcc_keras.geometry import (
    ACROSS,
    ALONG,
    CENTRE,
    Pyramid,
    as_cells,
    border_colour,
    lengths,
    swap_axes,
)
from tcc_keras.strips import HALF_GLYPH, HEIGHT, Strip, best_view
from tcc_keras.synthesis.lettering import TextLine
from tcc_keras.synthesis.scenes import Scene

SYMBOL, KNOWN, GLYPH_WEIGHT = range(strips.SYMBOLS.start, strips.SYMBOLS.start + 3)
CHANNELS = GLYPH_WEIGHT + 1
SMALLEST_HALF = 3.8
# A tone mark is a few pixels, and is learned last unless it counts for more.
_WEIGHTS = np.array([2 if symbol in VIETNAMESE else 1 for symbol in ALPHABET] + [1])
_SYMBOL_OF = {character: number for number, character in enumerate(ALPHABET)}


def refiner_samples(rng: random.Random, scene: Scene) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the input and the targets for each line of the scene, and for one false proposal."""
    photo = Pyramid(scene.pixels)
    pending: list[Strip] = []
    for line in scene.lines:
        first_look = rng.random() < (0.25 if scene.close_up else 0.5)
        cells = line.cells if first_look else best_view(line.frames, line.square, line.vertical)
        cells = cells[_inside(line.frames[:, CENTRE], photo)]
        # Small print is common, and would fill a batch with what can hardly be read.
        smallest = SMALLEST_HALF * (1 if scene.close_up else rng.uniform(0.9, 1.7))
        if not len(cells) or lengths(cells[:, ACROSS]).mean() < smallest:
            continue
        if rng.random() < (0.35 if scene.close_up else 0.13):
            yield _as_crop(rng, photo, scene, line, cells, first_look)
            continue
        if scene.close_up:
            cells = _jittered(rng, cells, 1.0 if first_look else 0.6)
            yield _sample(
                [Strip.through(cells, line.vertical, rng.uniform(0.3, 0.9))], photo, scene
            )
            continue
        cells, vertical = _as_proposed(rng, line, cells)
        if pending and pending[0].vertical != vertical:
            yield _sample(pending, photo, scene)
            pending = []
        kind = rng.random()
        if pending or kind < 0.16:  # the detector ran on from one board to the next
            pending.append(Strip.through(cells, vertical, rng.uniform(0.05, 0.6)))
            if len(pending) > 1:
                yield _sample(pending, photo, scene)
                pending = []
        elif kind < 0.4:  # the board ends with its text, and something busy begins
            parts = [_false_proposal(rng, photo, vertical, 1) for _ in range(2)]
            parts.insert(1, Strip.through(cells, vertical, rng.uniform(0.1, 0.45)))
            yield _sample(parts, photo, scene)
        else:
            reach = rng.uniform(0.7, rng.choice([1.5, 1.5, 3]))
            yield _sample([Strip.through(cells, vertical, reach)], photo, scene)
    if pending:
        yield _sample(pending, photo, scene)
    if not scene.close_up:
        yield _sample([_false_proposal(rng, photo, rng.random() < 0.35, 4)], photo, scene)


def _as_proposed(rng: random.Random, line: TextLine, cells: np.ndarray) -> tuple[np.ndarray, bool]:
    """Make the detector's mistakes: ends missed, the wrong direction, and loose frames."""
    if len(cells) > 2 and rng.random() < 0.3:
        cells = cells[rng.randint(0, 1) : len(cells) - rng.randint(0, 1)]
    vertical = line.vertical
    if len(cells) > 1 and rng.random() < 0.06:
        cells, vertical = swap_axes(cells[[rng.randrange(len(cells))]]), not vertical
    elif len(cells) == 1 and line.square.all() and rng.random() < 0.5:
        cells, vertical = swap_axes(cells), not vertical
    return _jittered(rng, cells, 1.0), vertical


def _sample(parts: list[Strip], photo: Pyramid, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    pixels = np.concatenate([part.cut(photo) for part in parts], axis=1)
    targets = np.concatenate([_targets(part, photo, scene, scene.lines) for part in parts])
    return parts[0].network_input(pixels), targets


def _inside(points: np.ndarray, photo: Pyramid) -> np.ndarray:
    return np.minimum(points, (photo.width, photo.height) - points).min(axis=-1) > 0


def _jittered(rng: random.Random, cells: np.ndarray, strength: float) -> np.ndarray:
    error = np.array([rng.gauss(0, strength) for _ in range(6)]) * rng.choice([0.5, 1, 1.5])
    along, across = cells[:, ALONG], cells[:, ACROSS]
    drift = 0.1 * error[0] + 0.1 * error[1] * np.linspace(-1, 1, len(cells))[:, None]
    centres = cells[:, CENTRE] + drift * across + 0.1 * error[2] * along
    axes = (
        along * np.exp(0.17 * error[3]),
        (across + 0.07 * error[4] * along) * np.exp(0.11 * error[5]),
    )
    return np.stack([centres, *axes], axis=1)


def _as_crop(
    rng: random.Random,
    photo: Pyramid,
    scene: Scene,
    line: TextLine,
    cells: np.ndarray,
    first_look: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Imitate `--mode line`: the glyphs' size is a guess at first, and the crop is mounted."""
    if first_look:
        cells = as_cells(cells, np.zeros(len(cells), bool))
        if not line.square.any():  # people box Latin text by its ink
            cells[:, 1:] *= rng.uniform(0.75, 1.3)
    strip = Strip.through(_jittered(rng, cells, 0.6), line.vertical, 0.6)
    pixels, seen = strip.cut(photo), strip.from_photo(line.frames)
    start = seen[0, CENTRE, 0] - seen[0, ALONG, 0] - rng.uniform(-0.7, 3.5)
    end = seen[-1, CENTRE, 0] + seen[-1, ALONG, 0] + rng.uniform(0, 4.5)
    middle, half = seen[:, CENTRE, 1].mean(), seen[:, ACROSS, 1].mean()
    marked = not line.text.isascii() and not line.square.any()
    top = middle - half * rng.uniform(*((1.4, 1.8) if marked else (0.88, 1.35)))
    bottom = middle + half * rng.uniform(*((1.2, 1.5) if marked else (0.95, 1.4)))
    window = slice(max(int(top), 0), int(bottom) + 1), slice(max(int(start), 0), max(int(end), 0))
    if pixels[window].size:
        crop = pixels[window].copy()
        pixels[:] = border_colour(crop)
        pixels[window] = crop
    return strip.network_input(pixels), _targets(strip, photo, scene, [line])


def _false_proposal(rng: random.Random, photo: Pyramid, vertical: bool, length: int) -> Strip:
    """Mostly large, since clutter and small print look most like a character from afar."""
    half = photo.width / 4 * 0.1 ** (rng.random() ** 2)
    along, across = half * np.array([[1, rng.gauss(0, 0.1)], [0, rng.uniform(0.8, 1.3)]])
    axes = np.array([along, across])[:, :: -1 if vertical else 1]
    centre = np.array([rng.uniform(0.25, 0.75) * side for side in (photo.width, photo.height)])
    return Strip.through(np.array([[centre, *axes]]), vertical, (length - 0.8) / 2)


def _targets(strip: Strip, photo: Pyramid, scene: Scene, lines: list[TextLine]) -> np.ndarray:
    """Label every glyph that fits the strip, whichever line it is from."""
    x = (np.arange(len(strip.columns) // strips.STRIDE) + 0.5) * strips.STRIDE
    targets = np.zeros((len(x), CHANNELS), np.float32)
    targets[:, KNOWN] = ~scene.is_unknown(strip.columns[:: strips.STRIDE, CENTRE])
    reach = 2 * np.abs(strip.columns[:, ACROSS]).max(axis=0)
    low, high = strip.columns[:, CENTRE].min(axis=0), strip.columns[:, CENTRE].max(axis=0)
    glyphs, frames = [], []
    for number, line in enumerate(lines):
        centres, crossing = line.frames[:, CENTRE], line.vertical != strip.vertical
        near = np.flatnonzero(((centres > low - reach) & (centres < high + reach)).all(axis=1))
        if len(near):
            frames.append(swap_axes(line.frames[near]) if crossing else line.frames[near])
            after_space = np.cumsum([len(word) for word in line.text.split()])
            for i in near:
                symbol = _SYMBOL_OF.get(line.glyphs[i], len(ALPHABET))
                readable = line.square[i] or not crossing
                glyphs.append((number, i in after_space, symbol, readable))
    if not glyphs:
        return targets
    owner, new_word, symbol, readable = np.array(glyphs).T
    in_photo = np.concatenate(frames)
    seen = strip.from_photo(in_photo)
    centre, half = seen[:, CENTRE, 0], np.abs(seen[:, ALONG, 0])
    offset = np.abs(seen[:, CENTRE, 1] - HEIGHT / 2) / HALF_GLYPH
    height = seen[:, ACROSS, 1] / HALF_GLYPH
    fits = (offset < 0.62) & (height > 0.52) & (height < 1.6) & (readable > 0)
    fits &= (centre > 0.6 * half) & (centre < len(strip.columns) - 0.6 * half)
    fits &= _inside(in_photo[:, CENTRE], photo)
    doubtful = ~fits & (offset < 0.8) & (height > 0.42) & (height < 1.9)
    distance = np.abs(x[:, None] - centre)
    targets[(distance < 0.7 * half)[:, doubtful].any(axis=1), KNOWN] = 0
    order = np.flatnonzero(fits)[np.argsort(centre[fits])]
    if not len(order):
        return targets
    spread = np.maximum(0.3 * half[order], 0.8)
    heats = np.exp(-0.5 * (np.maximum(distance[:, order] - 0.7, 0) / spread) ** 2)
    nearest, heat = heats.argmax(axis=1), heats.max(axis=1)
    glyph = order[nearest]
    points = np.stack([x, np.full_like(x, HEIGHT / 2)], axis=1)
    targets[:, strips.HEAT] = heat
    targets[:, strips.NEW_LINE] = (np.diff(owner[order], prepend=-1) != 0)[nearest]
    targets[:, strips.NEW_WORD] = new_word[glyph]
    targets[:, strips.GEOMETRY] = maps.encode_frames(seen[glyph], points).clip(-3, 3)
    targets[:, SYMBOL] = symbol[glyph]
    targets[:, GLYPH_WEIGHT] = heat * (heat > 0.25) / np.sqrt(spread[nearest])
    targets[:, GLYPH_WEIGHT] *= _WEIGHTS[symbol[glyph]]
    targets[heat > 0.25, KNOWN] = 1
    return targets
