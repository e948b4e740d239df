//! Materials and impostor data, which are little more than their properties.

use super::{asset, export, export_with_references};
use crate::fixture::{Scratch, picture, rule};

#[test]
fn a_material_has_its_values_and_closed_up_textures() {
    let scratch = Scratch::project(&rule("png", "tex", "convert:b=yes"));
    scratch.write("assets/Rust.png", picture(1));
    asset(
        &scratch,
        "paint",
        "mat",
        r#"script:t="lit=1"; power:r=8; amb:p4=1,2,3,4; textures{ tex5:t=rust; tex0:t=Rust; }"#,
    );
    let (mut data, references) = export_with_references(&scratch, "paint");
    assert_eq!([data.str(), data.str()], ["simple", "lit=1"]);
    assert_eq!((data.u32(), data.floats()), (0, [8.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0, 3.0, 4.0]));
    assert_eq!(references, ["Rust", "Rust"]);

    asset(&scratch, "paint", "mat", "textures{ tex0:t=mould; }");
    scratch.fails(&["export"]).says(&["paint", "mould"]);
}

#[test]
fn impostor_data_keeps_the_parameters_of_each_content_block() {
    let text = "oak{ hash:t=x; content{ size:p2=1,2; big:i64=8589934593; tint:c=1,2,3,4; oak:t=oak; inner{} } }\npine{ content{ on:b=yes; } }";
    let expected = "oak{size=[1.0, 2.0] big=8589934593 tint=04010203 oak=oak} pine{on=1}";
    let scratch = Scratch::project("");
    scratch.write("assets/trees.txt", text);
    for settings in [text, "name:t=\"trees.txt\"", "include \"trees.txt\""] {
        asset(&scratch, "trees", "impostorData", settings);
        assert_eq!(export(&scratch, "trees").block().frozen(), expected);
    }
    asset(&scratch, "trees", "impostorData", "elm{}");
    scratch.fails(&["export"]).says(&["trees", "`elm{}` has no `content{}`"]);
}
