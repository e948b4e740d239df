#!/usr/bin/env python3
"""Holds `diff`, `refs` and budgets against the listing of a large project, in a copy of it.

usage: check_answers.py BLKBUILD PROJECT

The project's base is `assets`, with DXT1 textures and with folders three deep.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Key = tuple[str, str]
ASKED_ABOUT = 12


class Project:
    def __init__(self, blkbuild: Path, folder: Path) -> None:
        self.blkbuild = blkbuild
        self.folder = folder

    def ask(self, *arguments: str, exit_code: int = 0) -> Any:
        command = [str(self.blkbuild), *arguments, "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != exit_code:
            sys.exit(f"FAILED: {' '.join(arguments)} exits with {done.returncode}\n{done.stderr}")
        return json.loads(done.stdout)

    def git(self, *arguments: str) -> None:
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]
        subprocess.run(["git", *settings, *arguments], cwd=self.folder, check=True)


def by_key(assets: list[Any]) -> dict[Key, Any]:
    return {(asset["name"], asset["class"]): asset for asset in assets}


def references_agree(project: Project) -> bool:
    assets = list(by_key(project.ask("list")))
    unused = by_key(project.ask("list", "--unused"))
    edges = 0
    for key in random.Random(1).sample(assets, ASKED_ABOUT):
        answer = project.ask("refs", ":".join(key))
        if key in unused and "$" not in key[0] and answer["used_by"]:
            return False
        for direction, opposite in (("uses", "used_by"), ("used_by", "uses")):
            for other in by_key(answer[direction]):
                edges += 1
                if key not in by_key(project.ask("refs", ":".join(other))[opposite]):
                    return False
    return edges > 0


def a_budget_fails_the_build(project: Project) -> bool:
    packs = project.ask("export")["targets"][0]["packs"]
    size = sum(pack["size"] for pack in packs if pack["package"] is None)
    settings = project.folder / "application.blk"
    original = settings.read_text()
    settings.write_text(original + f'blkbuild{{ budget{{ package:t="*"; maxSize:t="{size}"; }} }}')
    project.ask("export")
    settings.write_text(original + f'blkbuild{{ budget{{ package:t="*"; maxSize:t="{size - 1}"; }} }}')
    findings = project.ask("export", exit_code=1)["diagnostics"]
    settings.write_text(original)
    return "over-budget" in [finding["rule"] for finding in findings]


def diff_is_that_of_two_listings(project: Project) -> bool:
    before = by_key(project.ask("list"))
    project.git("init", "-q")
    project.git("add", "-A")
    project.git("commit", "-qm", "before")

    assets = project.folder / "assets"
    moved, removed, *_ = sorted({source.parent for source in assets.glob("*/*/*/*.tga")})
    (assets / "extra").mkdir()
    (assets / "extra/.folder.blk").write_text('export{ package:t="extra"; }')
    shutil.copy(next(moved.glob("*.tga")), assets / "extra/added.tga")
    moved.rename(assets / "extra" / moved.name)
    shutil.rmtree(removed)
    (assets / ".folder.blk").write_text((assets / ".folder.blk").read_text().replace('"DXT1"', '"BC7"'))

    now = by_key(project.ask("list"))
    added, gone = now.keys() - before.keys(), before.keys() - now.keys()
    # An asset that keeps its name in another class has changed.
    reclassed = {name for name, _ in added} & {name for name, _ in gone}
    edited = {key for key in now.keys() & before.keys() if now[key] != before[key]}
    expected = {
        "added": {key for key in added if key[0] not in reclassed},
        "removed": {key for key in gone if key[0] not in reclassed},
        "changed": edited | {key for key in added if key[0] in reclassed},
    }
    found = project.ask("diff", "HEAD")
    return all(keys and keys == by_key(found[kind]).keys() for kind, keys in expected.items())


def main() -> int:
    if len(sys.argv) != 3:
        print(__doc__, file=sys.stderr)
        return 2
    failed = []
    for check in (references_agree, a_budget_fails_the_build, diff_is_that_of_two_listings):
        with tempfile.TemporaryDirectory() as scratch:
            project = Project(Path(sys.argv[1]).resolve(), shutil.copytree(Path(sys.argv[2]), Path(scratch) / "copy"))
            if not check(project):
                failed.append(check.__name__.replace("_", " "))
    print("\n".join(f"FAILED: {what}" for what in failed) or "Answers: passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
