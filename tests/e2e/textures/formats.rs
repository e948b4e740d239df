//! Formats, stored names, packing and refusals.

use super::records::{self, LINEAR};
use super::{convert, export, pattern, project};
use crate::fixture::{Scratch, application, png, rule};

#[test]
fn the_swizzle_moves_channels_and_keeps_colour_under_zero_alpha() {
    let image = || png(1, 1, |_, _| [10, 20, 30, 0]);
    assert_eq!(convert("", image()).level(0), [[10, 20, 30, 0]]);
    assert_eq!(convert("swizzleARGB:t=RAG1", image()).level(0), [[0, 20, 255, 10]]);
}

#[test]
fn the_swizzle_decides_between_dxt1_and_dxt5() {
    let format = |swizzle| convert(&format!("fmt:t=\"DXT1|DXT5\"; swizzleARGB:t=\"{swizzle}\""), pattern(4, 4)).format;
    assert_eq!([format("1RGB"), format("RAG0")], [*b"DXT1", *b"DXT5"]);
}

#[test]
fn tiny_and_odd_sizes_work_in_block_formats() {
    for fmt in ["DXT1", "DXT3", "DXT5", "BC4", "BC5", "BC6H", "BC7"] {
        let scratch = project(&format!("fmt:t={fmt}"));
        let records = export(scratch.write("assets/dot.png", pattern(1, 1)).write("assets/odd.png", pattern(3, 5)));
        assert_eq!([records["dot*"].shape, records["odd*"].shape], [(1, 1, 1), (4, 4, 3)], "{fmt}");
    }
}

#[test]
fn phones_have_their_own_block_and_keep_alpha_in_the_low_bits() {
    let scratch = project("fmt:t=RGBA4444; iOS{ fmt:t=\"ASTC:8\"; }");
    scratch.write("assets/wall.png", png(1, 1, |_, _| [0x11, 0x22, 0x33, 0x44]));
    let on_pc = &export(&scratch)["wall*"];
    assert_eq!((&on_pc.payload[..], on_pc.flags & LINEAR), (&[0x23, 0x41][..], LINEAR));
    scratch.ok(&["export", "--platform", "and"]);
    assert_eq!(records::read_all(&scratch, "android/res")["wall*"].payload, [0x34, 0x12]);
    scratch.ok(&["export", "--platform", "iOS"]);
    assert_eq!(records::read_all(&scratch, "ios/res")["wall*"].format, *b"AST8");
}

#[test]
fn a_high_range_source_keeps_its_range_in_every_bc6h_level() {
    let mut file = Vec::new();
    image::codecs::hdr::HdrEncoder::new(&mut file).encode(&[image::Rgb([100.0, 50.0, 25.0]); 64], 8, 8).unwrap();
    let scratch = Scratch::project(&rule("hdr", "tex", "convert:b=yes; fmt:t=BC6H"));
    let record = &export(scratch.write("assets/sky.hdr", file))["sky*"];
    assert_eq!(record.shape, (8, 8, 4));
    for block in record.payload.chunks(16) {
        let mut texels = [0.0; 48];
        bcdec_rs::bc6h_float(block, &mut texels, 12, false);
        assert!((texels[0] - 100.0).abs() < 2.0, "{texels:?}");
    }
}

#[test]
fn a_dds_file_is_passed_through_or_converted() {
    let mut dds = ddsfile::Dds::new_d3d(ddsfile::NewD3dParams {
        width: 2,
        height: 2,
        depth: None,
        format: ddsfile::D3DFormat::X8R8G8B8,
        mipmap_levels: Some(2),
        caps2: None,
    })
    .unwrap();
    dds.data = (0..20).collect();
    let mut file = Vec::new();
    dds.write(&mut file).unwrap();
    let built = |props| export(Scratch::project(&rule("dds", "tex", props)).write("assets/wall.dds", &file));
    assert_eq!(built("swizzleARGB:t=RAG0")["wall*"].level(1), [[18, 17, 16, 19]]);
    assert_eq!(built("convert:b=yes")["wall*"].level(1), [[18, 17, 16, 255]]);
}

#[test]
fn sampler_state_goes_into_the_name() {
    for (props, name) in [
        ("addrU:t=clamp; addrV:t=Clamp", "wall*?accw"),
        ("lqMip:i=1; anisotropy:i=16", "wall*?q0-1-1na16"),
        ("addr:t=border; borderColor:c=1,2,3,4; lodBias:r=-0.5; pack:b=no", "wall*?b04010203l-500abz0"),
        ("addr:t=clamp; PC{ addr:t=mirror; }", "wall*?am"),
    ] {
        let records = export(project(props).write("assets/wall.png", pattern(4, 4)));
        assert_eq!(records.keys().collect::<Vec<_>>(), [name]);
    }
}

#[test]
fn packing_follows_the_size_and_the_project() {
    for (build, large, medium) in
        [("", "lzma", "zlib"), ("preferZLIB:b=yes", "zlib", "zlib"), ("preferZSTD:b=yes", "zstd", "zstd")]
    {
        let scratch = project("");
        scratch.write("application.blk", application("", build));
        for side in [4, 32, 64] {
            scratch.write(&format!("assets/side{side}.png"), png(side, side, |_, _| [1, 2, 3, 4]));
        }
        let records = export(&scratch);
        assert_eq!(["side64*", "side32*", "side4*"].map(|name| records[name].packing), [large, medium, "raw"]);
        assert_eq!(records["side64*"].level(0), [[1, 2, 3, 4]; 64 * 64]);
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    for (props, message) in [
        ("fmt:t=DXT6", "unknown fmt \"DXT6\""),
        ("fmt:t=ASTC", "cannot be used for PC"),
        ("swizzleARGB:t=argb", "bad swizzleARGB"),
        ("mipFilter:t=filterCubic", "unknown mipFilter"),
        ("anisotropy:i=17", "from 0 to 16"),
        ("gamma:r=0", "gamma is 0"),
        ("fmt:t=DXT1; pow2:t=none; mipCnt:i=1", "a multiple of 8"),
        ("texType:t=cube", "must be square"),
        ("buildIES:b=yes", "not text"),
        ("imageMergePattern:t=Argb", "needs baseImage"),
    ] {
        project(props).write("assets/wall.png", pattern(12, 12)).fails(&["export"]).says(&["wall", message]);
    }
}
