#!/usr/bin/env python3
"""Times commands on projects that have many of one thing, and on the same with ten times as many. Unix only.

usage: bench_growth.py BLKBUILD [SHAPE...]      Fails if ten times the size takes over 18 times the processor time.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MOST_GROWTH = 18
RUNS = 2
# Fills the working directory with a project of this size, and returns the command to time.
Shape = Callable[[int], list[str]]


def put(name: str, text: str = "") -> None:
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def lines(count: int, template: str) -> str:
    return "".join(template.replace("#", str(number)) + "\n" for number in range(count))


def put_each(count: int, name: str, text: str = "") -> None:
    for number in range(count):
        put(name.replace("#", str(number)), text.replace("#", str(number)))


def rule(find: str = r"^(.*)\.txt$", contents: str = "", kind: str = "mat") -> str:
    return f'virtual_res_blk{{ find:t="{find}"; className:t={kind}; contents{{ {contents} }} }}\n'


def project(rules: str = rule(), export: str = "", bases: str = "base:t=assets", top: str = "") -> None:
    types = "types{ type:t=tex; type:t=mat; }"
    put("assets/.folder.blk", rules)
    put(
        "application.blk",
        f"""{top}
        assets{{ {bases}
          {types}
          export{{ {types} {export}
            destination{{ PC:t="game/res"; additional{{ PC:t="game/content"; suffix:t="res/"; }} }}
            folderDefaults{{ ddsxTexPack:t="*name"; gameResPack:t="*name"; }}
          }}
        }}""",
    )


def folders(count: int) -> list[str]:
    project()
    put_each(count, "assets/d#/m#.txt")
    return ["check"]


def rules(count: int) -> list[str]:
    project(lines(count, rule(r"^(.*_#)\.txt$")))
    put_each(count, "assets/d#/m_#.txt")
    return ["check"]


def tags(count: int) -> list[str]:
    project(rule(contents=lines(count, '"tag:group#"{ a:i=1; } "tag:gruop#"{ a:i=2; }')))
    put_each(count, "assets/group#/m#.txt")
    return ["check"]


def depth(count: int) -> list[str]:
    project()
    for level in range(1, count + 1):
        folder = "assets/" + "d/" * level
        put(folder + ".folder.blk", rule(contents='"tag:d"{ a:i=1; }'))
        put_each(20, f"{folder}m{level}_#.txt")
    return ["check"]


def includes(count: int) -> list[str]:
    project()
    put_each(count, "assets/.Keys#.blk", "a:i=1")
    put_each(count, "assets/m#.mat.blk", 'include ".keys#.blk"')
    return ["check"]


def wrong_case(count: int) -> list[str]:
    project()
    put_each(count, "assets/t#.TGA")
    put_each(count, "assets/t#.tex.blk", 'name:t="t#.tga"; convert:b=yes')
    return ["check"]


def bases(count: int) -> list[str]:
    project(bases=lines(count, "base:t=b#"))
    put_each(count, "b#/.tex-hq-split.blk", "splitAtSize:i=64")
    put_each(count, "b#/split#.tex.blk")
    put_each(count, "b#/whole#.tex.blk", "rtMipGen:b=yes")
    return ["list"]


def layers(count: int) -> list[str]:
    mounts = lines(count, '"%m#"{ forSource:t=b#; }')
    project(bases=lines(count, 'layer:t="%m#"'), top=f"mountPoints{{ {mounts} }}")
    put_each(count, "b#/same.mat.blk")
    return ["explain", "same"]


def duplicates(count: int) -> list[str]:
    project()
    put_each(count, "assets/d#/same.txt")
    return ["check"]


def split_lists(count: int) -> list[str]:
    project()
    listed = lines(count, "tex:t=other#")
    put("assets/.tex-hq-split.blk", f"splitAtSize:i=64; excludeSplit{{ {listed} }} doNotSeparate{{ {listed} }}")
    put_each(count, "assets/t#.tex.blk")
    return ["list"]


def stubs(count: int) -> list[str]:
    project(top='game{ texStreamingFile:t="stubs.blk"; }')
    put("stubs.blk", lines(count, "stubTex{ tag:t=stub#; idx:i=1#; }"))
    put_each(count, "assets/right#.tex.blk", "stubTexTag:t=stub#")
    put_each(count, "assets/wrong#.tex.blk", "stubTexTag:t=stab#")
    return ["list"]


def package_chain(count: int) -> None:
    chain = "".join(f"k{number + 1}{{ dependencies{{ k{number}{{}} }} }}\n" for number in range(count))
    project(export=f'packages{{ forceExplicitList:b=yes; k0{{ dependencies{{ "*"{{}} }} }} {chain} }}')
    put("assets/wall.tex.blk", "convert:b=yes; name:t=wall.tga")
    put("assets/wall.tga")
    put_each(count, "assets/p#/.folder.blk", "export{ package:t=k#; }")
    put_each(count, "assets/p#/m#.mat.blk", "textures{ tex0:t=wall; }")


def check_packages(count: int) -> list[str]:
    package_chain(count)
    return ["check"]


def export_packages(count: int) -> list[str]:
    project(export='packlist:t=list.blk; destGrpHdrCache{ gameRelatedPath:t="."; PC:t="game/index.bin"; }')
    put_each(count, "assets/p#/.folder.blk", "export{ package:t=k#; }")
    put_each(count, "assets/p#/m#.mat.blk")
    return ["export"]


def list_packages(count: int) -> list[str]:
    package_chain(count)
    return ["list"]


def explain_files(count: int) -> list[str]:
    project()
    put_each(count, "assets/d#/m#.txt")
    return ["explain", *lines(count, "assets/d#/m#.txt assets/d#/new#.txt").split()]


def explain_names(count: int) -> list[str]:
    project()
    put_each(count, "assets/wall#.txt")
    return ["explain", *lines(count, "wall# wal#").split()]


def mods(count: int) -> list[str]:
    put(".folder.blk", rule(r"\.psd$"))
    for number in range(count):
        manifest = {"id": f"m{number}", "version": [1, 0, 0, 0], "optional_depends": [f"m{number + 1}"]}
        put(f"mods/m{number}/mod.json", json.dumps(manifest))
    put_each(count, "mods/m#/assets/m#/sound/step.ogg", "OggS")
    return ["list"]


def ignored(count: int) -> list[str]:
    put("scene.json", "{}")
    put(".dclignore", lines(count, "c#.composite"))
    put_each(count, "c#.composite")
    return ["list"]


# Each with its larger size.
SHAPES: dict[Shape, int] = {
    folders: 8000,
    rules: 4000,
    tags: 4000,
    depth: 250,
    includes: 4000,
    wrong_case: 4000,
    bases: 4000,
    layers: 4000,
    duplicates: 4000,
    split_lists: 8000,
    stubs: 4000,
    check_packages: 8000,
    export_packages: 8000,
    list_packages: 8000,
    explain_files: 2000,
    explain_names: 2000,
    mods: 4000,
    ignored: 4000,
}


def processor_time(blkbuild: str, shape: Shape, count: int) -> float:
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        command = [blkbuild, *shape(count)]
        for _ in range(RUNS):
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            # These shapes are about the cost of reporting errors.
            expected = int(shape in (duplicates, stubs, explain_names))
            if os.waitstatus_to_exitcode(status) != expected:
                sys.exit(f"{shape.__name__} did not exit with {expected}")
            times.append(usage.ru_utime + usage.ru_stime)
        os.chdir("/")
    return min(times)


def main() -> int:
    if len(sys.argv) < 2:
        print(__doc__, file=sys.stderr)
        return 2
    blkbuild = os.path.abspath(sys.argv[1])
    by_name = {shape.__name__: shape for shape in SHAPES}
    is_linear = True
    for name in sys.argv[2:] or by_name:
        shape = by_name[name]
        count = SHAPES[shape]
        small, large = (processor_time(blkbuild, shape, size) for size in (count // 10, count))
        print(
            f"{name:15} {count // 10:4}: {small:6.2f} s  {count:5}: {large:6.2f} s  {large / small:5.1f}x", flush=True
        )
        is_linear &= large <= MOST_GROWTH * small
    return int(not is_linear)


if __name__ == "__main__":
    sys.exit(main())
