#!/usr/bin/env python3
"""Writes examples/scout.glb: a skinned figure with a texture, and the clips `Walk` and `Wave`."""

import io
import math
from dataclasses import dataclass, field
from pathlib import Path

from glb_writer import Glb, Json
from PIL import Image

Vector = tuple[float, float, float]

OUTPUT = Path(__file__).resolve().parent.parent / "examples/scout.glb"
SIDES = 10
RINGS = 9
# The colours of the texture, which has a band for each.
SKIN, SHIRT, TROUSERS = range(3)
BANDS = [(226, 178, 140), (70, 120, 72), (92, 70, 52), (0, 0, 0)]
# Each joint with its parent and its place in the world. The figure faces +Z.
JOINTS: dict[str, tuple[str | None, Vector]] = {
    "hips": (None, (0, 0.9, 0)),
    "chest": ("hips", (0, 1.15, 0)),
    "head": ("chest", (0, 1.5, 0)),
    "arm_l": ("chest", (0.25, 1.42, 0)),
    "forearm_l": ("arm_l", (0.25, 1.12, 0)),
    "arm_r": ("chest", (-0.25, 1.42, 0)),
    "forearm_r": ("arm_r", (-0.25, 1.12, 0)),
    "thigh_l": ("hips", (0.1, 0.9, 0)),
    "shin_l": ("thigh_l", (0.1, 0.48, 0)),
    "thigh_r": ("hips", (-0.1, 0.9, 0)),
    "shin_r": ("thigh_r", (-0.1, 0.48, 0)),
}
NUMBERS = {name: number for number, name in enumerate(JOINTS)}
# For each joint that a clip turns: the axis, and the angle in degrees at evenly spaced keys.
WALK = {
    "thigh_l": (0, [-30, 0, 25, 0, -30]),
    "thigh_r": (0, [25, 0, -30, 0, 25]),
    "shin_l": (0, [5, 5, 15, 55, 5]),
    "shin_r": (0, [15, 55, 5, 5, 15]),
    "arm_l": (0, [25, 0, -25, 0, 25]),
    "arm_r": (0, [-25, 0, 25, 0, -25]),
}
WAVE = {
    "arm_r": (2, [0, -120, -120, -120, -120, 0]),
    "forearm_r": (2, [0, -70, -20, -70, -20, 0]),
    "head": (2, [0, 8, 8, 8, 8, 0]),
}


def rounded(*numbers: float) -> list[float]:
    """So that every maths library gives the same file."""
    return [round(number, 4) + 0.0 for number in numbers]


@dataclass
class Figure:
    positions: list[list[float]] = field(default_factory=list)
    normals: list[list[float]] = field(default_factory=list)
    uvs: list[list[float]] = field(default_factory=list)
    joints: list[list[int]] = field(default_factory=list)
    weights: list[list[float]] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)

    def add_limb(self, centre: Vector, radius: float, half_height: float, band: int, top: str, bottom: str) -> None:
        """An upright ellipsoid, whose upper half follows the joint `top` and whose lower half follows `bottom`."""
        first = len(self.positions)
        for ring in range(RINGS + 1):
            up, out = -math.cos(math.pi * ring / RINGS), math.sin(math.pi * ring / RINGS)
            share = round(min(max(0.5 + 1.5 * up, 0), 1), 2) if top != bottom else 1
            for side in range(SIDES):
                x, z = out * math.sin(math.tau * side / SIDES), out * math.cos(math.tau * side / SIDES)
                self.positions.append(rounded(centre[0] + radius * x, centre[1] + half_height * up, radius * z))
                normal = (x / radius, up / half_height, z / radius)
                self.normals.append(rounded(*(part / math.hypot(*normal) for part in normal)))
                self.uvs.append(rounded(0.5 + 0.45 * z, (band + 0.5 - 0.4 * up) / len(BANDS)))
                self.joints.append([NUMBERS[top] if share > 0 else 0, NUMBERS[bottom] if share < 1 else 0, 0, 0])
                self.weights.append([share, 1 - share, 0, 0])
        for ring in range(RINGS):
            for side in range(SIDES):
                here, beside = (first + ring * SIDES + step % SIDES for step in (side, side + 1))
                if ring > 0:
                    self.indices += [here, beside, beside + SIDES]
                if ring < RINGS - 1:
                    self.indices += [here, beside + SIDES, here + SIDES]


def figure() -> Figure:
    body = Figure()
    body.add_limb((0, 1.16, 0), 0.2, 0.38, SHIRT, "chest", "hips")
    body.add_limb((0, 1.64, 0), 0.12, 0.14, SKIN, "head", "head")
    for side, sign in (("l", 1), ("r", -1)):
        body.add_limb((0.25 * sign, 1.12, 0), 0.06, 0.34, SKIN, f"arm_{side}", f"forearm_{side}")
        body.add_limb((0.1 * sign, 0.48, 0), 0.09, 0.48, TROUSERS, f"thigh_{side}", f"shin_{side}")
    return body


def texture() -> bytes:
    image = Image.new("RGB", (32, 32))
    for y in range(image.height):
        for x in range(image.width):
            colour = BANDS[y * len(BANDS) // image.height]
            image.putpixel((x, y), tuple(part * (96 + x) // 128 for part in colour))
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def clip(glb: Glb, name: str, seconds: float, turns: dict[str, tuple[int, list[int]]]) -> Json:
    samplers: list[Json] = []
    channels: list[Json] = []
    for joint, (axis, angles) in turns.items():
        times = [[seconds * key / (len(angles) - 1)] for key in range(len(angles))]
        halves = [math.radians(angle) / 2 for angle in angles]
        rotations = [rounded(*(math.sin(half) * (k == axis) for k in range(3)), math.cos(half)) for half in halves]
        channels.append({"sampler": len(channels), "target": {"node": NUMBERS[joint], "path": "rotation"}})
        samplers.append({"input": glb.accessor(times, 1), "output": glb.accessor(rotations, 4)})
    return {"name": name, "samplers": samplers, "channels": channels}


def main() -> None:
    glb, body = Glb(), figure()
    for name, (parent, place) in JOINTS.items():
        origin = JOINTS[parent][1] if parent else (0, 0, 0)
        node: Json = {"name": name, "translation": rounded(*(a - b for a, b in zip(place, origin, strict=True)))}
        if children := [NUMBERS[child] for child, (above, _) in JOINTS.items() if above == name]:
            node["children"] = children
        glb.add("nodes", node)
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1] for _, (x, y, z) in JOINTS.values()]
    skin = glb.add("skins", {"joints": list(NUMBERS.values()), "inverseBindMatrices": glb.accessor(binds, 16)})

    look = {"baseColorTexture": glb.texture(texture()), "metallicFactor": 0, "roughnessFactor": 0.8}
    primitive = {
        "attributes": {
            "POSITION": glb.accessor(body.positions, 3),
            "NORMAL": glb.accessor(body.normals, 3),
            "TEXCOORD_0": glb.accessor(body.uvs, 2),
            "JOINTS_0": glb.accessor(body.joints, 4, "B"),
            "WEIGHTS_0": glb.accessor(body.weights, 4),
        },
        "indices": glb.accessor([body.indices], 1, "H"),
        "material": glb.add("materials", {"name": "Body", "pbrMetallicRoughness": look}),
    }
    mesh = glb.add("meshes", {"name": "Scout", "primitives": [primitive]})
    holder = glb.add("nodes", {"name": "scout", "mesh": mesh, "skin": skin})
    glb.document["scene"] = glb.add("scenes", {"nodes": [NUMBERS["hips"], holder]})
    glb.add("animations", clip(glb, "Walk", 1, WALK))
    glb.add("animations", clip(glb, "Wave", 2, WAVE))
    OUTPUT.write_bytes(glb.to_bytes())


if __name__ == "__main__":
    main()
