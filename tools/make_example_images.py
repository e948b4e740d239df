#!/usr/bin/env python3
"""Draws the images of examples/game. Needs numpy and pillow."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

ASSETS = Path(__file__).resolve().parent.parent / "examples/game/assets"
Plane = NDArray[np.float64]
Colour = tuple[int, int, int]


def grid(side: int) -> tuple[Plane, Plane]:
    """Each texel's x and y, from 0 to 1."""
    x, y = np.meshgrid(np.arange(side) / side, np.arange(side) / side)
    return x, y


def bricks(side: int, rows: int) -> Plane:
    """A height map that tiles."""
    x, y = grid(side)
    across = (x * rows / 2 + np.floor(y * rows) % 2 / 2) % 1
    down = y * rows % 1
    from_joint: Plane = np.minimum(np.minimum(across, 1 - across) * 2, np.minimum(down, 1 - down))
    return np.clip(from_joint * 6, 0, 1)


def disc(side: int, radius: float) -> Plane:
    x, y = grid(side)
    return np.clip((radius - np.hypot(x - 0.5, y - 0.5)) * side, 0, 1)


def waves(side: int, count: int) -> Plane:
    x, y = grid(side)
    return 0.5 + 0.5 * np.sin(2 * np.pi * count * x) * np.cos(2 * np.pi * count * y)


def paint(weight: Plane, low: Colour, high: Colour, alpha: Plane | None = None) -> Image.Image:
    channels = [start + (end - start) * weight for start, end in zip(low, high)]
    if alpha is not None:
        channels.append(alpha * 255)
    return Image.fromarray(np.dstack(channels).round().astype(np.uint8))


def normals(height: Plane) -> Image.Image:
    slopes = [np.roll(height, 1, axis) - np.roll(height, -1, axis) for axis in (1, 0)]
    vectors = np.dstack([*slopes, np.ones_like(height)])
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    return Image.fromarray((vectors * 127.5 + 127.5).round().astype(np.uint8))


def main() -> None:
    images = {
        "town/wall_d.tif": paint(bricks(128, 8), (190, 185, 170), (150, 65, 45)),
        "town/wall_n.tif": normals(bricks(128, 8)),
        "town/wall_wip.png": paint(bricks(16, 2), (255, 0, 255), (0, 0, 0)),
        "town/roof_d.png": paint(bricks(128, 16), (30, 30, 40), (80, 90, 110)),
        "town/signs/inn_d.png": paint(disc(64, 0.3), (70, 45, 25), (235, 190, 60)),
        "nature/grass_d.jpg": paint(waves(64, 5), (40, 90, 30), (110, 160, 60)),
        "nature/leaves_d.tga": paint(waves(64, 3), (20, 70, 20), (90, 150, 40), disc(64, 0.45)),
        "nature/trees/impostors/birch_aa.png": paint(waves(16, 3), (20, 70, 20), (90, 150, 40), disc(16, 0.45)),
        "nature/trees/impostors/birch_nt.png": normals(disc(16, 0.45)),
        "nature/trees/impostors/birch_as.png": paint(disc(16, 0.3), (255, 60, 0), (120, 60, 0)),
        "ui/cursor.png": paint(disc(16, 0.25), (0, 0, 0), (255, 255, 255), disc(16, 0.4)),
        "ui/icons/coin.png": paint(disc(32, 0.35), (150, 100, 10), (250, 210, 70), disc(32, 0.45)),
        "winter/snow_d.png": paint(waves(64, 2), (205, 215, 235), (255, 255, 255)),
        "concepts/castle.png": paint(bricks(32, 4), (255, 255, 255), (120, 120, 120)),
    }
    for name, image in images.items():
        compression = {".tif": "tiff_lzw", ".tga": "tga_rle"}.get(Path(name).suffix)
        image.save(ASSETS / name, compression=compression)


if __name__ == "__main__":
    main()
