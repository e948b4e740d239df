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
    for (source, reason) in [
        ("extra[53]", "vertex colours"),
        ("extra[0]", "only a skin"),
        ("pos bounding_pack", "dynModel"),
        ("extra[56]", "both"),
        ("extra[100]", "only a rigid"),
    ] {
        Project::prop(ONE_LOD, "custom", "").with_channels(&[&format!("float4 tc = {source}")]).fails_saying(&[reason]);
    }
}

#[test]
fn strips_and_quads_are_refused_only_where_dabuild_would_make_them() {
    let with = |settings, script| {
        Project::new("rendInst", ONE_LOD, scene("plain", "", [triangle("face").script(script)])).with_class(settings)
    };
    let quads = "PC{ generateQuads:b=yes; }";
    for (project, key) in
        [(with("PC{ generateStrips:b=yes; }", ""), "generateStrips"), (with(quads, "billboard:b=yes"), "generateQuads")]
    {
        project.scratch.ok(&["check"]).says(&["warning", REFUSAL, key]);
        project.fails_saying(&[REFUSAL, key]);
    }
    with(quads, "").export();
    with("generateStrips:b=yes; iOS{ generateStrips:b=yes; }", "").export();
}

#[test]
fn a_dyn_model_ignores_what_only_a_rend_inst_has() {
    let settings = format!("{ONE_LOD} transition_lod{{}} plod{{}} voxel_impostor{{}}");
    let project = Project::new("dynModel", &settings, scene("plain", "", [triangle("face")]));
    assert_eq!(project.with_class("PC{ generateStrips:b=yes; }").export().ranges(), [50.0]);
}
