//! Every record is one that the game loads: it gets a form that does, or the asset fails by name.

use ddsfile::D3DFormat;

use super::{convert, export, pattern, project};
use crate::fixture::{Scratch, noise, png, rule};

const LOAD_TIME_MIPS: u32 = 0x6000;
const DIFFERENCE_BASE: u32 = 0x1_0000;
const DIFFERENCE: u32 = 0x2_0000;

/// A file with all its mips, whose bytes repeat `fill`.
fn dds(format: D3DFormat, side: u32, fill: &[u8]) -> Vec<u8> {
    let mipmap_levels = Some(side.ilog2() + 1);
    let parameters =
        ddsfile::NewD3dParams { width: side, height: side, depth: None, format, mipmap_levels, caps2: None };
    let mut dds = ddsfile::Dds::new_d3d(parameters).unwrap();
    dds.data = fill.iter().copied().cycle().take(8 * (side * side) as usize).collect();
    let mut file = Vec::new();
    dds.write(&mut file).unwrap();
    file
}

fn with_word(mut file: Vec<u8>, at: usize, word: [u8; 4]) -> Vec<u8> {
    file[at..at + 4].copy_from_slice(&word);
    file
}

fn passing(props: &str, file: Vec<u8>) -> Scratch {
    let scratch = Scratch::project(&rule("dds", "tex", props));
    scratch.write("assets/wall.dds", file);
    scratch
}

#[track_caller]
fn is_refused(scratch: &Scratch, platform: &str, texts: &[&str]) {
    for command in ["check", "export"] {
        scratch.fails(&[command, "--platform", platform]).says(texts);
    }
}

#[test]
fn mips_that_the_game_would_get_wrong_are_stored() {
    for (props, image) in [
        ("fmt:t=ARGB", pattern(16, 16)),
        ("fmt:t=DXT1a", noise(16, 1)),
        ("fmt:t=DXT1a; mipFilter:t=filterKaiser", noise(32, 1)),
        ("fmt:t=ARGB; mipFilter:t=filterKaiser", pattern(20, 20)),
        ("fmt:t=DXT1", pattern(64, 2)),
    ] {
        assert_eq!(convert(&format!("{props}; rtMipGen:b=yes"), image.clone()), convert(props, image), "{props}");
    }
    let kaiser = convert("fmt:t=ARGB; mipFilter:t=filterKaiser; rtMipGen:b=yes", pattern(16, 16));
    assert_ne!(kaiser.flags & LOAD_TIME_MIPS, 0);
}

#[test]
fn a_dds_file_keeps_its_mips_only_if_it_has_holes() {
    let has_stored_mips = |block: [u8; 8]| {
        export(&passing("rtMipGen:b=yes", dds(D3DFormat::DXT1, 16, &block)))["wall*"].flags & LOAD_TIME_MIPS == 0
    };
    assert!(has_stored_mips([0, 0, 9, 9, 0, 0, 0b1100, 0]));
    assert!(!has_stored_mips([0, 0, 9, 9, 0, 0, 0b0110, 0]));
    assert!(!has_stored_mips([9, 9, 0, 0, 0, 0, 0b1100, 0]));
}

#[test]
fn formats_that_no_driver_knows_become_their_counterparts() {
    for (format, fill, code, texel) in [
        (D3DFormat::DXT2, &[1, 2][..], *b"DXT3", &[1, 2][..]),
        (D3DFormat::DXT4, &[1, 2], *b"DXT5", &[1, 2]),
        (D3DFormat::X1R5G5B5, &[0x21, 0x43], [25, 0, 0, 0], &[0x21, 0xC3]),
        (D3DFormat::X4R4G4B4, &[0x21, 0x03], [26, 0, 0, 0], &[0x21, 0xF3]),
        (D3DFormat::X8B8G8R8, &[1, 2, 3, 0], [32, 0, 0, 0], &[1, 2, 3, 255]),
        (D3DFormat::A8R3G3B2, &[0xE0, 7], [21, 0, 0, 0], &[0, 0, 255, 7]),
    ] {
        let record = &export(&passing("", dds(format, 4, fill)))["wall*"];
        assert_eq!((record.format, &record.payload[..texel.len()]), (code, texel), "{format:?}");
    }
}

#[test]
fn astc_with_part_filled_blocks_is_refused() {
    let converted = project("fmt:t=\"ASTC:12\"");
    is_refused(converted.write("assets/wall.png", pattern(16, 16)), "iOS", &["wall", "16x16", "ASTC:12"]);
    // The top level is whole blocks, and the next is not.
    let passed = with_word(dds(D3DFormat::DXT5, 24, &[0]), 84, *b"AST8");
    is_refused(&passing("", passed), "iOS", &["wall", "12x12", "ASTC:8"]);
}

#[test]
fn a_volume_has_no_side_above_2048() {
    let converted = project("texType:t=tex3D; texDepth:i=2");
    converted.write("assets/wall.png", pattern(2048, 2)).ok(&["export"]);
    is_refused(converted.write("assets/wall.png", pattern(4096, 2)), "PC", &["wall", "4096x1x2", "2048"]);

    let mut deep = with_word(dds(D3DFormat::L8, 1, &[0]), 24, 4096_u32.to_le_bytes());
    deep = with_word(deep, 112, 0x20_0000_u32.to_le_bytes());
    deep.extend([0; 4096]);
    is_refused(&passing("", deep), "PC", &["wall", "1x1x4096", "2048"]);
}

#[test]
fn a_name_cannot_hold_the_marks_that_end_it() {
    let rule =
        "virtual_res_blk{ find:t=\"^(.*)\\.png$\"; name:t=\"$1?\"; className:t=tex; contents{ convert:b=yes; } }";
    is_refused(Scratch::project(rule).write("assets/why.png", pattern(4, 4)), "PC", &["`why?`", "rename"]);
}

fn family(props: &str, hierarchy: &str, images: &[(&str, Vec<u8>)]) -> Scratch {
    let scratch = project(&format!("{props}; rtMipGen:b=yes"));
    scratch.write("assets/.tex-hier.blk", hierarchy);
    for (name, image) in images {
        scratch.write(&format!("assets/{name}.png"), image);
    }
    scratch
}

#[test]
fn differences_cannot_form_a_circle() {
    let images = ["a", "b", "c"].map(|name| (name, pattern(8, 8)));
    for hierarchy in ["a{ tex:t=a; }", "a{ tex:t=b; } b{ tex:t=a; }", "a{ tex:t=b; } b{ tex:t=c; } c{ tex:t=a; }"] {
        is_refused(&family("fmt:t=DXT1", hierarchy, &images), "PC", &["tex `a`", "form a circle"]);
    }
}

#[test]
fn a_long_chain_of_differences_ends_in_whole_textures() {
    let names: Vec<_> = (0..18).map(|number| format!("t{number}")).collect();
    let hierarchy: String = names.windows(2).map(|pair| format!("{}{{ tex:t={}; }}\n", pair[0], pair[1])).collect();
    let images: Vec<_> = names.iter().map(|name| (name.as_str(), pattern(8, 8))).collect();
    let scratch = family("fmt:t=DXT1", &hierarchy, &images);
    let records = export(&scratch);
    assert_eq!(["t16*?st15", "t17*"].map(|name| records[name].flags & DIFFERENCE), [DIFFERENCE, 0]);
    scratch.ok(&["pack", "extract", "game/res/all.dxp.bin", "-o", "out"]);
}

#[test]
fn a_difference_that_the_game_could_not_apply_is_stored_whole() {
    let is_difference = |fmt: &str, base: Vec<u8>, derived: Vec<u8>| {
        let scratch = family(&format!("fmt:t={fmt}"), "a{ tex:t=b; }", &[("a", base), ("b", derived)]);
        let records = export(&scratch);
        scratch.ok(&["pack", "verify", "game"]);
        records["b*?sa"].flags & DIFFERENCE != 0
    };
    assert!(is_difference("DXT1", noise(32, 1), noise(32, 2)));
    assert!(!is_difference("DXT1", noise(16, 1), noise(16, 2)), "all blocks change, and they fill no word");
    assert!(!is_difference("DXT1", pattern(32, 2), pattern(32, 2)), "the game counts no blocks");
    assert!(!is_difference("DXT1a", noise(32, 1), noise(32, 1)), "the holes would fill in");
}

#[test]
fn a_base_needs_load_time_mips() {
    let scratch = family("fmt:t=DXT1", "a{ tex:t=b; }", &[("b", pattern(8, 8))]);
    scratch.write("assets/a.tex.blk", "name:t=\"b.png\"; convert:b=yes; fmt:t=DXT1");
    is_refused(&scratch, "PC", &["tex `b`", "\"a\" has no rtMipGen"]);
}

/// If it did, each would also read the whole list on every build.
#[test]
fn a_difference_does_not_depend_on_the_others_of_its_base() {
    let flat = |red: u8| png(32, 16, move |_, _| [red, 0, 0, 255]);
    let scratch = family("fmt:t=DXT1", "a{ tex:t=b; }", &[("a", flat(0)), ("b", flat(90)), ("c", flat(180))]);
    assert_ne!(export(&scratch)["a*"].flags & DIFFERENCE_BASE, 0);
    scratch.write("assets/.tex-hier.blk", "a{ tex:t=c; tex:t=b; }");
    assert_eq!(scratch.ok(&["export", "--json"]).with_status("built"), ["c"]);
}
