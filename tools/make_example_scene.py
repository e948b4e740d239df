#!/usr/bin/env python3
"""Makes the model, images and sound of examples/decentraland. Needs pillow."""

import json
import math
import struct
import wave
from pathlib import Path

from PIL import Image

SCENE = Path(__file__).resolve().parent.parent / "examples/decentraland"
FLOAT = 5126
Colour = tuple[int, int, int]
Rows = list[tuple[float, ...]]


def stripes(path: Path, even: Colour, odd: Colour) -> None:
    image = Image.new("RGB", (16, 16), even)
    for top in range(2, 16, 4):
        image.paste(odd, (0, top, 16, top + 2))
    image.save(path)


def hum(path: Path) -> None:
    rate, pitch = 8000, 100
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 1, rate, 0, "NONE", ""))
        file.writeframes(bytes(round(128 + 20 * math.sin(math.tau * pitch * n / rate)) for n in range(rate // 10)))


def sails(path: Path) -> None:
    """Four triangles about the z axis, and a clip that turns them once."""
    arms = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    corners: Rows = [p for x, y in arms for p in [(0, 0, 0), (3 * x, 3 * y, 0), (3 * x - y, 3 * y + x, 0)]]
    uvs: Rows = [(0, 0), (1, 0), (1, 1)]
    times: Rows = [(step,) for step in range(5)]
    turns: Rows = [(0, 0, math.sin(step * math.pi / 4), math.cos(step * math.pi / 4)) for step in range(5)]
    data, views, accessors = b"", [], []
    for index, (kind, rows) in enumerate([("VEC3", corners), ("VEC2", uvs * 4), ("SCALAR", times), ("VEC4", turns)]):
        packed = b"".join(struct.pack(f"<{len(row)}f", *row) for row in rows)
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
        accessor: dict[str, object] = {"bufferView": index, "componentType": FLOAT, "count": len(rows), "type": kind}
        if rows in (corners, times):
            columns = list(zip(*rows, strict=True))
            accessor |= {"min": [min(column) for column in columns], "max": [max(column) for column in columns]}
        accessors.append(accessor)
        data += packed
    channel = {"sampler": 0, "target": {"node": 0, "path": "rotation"}}
    model = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"doubleSided": True, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "cloth.png"}],
        "animations": [{"name": "Turn", "channels": [channel], "samplers": [{"input": 2, "output": 3}]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": len(data)}],
    }
    path.write_text(json.dumps(model) + "\n", encoding="utf-8")
    path.with_suffix(".bin").write_bytes(data)


if __name__ == "__main__":
    stripes(SCENE / "models/cloth.png", (235, 228, 210), (180, 60, 50))
    stripes(SCENE / "images/soil.png", (92, 64, 40), (70, 48, 30))
    hum(SCENE / "sounds/hum.wav")
    sails(SCENE / "models/sails.gltf")
