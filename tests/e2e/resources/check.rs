//! What `check` finds in resources without building them.

use super::{asset, rigged};

#[test]
fn missing_files_and_assets_are_found() {
    let scratch = rigged();
    scratch.write("assets/masks/lawn.tifMask.blk", "name:t=\"lost_mask.tif\"\n");
    let cases: [(&str, &str, &[&str]); 9] = [
        ("skeleton", "name:t=\"rig.dag\"; mergeSkel{ skel_file:t=\"lost_cape.dag\"; }", &["lost_cape.dag"]),
        ("collision", "name:t=\"lost_rock.dag\"; ref_skeleton:t=lost_bones", &["lost_rock.dag", "lost_bones"]),
        ("a2d", "name:t=\"lost.a2d\"; skeletonName:t=lost_anim_rig; autoComplete{}", &["lost.a2d", "`lost_rig`"]),
        ("mat", "textures{ tex3:t=lost_paint; }", &["lost_paint"]),
        ("physObj", "name:t=\"rig.dag\"; dynModel:t=lost_look", &["lost_look"]),
        ("animChar", "dynModel:t=lost_body; skeleton:t=rig; animTree:t=lost_tree", &["lost_body", "lost_tree"]),
        ("animTree", "AnimBlendNodeLeaf{ a2d:t=lost_walk; }", &["lost_walk"]),
        ("fastPhys", "skeleton:t=lost_hair", &["lost_hair"]),
        (
            "land",
            "detail{ texture:t=lost_mud; } obj_plant_generate{ densityMap:t=lawn; object{ name:t=lost_elm; } }",
            &["lost_mud", "assets/masks/lost_mask.tif", "lost_elm"],
        ),
    ];
    for (class, settings, _) in cases {
        asset(&scratch, &format!("some_{class}"), class, settings);
    }
    scratch.fails(&["check"]).says(&cases.map(|case| case.2).concat());
    assert!(!scratch.exists("game"));
}
