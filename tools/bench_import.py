#!/usr/bin/env python3
"""Times `import` against gltfpack and Pillow, on a textured rock. Linux only; needs numpy and Pillow.

usage: bench_import.py BLKBUILD GLTFPACK [TRIANGLES...]
"""

import io
import json
import math
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from glb_writer import Glb
from PIL import Image

RUNS = 5
# A texture has this side for a million triangles, and as many texels for each triangle at other counts.
SIDE_FOR_A_MILLION = 2048
LOD_SHARES = ("0.5", "0.25")
MANY_FILES = 16
# Pillow's fastest level that still compresses.
PNG_LEVEL = 1


@dataclass(order=True)
class Cost:
    processor: float
    elapsed: float
    memory_mib: int


def texture_side(triangles: int) -> int:
    return 1 << round(math.log2(SIDE_FOR_A_MILLION * math.sqrt(triangles / 1e6)))


def images(side: int) -> list[bytes]:
    """Colour, normals, and roughness with metalness: soft blotches with a fine grain."""
    random, files = np.random.default_rng(1), []
    for mean, reach in (((140, 120, 100), 60), ((128, 128, 235), 20), ((255, 170, 30), 25)):
        coarse = Image.fromarray(random.integers(0, 256, (side // 16, side // 16, 3), np.uint8))
        blotches = np.asarray(coarse.resize((side, side), Image.Resampling.BICUBIC)) / 127.5 - 1
        texels = np.array(mean) + reach * blotches + random.normal(0, 2, (side, side, 3))
        file = io.BytesIO()
        Image.fromarray(texels.clip(0, 255).astype(np.uint8)).save(file, "PNG")
        files.append(file.getvalue())
    return files


def write_rock(folder: Path, triangles: int) -> None:
    """A bumpy ring with two UV seams. Its images are also written beside it."""
    steps = round(math.sqrt(triangles / 2))
    u, v = np.meshgrid(np.linspace(0, 1, steps + 1), np.linspace(0, 1, steps + 1))
    around, across = math.tau * (u % 1), math.tau * (v % 1)
    radius = 1 + 0.1 * np.sin(9 * around) * np.cos(7 * across) + 0.01 * np.sin(61 * around + 43 * across)
    reach = 3 + radius * np.cos(across)
    positions = np.dstack([reach * np.cos(around), radius * np.sin(across), reach * np.sin(around)])
    along = [np.roll(positions[:-1, :-1], -1, axis) - np.roll(positions[:-1, :-1], 1, axis) for axis in (0, 1)]
    normals = np.pad(np.cross(along[0], along[1]), ((0, 1), (0, 1), (0, 0)), "wrap")
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    corner = np.arange((steps + 1) ** 2).reshape(steps + 1, -1)[:-1, :-1].reshape(-1, 1)
    indices = corner + np.array([0, steps + 1, 1, 1, steps + 1, steps + 2])

    glb = Glb()
    files = images(texture_side(triangles))
    for number, file in enumerate(files):
        (folder / f"image{number}.png").write_bytes(file)
    colour, normal, metal = map(glb.texture, files)
    look = {"baseColorTexture": colour, "metallicRoughnessTexture": metal}
    primitive = {
        "attributes": {
            "POSITION": glb.accessor(positions.reshape(-1, 3).tolist(), 3),
            "NORMAL": glb.accessor(normals.reshape(-1, 3).tolist(), 3),
            "TEXCOORD_0": glb.accessor(np.dstack([u, v]).reshape(-1, 2).tolist(), 2),
        },
        "indices": glb.accessor(indices.tolist(), 1, "I"),
        "material": glb.add("materials", {"pbrMetallicRoughness": look, "normalTexture": normal}),
    }
    glb.add("scenes", {"nodes": [glb.add("nodes", {"mesh": glb.add("meshes", {"primitives": [primitive]})})]})
    (folder / "rock.glb").write_bytes(glb.to_bytes())


def run(*command: str | Path) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss // 1024)


def time_import(program: str, project: Path, inputs: list[Path]) -> Cost:
    shutil.rmtree(project / "assets/rocks", ignore_errors=True)
    return run(program, "import", *inputs, "--into", project / "assets/rocks")


def time_images(folder: Path) -> float:
    """The processor time to decode the three images, and to write two, as an import does."""
    started = time.process_time()
    colour, normal, metal = (Image.open(folder / f"image{number}.png").convert("RGB") for number in range(3))
    packed = Image.merge("RGBA", [*normal.split()[:2], *metal.split()[1:]])
    for image in (colour, packed):
        image.save(io.BytesIO(), "PNG", compress_level=PNG_LEVEL)
    return time.process_time() - started


def measure(program: str, gltfpack: str, triangles: int, folder: Path) -> str:
    # In processes of their own: a child's peak memory starts from that of its parent.
    with multiprocessing.Pool(1) as pool:
        pool.apply(write_rock, (folder, triangles))
        image_time = min(pool.apply(time_images, (folder,)) for _ in range(RUNS))
    rock, project = folder / "rock.glb", folder / "project"
    run(program, "init", project)
    lod_time = 0.0
    for share in LOD_SHARES:
        command = (gltfpack, "-i", rock, "-o", folder / "lod.glb", "-si", share)
        lod_time += min(run(*command) for _ in range(RUNS)).processor
    plan = subprocess.check_output([program, "import", rock, "--into", project / "assets", "--dry-run", "--json"])
    lods = ", ".join(f"{count:,}" for count in json.loads(plan)[0]["triangles"])
    ours = min(time_import(program, project, [rock]) for _ in range(RUNS))

    copies = [folder / f"rock{number}.glb" for number in range(MANY_FILES)]
    for copy in copies:
        copy.hardlink_to(rock)
    many = time_import(program, project, copies)
    cells = [
        lods,
        f"{texture_side(triangles)}²",
        f"{ours.processor:.2f} s",
        f"{ours.memory_mib} MiB",
        f"{lod_time:.2f} s",
        f"{image_time:.2f} s",
        f"{ours.processor / (lod_time + image_time):.2f}",
        f"{many.elapsed:.1f} s on {many.processor / many.elapsed:.1f} cores",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print(f"| Triangles of the LODs | Textures | `import` | Peak memory | gltfpack | Images | Ratio | {MANY_FILES} files |")
    print("|---" * 8 + "|")
    for triangles in map(int, sys.argv[3:] or ["100000", "1000000"]):
        with tempfile.TemporaryDirectory() as folder:
            print(measure(sys.argv[1], sys.argv[2], triangles, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
