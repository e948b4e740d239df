#!/usr/bin/env python3
"""Writes the .dag scenes of examples/game: a well in two LODs, a skinned guard, and a birch with its card."""

import math
from pathlib import Path

from dag_writer import Bone, Material, Mesh, Node, moved, scene, upright

ASSETS = Path(__file__).resolve().parent.parent / "examples/game/assets"
# Each bone of the guard with the height at which it starts.
GUARD_BONES = [("hips", 0.0), ("chest", 0.9), ("head", 1.5)]


def lathe(profile: list[tuple[float, float]], sides: int) -> Mesh:
    """Turns a line of (radius, height) points about Z. The front is on the outside where the line rises."""
    mesh, along = Mesh([], [], []), 0.0
    for ring, (radius, height) in enumerate(profile):
        along += math.dist(profile[max(ring - 1, 0)], (radius, height))
        for side in range(sides + 1):
            angle = math.tau * side / sides
            # Rounded, so that every maths library gives the same file.
            mesh.positions.append(
                (round(radius * math.cos(angle), 4) + 0.0, round(radius * math.sin(angle), 4) + 0.0, height)
            )
            mesh.uvs.append((4 * side / sides, round(along, 4)))
            if ring and side:
                here = len(mesh.positions) - 1
                below = here - sides - 1
                mesh.faces += [(below - 1, here, below)] if profile[ring - 1][0] else []
                mesh.faces += [(below - 1, here - 1, here)] if radius else []
    return mesh


def well(sides: int, has_collision: bool) -> bytes:
    materials = [
        Material("stone", "rendinst_simple", {0: "wall_d.tif", 2: "wall_n.tif"}),
        Material("tiles", "rendinst_simple", {0: "roof_d.png"}),
    ]
    only_drawn = "collidable:b=no"
    nodes = [
        Node("wall", upright(), lathe([(1, 0), (1, 0.8), (0.8, 0.8), (0.8, 0)], sides), 0, only_drawn),
        Node("post", upright(), lathe([(0.08, 0), (0.08, 2)], sides // 2), 0, only_drawn),
        Node("roof", upright(2), lathe([(0, 0), (1.2, 0), (0, 0.7)], sides), 1, only_drawn),
    ]
    if has_collision:
        drum = lathe([(0, 0), (1, 0), (1, 0.8), (0, 0.8)], 8)
        nodes.append(Node("wall_collision", upright(), drum, script='collision:t="convex"\r\nphmat:t="stone"'))
    return scene(materials, nodes)


def guard() -> bytes:
    body = lathe([(0, 0), (0.3, 0), (0.22, 0.6), (0.2, 0.9), (0.28, 1.35), (0.08, 1.5), (0.13, 1.65), (0, 1.8)], 8)
    bones = [
        Bone(
            number, upright(start), [max(0.0, round(1 - abs(z - start - 0.3) / 0.75, 4)) for _, _, z in body.positions]
        )
        for number, (_, start) in enumerate(GUARD_BONES)
    ]
    # The helmet is merged into the head, and moves with that bone as a rigid.
    top = Node("helmet", moved(0.17), lathe([(0, 0), (0.17, 0), (0, 0.25)], 8), 1)
    for number, (name, start) in reversed(list(enumerate(GUARD_BONES))):
        matrix = moved(start - GUARD_BONES[number - 1][1]) if number else upright(start)
        top = Node(name, matrix, node_id=number, children=[top])
    materials = [
        Material("coat", "dynamic_painted", diffuse=(150, 40, 40)),
        Material("steel", "dynamic_painted", diffuse=(170, 175, 185)),
    ]
    return scene(materials, [top, Node("body", upright(), body, 0, bones=bones)])


def birch() -> bytes:
    materials = [
        Material("bark", "rendinst_tree", diffuse=(225, 220, 205)),
        Material("leaves", "rendinst_tree", {0: "leaves_d.tga"}, script="atest=127"),
    ]
    trunk = Node("trunk", upright(), lathe([(0.2, -0.3), (0.1, 3)], 4), 0)
    crown = Node("crown", upright(2), lathe([(0, 0), (1.6, 1.5), (0, 5)], 6), 1, 'normals:t="spherical"')
    return scene(materials, [trunk, crown])


def card() -> bytes:
    """An octagon, which the game's shader stands up and scales to each tree."""
    corners = [(-1, -0.5), (-1, 0.5), (-0.5, 1), (0.5, 1), (1, 0.5), (1, -0.5), (0.5, -1), (-0.5, -1)]
    mesh = Mesh([(x, y, 0) for x, y in corners], list(corners), [(0, at, at + 1) for at in range(1, 7)])
    return scene([Material("card", "rendinst_baked_impostor")], [Node("card", upright(), mesh, 0)])


def main() -> None:
    (ASSETS / "town/props/well.lod00.dag").write_bytes(well(16, has_collision=True))
    (ASSETS / "town/props/well.lod01.dag").write_bytes(well(6, has_collision=False))
    (ASSETS / "characters/guard.lod00.dag").write_bytes(guard())
    (ASSETS / "nature/trees/birch.lod00.dag").write_bytes(birch())
    (ASSETS / "nature/trees/card.dag").write_bytes(card())


if __name__ == "__main__":
    main()
