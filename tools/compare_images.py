#!/usr/bin/env python3
"""Compare the pixels that blkbuild reads from every image below a folder with those of other decoders.

Each image is exported as an uncompressed texture and extracted again as PNG. It agrees if one other decoder gives
the same size and the same RGBA values, within 1 of 255. Decoders differ on purpose over such things as premultiplied
alpha, so one is enough. Of a cube or volume, only the first face or slice is compared.

Needs numpy and Pillow. Uses libtiff's tiff2rgba, tifffile, imagecodecs and psd-tools too if they are installed.
Exits with 1 if an image differs or blkbuild crashes.
"""

import argparse
import importlib
import io
import json
import shutil
import struct
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

TIFF = {".tif", ".tiff"}
EXTENSIONS = TIFF | {".dds", ".exr", ".hdr", ".jpeg", ".jpg", ".png", ".psd", ".tga"}
RULE = """virtual_res_blk{
  find:t="^(image)\\.[a-z]+$"
  className:t="tex"
  contents{ convert:b=yes; fmt:t="ARGB"; mipmap:t="none"; pow2:t="none"; gamma:r=1; }
}
"""
ROUNDING = 1
# JPEG leaves the inverse transform and the upsampling of colour to the decoder.
JPEG_MEAN_ERROR = 1.0
DDS_HEADER_SIZE = 128
# BC1, BC2 and BC3: Pillow knows the same blocks only under their linear numbers.
LINEAR_DXGI = {72: 71, 75: 74, 78: 77}
DDS_HALF_RGBA = 113
DDS_ALPHA_ONLY = 2
DDS_LUMINANCE = 0x20000
TGA_GREY = (3, 11)
TGA_TRUE_COLOUR = (2, 10)
PSD_GREY_OR_RGB = (1, 3)


class Outcome(NamedTuple):
    verdict: str
    detail: str


def as_rgba(samples: NDArray[Any]) -> Pixels:
    """Grey, grey and alpha, RGB or RGBA, as fractions of any type."""
    most = 1 if samples.dtype.kind in "fb" else np.iinfo(samples.dtype).max
    values = np.atleast_3d(np.rint(np.clip(samples.astype(np.float64) / most, 0, 1) * 255)).astype(np.uint8)
    channels = values.shape[2]
    colour = values[..., :3] if channels >= 3 else values[..., [0, 0, 0]]
    alpha = np.full(values.shape[:2], 255, np.uint8) if channels in (1, 3) else values[..., 1 if channels == 2 else 3]
    return np.dstack([colour, alpha])


def pillow(path: Path) -> Pixels | None:
    data = bytearray(path.read_bytes())
    if data[:4] == b"DDS " and data[84:88] == b"DX10":
        data[DDS_HEADER_SIZE] = LINEAR_DXGI.get(data[DDS_HEADER_SIZE], data[DDS_HEADER_SIZE])
    with Image.open(io.BytesIO(data)) as image:
        # Pillow's own conversion clips these in place of scaling them.
        is_wide = image.mode.startswith("I;16") or image.mode == "F"
        return as_rgba(np.asarray(image if is_wide else image.convert("RGBA")))


def tiff2rgba(path: Path) -> Pixels | None:
    if path.suffix.lower() not in TIFF:
        return None
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "rgba.tif")
        subprocess.run(["tiff2rgba", "-c", "none", path.resolve(), output], check=True, capture_output=True)
        return pillow(output)


def tifffile(path: Path) -> Pixels | None:
    """The samples as stored, with no regard to how an extra one is tagged."""
    if path.suffix.lower() not in TIFF:
        return None
    with importlib.import_module("tifffile").TiffFile(path) as file:
        page = file.pages[0]
        if page.photometric.name not in ("RGB", "MINISBLACK"):
            return None
        samples = page.asarray()
        return as_rgba(np.moveaxis(samples, 0, -1) if page.axes.startswith("S") else samples)


def libpng(path: Path) -> Pixels | None:
    if path.suffix.lower() != ".png":
        return None
    return as_rgba(importlib.import_module("imagecodecs").png_decode(path.read_bytes()))


def psd_tools(path: Path) -> Pixels | None:
    """The flattened image as stored, with its white matte left in."""
    if path.suffix.lower() != ".psd":
        return None
    document = importlib.import_module("psd_tools.psd").PSD.frombytes(path.read_bytes())
    header = document.header
    if header.color_mode not in PSD_GREY_OR_RGB:
        return None
    sample = {8: "u1", 16: ">u2", 32: ">f4"}[header.depth]
    planes = [np.frombuffer(plane, sample) for plane in document.image_data.get_data(header)]
    return as_rgba(np.dstack([plane.reshape(header.height, header.width) for plane in planes]))


def pillow_with_dabuilds_tga_alpha(path: Path) -> Pixels | None:
    """Alpha is the fourth byte whatever the footer says, the grey of an 8-bit image, and never the top bit of 16."""
    if path.suffix.lower() != ".tga":
        return None
    data = path.read_bytes()
    # A byte at the end hides the footer.
    with Image.open(io.BytesIO(data + b"\0")) as image:
        pixels = np.array(image.convert("RGBA"))
    kind, bits = data[2], data[16]
    if kind in TGA_GREY and bits == 8:
        pixels[..., 3] = pixels[..., 0]
    elif kind in TGA_TRUE_COLOUR and bits == 16:
        pixels[..., 3] = 255
    return pixels


def plain_dds(path: Path) -> Pixels | None:
    """Forms that Pillow lacks or misreads, and that need no decoding."""
    data = path.read_bytes()
    if data[:4] != b"DDS ":
        return None
    height, width = struct.unpack_from("<2I", data, 12)
    flags, code, bits = struct.unpack_from("<3I", data, 80)
    if code == DDS_HALF_RGBA:
        return as_rgba(np.frombuffer(data, "<f2", height * width * 4, DDS_HEADER_SIZE).reshape(height, width, 4))
    if bits == 8 and flags & (DDS_ALPHA_ONLY | DDS_LUMINANCE):
        values = np.frombuffer(data, np.uint8, height * width, DDS_HEADER_SIZE).reshape(height, width)
        return as_rgba(values if flags & DDS_LUMINANCE else np.dstack([np.zeros_like(values), values]))
    return None


DECODERS: list[Callable[[Path], Pixels | None]] = [
    pillow,
    tiff2rgba,
    tifffile,
    libpng,
    psd_tools,
    pillow_with_dabuilds_tga_alpha,
    plain_dds,
]


def is_jpeg(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            return image.format == "JPEG" or "jpeg" in str(image.info.get("compression"))
    except OSError:
        return False


def convert(program: Path, path: Path) -> Pixels | Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copyfile(path, folder / f"image{path.suffix.lower()}")
        (folder / ".folder.blk").write_text(RULE)
        export = subprocess.run([program, "export", "--json"], cwd=folder, capture_output=True, text=True, check=False)
        if export.returncode == 1:
            errors = [each for each in json.loads(export.stdout)["diagnostics"] if each["severity"] == "error"]
            return Outcome("refused", errors[0]["message"])
        if export.returncode != 0:
            return Outcome("crashed", export.stderr.strip())
        [pack] = folder.glob("build/PC/**/*.dxp.bin")
        subprocess.run(
            [program, "pack", "extract", pack, "--png", "-o", folder / "out"], check=True, capture_output=True
        )
        with Image.open(folder / "out/image.png") as image:
            return np.asarray(image)


def compare(path: Path, ours: Pixels) -> Outcome:
    disagreements = []
    for decoder in DECODERS:
        try:
            theirs = decoder(path)
        except Exception:  # noqa: BLE001, S112 - each decoder has its own ways to refuse a file, or to be absent.
            continue
        if theirs is None:
            continue
        first = ours[: len(theirs)] if path.suffix.lower() == ".dds" else ours
        if first.shape != theirs.shape:
            disagreements.append(f"{decoder.__name__} has another size")
            continue
        errors = np.abs(first.astype(np.int16) - theirs)
        detail = f"{decoder.__name__}, off by at most {errors.max()}"
        if errors.max() <= ROUNDING or (errors.mean() <= JPEG_MEAN_ERROR and is_jpeg(path)):
            return Outcome("agrees", f"{detail} (not {'; '.join(disagreements)})" if disagreements else detail)
        disagreements.append(detail)
    return (
        Outcome("differs", "; ".join(disagreements)) if disagreements else Outcome("unchecked", "no decoder reads it")
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("blkbuild", help="the program")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    paths = sorted(path for path in arguments.folder.rglob("*") if path.suffix.lower() in EXTENSIONS and path.is_file())
    program = shutil.which(arguments.blkbuild)
    if program is None:
        parser.error(f"{arguments.blkbuild} is not a program")
    if not paths:
        parser.error(f"there are no images below {arguments.folder}")

    warnings.simplefilter("ignore")
    counts: Counter[str] = Counter()
    for path in paths:
        ours = convert(Path(program).resolve(), path)
        outcome = ours if isinstance(ours, Outcome) else compare(path, ours)
        counts[outcome.verdict] += 1
        print(f"{outcome.verdict:9}  {path.relative_to(arguments.folder)}: {outcome.detail}")
    print(", ".join(f"{verdict}: {count}" for verdict, count in counts.most_common()))
    return 1 if counts["differs"] or counts["crashed"] else 0


if __name__ == "__main__":
    sys.exit(main())
