"""The fifteen kinds of augmentation, and how many of them each image gets.

Every function takes `on`, a (batch, 1, 1) switch for each kind, and leaves an image alone where
its switch is 0. Lengths in pixels are for a crop 40 wide and scale with it.
"""

from keras import ops

from tcc_keras.networks.layers import Tensor
from tcc_keras.synthesis.dice import Dice
from tcc_keras.synthesis.filters import (
    blur,
    compress,
    gaussian,
    resampling,
    separable,
    smooth_noise,
)

Switches = dict[str, Tensor]

KINDS = {  # with how often each is chosen, relative to the others
    "rotation": 1.0,
    "shear": 1.0,
    "perspective": 0.7,
    "elastic": 1.7,
    "weight": 2.2,
    "brush": 1.6,
    "outline": 1.3,
    "shadow": 0.5,
    "texture": 0.9,
    "background_blur": 0.9,
    "lighting": 1.1,
    "occlusion": 0.6,
    "blur": 1.3,
    "low_resolution": 3.0,
    "noise": 1.6,
}


def kinds_at(step: Tensor, epoch_steps: int, fewest: int = 1, most: int = 7) -> Tensor:
    """Return N, which rises from `fewest` to `most` in equal stages within each epoch."""
    return fewest + step % epoch_steps * (most - fewest + 1) // epoch_steps


def choose_kinds(dice: Dice, count: Tensor) -> Switches:
    """Switch on exactly `count` kinds for each image, by weight and without replacement."""
    weights = ops.convert_to_tensor(list(KINDS.values()), "float32")
    arrival = -ops.log(dice.uniform(1e-9, 1, (len(KINDS),))) / weights
    rank = ops.argsort(ops.argsort(arrival, axis=1), axis=1)
    chosen = ops.cast(rank < ops.cast(count, rank.dtype), "float32")
    return {kind: chosen[:, i, None, None] for i, kind in enumerate(KINDS)}


def mix(under: Tensor, over: Tensor, share: Tensor) -> Tensor:
    return under + (over - under) * share


def warp(dice: Dice, on: Switches, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Move sampling points that run from -1 to 1 across the crop."""
    size = x.shape[1]
    depth = 1 + on["perspective"] * (dice.uniform(-0.16, 0.16) * x + dice.uniform(-0.16, 0.16) * y)
    x, y = x / depth, y / depth
    sideways = dice.chance(0.6)
    slant = on["shear"] * dice.uniform(-0.38, 0.38) * (1 + 0.7 * dice.chance(0.25))
    x, y = x + slant * sideways * y, y + slant * (1 - sideways) * x
    angle = on["rotation"] * dice.normal(0.1) * (1 + dice.chance(0.25))
    x, y = x * ops.cos(angle) - y * ops.sin(angle), x * ops.sin(angle) + y * ops.cos(angle)
    # Sign writers share the square out among a character's parts in their own ways.
    x, y = (p + on["elastic"] * dice.normal(0.09) * ops.relu(1 - p * p) for p in (x, y))
    reach = on["elastic"] * dice.uniform(0.025, 0.075)
    return x + reach * smooth_noise(dice, size, 5), y + reach * smooth_noise(dice, size, 5)


def restroke(dice: Dice, on: Switches, ink: Tensor) -> Tensor:
    """Change the strokes' weight evenly, or unevenly and with a broad nib as a brush does."""
    size = ink.shape[1]
    unit = size / 40
    sigma = unit * dice.uniform(0.55, 1.2)
    nib = ops.exp(on["brush"] * dice.uniform(-0.55, 0.55))
    soft = blur(ink, sigma * nib, sigma / nib)
    density = blur(ink, ops.convert_to_tensor(2.2 * unit))
    swell = mix(
        dice.uniform(-0.08, 0.22), dice.uniform(0.15, 0.42), on["weight"] * dice.chance(0.9)
    )
    swell = swell * ops.clip(1.5 - 2.2 * ops.mean(ink, axis=(1, 2), keepdims=True), 0.2, 1.0)
    swell = swell + on["brush"] * dice.uniform(0.04, 0.13) * smooth_noise(dice, size, 7)
    # Like a type designer, thicken less where strokes are crowded, so that the gaps stay open.
    level = ops.maximum(ops.minimum(0.3 + density, 0.8) - swell * 1.15, 0.09)
    level = ops.minimum(level, 1.5 * density + 0.05)
    redrawn = ops.clip(0.5 + (soft - level) / ops.minimum(level * 1.6, 0.4), 0.0, 1.0)
    return mix(ink, redrawn, ops.maximum(on["weight"], on["brush"]))


def paint(dice: Dice, on: Switches, ink: Tensor, textures: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Put black ink, with its outline and shadow, on a white board."""
    size = ink.shape[1]
    unit = size / 40
    first, second = (ops.take(textures, dice.pick(textures.shape[0]), axis=0) for _ in range(2))
    blotches = blur(ops.cast(second, "float32") / 128 - 1, unit * dice.uniform(1.0, 3.5))
    image = 1 + on["texture"] * dice.uniform(0.08, 0.4) * (ops.cast(first, "float32") / 128 - 1)
    image = image + on["background_blur"] * dice.uniform(0.2, 0.7) * blotches
    beyond = on["background_blur"] * dice.chance(0.6) * _beyond_board(dice, x, y)
    image = image + beyond * dice.sign() * dice.uniform(0.3, 1.3)

    rows, columns = (gaussian(size, unit * 0.8, unit * dice.uniform(-2.2, 2.2)) for _ in range(2))
    cast = ops.minimum(1.6 * separable(ink, rows, columns), 1.0)
    image = mix(image, 1 + dice.sign() * dice.uniform(0.3, 0.8), on["shadow"] * cast)

    halo = blur(ink, unit * dice.uniform(0.6, 1.7))
    doubled = on["outline"] * dice.chance(0.25)
    image = mix(image, dice.uniform(-0.2, 0.7), doubled * ops.clip(halo * 25 - 0.3, 0.0, 1.0))
    rim = on["outline"] * ops.clip(halo * dice.uniform(4, 9) - 0.4, 0.0, 1.0)
    hollow = on["outline"] * (1 - doubled) * dice.chance(0.3)
    image = mix(image, mix(dice.uniform(1.2, 2.6), 0.0, hollow), rim)
    return mix(image, hollow * dice.uniform(0.5, 1.3), ink)


def _beyond_board(dice: Dice, x: Tensor, y: Tensor) -> Tensor:
    """Return 1 where the board has ended: past an edge or two, or round a character's own disc."""
    across = mix(x, y, dice.chance(0.5))
    edges = mix(across * dice.sign(), ops.abs(across), dice.chance(0.4))
    disc = mix(ops.sqrt(x * x + y * y) * 0.9, ops.maximum(ops.abs(x), ops.abs(y)), dice.chance(0.3))
    return ops.clip((mix(edges, disc, dice.chance(0.35)) - dice.uniform(0.72, 1.0)) * 20, 0.0, 1.0)


def photograph(dice: Dice, on: Switches, image: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Add what lies between the board and the file: wires, light, the lens and the sensor."""
    size = image.shape[1]
    angle = mix(
        dice.uniform(0, 3.14), 1.57 * dice.chance(0.6) + dice.normal(0.06), dice.chance(0.6)
    )
    across = x * ops.cos(angle) + y * ops.sin(angle) + dice.uniform(-0.9, 0.9)
    period = mix(8.0, dice.uniform(0.15, 0.7), dice.chance(0.4))
    distance = ops.abs(across - period * ops.round(across / period))
    bars = ops.clip(
        (ops.minimum(period, 1.0) * dice.uniform(0.02, 0.1) - distance) * 20 + 0.5, 0, 1
    )
    leaves = ops.clip(4 * smooth_noise(dice, size, 5) - 5.5, 0.0, 1.0)
    cover = on["occlusion"] * mix(bars, leaves, dice.chance(0.3)) * dice.uniform(0.5, 1)
    image = mix(image, dice.uniform(-0.3, 1.5), cover)

    light = on["lighting"] * ops.tanh(dice.uniform(0.5, 3) * smooth_noise(dice, size, 3))
    image = (image - dice.uniform(-0.7, 1.7)) * (1 + dice.uniform(0.1, 0.5) * light)

    return _through_camera(dice, on, image)


def _through_camera(dice: Dice, on: Switches, image: Tensor) -> Tensor:
    size = image.shape[1]
    unit, coarse = size / 40, on["low_resolution"]
    low, high = (extreme(image, axis=(1, 2), keepdims=True) for extreme in (ops.min, ops.max))
    span = ops.maximum(high - low, 0.5)
    # Light spreads before the camera's gamma, so the brighter of ink and board grows fatter.
    lit_ink, black, gamma = dice.chance(0.6), dice.uniform(0.1, 0.7), dice.uniform(1.0, 2.4)
    tone = mix(image - low, high - image, lit_ink) / span
    light = ops.power(mix(black, 1.0, tone), gamma)

    burnt = on["lighting"] * dice.chance(0.45)
    # Together with low resolution it would leave nothing to read, so the blur gives way.
    softness = unit * ops.maximum(on["blur"], 0.7 * burnt) * (1 - 0.4 * coarse)
    light = blur(light, softness * dice.uniform(0.4, 1.7), softness * dice.uniform(0.4, 1.7))
    # Only plain lettering can be read at the coarsest, and what nobody can read is just noise.
    damage = burnt + sum(on[kind] for kind in ("outline", "occlusion", "blur", "brush", "shadow"))
    pitch = unit * (1.4 + dice.uniform(0, 2.9) * ops.power(0.78, damage))
    squeeze = ops.exp(dice.normal(0.25))
    (rows, rows_back), (columns, columns_back) = (
        resampling(
            size,
            ops.maximum(coarse * ops.clip(pitch * factor, 1.3, 5.5 * unit), 1.0),
            coarse * dice.uniform(0, size / 5),
        )
        for factor in (squeeze, 1 / squeeze)
    )
    light = ops.maximum(separable(light, rows, columns), 1e-3)
    tone = (ops.power(light, 1 / gamma) - black) / (1 - black)
    level, spread = ops.mean(tone, (1, 2), keepdims=True), ops.std(tone, (1, 2), keepdims=True)
    tone = mix(tone, ops.minimum(tone, level + spread * dice.uniform(0.2, 1.2)), burnt)

    grain = mix(dice.normal(shape=(size, size)), smooth_noise(dice, size, 16), dice.uniform(0, 0.8))
    tone = tone + on["noise"] * dice.uniform(0.02, 0.14) * (1 - 0.65 * coarse) * grain
    sharpening = coarse * ops.relu(dice.uniform(-0.8, 1.5))
    tone = tone + sharpening * (tone - blur(tone, ops.convert_to_tensor(0.8)))
    tone = compress(tone, on["noise"] * ops.relu(dice.uniform(-0.04, 0.13)))
    tone = separable(tone, rows_back, columns_back)
    return span * mix(tone, -tone, lit_ink)
