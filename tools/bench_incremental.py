#!/usr/bin/env python3
"""Times a build with no change, and one with a single changed texture, on a generated project.

usage: bench_incremental.py BLKBUILD [ASSETS]      ASSETS defaults to 20000. Use a release build.

Exits 0 if the run with no change takes at most twice as long as `find` on the tree, plus 50 ms, and the change builds
one asset and writes one pack.
"""

import json
import os
import random
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ASSETS_PER_PACK = 100
RUNS = 15
APPLICATION = """assets{
  base:t="assets"
  types{ type:t="tex"; }
  export{
    types{ type:t="tex"; }
    destination{ PC:t="game/res"; }
    folderDefaults{ ddsxTexPack:t="*name_src"; }
    packlist:t="respacks.blk"
    destGrpHdrCache{ gameRelatedPath:t="."; PC:t="game/res/grp_hdr.vromfs.bin"; }
  }
  build{ preferZSTD:b=yes; }
}
"""
RULES = r"""
virtual_res_blk{ find:t="^(.*_n)\.tga$"; className:t="tex"; contents{ convert:b=yes; fmt:t="DXT5"; gamma:r=1; } }
virtual_res_blk{ find:t="^(.*)\.tga$"; className:t="tex"; contents{ convert:b=yes; fmt:t="DXT1|DXT5"; } }
"""


def tga(side: int, seed: int) -> bytes:
    return struct.pack("<3B9x2H2B", 0, 0, 2, side, side, 24, 0) + random.Random(seed).randbytes(3 * side * side)


def generate(folder: Path, count: int) -> None:
    for number in range(count):
        path = folder / f"assets/area{number // 2000}/set{number // ASSETS_PER_PACK}/t{number}_{'dn'[number % 2]}.tga"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(tga(32, number))
    (folder / "application.blk").write_text(APPLICATION)
    (folder / "assets/.folder.blk").write_text(RULES)


def milliseconds(command: list[str], folder: Path, prepare: Callable[[int], object] = int, runs: int = RUNS) -> float:
    """The median wall time."""
    times = []
    for run in range(runs):
        prepare(run)
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def main() -> int:
    if len(sys.argv) not in (2, 3):
        print(__doc__, file=sys.stderr)
        return 2
    export, count = [os.path.abspath(sys.argv[1]), "export"], int(sys.argv[2]) if sys.argv[2:] else 20000
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        generate(folder, count)
        cold = milliseconds(export, folder, runs=1)
        find = milliseconds(["find", "assets", "-type", "f", "-size", "+1G"], folder)
        unchanged = milliseconds(export, folder)
        source = folder / "assets/area0/set0/t0_d.tga"
        changed = milliseconds(export, folder, lambda run: source.write_bytes(tga(256, -1 - run)))
        source.write_bytes(tga(256, count))
        report = json.loads(subprocess.run([*export, "--json"], cwd=folder, capture_output=True, check=True).stdout)
    packs = report["targets"][0]["packs"]
    written = sum(pack["status"] == "written" for pack in packs)
    built = [asset["seconds"] for pack in packs for asset in pack["assets"] if asset["status"] == "built"]
    allowed = 2 * find + 50
    print(f"{count} assets in {len(packs)} packs; medians of {RUNS} runs")
    print(f"first build  {cold:7.0f} ms")
    print(f"find         {find:7.0f} ms")
    print(f"no change    {unchanged:7.0f} ms; the target is {allowed:.0f} ms")
    print(f"one change   {changed:7.0f} ms; {len(built)} built in {1000 * sum(built):.0f} ms, {written} pack written")
    return 0 if unchanged <= allowed and len(built) == written == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
