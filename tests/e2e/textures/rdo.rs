//! `rdo`, which trades a little error for smaller packs.

use super::{export, project};
use crate::fixture::{Scratch, application, png};

const PACK: &str = "game/res/all.dxp.bin";

/// Shading with a grain that packs badly.
fn grainy() -> Vec<u8> {
    png(64, 64, |x, y| {
        let grain = ((x * 64 + y).wrapping_mul(0x9E37_79B9).wrapping_pow(2) >> 28) as u8;
        [x as u8 + grain, 90 + grain, 2 * y as u8 + grain, 200 + grain]
    })
}

fn with_wall(props: &str) -> Scratch {
    let scratch = project(props);
    scratch.write("assets/wall.png", grainy());
    scratch
}

fn pack(scratch: &Scratch, arguments: &[&str]) -> Vec<u8> {
    scratch.ok(&[&["export"], arguments].concat());
    scratch.read(PACK)
}

#[test]
fn packs_shrink_as_the_strength_grows() {
    for fmt in ["DXT1", "DXT5", "BC4", "BC5", "BC7"] {
        let [unset, off, mild, strong] = ["", "rdo:r=0", "rdo:r=1", "rdo:r=16"]
            .map(|rdo| pack(&with_wall(&format!("fmt:t={fmt}; gamma:r=1; {rdo}")), &[]));
        assert!(unset == off, "{fmt}");
        assert!(strong.len() < mild.len() && mild.len() <= off.len(), "{fmt}");
    }
}

#[test]
fn the_project_gives_a_default_that_platforms_and_textures_override() {
    let own = |rdo: &str| pack(&with_wall(&format!("fmt:t=DXT1; rdo:r={rdo}")), &[]);
    let scratch = with_wall("fmt:t=DXT1");
    for (build, wanted) in [("tex{ rdo:r=8 }", "8"), ("tex{ rdo:r=8; PC{ rdo:r=2 } }", "2"), ("", "0")] {
        scratch.write("application.blk", application("", build));
        assert!(pack(&scratch, &[]) == own(wanted), "{build}");
    }
    let scratch = with_wall("fmt:t=DXT1; rdo:r=0");
    scratch.write("application.blk", application("", "tex{ rdo:r=8 }"));
    assert!(pack(&scratch, &[]) == own("0"));
}

#[test]
fn drafts_and_other_formats_pass_it_over() {
    for (fmt, arguments) in [("DXT1", &["--draft"][..]), ("ARGB", &[])] {
        let [off, on] = [0, 8].map(|rdo| pack(&with_wall(&format!("fmt:t={fmt}; rdo:r={rdo}")), arguments));
        assert!(off == on, "{fmt}");
    }
}

#[test]
fn a_strength_out_of_range_is_refused() {
    with_wall("fmt:t=DXT1; rdo:r=-1").fails(&["export"]).says(&["rdo is -1, but it must be from 0 to 64"]);
    let scratch = with_wall("fmt:t=DXT1");
    scratch.write("application.blk", application("", "tex{ rdo:r=100 }"));
    scratch.fails(&["check"]).says(&["rdo is 100, but it must be from 0 to 64"]);
}

#[test]
fn both_textures_of_a_difference_refuse_it() {
    for name in ["wall", "worn"] {
        let scratch = with_wall("fmt:t=DXT1; rtMipGen:b=yes");
        scratch.write("assets/worn.png", grainy()).write("assets/.tex-hier.blk", "wall{ tex:t=worn; }");
        assert_eq!(export(&scratch).len(), 2);
        let own = format!("name:t=\"{name}.png\"; convert:b=yes; fmt:t=DXT1; rtMipGen:b=yes; rdo:r=1");
        scratch.write(&format!("assets/{name}.tex.blk"), own);
        for command in ["check", "export"] {
            scratch.fails(&[command]).says(&[name, "a texture in a difference cannot have rdo", "rdo:r=0"]);
        }
    }
}
