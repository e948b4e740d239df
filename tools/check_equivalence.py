#!/usr/bin/env python3
"""Builds each case that has daBuild's output beside it, and asks `pack diff --equivalent` whether the two agree.

usage: check_equivalence.py BLKBUILD FOLDER... [--differs CASE/ASSET]...

A case is a project with a `case.json`, and with daBuild's files in `expected/game`. It may use a `shaders` folder
beside it. The assets named with --differs must differ, and no others may.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def copy_writable(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for folder in [target, *filter(Path.is_dir, target.rglob("*"))]:
        folder.chmod(0o755)


def differences(blkbuild: Path, case: Path) -> dict[str, str]:
    """What differs, by CASE/ASSET."""
    about = json.loads((case / "case.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "project"
        copy_writable(case, project)
        if (case.parent / "shaders").is_dir():
            copy_writable(case.parent / "shaders", Path(scratch) / "shaders")
        profile = ["--profile", about["profile"]] if "profile" in about else []
        for platform in about.get("platforms", [about.get("platform", "PC")]):
            export = [str(blkbuild), "export", "--platform", platform, *profile]
            subprocess.run(export, cwd=project, capture_output=True, check=True)
        compare = [str(blkbuild), "pack", "diff", "expected/game", "game", "--equivalent", "--json"]
        done = subprocess.run(compare, cwd=project, capture_output=True, text=True, check=False)
    result = json.loads(done.stdout)
    found = {f"{case.name}/{each['name'] or each['file']}": each["what"] for each in result["differences"]}
    if result["diagnostics"] or done.returncode != int(bool(found)):
        found[case.name] = f"exit code {done.returncode}: {done.stderr}"
    return found


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("blkbuild", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--differs", action="append", default=[])
    arguments = parser.parse_args()
    cases = [about.parent for folder in arguments.folders for about in sorted(folder.rglob("case.json"))]
    # Some must fail, and some need the engine's own scripts.
    cases = [case for case in cases if not {"error", "stock"} & json.loads((case / "case.json").read_text()).keys()]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda case: differences(arguments.blkbuild.resolve(), case), cases))
    found = {asset: what for result in results for asset, what in result.items()}
    faults = [f"{asset}: {what}" for asset, what in found.items() if asset not in arguments.differs]
    faults += [f"{asset} should differ" for asset in arguments.differs if asset not in found]
    print(*(f"FAILED: {fault}\n" for fault in faults), sep="", end="")
    print(f"Equivalence: {results.count({})} of {len(cases)} cases have no difference")
    return 1 if faults or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
