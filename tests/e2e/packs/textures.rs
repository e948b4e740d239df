//! Texture packs from real exports.

use serde_json::json;

use super::{check_damage, names, words};
use crate::fixture::{Scratch, application, picture, png, rule};

const PACK: &str = "game/res/all.dxp.bin";

fn rules(props: &str) -> String {
    format!("export{{ ddsxTexPack:t=\"all\"; }}\n{}", rule("png", "tex", &format!("convert:b=yes; {props}")))
}

/// The pack of these images.
fn pack(props: &str, images: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let scratch = Scratch::project(&rules(props));
    for (name, image) in images {
        scratch.write(&format!("assets/{name}.png"), image);
    }
    scratch.ok(&["export"]);
    scratch.read(PACK)
}

fn pixels(png: &[u8]) -> image::RgbaImage {
    image::load_from_memory(png).unwrap().into_rgba8()
}

fn grey(value: u8) -> Vec<u8> {
    png(16, 16, |_, _| [value, value, value, 255])
}

fn first_header(pack: &[u8]) -> usize {
    pack.windows(4).position(|bytes| bytes == b"DDSx").unwrap()
}

#[test]
fn textures_are_listed() {
    let scratch = Scratch::new();
    scratch.write("a.grp", pack("fmt:t=DXT1; gamma:r=1; addr:t=clamp", &[("icon", picture(1))]));
    scratch.ok(&["pack", "list", "a.grp"]).says(&["texture pack version 3, 1 texture", "DXT1", "16x16", "linear ?ac"]);
    assert_eq!(
        scratch.ok(&["pack", "list", "a.grp", "--json"]).json()["entries"],
        json!([{
            "name": "icon", "size": 184, "fields": "ac", "format": "DXT1", "width": 16, "height": 16, "depth": 0,
            "levels": 5, "hq_levels": 0, "traits": ["linear"], "packing": "raw", "unpacked_size": 184,
        }])
    );
}

#[test]
fn a_cube_comes_back_as_its_source() {
    let source = png(8, 48, |x, y| [x as u8, y as u8, 9, (x * y) as u8]);
    let scratch = Scratch::new();
    scratch
        .write("a", pack("texType:t=cube", &[("sky", source.clone())]))
        .ok(&["pack", "extract", "a", "--png", "-o", "."]);
    assert_eq!(pixels(&scratch.read("sky.png")), pixels(&source));
}

#[test]
fn an_extracted_dds_file_builds_the_same_texture() {
    for (props, height) in [("fmt:t=DXT5; texType:t=cube", 48), ("fmt:t=BC7", 8), ("texType:t=tex3D; texDepth:i=4", 32)]
    {
        let scratch = Scratch::project(&format!("export{{ ddsxTexPack:t=\"all\"; }}\n{}", rule("dds", "tex", "")));
        scratch.write("old", pack(props, &[("a", png(8, height, |x, y| [x as u8 * 30, y as u8 * 5, 9, 200]))]));
        scratch.ok(&["pack", "extract", "old", "-o", "assets"]);
        assert_eq!(ddsfile::Dds::read(&scratch.read("assets/a.dds")[..]).unwrap().get_num_mipmap_levels(), 4);
        scratch.ok(&["export"]);
        scratch.ok(&["pack", "diff", "old", PACK, "--exit-code"]).says(&["1 unchanged"]);
    }
}

#[test]
fn sixteen_bit_colour_of_a_phone_is_put_in_order() {
    let source = png(1, 1, |_, _| [0x11, 0x22, 0x33, 0x44]);
    let scratch = Scratch::project(&rules("fmt:t=RGBA4444"));
    scratch.write("assets/dot.png", &source).ok(&["export", "--platform", "and"]);
    scratch.ok(&["pack", "extract", "android/res/all.dxp.bin", "--png", "--phone", "-o", "out"]);
    assert_eq!(pixels(&scratch.read("out/dot.png")), pixels(&source));
}

#[test]
fn a_difference_is_applied_to_its_base_in_another_pack() {
    let worn = png(16, 4, |x, _| [if x < 4 { 255 } else { 0 }, 0, 0, 255]);
    let scratch = Scratch::project(&rules("fmt:t=DXT1; rtMipGen:b=yes; texFilterMode:t=smooth"));
    scratch.write("assets/.tex-hier.blk", "skins{ tex:t=worn; }").write("assets/worn.png", &worn);
    scratch.write("assets/base/.folder.blk", "export{ ddsxTexPack:t=\"base\"; }");
    scratch.write("assets/base/skins.png", png(16, 4, |_, _| [0, 0, 0, 255])).ok(&["export"]);
    scratch.ok(&["pack", "verify", "game"]);
    scratch.fails(&["pack", "extract", PACK, "-o", "out"]).says(&["`worn`", "difference from `skins`", "--with"]);
    scratch.ok(&["pack", "extract", PACK, "--png", "-o", "out", "--with", "game/res/base.dxp.bin"]);
    assert_eq!(pixels(&scratch.read("out/worn.png")), pixels(&worn));
}

#[test]
fn a_changed_texture_has_its_decibels() {
    let scratch = Scratch::new();
    scratch.write("old", pack("", &[("gone", grey(1)), ("same", grey(2)), ("wall", grey(100))]));
    scratch.write("new", pack("mipOrdRev:b=no", &[("fresh", grey(1)), ("same", grey(2)), ("wall", grey(110))]));
    // 20 log10(255 / 10)
    scratch.ok(&["pack", "diff", "old", "new"]).says(&["28.13 dB at 16x16", "1 unchanged"]);
    let diff = scratch.ok(&["pack", "diff", "old", "new", "--json"]).json();
    assert_eq!(["added", "removed", "changed"].map(|key| names(&diff[key])), [["fresh"], ["gone"], ["wall"]]);

    scratch.write("small", pack("hqMip:i=1; mqMip:i=2; lqMip:i=3", &[("wall", grey(100))]));
    scratch.ok(&["pack", "diff", "old", "small"]).says(&["16x16 5 levels -> A8R8G8B8 8x8 4 levels", "equal pixels"]);
}

#[test]
fn packing_is_no_change_and_each_kind_is_verified() {
    let scratch = Scratch::project(&rules(""));
    scratch.write("assets/wall.png", png(128, 64, |x, _| [x as u8, 0, 0, 255]));
    for (build, packing) in [("", "lzma"), ("preferZLIB:b=yes", "zlib"), ("preferZSTD:b=yes", "zstd")] {
        scratch.write("application.blk", application("", build)).ok(&["export"]);
        let mut file = scratch.read(PACK);
        scratch.write(packing, &file).ok(&["pack", "list", packing, "--json"]).says(&[&format!(": \"{packing}\",\n")]);
        scratch.ok(&["pack", "diff", "lzma", packing, "--exit-code"]);
        scratch.ok(&["pack", "verify", packing]);
        let tail = file.len() - 60;
        file[tail..].fill(0xFF);
        scratch.write("damaged", file).fails(&["pack", "verify", "damaged"]).says(&["texture `wall`", "stream"]);
    }
}

#[test]
fn oodle_is_listed_but_refused_by_name() {
    let mut file = pack("", &[("closed", grey(1)), ("open", grey(2))]);
    let flags = first_header(&file) + 11;
    file[flags] = 0x60;
    let scratch = Scratch::new();
    scratch.write("a", file).ok(&["pack", "list", "a"]).says(&["oodle"]);
    scratch.ok(&["pack", "verify", "a"]).says(&["warning", "`closed`", "Oodle"]);
    scratch.fails(&["pack", "extract", "a", "-o", "out"]).says(&["`closed`", "Oodle"]);
    assert_eq!(scratch.files("out").into_keys().collect::<Vec<_>>(), ["open.dds"]);
}

#[test]
fn a_high_part_must_continue_its_texture() {
    let scratch = Scratch::project(&rules("fmt:t=DXT1"));
    scratch
        .write("assets/.tex-hq-split.blk", "splitAtSize:i=64")
        .write("assets/wall.png", png(128, 128, |_, _| [9; 4]));
    scratch.ok(&["export"]);
    scratch.ok(&["pack", "verify", PACK, "game/res/all-hq.dxp.bin"]);
    scratch.write(PACK, pack("fmt:t=DXT1", &[("wall", grey(9))]));
    scratch.fails(&["pack", "verify", PACK, "game/res/all-hq.dxp.bin"]).says(&["`wall$hq`", "is not 64x64 in DXT1"]);
}

#[test]
fn a_texture_past_the_size_limit_is_refused_before_it_is_unpacked() {
    let mut file = pack("mipmap:t=none", &[("a", grey(1))]);
    let header = first_header(&file);
    file[header + 12..][..4].copy_from_slice(&words(&[20_000 << 16 | 20_000]));
    file[header + 24..][..4].copy_from_slice(&words(&[4 * 20_000 * 20_000]));
    Scratch::new().write("a", file).fails(&["pack", "extract", "a", "-o", "out"]).says(&["20000x20000", "16384"]);
}

#[test]
fn damage_is_found() {
    let mut file = pack("", &[("a", grey(1)), ("b", png(2, 2, |_, _| [1; 4]))]);
    check_damage(&file);
    let unpacked_size = first_header(&file) + 24;
    file[unpacked_size..][..4].fill(0xFF);
    Scratch::new().write("a", file).fails(&["pack", "extract", "a", "-o", "out"]).says(&["`a`", "4294967295 bytes"]);
}
