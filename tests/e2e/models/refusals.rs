//! Models that cannot be built.

use super::{ONE_LOD, Project, scene, triangle};
use crate::dag_writer::node;

const REFUSAL: &str = "blkbuild does not build";

#[test]
fn a_missing_or_cut_file_is_named_with_its_asset() {
    Project::prop("lod{} lod{}", "plain", "").fails_saying(&["rendInst `thing`", "thing.lod01.dag"]);
    Project::prop("", "plain", "").fails_saying(&["rendInst `thing`", "`lod{}`"]);
    let whole = scene("plain", "", [triangle("face")]);
    for length in [0, 20, whole.len() - 30] {
        Project::new("rendInst", ONE_LOD, whole[..length].to_vec())
            .fails_saying(&["rendInst `thing`", "thing.lod00.dag"]);
    }
}

#[test]
fn a_vertex_that_is_nowhere_is_an_error() {
    let flattened = node("flat").script("animated_node:b=yes").scaled([0.0; 3]).children([triangle("face")]);
    Project::new("dynModel", ONE_LOD, scene("moving", "", [flattened]))
        .fails_saying(&["node `flat`", "scaled to zero"]);
}

#[test]
fn a_source_that_the_mesh_lacks_is_an_error() {
    for (source, reason) in
        [("extra[53]", "vertex colours"), ("extra[0]", "only a skin"), ("pos bounding_pack", "dynModel")]
    {
        Project::prop(ONE_LOD, "custom", "").with_channels(&[&format!("float4 tc = {source}")]).fails_saying(&[reason]);
    }
}

#[test]
fn features_that_only_dabuild_has_are_refused_by_name() {
    for block in ["transition_lod", "plod", "voxel_impostor"] {
        Project::prop(&format!("{ONE_LOD} {block}{{}}"), "plain", "").fails_saying(&[REFUSAL, block]);
    }
    Project::prop(&format!("{ONE_LOD} voxel_impostor{{ enabled:b=no; }}"), "plain", "").export();
    for (settings, key) in [
        ("shadersOptimizations{}", "shadersOptimizations"),
        ("PC{ generateQuads:b=yes; }", "generateQuads"),
        ("PC{ generateStrips:b=yes; }", "generateStrips"),
    ] {
        Project::prop(ONE_LOD, "plain", "").with_class(settings).fails_saying(&[REFUSAL, key]);
    }
    for key in ["billboard", "point_cloud"] {
        let nodes = [triangle("face").script(&format!("{key}:b=yes"))];
        Project::new("rendInst", ONE_LOD, scene("plain", "", nodes)).fails_saying(&[REFUSAL, key]);
    }
    for source in ["extra[56]", "extra[100]"] {
        Project::prop(ONE_LOD, "custom", "")
            .with_channels(&[&format!("float4 tc = {source}")])
            .fails_saying(&[REFUSAL, source]);
    }
    Project::prop(ONE_LOD, "rendinst_baked_impostor", "").fails_saying(&[REFUSAL, "impostors"]);
    Project::prop(ONE_LOD, "bumpy", "material_pn_triangulation=1")
        .with_file(
            "shaders/game.shaders.blk",
            "shader{ name:t=bumpy; var{ name:t=material_pn_triangulation; default:i=0; } }",
        )
        .fails_saying(&[REFUSAL, "material_pn_triangulation"]);
}
