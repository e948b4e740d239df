//! Snapshots of every `--help` and `--json`, which scripts rely on.

use crate::fixture::Scratch;

fn assert_snapshot(name: &str, text: &str) {
    let filters = vec![
        (r"blkbuild\.exe", "blkbuild"),
        (r#""folder": ".*scratch.*""#, r#""folder": "…""#),
        (r#""seconds": [0-9.e-]+"#, r#""seconds": "…""#),
        (r#""(size|bytes|previous_size|download_size)": [0-9]+"#, r#""$1": "…""#),
        (r#"hash": "[0-9a-f]{32}""#, r#"hash": "…""#),
    ];
    insta::with_settings!({
        snapshot_path => "../../compat/snapshots",
        prepend_module_to_snapshot => false,
        omit_expression => true,
        filters => filters,
    }, {
        insta::assert_snapshot!(name, text);
    });
}

fn subcommands(help: &str) -> Vec<&str> {
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !name.is_empty() && *name != "help").collect()
}

/// Gives the number of commands.
fn snapshot_help(scratch: &Scratch, command: &[&str]) -> usize {
    let flag = if command == ["dabuild"] { "-help" } else { "--help" };
    let help = scratch.ok(&[command, &[flag]].concat()).stdout;
    assert_snapshot(&[&["help"], command].concat().join("-"), &help);
    let below: usize = subcommands(&help).iter().map(|name| snapshot_help(scratch, &[command, &[name]].concat())).sum();
    1 + below
}

#[test]
fn every_help() {
    assert!(snapshot_help(&Scratch::new(), &[]) >= 25);
}

fn snapshot_json(scratch: &Scratch, name: &str, command: &str) {
    let arguments: Vec<_> = command.split(' ').chain(["--json"]).collect();
    assert_snapshot(&format!("json-{name}"), &format!("{:#}", scratch.run(&arguments).json()));
}

#[test]
fn the_json_of_a_project() {
    let scratch = Scratch::frozen("stored/packs-3");
    scratch.write("assets/notes.tga", "").write("assets/gone.mat.blk", "gameResPack:t=\"/gone\"").ok(&["export"]);
    scratch.remove("assets/gone.mat.blk").write("assets/glass.mat.blk", "class_name:t=\"frosted\"");
    snapshot_json(&scratch, "export-dry-run", "export --dry-run");
    snapshot_json(&scratch, "export", "export");
    snapshot_json(&scratch, "list", "list");
    snapshot_json(&scratch, "list-unmatched", "list --unmatched");
    snapshot_json(&scratch, "explain", "explain assets/cube.dds");
    snapshot_json(&scratch, "check", "check");
    snapshot_json(&scratch, "cache-stats", "cache stats");
    snapshot_json(&scratch, "cache-prune", "cache prune --max-size 0");
}

#[test]
fn the_json_of_the_pack_tools() {
    let scratch = Scratch::frozen("stored");
    snapshot_json(&scratch, "pack-list-textures", "pack list packs-3/game/main.dxp.bin");
    snapshot_json(&scratch, "pack-list-resources", "pack list packs-3/game/main.grp");
    snapshot_json(&scratch, "pack-list-archive", "pack list packs-3/game/grp_hdr.vromfs.bin");
    snapshot_json(&scratch, "pack-verify", "pack verify packs-3/game");
    snapshot_json(&scratch, "pack-diff", "pack diff packs-3/game/main.grp game/game/res/town.grp");
    snapshot_json(&scratch, "pack-extract", "pack extract packs-3/game/main.grp --output out");
}

#[test]
fn the_json_of_the_other_tools() {
    let scratch = Scratch::frozen("stored");
    scratch.write("loose.blk", "a{b:i=1}");
    snapshot_json(&scratch, "blk-json", "blk json loose.blk");
    snapshot_json(&scratch, "blk-fmt", "blk fmt --check loose.blk");
    scratch.ok(&["scene", "compile", "scene/garden.scene.blk", "--output", "garden.crdt"]);
    snapshot_json(&scratch, "scene-dump", "scene dump garden.crdt");
    snapshot_json(&scratch, "explain-nodestate", "explain --project mod core:lamp.json:nodestate --state meta=3");
    snapshot_json(&scratch, "init", "init fresh");
    scratch.write("sign.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    snapshot_json(&scratch, "import", "import sign.obj --into fresh/assets");
}
