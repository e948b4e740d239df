#!/usr/bin/env python3
"""Times cold exports of a folder of images in several formats. Needs a Unix, and Pillow for --tile."""

import argparse
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SUFFIXES = {".tif", ".tiff", ".tga", ".png", ".jpg", ".jpeg", ".psd"}
FORMATS = ["DXT1|DXT5", "BC7"]
APPLICATION = """assets{
  types{ type:t="tex"; }
  base:t="assets"
  export{
    types{ type:t="tex"; }
    plugins{ folder:t="*common"; }
    cache:t=".cache"
    destination{ PC:t="game/res"; }
  }
  build{ %s }
}
"""
RULES = r"""export{ ddsxTexPack:t="textures.dxp.bin"; }
virtual_res_blk{ find:t="^(image.*)\..*$"; className:t="tex"; contents{ convert:b=yes; fmt:t="%s"; } }
"""


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    peak_bytes: int
    pack_bytes: int


def write_tiles(images: list[Path], assets: Path, side: int, count: int) -> None:
    """Square LZW TIFFs, laid out from shifted pieces of the images so that little in them repeats."""
    from PIL import Image, ImageChops

    sources = [Image.open(image).convert("RGBA") for image in images]
    step, pieces = min(side, *(min(source.size) for source in sources)), 0
    for number in range(count):
        tile = Image.new("RGBA", (side, side))
        for corner in ((left, top) for top in range(0, side, step) for left in range(0, side, step)):
            shift, source = divmod(pieces, len(sources))
            tile.paste(ImageChops.offset(sources[source], 37 * shift, 101 * shift + shift // 4), corner)
            pieces += 1
        tile.save(assets / f"image{number}.tif", compression="tiff_lzw")


def write_images(folder: Path, assets: Path, tile: list[int] | None) -> None:
    images = sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    if not images:
        sys.exit(f"{folder} holds no images")
    assets.mkdir()
    if not tile:
        for number, image in enumerate(images):
            shutil.copyfile(image, assets / f"image{number}{image.suffix.lower()}")
        return
    # In a process of its own, or the programs that this one starts would inherit its peak memory.
    writer = multiprocessing.Process(target=write_tiles, args=(images, assets, *tile))
    writer.start()
    writer.join()
    if writer.exitcode:
        sys.exit("cannot write the tiles")


def cold_export(command: list[str], project: Path) -> Run:
    for made in ("game", ".cache"):
        shutil.rmtree(project / made, ignore_errors=True)
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=project, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read().decode(errors='replace')}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    packed = sum(pack.stat().st_size for pack in (project / "game").rglob("*.dxp.bin"))
    return Run(wall, usage.ru_utime + usage.ru_stime, peak, packed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blkbuild", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dabuild", type=Path, help="run this daBuild on the same project")
    parser.add_argument("--draft", action="store_true", help="add a row for export --draft")
    parser.add_argument("--lzma", action="store_true", help="pack with LZMA, daBuild's default, in place of zstd")
    parser.add_argument("--zlib", action="store_true", help="pack with zlib in place of zstd")
    parser.add_argument("--formats", nargs="+", default=FORMATS, metavar="FMT", help="values of fmt:t, a pack for each")
    parser.add_argument("--jobs", type=int, nargs="+", default=[1], help="thread counts, a row for each")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts")
    parser.add_argument("--tile", type=int, nargs=2, metavar=("SIDE", "COUNT"), help="make textures from the images")
    args = parser.parse_args()

    export = [str(args.blkbuild.resolve()), "export", "--platform", "PC"]
    commands = {f"blkbuild --jobs {jobs}": [*export, "--jobs", str(jobs)] for jobs in args.jobs}
    if args.draft:
        commands["blkbuild --jobs 1 --draft"] = [*export, "--jobs", "1", "--draft"]
    if args.dabuild:
        commands["daBuild"] = [str(args.dabuild.resolve()), "-target:PC", "-q0", "application.blk"]
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        write_images(args.folder, project / "assets", args.tile)
        packing = "" if args.lzma else "preferZLIB:b=yes" if args.zlib else "preferZSTD:b=yes"
        (project / "application.blk").write_text(APPLICATION % packing)
        print("| Pack | Tool | Wall s | Over the first row | CPU s | Peak MB | Pack bytes |\n" + "|---" * 7 + "|")
        for fmt in args.formats:
            pack = fmt.replace("|", " or ")
            (project / "assets/.folder.blk").write_text(RULES % fmt)
            # Taking turns spreads any other load on the machine over all the rows.
            rounds = [[cold_export(command, project) for command in commands.values()] for _ in range(args.runs)]
            first_wall = min(runs[0].wall for runs in rounds)
            for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
                wall, cpu = min(run.wall for run in runs), min(run.cpu for run in runs)
                sizes = f"{max(run.peak_bytes for run in runs) / 1e6:.0f} | {runs[0].pack_bytes}"
                print(f"| {pack} | {name} | {wall:.2f} | {first_wall / wall:.2f}x | {cpu:.2f} | {sizes} |", flush=True)
    print(f"\nLoad average at the end: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
