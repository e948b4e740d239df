//! Sizes, mips and pixel operations.

use super::{convert, export, pattern, project};
use crate::fixture::png;

const ALPHA: usize = 3;

#[test]
fn colour_is_filtered_in_linear_light_and_alpha_as_it_is() {
    let stripes = || png(2, 2, |x, _| [255 * x as u8; 4]);
    assert_eq!(convert("", stripes()).level(1), [[186, 186, 186, 128]]);
    assert_eq!(convert("gamma:r=1", stripes()).level(1), [[127; 4]]);
}

#[test]
fn a_flat_colour_survives_every_filter_and_size() {
    for filter in ["filterBox", "filterKaiser", "filterTriangle", "filterPoint"] {
        for (width, height) in [(64, 32), (45, 20)] {
            let record = convert(&format!("mipFilter:t={filter}"), png(width, height, |_, _| [255, 99, 1, 200]));
            for level in 0..record.shape.2 {
                assert!(record.level(level).iter().all(|&texel| texel == [255, 99, 1, 200]), "{filter} {level}");
            }
        }
    }
}

#[test]
fn size_settings_give_these_shapes() {
    for (props, (width, height), shape) in [
        ("hqMip:i=1; mipCnt:i=2", (64, 32), (32, 16, 3)),
        ("maxTexSz:i=16; mipCnt:i=3", (64, 32), (16, 8, 2)),
        ("maxTexSz:i=16; mipmap:t=none", (64, 32), (16, 16, 1)),
        ("hqMip:i=200", (8, 8), (1, 1, 1)),
        ("pow2:t=round", (48, 47), (64, 32, 7)),
        ("fmt:t=BC7", (24, 12), (24, 12, 1)),
        ("mipFilter:t=filterStripe", (32, 16), (16, 16, 5)),
        ("fmt:t=DXT5; pow2:t=none; mipCnt:i=1; bcFmtExpandImageTransp:b=yes", (17, 9), (24, 16, 2)),
        ("texType:t=tex3D; texDepth:i=8", (4, 32), (4, 4, 4)),
    ] {
        assert_eq!(convert(props, pattern(width, height)).shape, shape, "{props}");
    }
}

#[test]
fn a_cube_has_all_its_faces_in_each_level() {
    let record = convert("texType:t=cube; mipOrdRev:b=no", png(2, 12, |_, y| [y as u8 / 2; 4]));
    let expected = [16, 4].into_iter().flat_map(|bytes| (0..6).flat_map(move |face| vec![face; bytes]));
    assert_eq!(record.payload, expected.collect::<Vec<u8>>());
}

#[test]
fn mip_fade_moves_only_the_channels_with_a_target() {
    let props = "mipFade{ mipFadeColor:p4=1,0,0,0; mipFadeStart:c=0,0,0,0; mipFadeEnd:c=2,2,2,2; }";
    let record = convert(props, png(8, 8, |_, _| [55; 4]));
    assert_eq!([1, 2, 3].map(|level| record.level(level)[0]), [55, 155, 255].map(|red| [red, 55, 55, 55]));
}

#[test]
fn alpha_coverage_keeps_thin_shapes() {
    let twigs = || png(8, 8, |x, y| [0, 0, 0, if x % 2 == 0 && y < 4 { 200 } else { 0 }]);
    let passing = |props| convert(props, twigs()).channel(1, ALPHA).iter().filter(|&&alpha| alpha >= 126).count();
    assert_eq!([passing(""), passing("alphaCoverage:b=yes")], [0, 8]);
}

#[test]
fn distance_alpha_crosses_its_middle_at_the_edge() {
    let record = convert("valveAlpha:b=yes; valveAlphaFilter:i=2", png(8, 2, |x, _| [0, 0, 0, 255 * (x / 4) as u8]));
    assert_eq!(record.channel(1, ALPHA), [0, 63, 158, 222]);
}

#[test]
fn colour_padding_spreads_visible_colour() {
    let image = png(5, 3, |x, y| if (x, y) == (1, 1) { [9, 8, 7, 255] } else { [200, 0, 0, 0] });
    let record = convert("colorPadding:b=yes", image);
    assert_eq!(record.channel(0, 0), [9; 15]);
    assert_eq!(record.channel(0, ALPHA).iter().filter(|&&alpha| alpha > 0).count(), 1);
}

#[test]
fn lost_bumps_become_roughness() {
    let props = r#"gamma:r=1; processMips{ Nx:t="src:R"; Ny:t="src:G"; smoothness:t="src:B"; }"#;
    assert_eq!(convert(props, png(2, 2, |_, _| [128, 128, 200, 255])).level(1), [[128, 128, 200, 255]]);
    let [x, y, smoothness, _] = convert(props, png(2, 2, |x, _| [78 + 100 * x as u8, 128, 200, 255])).level(1)[0];
    assert!((x, y) == (128, 128) && (100..160).contains(&smoothness), "{x} {y} {smoothness}");
}

#[test]
fn a_second_image_is_merged_or_patched() {
    for (props, texel) in [
        ("imageMergePattern:t=Rrg1; baseImage:t=\"under.png\"", [200, 100, 255, 100]),
        ("baseImageAlphaPatch:b=yes; baseImage:t=\"@under\"", [120, 20, 0, 9]),
    ] {
        let scratch = project(props);
        scratch.write("assets/under.png", png(1, 1, |_, _| [100, 0, 0, 9]));
        scratch.write("assets/over.png", png(1, 1, |_, _| [200, 100, 0, 51]));
        assert_eq!(export(&scratch)["over*"].level(0), [texel]);
    }
}
