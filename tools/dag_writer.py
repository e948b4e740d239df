"""Writes small .dag scenes. As in the modelling tools, Z is up, and a face's corners run clockwise seen from its front."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

Vector = tuple[float, float, float]
Triangle = tuple[int, int, int]
# The X, Y and Z axes, then the position.
Matrix = tuple[Vector, Vector, Vector, Vector]

MARK = b"DAG\x1a"
NONE = 0xFFFF
TEXTURE_SLOTS = 16


def moved(z: float) -> Matrix:
    return (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, z)


def upright(height: float = 0) -> Matrix:
    """The world matrix of a node at this height: the game has Y up."""
    return (1, 0, 0), (0, 0, 1), (0, 1, 0), (0, height, 0)


@dataclass
class Mesh:
    """Smooth all over, with one UV for each position."""

    positions: list[Vector]
    uvs: list[tuple[float, float]]
    faces: list[Triangle]


@dataclass
class Bone:
    node_id: int
    bind: Matrix
    # One for each position of the mesh.
    weights: list[float]


@dataclass
class Node:
    name: str
    matrix: Matrix
    mesh: Mesh | None = None
    # A node without a material is not renderable.
    material: int | None = None
    script: str = ""
    node_id: int = NONE
    bones: Sequence[Bone] = ()
    children: list["Node"] = field(default_factory=list)


@dataclass
class Material:
    name: str
    shader: str
    textures: dict[int, str] = field(default_factory=dict)
    diffuse: tuple[int, int, int] = (255, 255, 255)
    script: str = ""


def chunk(tag: int, body: bytes) -> bytes:
    return struct.pack("<II", len(body) + 4, tag) + body


def numbers(code: str, rows: Iterable[Sequence[float]]) -> bytes:
    flat = list(chain.from_iterable(rows))
    return struct.pack(f"<{len(flat)}{code}", *flat)


def short_text(text: str) -> bytes:
    return bytes([len(text.encode())]) + text.encode()


def mesh_chunk(mesh: Mesh) -> bytes:
    tag, index = (1, "H") if max(len(mesh.positions), len(mesh.faces)) < NONE else (2, "I")
    count = struct.pack(f"<{index}", len(mesh.positions))
    faces = struct.pack(f"<{index}", len(mesh.faces))
    faces += b"".join(struct.pack(f"<3{index}IH", *face, 1, 0) for face in mesh.faces)
    uv_set = bytes([1]) + count + bytes([2, 1]) + numbers("f", mesh.uvs) + numbers(index, mesh.faces)
    return chunk(tag, count + numbers("f", mesh.positions) + faces + uv_set)


def skin_chunk(bones: Sequence[Bone]) -> bytes:
    body = struct.pack("<H", len(bones))
    body += b"".join(struct.pack("<H", bone.node_id) + numbers("f", bone.bind) for bone in bones)
    return chunk(4, body + struct.pack("<I", len(bones[0].weights)) + numbers("f", (bone.weights for bone in bones)))


def node_chunk(node: Node) -> bytes:
    identity = struct.pack("<HHI", node.node_id, len(node.children), node.material is not None) + node.name.encode()
    body = chunk(2, identity) + chunk(1, numbers("f", node.matrix)) + chunk(3, node.script.encode())
    if node.material is not None:
        body += chunk(5, struct.pack("<H", node.material))
    if node.mesh:
        body += chunk(4, mesh_chunk(node.mesh) + (skin_chunk(node.bones) if node.bones else b""))
    if node.children:
        body += chunk(7, b"".join(map(node_chunk, node.children)))
    return chunk(1, body)


def material_chunk(material: Material, textures: list[str]) -> bytes:
    ambient, specular_and_emissive = bytes([255] * 3), bytes(6)
    colours = ambient + bytes(reversed(material.diffuse)) + specular_and_emissive
    used = {slot: textures.index(name) for slot, name in material.textures.items()}
    slots = numbers("H", [[used.get(slot, NONE) for slot in range(TEXTURE_SLOTS)]])
    power_and_flags, reserved = struct.pack("<fI", 0, 0), bytes(16)
    shader = short_text(material.shader) + material.script.encode()
    return chunk(2, short_text(material.name) + colours + power_and_flags + slots + reserved + shader)


def scene(materials: list[Material], nodes: list[Node]) -> bytes:
    textures = sorted({name for material in materials for name in material.textures.values()})
    body = chunk(3, struct.pack("<H", len(textures)) + b"".join(map(short_text, textures)))
    body += b"".join(material_chunk(material, textures) for material in materials)
    body += node_chunk(Node("", moved(0), children=nodes)) + chunk(0, b"")
    return MARK + chunk(int.from_bytes(MARK, "little"), body)
