#!/usr/bin/env python3
"""Times `diff` beside `list`, in a git checkout with whatever changes it has. Linux only; use a release build.

usage: bench_diff.py BLKBUILD PROJECT_FOLDER
"""

import os
import sys
from pathlib import Path

from bench_scan import measure


def main() -> int:
    if len(sys.argv) != 3:
        print(__doc__, file=sys.stderr)
        return 2
    blkbuild, folder = os.path.abspath(sys.argv[1]), Path(sys.argv[2])
    for form, options in (("text", []), ("JSON", ["--json"])):
        listing, _ = measure([blkbuild, "list", *options], folder)
        diff, _ = measure([blkbuild, "diff", *options], folder)
        print(f"{form}: list {listing * 1000:.0f} ms; diff {diff * 1000:.0f} ms; {diff / listing:.1f}x")
    return 0


if __name__ == "__main__":
    sys.exit(main())
