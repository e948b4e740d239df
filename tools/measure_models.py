#!/usr/bin/env python3
"""Times the export of one large model of each kind, and of a collision. Linux only.

usage: measure_models.py BLKBUILD [TRIANGLES...]
"""

import math
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from dag_writer import Bone, Material, Mesh, Node, scene, upright
from make_example_models import card, lathe

SHADERS = Path(__file__).resolve().parent.parent / "examples/game/shaders"
BONES = 8
COLLISION_NODE_TRIANGLES = 50_000
RUNS = 3
# One closed mesh, with every vertex on its hull: the worst case for an occluder and for an impostor.
BALLS = ("ball", "ball with occluder", "ball with impostor")
APPLICATION = """shaders:t="shaders/game"
assets{
  base:t="assets"
  types{ type:t="rendInst"; type:t="dynModel"; type:t="collision"; }
  export{ types{ type:t="rendInst"; type:t="dynModel"; type:t="collision"; } destination{ PC:t="res"; } cache:t="cache"; }
  build{ collision{ writePrecookedFmt:b=yes; } }
}
"""


def hills(triangles: int) -> Mesh:
    side = round(math.sqrt(triangles / 2)) + 1
    cells = [(x, y) for y in range(side) for x in range(side)]
    starts = [y * side + x for x, y in cells if max(x, y) < side - 1]
    return Mesh(
        [(x / 10, y / 10, math.sin(x / 7) * math.cos(y / 11)) for x, y in cells],
        [(x / side, y / side) for x, y in cells],
        [face for at in starts for face in ((at, at + side, at + 1), (at + 1, at + side, at + side + 1))],
    )


def ball(triangles: int) -> Mesh:
    rings = round(math.sqrt(triangles / 4))
    angles = [math.pi * ring / rings for ring in range(1, rings)]
    profile = [(0.0, 0.0), *((10 * math.sin(angle), 10 - 10 * math.cos(angle)) for angle in angles), (0.0, 20.0)]
    mesh = lathe(profile, 2 * rings)
    return replace(mesh, uvs=[(u / 4, v / 32) for u, v in mesh.uvs])


def write_project(folder: Path, kind: str, triangles: int) -> None:
    count = max(1, triangles // COLLISION_NODE_TRIANGLES) if kind == "collision" else 1
    mesh = ball(triangles) if kind in BALLS else hills(triangles // count)
    nodes = [Node(f"hills{number}", upright(), mesh, 0) for number in range(count)]
    if kind == "dynModel":
        nodes[0].bones = [
            Bone(number, upright(), [max(0.0, 1 - abs(u * (BONES - 1) - number)) for u, _ in mesh.uvs])
            for number in range(BONES)
        ]
        nodes += [Node(f"bone{number}", upright(), node_id=number) for number in range(BONES)]
    if kind == "ball":
        nodes.append(Node("occluder_box", upright()))
    shader = "dynamic_painted" if kind == "dynModel" else "rendinst_simple"
    shutil.copytree(SHADERS, folder / "shaders")
    (folder / "application.blk").write_text(APPLICATION)
    (folder / "assets").mkdir()
    (folder / "assets/.folder.blk").write_text('export{ gameResPack:t="models"; }\n')
    properties = 'name:t="hills.lod00.dag"' if kind == "collision" else "lod{}"
    if kind == "ball with impostor":
        (folder / "assets/card.dag").write_bytes(card())
        properties += ' lod{ fname:t="card.dag"; }'
    (folder / f"assets/hills.{'rendInst' if kind in BALLS else kind}.blk").write_text(properties)
    (folder / "assets/hills.lod00.dag").write_bytes(scene([Material("ground", shader)], nodes))


def export(program: str, folder: Path) -> tuple[float, float, int]:
    """Processor time, elapsed time, and peak memory in MiB, with an empty cache."""
    for output in ("res", "cache"):
        shutil.rmtree(folder / output, ignore_errors=True)
    started = time.perf_counter()
    process = subprocess.Popen([program, "export", "--project", folder], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the export failed")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss // 1024


def measure(program: str, kind: str, triangles: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own: a child's peak memory starts from that of its parent.
        writer = multiprocessing.Process(target=write_project, args=(Path(folder), kind, triangles))
        writer.start()
        writer.join()
        processor, elapsed, memory = min(export(program, Path(folder)) for _ in range(RUNS))
        size = (Path(folder) / "res/models.grp").stat().st_size / 2**20
    return f"| {kind} | {triangles:,} | {elapsed:.2f} s | {processor:.2f} s | {memory} MiB | {size:.1f} MiB |"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("| Class | Triangles | Time | Processor time | Peak memory | Pack |\n|---|---|---|---|---|---|")
    for kind in ("rendInst", *BALLS, "dynModel", "collision"):
        for triangles in map(int, sys.argv[2:] or ["100000", "1000000"]):
            print(measure(sys.argv[1], kind, triangles), flush=True)


if __name__ == "__main__":
    main()
