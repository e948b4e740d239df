//! An export does not ship an asset whose reference the game cannot follow.

use super::ARCHIVE;
use crate::fixture::{Scratch, application};

fn with_material() -> Scratch {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application(ARCHIVE, "")).write("assets/hut.mat.blk", "textures{ tex0:t=\"c\"; }");
    scratch
}

#[test]
fn a_target_that_is_not_exported_fails_its_user_even_if_that_is_up_to_date() {
    for is_warm in [false, true] {
        let scratch = with_material();
        if is_warm {
            assert_eq!(scratch.ok(&["export"]).stderr, "");
        }
        scratch.write("assets/two/.folder.blk", "exported:b=no");
        scratch.fails(&["export"]).says(&["mat `hut`", "tex `c`, which is not exported"]);
        assert_eq!(scratch.exists("game/res/main.grp"), is_warm);
    }
}

#[test]
fn a_model_counts_as_a_user_of_the_textures_in_its_description() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    scratch.write("assets/town/roof_d.tex.blk", scratch.text("assets/town/roof_d.tex.blk") + "export_PC:b=no");
    scratch.fails(&["export"]).says(&["rendInst `well`", "tex `roof_d`, which is not exported"]);
}

#[test]
fn a_target_that_may_be_built_elsewhere_is_a_warning() {
    let scratch = with_material();
    scratch.write("assets/two/c.tex.blk", "name:t=\"c.png\"; convert:b=yes; export:b=no");
    scratch.ok(&["export"]).says(&["warning: mat `hut`", "tex `c`, which is not exported"]);
    let scratch = with_material();
    scratch.write("application.blk", application("types{ type:t=\"mat\"; }", ""));
    scratch.ok(&["export"]).says(&["warning: mat `hut`", "tex `c`, which is not exported"]);
}

#[test]
fn a_target_in_a_package_that_is_no_dependency_is_named_on_every_run() {
    let scratch = with_material();
    scratch.write("assets/two/.folder.blk", "export{ package:t=\"dlc\"; }");
    for _ in 0..2 {
        scratch.ok(&["export"]).says(&["warning: mat `hut`", "tex `c` in package `dlc`"]);
    }
}
