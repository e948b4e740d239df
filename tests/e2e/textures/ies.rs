//! Textures that are drawn from IES photometry.

use super::export;
use crate::fixture::{Scratch, rule};

const SIDE: usize = 16;

/// The numbers after the counts start on line 5.
fn file(vertical: usize, horizontal: usize, numbers: &str) -> String {
    format!("IESNA:LM-63-2002\nTILT=NONE\n1 800 1 {vertical} {horizontal} 1 2 0.1 0.1 0\n1 1 9\n{numbers}\n")
}

fn project(props: &str, source: impl AsRef<[u8]>) -> Scratch {
    let common = format!("convert:b=yes; buildIES:b=yes; gamma:r=1; textureWidth:i={SIDE}; textureHeight:i={SIDE}");
    let scratch = Scratch::project(&rule("ies", "tex", &format!("{props}\n{common}")));
    scratch.write("assets/lamp.ies", source);
    scratch
}

fn drawn(props: &str, source: impl AsRef<[u8]>) -> Vec<u8> {
    export(&project(props, source)).pop_first().unwrap().1.channel(0, 0)
}

fn at(image: &[u8], column: usize, row: usize) -> u8 {
    image[row * SIDE + column]
}

/// Full light ahead, a quarter at the sides, and none behind.
fn spot() -> String {
    file(4, 1, "0 20 90 100\n0\n400 400 100 0")
}

#[test]
fn the_axis_is_in_the_middle_and_the_back_in_the_corners() {
    let image = drawn("blurRadius:r=0", spot());
    assert_eq!([at(&image, 8, 8), at(&image, 7, 7), at(&image, 0, 0), at(&image, 15, 1)], [255, 255, 0, 0]);
    // A quarter of the light is 136 in the engine's approximation of sRGB.
    let quarter = drawn("", file(3, 1, "0 1 180\n0\n400 100 100"));
    assert_eq!(at(&quarter, 2, 9), 136);
    assert!(at(&drawn("blurRadius:r=30", spot()), 8, 8) < 255);
}

#[test]
fn planes_go_round_from_x_to_y_whether_or_not_they_reach_360() {
    let open = drawn("", file(2, 4, "0 180\n0 90 180 270\n0 0 9 9 0 0 0 0"));
    assert!(at(&open, 8, 13) > 240 && at(&open, 8, 2) == 0);
    assert_eq!(drawn("", file(2, 5, "0 180\n0 90 180 270 360\n0 0 9 9 0 0 0 0 0 0")), open);
}

#[test]
fn angles_outside_the_kept_ranges_fade() {
    let even = file(2, 1, "0 180\n0\n5 5");
    let image = drawn("phiMin:r=300; phiMax:r=60; thetaMax:r=90", &even);
    assert_eq!([at(&image, 12, 8), at(&image, 3, 8), at(&image, 8, 12), at(&image, 15, 12)], [255, 0, 0, 0]);
    let faded = drawn("thetaMax:r=90; edgeFadeout:r=90", &even);
    assert!((1..255).contains(&at(&faded, 15, 12)));
}

#[test]
fn scale_and_rotation_are_in_the_name_and_may_not_cut_off_light() {
    let narrow = file(3, 1, "0 30 45\n0\n9 9 0");
    let records = export(&project("iesScale:r=1.25; iesRotation:b=yes", &narrow));
    assert_eq!(Vec::from_iter(records.keys()), ["lamp*?rv0200"]);
    for (props, message) in [
        ("iesScale:r=1.7", "iesScale:r=1.6 or less"),
        ("iesScale:r=0.7", "at least 0.7072"),
        ("blurRadius:r=45", "below 45"),
        ("textureWidth:i=0", "from 1 to"),
        ("textureWidth:i=8192; textureHeight:i=8192", "samples"),
    ] {
        for command in ["export", "check"] {
            project(props, &narrow).fails(&[command]).says(&[".folder.blk:5", message]);
        }
    }
    export(&project("iesScale:r=1.6", &narrow));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = drawn("", spot());
    for saved in [
        spot().replace('\n', "\r\n").into_bytes(),
        spot().replace('\n', "\r").into_bytes(),
        spot().trim_end().replace("400 ", "4e2,\t").into_bytes(),
        [b"\xEF\xBB\xBFTilted \xEB\xE0\xEC\xEF\xE0\n", spot().replace('=', " = ").as_bytes(), b"END\x1A"].concat(),
    ] {
        assert_eq!(drawn("", saved), clean);
    }
}

#[test]
fn a_damaged_file_is_an_error_at_its_line() {
    for (source, place, message) in [
        (spot().replace("NONE", "INCLUDE"), "lamp.ies:2", "only `NONE`"),
        (spot().replace("TILT", "T"), "lamp.ies", "not an IES file"),
        (file(2_000_000_000, 1, ""), "lamp.ies:3", "from 1 to 3601"),
        (file(2, 1, "20 10\n0\n1 1"), "lamp.ies:5", "must rise"),
        (file(2, 1, "-90 90\n0\n1 1"), "lamp.ies:5", "from 0 to 180"),
        (file(3000, 3000, "0 1"), "lamp.ies:5", "ends within its vertical angles"),
        (file(2, 1, "0 90\n0\n1 nan"), "lamp.ies:7", "`nan`"),
        (file(2, 1, "0 90\n0\n0 0"), "lamp.ies:7", "above 0"),
        (file(2, 1, "0 90\n0\n1,5 2,5"), "lamp.ies:7", "decimals with a point"),
    ] {
        for command in ["export", "check"] {
            project("", &source).fails(&[command]).says(&[place, message]);
        }
    }
    project("buildIES:b=no", spot()).fails(&["export"]).says(&["set buildIES:b=yes"]);
}

#[test]
fn the_keys_for_drawing_rebuild_only_what_is_drawn() {
    let scratch = super::project("blurRadius:r=1");
    scratch.write("assets/wall.png", super::pattern(4, 4)).ok(&["export"]);
    let rules = scratch.text("assets/.folder.blk").replace("blurRadius:r=1", "blurRadius:r=2");
    assert_eq!(
        scratch.write("assets/.folder.blk", rules).ok(&["export", "--json"]).with_status("up_to_date"),
        ["wall"]
    );
}
