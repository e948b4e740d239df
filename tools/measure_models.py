#!/usr/bin/env python3
"""Times the export of one large rendInst, skinned dynModel and collision. Linux only.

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
from pathlib import Path

from dag_writer import Bone, Material, Mesh, Node, scene, upright

SHADERS = Path(__file__).resolve().parent.parent / "examples/game/shaders"
BONES = 8
COLLISION_NODE_TRIANGLES = 50_000
APPLICATION = """shaders:t="shaders/game"
assets{
  base:t="assets"
  types{ type:t="rendInst"; type:t="dynModel"; type:t="collision"; }
  export{ types{ type:t="rendInst"; type:t="dynModel"; type:t="collision"; } destination{ PC:t="res"; } }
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


def write_project(folder: Path, kind: str, triangles: int) -> None:
    count = max(1, triangles // COLLISION_NODE_TRIANGLES) if kind == "collision" else 1
    mesh = hills(triangles // count)
    nodes = [Node(f"hills{number}", upright(), mesh, 0) for number in range(count)]
    if kind == "dynModel":
        nodes[0].bones = [
            Bone(number, upright(), [max(0.0, 1 - abs(u * (BONES - 1) - number)) for u, _ in mesh.uvs])
            for number in range(BONES)
        ]
        nodes += [Node(f"bone{number}", upright(), node_id=number) for number in range(BONES)]
    shader = "dynamic_painted" if kind == "dynModel" else "rendinst_simple"
    shutil.copytree(SHADERS, folder / "shaders")
    (folder / "application.blk").write_text(APPLICATION)
    (folder / "assets").mkdir()
    (folder / "assets/.folder.blk").write_text('export{ gameResPack:t="models"; }\n')
    (folder / f"assets/hills.{kind}.blk").write_text('name:t="hills.lod00.dag"' if kind == "collision" else "lod{}")
    (folder / "assets/hills.lod00.dag").write_bytes(scene([Material("ground", shader)], nodes))


def measure(program: str, kind: str, triangles: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own: a child's peak memory starts from that of its parent.
        writer = multiprocessing.Process(target=write_project, args=(Path(folder), kind, triangles))
        writer.start()
        writer.join()
        started = time.perf_counter()
        export = subprocess.Popen([program, "export", "--project", folder], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(export.pid, 0)
        if status:
            sys.exit(f"the export of the {kind} failed")
        elapsed, processor = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        size = (Path(folder) / "res/models.grp").stat().st_size / 2**20
    return f"| {kind} | {triangles:,} | {elapsed:.2f} s | {processor:.2f} s | {usage.ru_maxrss // 1024} MiB | {size:.1f} MiB |"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("| Class | Triangles | Time | Processor time | Peak memory | Pack |\n|---|---|---|---|---|---|")
    for kind in ("rendInst", "dynModel", "collision"):
        for triangles in map(int, sys.argv[2:] or ["100000", "1000000"]):
            print(measure(sys.argv[1], kind, triangles), flush=True)


if __name__ == "__main__":
    main()
