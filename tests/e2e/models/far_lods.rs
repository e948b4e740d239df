//! What later LODs lose: tessellation, and lines of their scripts.

use super::reader::Model;
use super::{Project, assert_near};

const MODE: &str = "var{ name:t=material_pn_triangulation; default:i=0; }";
const DISTANCES: &str = "var{ name:t=max_tessellation_distance; default:r=20; } \
    var{ name:t=max_dispacement_distance; default:r=30; } var{ name:t=tessellation_transition_distance; default:r=5; }";

/// All from one file, with ranges that are multiples of `step`.
fn lods(count: usize, step: usize) -> String {
    (1..=count).map(|lod| format!("lod{{ range:r={}; fname:t=\"thing.lod00.dag\"; }}\n", lod * step)).collect()
}

fn tessellated(settings: &str, shader: &str, distances: &str) -> Project {
    let variables = format!("{MODE} {distances}");
    Project::prop(settings, shader, "material_pn_triangulation=2").with_shader(
        shader,
        &variables,
        &["float3 pos = pos"],
    )
}

fn modes(model: &Model) -> Vec<u8> {
    model.lods.iter().map(|lod| lod.meshes[0].parts[0].material.values[0][0]).collect()
}

#[test]
fn lod_0_ends_with_its_tessellation() {
    let radius = 2_f32.sqrt();
    let split = tessellated(&lods(2, 100), "bumpy", DISTANCES).export();
    assert_near(&split.ranges(), &[25.0 + radius, 100.0, 200.0], 1e-3);
    assert_eq!(modes(&split), [2, 0, 0]);
    let ground = tessellated(&lods(1, 100), "rendinst_landclass", DISTANCES).export();
    assert_near(&ground.ranges(), &[35.0 + radius, 100.0], 1e-3);
    assert_eq!(modes(&tessellated(&lods(2, 10), "bumpy", DISTANCES).export()), [2, 0]);
    assert_eq!(tessellated(&lods(1, 100), "bumpy", DISTANCES).export_stripped().ranges(), [100.0]);
}

#[test]
fn tessellation_needs_a_distance_and_room_for_a_lod() {
    tessellated(&lods(1, 100), "bumpy", "").is_refused(&["thing.lod00.dag", "max_tessellation_distance"]);
    tessellated(&lods(8, 100), "bumpy", DISTANCES).is_refused(&["without tessellation", "8 LODs"]);
}

#[test]
fn a_line_goes_from_the_script_of_one_lod() {
    let gloss = |script: &str, rule: &str| -> Vec<f32> {
        let settings = format!("shadersOptimizations{{ deleteParametersFromLod{{ {rule} }} }}");
        let model = Project::prop(&lods(4, 10), "plain", script).with_class(&settings).export();
        model.lods.iter().map(|lod| lod.meshes[0].parts[0].material.real(1)).collect()
    };
    assert_eq!(gloss("gloss=3", "parameters:t=other; parameters:t=gloss"), [3.0, 3.0, 0.5, 3.0]);
    assert_eq!(gloss("gloss=3", "lod:i=1; shader:t=plain; parameters:t=glo"), [3.0, 0.5, 3.0, 3.0]);
    assert_eq!(gloss("gloss=3", "shader:t=glass; parameters:t=gloss"), [3.0; 4]);
    assert_eq!(gloss("gloss=3\r\nautoLodOptimization=no", "parameters:t=gloss"), [3.0; 4]);
    assert_eq!(gloss("gloss_map=1\r\ngloss=3", "parameters:t=gloss"), [3.0; 4]);
}
