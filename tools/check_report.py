#!/usr/bin/env python3
"""Opens the HTML report of a failing build in headless Chromium, and checks what the browser made of it.

usage: check_report.py BLKBUILD [SCREENSHOT.png]
"""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/game"
AWKWARD_NAME = "<img src=x onerror=alert(1)>&amp;'"

# The report runs no script, so a page around it does the looking.
PROBE = """<!DOCTYPE html><iframe src="report.html" width="1280" height="900"></iframe><pre></pre><script>
onload = () => {
  const page = document.querySelector("iframe").contentDocument;
  const all = selector => [...page.querySelectorAll(selector)];
  const area = tile => tile.getBoundingClientRect().width * tile.getBoundingClientRect().height;
  document.querySelector("pre").textContent = JSON.stringify({
    sections: all("section").map(section => section.className),
    problem: page.querySelector(".problems li").textContent,
    captions: all("figure img").map(image => image.alt),
    undrawn: all("img").filter(image => !image.naturalWidth).length,
    active: all("script, [onerror], [href]:not([href^='#']), img:not([src^='data:'])").length,
    cut: all(".map a").filter(tile => tile.scrollHeight > tile.clientHeight || tile.scrollWidth > tile.clientWidth)
      .map(tile => tile.title),
    dead: all("a").filter(link => !page.getElementById(link.hash.slice(1))).length,
    tiles: Object.fromEntries(all(".map .asset").map(tile => [tile.title.match(/.* \\/ (.*): /)[1], area(tile)])),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
};
</script>"""


def chromium(folder: Path, page: str, action: str) -> str:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chrome") or "chromium"
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync allow-file-access-from-files window-size=1280,2000"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"
    command = [program, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder / 'profile'}", action]
    done = subprocess.run([*command, (folder / page).as_uri()], capture_output=True, text=True, timeout=120, check=True)
    return done.stdout


def failing_build(blkbuild: str, folder: Path) -> dict[str, int]:
    """Builds the example twice, the second time with a fault. Returns the size of each asset in one pack."""
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build"))
    subprocess.run([blkbuild, "export"], cwd=folder, capture_output=True, check=True)
    shutil.copy(folder / "assets/nature/grass_d.jpg", folder / f"assets/nature/{AWKWARD_NAME}.jpg")
    (folder / "assets/ui/cursor.png").write_text("not an image")
    done = subprocess.run(
        [blkbuild, "export", "--json", "--report", "report.html"], cwd=folder, capture_output=True, check=False
    )
    packs = json.loads(done.stdout)["targets"][0]["packs"]
    nature = next(pack for pack in packs if pack["name"] == "world/nature.dxp.bin")
    return {asset["name"]: asset["size"] for asset in nature["assets"]}


def faults(seen: dict[str, Any], sizes: dict[str, int]) -> list[str]:
    densities = [seen["tiles"][name] / size for name, size in sizes.items() if name in seen["tiles"]]
    expectations = {
        "errors come first": seen["sections"] == ["problems", "sizes", "growth", "slowest", "textures", "packs"],
        "the error names its file": "assets/ui/cursor.png" in seen["problem"],
        "names stay text": AWKWARD_NAME in seen["captions"] and seen["active"] == 0,
        "every thumbnail is drawn": len(seen["captions"]) > 5 and seen["undrawn"] == 0,
        "tiles are in proportion": len(densities) > 1 and max(densities) < 1.05 * min(densities),
        "no name on the map is cut": not seen["cut"],
        "every link leads somewhere": seen["dead"] == 0,
        "the page fits its window": not seen["overflows"],
    }
    return [what for what, holds in expectations.items() if not holds]


def main() -> int:
    if len(sys.argv) not in (2, 3):
        print(__doc__, file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "game"
        sizes = failing_build(os.path.abspath(sys.argv[1]), folder)
        (folder / "probe.html").write_text(PROBE)
        dump = chromium(folder, "probe.html", "--dump-dom")
        for screenshot in sys.argv[2:]:
            chromium(folder, "report.html", f"--screenshot={os.path.abspath(screenshot)}")
    found = re.search(r"<pre>(.+?)</pre>", dump, re.DOTALL)
    failed = faults(json.loads(html.unescape(found[1])), sizes) if found else ["the page loads"]
    print("\n".join(f"FAILED: {what}" for what in failed) or "Report: passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
