//! Where vertex layouts come from: a compiled dump, or a description.

use super::reader::floats;
use super::{ONE_LOD, Project};

/// A dump of a dozen small shaders that were written for these tests.
const DUMP: &[u8] = include_bytes!("../../data/small.shdump.bin");
const EXPORT_DUMP: &str = "shaders/game.exp.ps50.shdump.bin";
const HASHED_FROM: usize = 64;

fn with_dump(shader: &str, script: &str, dump: &[u8]) -> Project {
    Project::prop(ONE_LOD, shader, script).with_file(EXPORT_DUMP, dump)
}

/// The test dump with its body unpacked, changed by `edit`, and with the checksum made right again.
fn edited_dump(edit: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let start = 68 + super::reader::word(DUMP, 68);
    let mut body = zstd::decode_all(&DUMP[start..][..super::reader::word(DUMP, 72)]).unwrap();
    edit(&mut body);
    let mut dump = [&DUMP[..start], &body].concat();
    dump[64..68].fill(0);
    dump[72..76].copy_from_slice(&(body.len() as u32).to_le_bytes());
    let hash = blake3::hash(&dump[HASHED_FROM..]);
    dump[12..44].copy_from_slice(hash.as_bytes());
    dump
}

#[test]
fn a_dump_gives_variants_stages_and_defaults() {
    let layout = |shader, script| {
        let model = with_dump(shader, script, DUMP).export();
        (model.parts()[0].stage, model.parts()[0].corners[0].len())
    };
    assert_eq!(layout("rendinst_varied", "sway=0.2"), (0, 20));
    assert_eq!(layout("rendinst_varied", "sway=0.25\natest=1"), (1, 24));
    assert_eq!(layout("rendinst_decal", "").0, 3);

    let model = with_dump("rendinst_glass", "glass_color=0,0,0,0", &edited_dump(|_| {})).export();
    let values: Vec<[f32; 4]> = model.parts()[0].material.values.iter().map(|value| floats(value, 0)).collect();
    assert_eq!(values, [[0.75, 0.0, 0.0, 0.0], [1.0; 4], [0.0, 0.0, 0.0, 1.0]]);
}

#[test]
fn a_dump_that_appears_replaces_the_description() {
    let project = Project::prop(ONE_LOD, "rendinst_plain", "");
    project.fails_saying(&["there is no shader"]);
    assert_eq!(project.with_file("shaders/game.ps40.shdump.bin", DUMP).export().parts().len(), 1);
    with_dump("rendinst_plain", "", DUMP)
        .with_file("shaders/game.PC.exp.ps50.shdump.bin", "other")
        .fails_saying(&["game.PC.exp.ps50.shdump.bin"]);
}

#[test]
fn without_shaders_the_error_says_how_to_supply_them() {
    let project = Project::prop(ONE_LOD, "plain", "");
    std::fs::remove_file(project.scratch.path("shaders/game.shaders.blk")).unwrap();
    project.fails_saying(&["shaders/game.exp.psNN.shdump.bin", "shaders/game.shaders.blk", "shaders:t="]);
}

#[test]
fn a_dump_that_is_damaged_or_of_another_version_is_refused() {
    let fails = |dump: &[u8], reason| with_dump("rendinst_plain", "", dump).fails_saying(&[EXPORT_DUMP, reason]);
    fails(&DUMP[..30], "cut short");
    fails(&DUMP[..DUMP.len() - 1], "checksum");
    fails(&[b"VSPSdump12.0", &DUMP[12..]].concat(), "version is 12.0");
    fails(&edited_dump(|body| body[204] ^= 1), "layout");
    fails(&edited_dump(|body| body[144..148].fill(0xFF)), "cut short");
}

#[test]
fn a_vertex_must_fit_the_stride() {
    let channels: Vec<String> = (0..16).map(|index| format!("float4 tc[{index}] = pos")).collect();
    let channels: Vec<&str> = channels.iter().map(String::as_str).collect();
    Project::prop(ONE_LOD, "custom", "").with_channels(&channels).fails_saying(&["`custom`", "256 bytes"]);
    Project::prop(ONE_LOD, "custom", "").with_channels(&[]).fails_saying(&["`custom`", "0 bytes"]);
}

#[test]
fn a_mistake_in_a_description_is_located() {
    for (line, reason) in [
        ("variant{ channel:t=\"float5 pos = pos\"; }", "unknown type `float5`"),
        ("variant{ channel:t=\"float3 pos\"; }", "cannot read the channel"),
        ("variant{ stage:t=glass; }", "unknown stage `glass`"),
        ("variant{ when{ var:t=two_sided; from:i=1; } }", "unknown key `from:i`"),
        ("variant{ when{ var:t=gloss; } }", "tests `gloss`"),
        ("var{ name:t=gloss; }", "exactly one of"),
        ("texture{ slot:i=16; }", "0 to 15"),
    ] {
        Project::prop(ONE_LOD, "plain", "")
            .with_file("shaders/game.shaders.blk", format!("shader{{ name:t=plain\n{line}\n}}"))
            .fails_saying(&["game.shaders.blk:2", reason]);
    }
}
