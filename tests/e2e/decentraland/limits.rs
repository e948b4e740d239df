use serde_json::{Value, json};

use super::{composite, message};
use crate::fixture::{Run, Scratch};

fn refusal(scratch: &Scratch, text: String) -> Run {
    scratch.write("0.composite", text).fails(&["scene", "compile", "0.composite", "-o", "out.crdt"])
}

fn custom(schema: Value, data: Value) -> String {
    json!({"components": [{"name": "a::B", "jsonSchema": schema, "data": data}]}).to_string()
}

fn array_of(item: Value) -> Value {
    json!({"serializationType": "array", "items": item})
}

#[test]
fn deep_schemas_and_values_out_of_nothing_are_refused() {
    let (scratch, empty) = (Scratch::new(), json!({"serializationType": "map"}));
    let deep = (0..32).fold(empty.clone(), |inner, _| array_of(inner));
    refusal(&scratch, custom(deep, json!({}))).says(&["limit of 32"]);
    refusal(&scratch, custom(array_of(empty.clone()), json!({"512": {"binary": "/////w=="}})))
        .says(&["more values than the limit"]);
    let wide: Value = (0..1024).map(|key| (format!("k{key}"), empty.clone())).collect();
    let entities = (0..2000).map(|id| (id.to_string(), json!({"json": {}}))).collect();
    refusal(&scratch, custom(json!({"serializationType": "map", "properties": wide}), entities))
        .says(&["more values than the limit"]);
}

#[test]
fn deep_and_multiplying_instances_are_refused() {
    for (files, hosts, expected) in
        [(34, 512..513, "limit of 32"), (8, 512..522, "entity numbers"), (8, 0..10, "more instances")]
    {
        let scratch = Scratch::new();
        let level = |next: u32| {
            let hosts = Vec::from_iter(hosts.clone().map(|id| (id, json!({"src": format!("{next}.composite")}))));
            composite(&[("composite::root", &hosts)])
        };
        for number in 1..files {
            scratch.write(&format!("{number}.composite"), level(number + 1));
        }
        refusal(&scratch, level(1)).says(&[expected]);
    }
}

#[test]
fn no_length_in_a_crdt_file_is_believed() {
    let patched = |offset: usize, number: u32| {
        let mut bytes = message(1, &[512, 5000, 0], Some(b"data"));
        bytes[offset..][..4].copy_from_slice(&number.to_le_bytes());
        bytes
    };
    for (bytes, expected) in [
        (patched(0, u32::MAX), "cut short"),
        (patched(0, 0), "its length is only 0"),
        (patched(4, 5), "between players"),
        (patched(4, 9), "its type is 9"),
        (patched(20, u32::MAX), "cut short"),
        (patched(20, 3), "its content takes 27"),
    ] {
        Scratch::new().write("a.crdt", bytes).fails(&["scene", "dump", "a.crdt"]).says(&["a.crdt", expected]);
    }
}
