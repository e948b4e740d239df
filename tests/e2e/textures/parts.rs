//! Split textures, thumbnails, load-time mips and differences.

use super::{convert, export, pattern, project};
use crate::fixture::png;

#[test]
fn the_parts_of_a_split_texture_are_slices_of_its_chain() {
    let whole = convert("fmt:t=DXT1", pattern(256, 256));
    let scratch = project("fmt:t=DXT1");
    scratch
        .write("assets/.tex-hq-split.blk", "splitAtSize:i=64")
        .write("assets/.tex-tq-split.blk", "maxTexDataSize:i=1024");
    let records = export(scratch.write("assets/big.png", pattern(256, 256)).write("assets/small.png", pattern(16, 16)));
    let [low, high, thumbnail] = ["big*", "big$hq*", "big$tq*"].map(|name| &records[name]);
    assert_eq!([low.shape, high.shape, thumbnail.shape], [(64, 64, 7), (256, 256, 2), (32, 32, 6)]);
    assert_eq!(low.hq_levels, 2);
    assert_eq!([&low.payload[..], &high.payload].concat(), whole.payload);
    assert!(low.payload.starts_with(&thumbnail.payload));
    assert_eq!(["small$hq*", "small$tq*"].map(|name| records[name].shape), [(0, 0, 0); 2]);
}

#[test]
fn a_forced_thumbnail_takes_the_name_fields_and_never_loses_a_small_texture() {
    let scratch = project("addr:t=clamp");
    scratch.write("assets/.tex-tq-split.blk", "maxTexDataSize:i=1024; forceThumbnails:t=use_base");
    let records = export(scratch.write("assets/icon.png", pattern(4, 4)));
    assert_eq!([records["icon*"].shape, records["icon$tq*?ac"].shape], [(0, 0, 0), (4, 4, 3)]);
}

#[test]
fn load_time_mips_store_the_top_level_and_the_filter() {
    let record = convert("fmt:t=DXT1; rtMipGen:b=yes; mipFilter:t=filterKaiser; mipFilterAlpha:r=40", pattern(8, 8));
    assert_eq!(record.shape, (8, 8, 4));
    assert_eq!(record.payload[32..], *[2.2_f32, 40.0, 1.0].map(f32::to_le_bytes).as_flattened());
}

#[test]
fn a_difference_leaves_out_equal_blocks_and_those_within_the_tolerance() {
    let unchanged_blocks = |tolerance: &str| {
        let scratch = project("fmt:t=DXT1; rtMipGen:b=yes");
        scratch.write("assets/.tex-hier.blk", format!("camo{{ tex:t=worn; {tolerance} }}"));
        scratch.write("assets/camo.png", png(16, 4, |_, _| [100, 100, 100, 255]));
        scratch.write("assets/worn.png", png(16, 4, |x, _| [[100, 100, 120, 250][x as usize / 4], 100, 100, 255]));
        export(&scratch)["worn*?scamo"].payload[12]
    };
    assert_eq!([unchanged_blocks(""), unchanged_blocks("baseTexTolerance:c=20,0,0,0;")], [2, 3]);
}

#[test]
fn a_renamed_texture_and_its_parts_come_from_the_cache() {
    let scratch = project("addr:t=clamp");
    scratch.write("assets/.tex-hq-split.blk", "splitAtSize:i=64").write("assets/old.png", pattern(128, 8));
    export(&scratch);
    // A thumbnail that appears must rebuild its texture, whose name fields it takes.
    scratch.write("assets/.tex-tq-split.blk", "maxTexDataSize:i=1024; forceThumbnails:t=use_base");
    let before = export(&scratch);
    assert_eq!(before.keys().collect::<Vec<_>>(), ["old$hq*", "old$tq*?ac", "old*"]);

    std::fs::rename(scratch.path("assets/old.png"), scratch.path("assets/new.png")).unwrap();
    scratch.ok(&["export"]).says(&["assets: 3 from the cache"]);
    assert!(export(&scratch).values().eq(before.values()));
}
