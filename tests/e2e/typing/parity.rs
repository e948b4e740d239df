//! `check` finds all that `export` would, and both say it alike, with or without the cache.

use proptest::prelude::*;
use proptest::sample::Index;
use regex::Regex;
use serde_json::Value;

use super::{assert_refused, diagnostics, places, starter, texture_with};
use crate::fixture::{Scratch, picture, rule, seeded};

#[test]
fn check_fails_where_export_stops_at_once() {
    let unconverted = Scratch::project(&rule("png", "tex", ""));
    assert_refused(unconverted.write("assets/a.png", picture(1)), "bad-setting assets/.folder.blk:4", "convert:b=yes");
    let uneven = texture_with("fmt:t=DXT1; pow2:t=none");
    uneven.write("assets/wall.png", crate::fixture::png(6, 6, |_, _| [0; 4]));
    assert_refused(&uneven, "bad-setting assets/.folder.blk:5", "resize the image");
    let shaderless = starter();
    shaderless.remove("shaders/game.shaders.blk");
    assert_refused(&shaderless, "missing-shader assets/sample/well.lod00.dag", "shaders");
}

#[test]
fn a_cached_warning_has_its_id_and_the_place_that_it_has_today() {
    let scratch = texture_with("fmt:t=BC4");
    let fresh = diagnostics(&scratch, "export");
    assert_eq!(places(&fresh), ["doubtful-setting assets/.folder.blk:5"]);
    assert_eq!(diagnostics(&scratch, "export"), fresh);
    assert_eq!(diagnostics(&scratch, "check"), fresh);

    scratch.write("assets/.folder.blk", format!("// A comment\n{}", scratch.text("assets/.folder.blk")));
    let run = scratch.rename("assets/wall.png", "assets/moved/gate.png").ok(&["export", "--json"]);
    assert_eq!(run.with_status("cached"), ["gate"]);
    assert_eq!(places(run.json()["diagnostics"].as_array().unwrap()), ["doubtful-setting assets/.folder.blk:6"]);
}

/// Changes one parameter of a BLK file, or one string or number of a JSON file.
fn with_one_slip(text: &str, place: Index, way: Index) -> String {
    let values = Regex::new(r#"[\w"]+:\w+=("[^"\n]*"|[^;}\n]*);?|": ("[^"\n]*"|[0-9.]+)"#).unwrap();
    let found: Vec<_> = values.captures_iter(text).collect();
    if found.is_empty() {
        return text.to_owned();
    }
    let found = place.get(&found);
    let (whole, value) = (found.get(0).unwrap(), found.get(1).or(found.get(2)).unwrap());
    let slips = match value.as_str() {
        "yes" | "true" => vec!["no".to_owned()],
        "no" | "false" => vec!["yes".to_owned()],
        number if number.parse::<f32>().is_ok() => ["-1", "0", "3", "99999"].map(String::from).into(),
        other => vec![other.replacen(char::is_alphabetic, "q", 1), other.to_uppercase(), "\"\"".to_owned()],
    };
    match slips.get(way.index(slips.len() + 1)) {
        Some(slip) => [&text[..value.start()], slip, &text[value.end()..]].concat(),
        None => [&text[..whole.start()], &text[whole.end()..]].concat(),
    }
}

fn errors(scratch: &Scratch, command: &str) -> Vec<[Value; 4]> {
    let errors = diagnostics(scratch, command).into_iter().filter(|found| found["severity"] == "error");
    errors.map(|found| ["rule", "file", "line", "help"].map(|key| found[key].clone())).collect()
}

fn hold_parity(sound: &Scratch, cases: u32) {
    let sources: Vec<String> = sound.files("").into_keys().collect();
    let settings: Vec<&String> =
        sources.iter().filter(|name| [".blk", ".json", ".composite"].iter().any(|end| name.ends_with(end))).collect();
    // With the cache filled, each case builds only what it changes.
    sound.ok(&["export"]);
    let failures = std::cell::Cell::new(0);
    proptest!(seeded(cases), |(renames in prop::bool::weighted(0.25), file: Index, place: Index, way: Index)| {
        let scratch = sound.copy();
        if renames {
            let name = file.get(&sources);
            let dot = name.rfind('.').unwrap_or(name.len());
            scratch.rename(name, &format!("{}x{}", &name[..dot], &name[dot..]));
        } else {
            let name = file.get(&settings);
            scratch.write(name, with_one_slip(&scratch.text(name), place, way));
        }
        let checked = errors(&scratch, "check");
        let exported = errors(&scratch, "export");
        failures.set(failures.get() + usize::from(!exported.is_empty()));
        for error in &exported {
            prop_assert!(checked.contains(error), "export has {error:?}, and check has {checked:?}");
            prop_assert_ne!(&error[0], "other");
        }
    });
    assert!(failures.get() >= cases as usize / 8, "only {} slips failed an export", failures.get());
}

#[test]
fn check_fails_whenever_export_does_for_every_class() {
    hold_parity(&Scratch::frozen("classes"), 64);
}

#[test]
fn check_fails_whenever_export_does_in_a_mod() {
    hold_parity(&Scratch::example("luavox"), 24);
}

#[test]
fn check_fails_whenever_export_does_in_a_scene() {
    hold_parity(&Scratch::example("decentraland"), 24);
}
