//! `explain --state`.

use serde_json::{Value, json};

use super::{core_mod, put};
use crate::fixture::Scratch;

/// One key of each condition.
fn explained(scratch: &Scratch, flags: &str, key: &str) -> Value {
    let arguments: Vec<_> =
        ["explain", "core:doors/n.json", "--json"].into_iter().chain(flags.split_whitespace()).collect();
    let conditions = scratch.ok(&arguments).json()[0]["assets"][0]["selection"]["conditions"].take();
    conditions.as_array().unwrap().iter().map(|condition| condition[key].clone()).collect()
}

#[test]
fn states_decide_which_conditions_hold() {
    let scratch = core_mod();
    let conditions = ["meta == 3", "facing == facing:north", "facing == south", "facing:north"];
    put(&scratch, "nodestate/doors/n", conditions.iter().map(|text| (*text, json!({"model": "stone"}))).collect());
    let holding = |flags| explained(&scratch, flags, "holds");
    assert_eq!(holding(""), json!([false, true, true, false]));
    assert_eq!(holding("--state meta=3 --state facing=south"), json!([true, false, true, false]));
    assert_eq!(holding("--state facing=up"), json!([false, false, false, false]));
    assert_eq!(holding("--state facing=1 --values facing=south,north"), json!([false, true, false, true]));
    let shown = ["\n  with facing = 1 (north is 0, south is 1)", "100.0%  core:stone.json"];
    scratch.ok(&["explain", "assets/core/nodestate/doors/n.json", "--state", "facing=south"]).says(&shown);
    scratch.fails(&["explain", "core:stone.png", "--state", "meta=1"]).says(&["only to a LuaVox nodestate"]);
    scratch.run(&["explain", "core:doors/n.json", "--state", "meta=256"]).expect_code(2);
}

#[test]
fn weights_and_the_place_pick_a_variant() {
    let scratch = core_mod();
    let weighted =
        |weights: &[f64]| weights.iter().map(|weight| json!({"model": "stone", "weight": weight})).collect::<Value>();
    let nodestate = json!({
        "meta < 9": weighted(&[1.0, -5.0, 3.0]),
        "meta == 1": weighted(&[1.0]),
        "meta == 2": weighted(&[1.0; 100]),
        "meta > 1 & meta < 9": weighted(&[0.0, 0.0]),
    });
    put(&scratch, "nodestate/doors/n", nodestate);
    let chances = explained(&scratch, "", "chances");
    assert_eq!([&chances[0], &chances[3]], [&json!([0.25, 0.0, 0.75]), &json!([1.0, 0.0])]);
    // The first two rolls are 6851 and 8244 of 10,000.
    assert_eq!(explained(&scratch, "--state meta=2 --node-id 5 --position 1,2,3", "picked"), json!([2, null, 82, 0]));
    scratch.ok(&["explain", "core:doors/n"]).says(&["draws nothing where meta is 9-255"]);
}
