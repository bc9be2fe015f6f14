"""Drawn leaves, so that tests need no photos."""

import numpy as np
from PIL import Image, ImageDraw

# Width over length, number of lobes or teeth, their depth, and the green.
KINDS = (
    (0.22, 0, 0.0, (40, 110, 45)),
    (0.95, 0, 0.0, (125, 195, 70)),
    (0.90, 5, 0.40, (30, 150, 110)),
    (0.55, 22, 0.14, (85, 125, 30)),
    (0.85, 3, 0.45, (60, 200, 80)),
    (0.45, 0, 0.0, (125, 175, 135)),
    (0.90, 9, 0.45, (20, 85, 55)),
    (0.35, 12, 0.25, (150, 215, 60)),
)


def drawn_leaf(kind, seed, size=(320, 240), veins=0):
    """One leaf on pale paper. `kind` sets its shape and green; `seed` its pose and the grain."""
    random = np.random.default_rng([kind, seed])
    width, lobes, depth, green = KINDS[kind % len(KINDS)]
    lobes += 2 * (kind // len(KINDS))
    centre = complex(*(np.array(size) * random.uniform(0.45, 0.55, 2)))
    pose = min(size) * random.uniform(0.3, 0.4) * np.exp(2j * np.pi * random.random())

    def placed(points):
        return [(point.real, point.imag) for point in centre + pose * np.asarray(points)]

    angle = np.linspace(0, 2 * np.pi, 360)
    radius = 1 - depth * (1 - np.cos(lobes * angle)) / 2
    colour = np.array(green) + random.integers(-6, 7, 3)
    image = Image.new("RGB", size, tuple(random.integers(225, 245) + random.integers(-4, 5, 3)))
    pen = ImageDraw.Draw(image)
    margin = radius * (np.cos(angle) + 1j * width * np.sin(angle))
    pen.polygon(placed(margin), tuple(colour))
    for end in margin[np.linspace(15, 345, veins, dtype=int)]:
        pen.line(placed([0.7 * end.real - 0.2, 0.95 * end]), tuple(colour + 30))
    pen.line(placed([-0.5, 0.9]), tuple(colour + 25), max(1, min(size) // 120))
    grain = random.integers(-4, 5, (size[1], size[0], 1), np.int16)
    return Image.fromarray(np.clip(np.asarray(image) + grain, 0, 255).astype(np.uint8))
