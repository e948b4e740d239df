//! Land classes: cleaned rules, references and density maps.

use sha1::{Digest, Sha1};

use super::{Cursor, asset, export_with_references, half_word, word};
use crate::fixture::{Scratch, application};

/// A grey TIFF, given from the bottom up.
fn mask(width: u32, height: u32, is_set: impl Fn(u32, u32) -> bool) -> Vec<u8> {
    let pixels = (0..width * height).map(|at| 127 + u8::from(is_set(at % width, height - 1 - at / width)));
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    encoder.write_image::<tiff::encoder::colortype::Gray8>(width, height, &pixels.collect::<Vec<_>>()).unwrap();
    file.into_inner()
}

fn project(settings: &str) -> Scratch {
    let scratch = Scratch::project(&crate::fixture::rule("tif", "tifMask", ""));
    scratch.write("application.blk", application("", "preferZSTD:b=yes"));
    scratch.write("assets/dots.tif", mask(32, 16, |x, y| x >= 16 || (x, y) == (3, 1)));
    scratch.write("assets/full.tif", mask(256, 128, |x, _| x < 144));
    scratch.write("assets/odd.tif", mask(20, 16, |_, _| true));
    for (name, class) in
        [("Oak", "rendInst"), ("pine", "rendInst"), ("oak_collision", "collision"), ("camp", "composit")]
    {
        asset(&scratch, name, class, "export:b=no");
    }
    asset(&scratch, "forest", "land", settings);
    scratch
}

fn next_map(content: &mut Cursor, path: &str) -> Vec<u8> {
    assert_eq!((content.str().as_str(), content.u32(), content.u32()), (path, 4, 3));
    content.block().bytes
}

#[test]
fn rules_are_cleaned_and_maps_are_tiled() {
    let settings = r#"layerIdx:i=2; author:t=someone; grass{}
        detail{ size:p2=8,4; }
        obj_plant_generate{ rseed:i=10; densityMap:t=dots; densityMap:t="full.tif"; object{ name:t="trees/oak.dag"; } colliders{} }
        resources{ object{ name:t=camp; } object{ name:t="pine:rendInst"; } }"#;
    let (mut data, references) = export_with_references(&project(settings), "forest");
    assert_eq!(references, ["Oak", "oak_collision", "pine", "-"]);
    let mut content = data.block();
    assert_eq!(data.block().bytes, Sha1::digest(&content.bytes)[..]);
    assert_eq!(
        content.frozen(),
        "layerIdx=2 landBBoxLim0=[0.0, 0.0] landBBoxLim1=[8.0, 4.0] riResCount=2 hasHash=1 detail{size=[8.0, 4.0]} \
         obj_plant_generate{rseed=10 densityMap=../assets/dots.tif object{riResId=0}} resources{object{riResId=1}} \
         obj_plant_generate{rseed=12 densityMap=../assets/full.tif object{riResId=0}} posInst{}"
    );
    assert_eq!(content.u32(), 2);
    let dots = next_map(&mut content, "../assets/dots.tif");
    let [mixed, set, clear] = [0, 4, 8].map(|at| word(&dots, word(&dots, 16) + at));
    assert_eq!([half_word(&dots, mixed), half_word(&dots, mixed + 2), set, clear], [0, 8, 1, 0]);
    let full = next_map(&mut content, "../assets/full.tif");
    assert_eq!([0, 4, 16].map(|at| word(&full, at)), [2, 1, 1]);
    assert_eq!([0, 4].map(|at| word(&full, word(&full, 20) + at)), [1, 0]);
}

#[test]
fn a_faulty_land_class_is_named() {
    for (settings, message) in [
        ("obj_plant_generate{ densityMap:t=odd; }", "20 x 16"),
        ("obj_plant_generate{ densityMap:t=gone; }", "tifMask `gone`, and there is no such"),
        ("resources{ object{ name:t=elm; } }", "`elm`"),
        ("detail{ detail1:t=mud; }", "tex `mud`, and there is no such"),
        ("obj_plant_generate{ density:r=1; }\nobj_plant_generate{}", "the seed 12345"),
        ("allowEqualSeed:b=yes; obj_plant_generate{}\nobj_plant_generate{}", "identical"),
    ] {
        project(settings).fails(&["export"]).says(&["forest", message]);
    }
}
