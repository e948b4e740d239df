#!/usr/bin/env python3
"""Times the scan of a project beside `find`, and the parsing of BLK text. Linux only; use a release build.

usage: bench_scan.py BLKBUILD PROJECT_FOLDER...      Each folder has an application.blk and assets/.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 7
ENTITY = """  entity{{
    _template:t="prop_{number}"  // placed by a generator
    id:i={number}; visible:b=yes; scale:r={0:.5f}
    tm:m=[[1, 0, 0] [0, 1, 0] [0, 0, 1] [{1:.3f}, {2:.3f}, {3:.3f}]]
  }}
"""


def measure(command: list[str], folder: Path) -> tuple[float, int]:
    """The median wall time in seconds, and the peak memory in MB."""
    times, peak = [], 0
    for _ in range(RUNS):
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command} failed")
        times.append(time.perf_counter() - started)
        peak = max(peak, usage.ru_maxrss * 1024 // 10**6)
    return statistics.median(times), peak


def write_level(path: Path) -> None:
    numbers = random.Random(1)
    with path.open("w") as level:
        for _ in range(25):
            entities = (ENTITY.format(*(numbers.random() * 99 for _ in range(4)), number=at) for at in range(5000))
            level.write(f"group{{\n{''.join(entities)}}}\n")


def main() -> int:
    if len(sys.argv) < 3:
        print(__doc__, file=sys.stderr)
        return 2
    blkbuild = os.path.abspath(sys.argv[1])
    for folder in map(Path, sys.argv[2:]):
        find, _ = measure(["find", "assets", "-type", "f", "-size", "+1G"], folder)
        listing, peak = measure([blkbuild, "list", "--json"], folder)
        print(
            f"{folder}: list --json {listing * 1000:.0f} ms, {peak} MB; find {find * 1000:.0f} ms; {listing / find:.2f}x"
        )
    with tempfile.TemporaryDirectory() as scratch:
        level = Path(scratch) / "level.blk"
        write_level(level)
        seconds, _ = measure([blkbuild, "blk", "json", level.name], level.parent)
        megabytes = level.stat().st_size / 10**6
    print(f"blk json on {megabytes:.0f} MB of text: {megabytes / seconds:.0f} MB/s, printing included")
    return 0


if __name__ == "__main__":
    sys.exit(main())
