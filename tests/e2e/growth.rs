//! The results in projects with very many of something. `tools/bench_growth.py` times such projects.

use serde_json::{Value, json};

use crate::fixture::{Scratch, application, rule};

fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn listed(scratch: &Scratch) -> Vec<Value> {
    scratch.ok(&["list", "--json"]).json().as_array().unwrap().clone()
}

fn names(scratch: &Scratch) -> Vec<String> {
    listed(scratch).iter().map(|asset| asset["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn among_many_rules_the_first_that_matches_counts() {
    let own = |number| {
        format!(
            r#"virtual_res_blk{{ find:t="^(m{number})\.txt$"; exclude:t="7"; name:t="own{number}"; className:t=mat; }}"#
        ) + "\n"
    };
    let by_path = r#"virtual_res_blk{ find:t="^sub/(.*)"; findInPath:b=yes; name:t="by_path"; className:t=mat; }"#;
    let rules = [repeated(600, own), own(0), by_path.to_owned() + "\n", rule("txt", "mat", "")].concat();
    let scratch = Scratch::project(&rules);
    for name in ["m0.txt", "M300.TXT", "m597.txt", "m599.txt", "sub/x"] {
        scratch.write(&format!("assets/{name}"), "");
    }
    assert_eq!(names(&scratch), ["own0", "own300", "m597", "own599", "by_path"]);
    scratch.ok(&["check"]).says(&["597 unused-rule", "1 shadowed-rule"]);
}

#[test]
fn among_many_tags_each_folder_gets_its_own_in_the_order_written() {
    let tags = repeated(500, |number| format!("\"tag:G{number}\"{{ n:i={number}; }}\n")) + "\"tag:g1/g2\"{ n:i=-1; }";
    let scratch = Scratch::project(&rule("txt", "mat", &tags));
    for name in ["g1/g2/a", "g2/g1/b", "g499/g7/c"] {
        scratch.write(&format!("assets/{name}.txt"), "");
    }
    let values: Vec<_> = listed(&scratch).iter().map(|asset| asset["props"]["params"][0][2].clone()).collect();
    assert_eq!(values, [-1, 2, 499]);
    scratch.ok(&["check"]).says(&["496 unused-tag"]);
}

#[test]
fn among_many_bases_a_later_one_splits_what_the_earlier_left_whole() {
    const COUNT: usize = 100;
    let scratch = Scratch::new();
    let bases = repeated(COUNT, |number| format!("base:t=b{number}\n"));
    scratch.write("application.blk", application("", "").replace("base:t=\"assets\"", &bases));
    for number in 0..COUNT {
        scratch.write(&format!("b{number}/t{number}.tex.blk"), "");
        if number % 2 == 1 {
            let settings = "splitAtSize:i=64; excludeSplit{ tex:t=t0; tex:t=t1; }";
            scratch.write(&format!("b{number}/.tex-hq-split.blk"), settings);
        }
    }
    let twins = || names(&scratch).split_off(COUNT);
    assert_eq!(twins(), Vec::from_iter((2..COUNT).map(|number| format!("t{number}$hq"))));
    scratch.write("b98/.tex-hq-split.blk", "splitAtSize:i=64; excludeSplit{ tex:t=t1; }");
    assert_eq!(twins()[COUNT - 4..], ["t0$hq", "t98$hq", "t99$hq"]);
}

#[test]
fn a_long_chain_of_mods_loads_in_order() {
    const COUNT: usize = 300;
    let scratch = Scratch::new();
    for number in 0..COUNT {
        let depends = Vec::from_iter((number + 1 < COUNT).then(|| format!("m{}", number + 1)));
        let manifest = json!({"id": format!("m{number}"), "version": [1, 0, 0, 0], "depends": depends});
        scratch.write(&format!("mods/m{number}/mod.json"), manifest.to_string());
        scratch.write(&format!("mods/m{number}/assets/core/sound/step.ogg"), "");
    }
    let explained = scratch.ok(&["explain", "--json", "core:step.ogg"]).json();
    let hidden = explained[0]["assets"][0]["hides"].as_array().unwrap().iter().map(|hidden| hidden["source"].clone());
    let expected = (1..COUNT).map(|number| format!("mods/m{number}/assets/core/sound/step.ogg"));
    assert_eq!(Vec::from_iter(hidden), Vec::from_iter(expected));
}

#[test]
fn many_files_are_explained_at_once() {
    let scratch = Scratch::project(&(rule("txt", "mat", "") + "export{ gameResPack:t=\"*name_src\"; }"));
    let path = |number: usize| format!("assets/d{}/m{number}.txt", number % 30);
    for number in (0..600).filter(|number| number % 3 != 2) {
        scratch.write(&path(number), "");
    }
    // By name, by path, and yet to be made.
    let subjects: Vec<_> =
        (0..600).map(|number| if number % 3 == 0 { format!("M{number}:mat") } else { path(number) }).collect();
    let arguments: Vec<_> = ["explain", "--json"].into_iter().chain(subjects.iter().map(String::as_str)).collect();
    let explained = scratch.ok(&arguments).json();
    for number in 0..600 {
        assert_eq!(explained[number]["file"], path(number));
        assert_eq!(explained[number]["assets"][0]["output"], format!("game/res/d{}.grp", number % 30));
    }
}

#[test]
fn a_deep_tree_is_checked() {
    let scratch = Scratch::project(&rule("txt", "mat", ""));
    for depth in 1..=100 {
        let folder = format!("assets/{}", "d/".repeat(depth));
        scratch
            .write(&format!("{folder}.folder.blk"), rule("txt", "mat", ""))
            .write(&format!("{folder}m{depth}.txt"), "");
    }
    scratch.ok(&["check"]).says(&["(1 shadowed-rule)", "assets/d/m1.txt is taken by"]);
}

#[test]
fn a_rule_that_fills_in_too_much_is_refused() {
    let name_rule = |name: &str| format!("virtual_res_blk{{ find:t=\"^(.*)$\"; name:t=\"{name}\"; className:t=mat; }}");
    let in_one = rule("txt", "mat", &format!("script:t=\"{}\"", "$1".repeat(1000)));
    let in_many = rule("txt", "mat", &"script:t=\"$&\"\n".repeat(1000));
    for rules in [in_one, in_many, name_rule(&"$1".repeat(1000))] {
        let scratch = Scratch::project(&rules);
        scratch.write("assets/short.txt", "").ok(&["list"]);
        scratch.write(&format!("assets/{}.txt", "a".repeat(100)), "");
        scratch.fails(&["list"]).says(&["longer than the limit of 64.0 KiB", "assets/.folder.blk:"]);
    }
}
