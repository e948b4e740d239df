//! `validateLODs{}` and `warnTwoSided{}`.

use super::{Project, scene, triangle};
use crate::dag_writer::node;

/// LOD 0 is a cube of 2 m and 12 triangles, and LOD 1 one triangle.
fn project(class: &'static str, settings: &str, lints: &str) -> Project {
    Project::new(class, settings, scene("plain", "", [node("cube").materials(&[0]).cuboid([0.0; 3], [2.0; 3])]))
        .with_file("assets/thing.lod01.dag", scene("plain", "", [triangle("face")]))
        .with_class(lints)
}

#[test]
fn lods_must_be_sparse_enough_and_shrink() {
    for class in ["rendInst", "dynModel"] {
        let checked =
            |settings, more: &str| project(class, settings, &format!("validateLODs{{ validate:b=yes; {more} }}"));
        checked("lod{ range:r=1800; } lod{ range:r=4000; }", "checkLodsGoLesser:b=yes").export();
        let dense = "lod{ range:r=1900; } lod{ range:r=4000; }";
        checked(dense, "").fails_saying(&["thing.lod00.dag", "LOD 0 has 12 triangles", "1806 or less"]);
        checked(dense, "warnOnly:b=yes").export_saying(&["warning", "LOD 0 has 12"]);
        checked(dense, "faceDensPerSqPixThres:r=12").export();
        let twice = "lod{ range:r=10; } lod{ range:r=20; fname:t=\"thing.lod00.dag\"; }";
        checked(twice, "").export();
        checked(twice, "checkLodsGoLesser:b=yes").fails_saying(&["LOD 1 has 12 triangles, and the one before has 12"]);
    }
}

#[test]
fn a_two_sided_material_is_warned_of_unless_its_shader_is_listed() {
    let settings = "lod{} lod{ materialOverrides{ m{ name:t=skin; class:t=plain; twosided:b=yes; } } }";
    for class in ["rendInst", "dynModel"] {
        let warning = project(class, settings, "warnTwoSided{ enabled:b=yes; allowForShaders:t=glass; }");
        warning.scratch.ok(&["check"]).says(&["LOD 1 has a two-sided material"]);
        warning.export_saying(&["LOD 1 has a two-sided material"]);
        let allowing = project(class, settings, "warnTwoSided{ enabled:b=yes; allowForShaders:t=plain; }");
        allowing.scratch.ok(&["check", "--deny-warnings"]);
    }
}
