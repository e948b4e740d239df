use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{composite, data, dump, message};
use crate::fixture::{Run, Scratch, seeded};

fn compile(scratch: &Scratch, name: &str, content: impl AsRef<[u8]>) -> Run {
    scratch.write(name, content).run(&["scene", "compile", name, "-o", "out.crdt"])
}

/// The data of each put, by entity and component.
fn puts(mut file: &[u8]) -> BTreeMap<(u32, u32), Vec<u8>> {
    let mut found = BTreeMap::new();
    while !file.is_empty() {
        let number = |index: usize| u32::from_le_bytes(file[4 * index..][..4].try_into().unwrap());
        found.insert((number(2), number(3)), file[24..number(0) as usize].to_vec());
        file = &file[number(0) as usize..];
    }
    found
}

#[test]
fn core_components_have_the_bytes_of_the_sdk_and_survive_a_dump() {
    let mut vectors: Vec<Value> = serde_json::from_slice(&fs::read(data("vectors.json")).unwrap()).unwrap();
    let appended = [
        "PointerEventsResult",
        "TriggerAreaResult",
        "Event",
        "EmoteCommand",
        "AssetLoadLoadingState",
        "UiEventsResult",
    ];
    vectors.retain(|vector| !appended.iter().any(|end| vector["component"].as_str().unwrap().ends_with(end)));
    let entry = |(vector, id): (&Value, u32)| json!({"name": vector["component"], "data": {id.to_string(): {"json": vector["json"]}}});
    let (scratch, components): (_, Value) = (Scratch::new(), vectors.iter().zip(512..).map(entry).collect());
    assert_eq!(
        compile(&scratch, "a.composite", json!({"components": components}).to_string()).expect_code(0).stderr,
        ""
    );
    let compiled = puts(&scratch.read("out.crdt"));
    let hex = |bytes: &Vec<u8>| Value::from(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    assert_eq!(
        Vec::from_iter(compiled.values().map(hex)),
        Vec::from_iter(vectors.iter().map(|vector| vector["hex"].clone()))
    );
    compile(&scratch, "b.composite", scratch.ok(&["scene", "dump", "out.crdt"]).stdout).expect_code(0);
    assert_eq!(puts(&scratch.read("out.crdt")), compiled);
}

#[test]
fn custom_components_have_the_bytes_of_the_sdk_and_survive_a_dump() {
    let (scratch, expected) = (Scratch::new(), puts(&fs::read(data("custom.crdt")).unwrap()));
    compile(&scratch, "a.composite", fs::read(data("custom.composite")).unwrap()).expect_code(0);
    assert_eq!(puts(&scratch.read("out.crdt")), expected);
    compile(&scratch, "b.composite", scratch.ok(&["scene", "dump", "out.crdt"]).stdout).expect_code(0);
    assert_eq!(puts(&scratch.read("out.crdt")), expected);
}

#[test]
fn keys_that_are_numbers_come_first_in_a_map() {
    let (scratch, byte) = (Scratch::new(), json!({"serializationType": "int8"}));
    let schema = json!({"serializationType": "map", "properties": {"b": byte, "10": byte, "02": byte, "9": byte}});
    let values = json!({"512": {"json": {"b": 3, "10": 2, "02": -4, "9": 1}}});
    let text = json!({"components": [{"name": "core-schema::Name", "jsonSchema": schema, "data": values}]});
    compile(&scratch, "a.composite", text.to_string()).expect_code(0);
    assert_eq!(puts(&scratch.read("out.crdt")), [((512, 3_864_921_337), vec![1, 2, 3, 252])].into());
}

#[test]
fn a_blk_scene_gives_the_bytes_of_its_composite() {
    let scratch = Scratch::new();
    let colour = json!({"r": 1, "g": 0, "b": 0.2, "a": 1});
    let states = json!({"states": [{"clip": "a"}, {"clip": "b", "loop": false}]});
    let text = composite(&[
        ("core::Transform", &[(513, json!({"position": {"x": 1, "y": 2, "z": 0.1}, "parent": 512}))]),
        (
            "core::Material",
            &[(513, json!({"material": {"$case": "pbr", "pbr": {"albedoColor": colour, "transparencyMode": 2}}}))],
        ),
        ("core::MeshRenderer", &[(513, json!({"mesh": {"$case": "box", "box": {"uvs": [0.5]}}}))]),
        ("core::Animator", &[(513, states)]),
    ]);
    compile(&scratch, "a.composite", text).expect_code(0);
    let mut expected = puts(&scratch.read("out.crdt"));
    expected.insert((512, 3_864_921_337), b"\x03\0\0\0Top".to_vec());
    scratch.write("box.blk", "MeshRenderer{ box{ uvs:r=0.5; } }");
    let blk = r#"entity{ id:i=513
          Transform{ position:p3=1,2,0.1; parent:t="Top"; }
          Material{ pbr{ albedoColor:c=255,0,51; transparencyMode:t="alpha_blend"; } }
          Animator{ states{ clip:t=a; } states{ clip:t=b; loop:b=no; } }
          include "box.blk"
        }
        entity{ id:i=512; name:t="Top"; }"#;
    assert_eq!(compile(&scratch, "a.scene.blk", blk).expect_code(0).stderr, "");
    assert_eq!(puts(&scratch.read("out.crdt")), expected);
    scratch.write("box.blk", "\nMeshRenderer{ box{} sphere{} }\nBillboard{ bilboardMode:i=2; }\nVisibility{}");
    compile(&scratch, "a.scene.blk", blk).expect_code(1).says(&[
        "box.blk:2",
        "only one of",
        "`billboardMode`?",
        "`VisibilityComponent`?",
    ]);
}

#[test]
fn instances_get_fresh_entities_beneath_their_host() {
    let scratch = Scratch::new();
    let lamp = composite(&[
        ("core::Transform", &[(512, json!({})), (513, json!({"parent": 512}))]),
        ("core::Billboard", &[(513, json!({"targetEntity": 512})), (512, json!({"targetEntity": 2}))]),
        ("core-schema::Network-Parent", &[(513, json!({"entityId": 512}))]),
    ]);
    scratch.write("parts/lamp.composite", lamp);
    let hosts = [
        (512, json!({"src": "parts\\lamp.composite"})),
        (514, json!({"src": "parts/lamp.composite"})),
        (9000, json!({"src": "gone.composite"})),
    ];
    compile(&scratch, "a.composite", composite(&[("composite::root", &hosts)]))
        .expect_code(0)
        .says(&["no file `gone.composite`"]);
    let state = dump(&scratch, "out.crdt");
    let of = |component: &str, id: u32, key: &str| state[component][id.to_string()]["json"][key].as_u64().unwrap();
    assert_eq!([513, 515, 516, 517].map(|id| of("core::Transform", id, "parent")), [512, 513, 514, 516]);
    assert_eq!([513, 515, 517].map(|id| of("core::Billboard", id, "targetEntity")), [2, 513, 516]);
    let custom = puts(&scratch.read("out.crdt")).into_iter().filter(|((_, component), _)| *component > 2048);
    assert_eq!(Vec::from_iter(custom.map(|(_, bytes)| bytes[8..].to_vec())), [513u32, 516].map(u32::to_le_bytes));
    scratch
        .write("parts/lamp.composite", composite(&[("composite::root", &[(512, json!({"src": "../a.composite"}))])]));
    scratch
        .fails(&["scene", "compile", "a.composite", "-o", "out.crdt"])
        .says(&["a.composite -> parts/lamp.composite -> a.composite"]);
}

#[test]
fn what_the_official_build_lets_through_is_a_warning() {
    let scratch = Scratch::new();
    let text = composite(&[
        ("core::MeshRenderer", &[(512, json!({"box": {}})), (513, json!({"mesh": {"$case": "box", "box": {}}}))]),
        (
            "core::TextShape",
            &[(
                512,
                json!({"text": "", "font_size": 2, "font": "F_SERIF", "width": null, "textColor": {"r": 1, "g": 1, "b": 1}}),
            )],
        ),
    ]);
    let run = compile(&scratch, "a.composite", text).expect_code(0);
    run.says(&[r#""$case": "box""#, "lacks `uvs`", "`fontSize`?", "`F_SERIF` is 1", "null stands", "lacks `a`"]);
}

#[test]
fn errors_have_their_places_and_leave_the_old_output() {
    let scratch = Scratch::new();
    scratch.write("out.crdt", "old");
    let one =
        |name: &str, entry: &str| format!("{{\"components\": [{{\"name\": \"{name}\", \"data\": {{\n{entry}}}}}]}}");
    for (text, expected) in [
        ("\u{FEFF}{\r\n  \"components\": [,]}".to_owned(), ["a.composite:2:18", "error"]),
        (
            one("core::Transform", r#""512": {"json": {"parent": "x"}}"#),
            ["a.composite:2:28", "expected a whole number"],
        ),
        (one("core::Transform", r#""512": {"binary": "AAAA"}"#), ["a.composite:2:19", "44 bytes"]),
        (one("core::Transform", r#""-1": {"json": {}}"#), ["a.composite:2:1", "no entity id"]),
        (one("core::Transform", r#""1": {"json": {}}, "01": {"json": {}}"#), ["a.composite:2:35", "twice"]),
        (one("core::AudioEvent", r#""1": {"json": {}}"#), ["a.composite:2:15", "only the client"]),
        (one("core::Transfrom", ""), ["a.composite:1:26", "`Transform`?"]),
        (one("demo::Door", ""), ["a.composite:1:26", "no schema"]),
    ] {
        compile(&scratch, "a.composite", text).expect_code(1).says(&expected);
        assert_eq!(scratch.read("out.crdt"), b"old");
    }
    scratch.fails(&["scene", "compile", "a.composite", "-o", "./a.composite"]).says(&["also an input"]);
}

#[test]
fn a_dump_shows_what_wins() {
    let put = |entity, time, data: &[u8]| message(1, &[entity, 5000, time], Some(data));
    let delete = |entity, time| message(2, &[entity, 5000, time], None);
    let append = |data: &[u8]| message(4, &[0, 6000, 0], Some(data));
    let log = [
        [put(1, 2, b"new"), put(1, 1, b"older")],
        [put(2, 1, b""), delete(2, 1)],
        [put(3, 1, b"aaa"), put(3, 1, b"z")],
        [put(4, 1, b"bbb"), put(4, 1, b"aaa")],
        [delete(5, 2), put(5, 1, b"x")],
        [message(3, &[6], None), put(6, 9, b"x")],
        [append(b"bbb"), append(b"aaa")],
    ];
    let (scratch, binary) = (Scratch::new(), |text: &str| json!({"binary": text}));
    scratch.write("log.crdt", log.concat().concat());
    let values = json!({"1": binary("bmV3"), "2": binary(""), "3": binary("YWFh"), "4": binary("YmJi")});
    assert_eq!(dump(&scratch, "log.crdt"), json!({"#5000": values, "#6000": {"0": [binary("YmJi"), binary("YWFh")]}}));
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_damaged_file_is_dumped_or_refused(changes in prop::collection::vec((0..851usize, any::<u8>()), 1..4)) {
        let mut bytes = fs::read(data("gallery/main.crdt")).unwrap();
        changes.into_iter().for_each(|(position, byte)| bytes[position] = byte);
        let run = Scratch::new().write("a.crdt", bytes).run(&["scene", "dump", "a.crdt"]);
        prop_assert!((run.code == 0 && run.json()["version"] == 1) || (run.code == 1 && run.stderr.contains("the message at byte")));
    }
}
