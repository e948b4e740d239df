//! What a newcomer meets first: `init`, the help, completions and man pages.

use crate::fixture::Scratch;

#[test]
fn a_new_project_exports_and_is_clean() {
    let scratch = Scratch::new();
    scratch.ok(&["init", "my game"]).says(&["shaders/game.shaders.blk"]);
    scratch.ok(&["blk", "fmt", "--check", "my game"]);
    scratch.ok(&["check", "--deny-warnings", "--project", "my game"]);
    let run = scratch.ok(&["export", "--json", "--project", "my game"]);
    assert_eq!(run.assets().len(), 5);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    assert!(
        ["sample.grp", "sample.dxp.bin"].iter().all(|pack| scratch.exists(&format!("my game/build/pc/res/{pack}")))
    );
}

#[test]
fn a_new_mod_and_a_new_scene_export_and_are_clean() {
    let kinds = [("luavox", "build/luavox/assets/my_first/nodestate/stone.json"), ("dcl", "build/dcl/main.crdt")];
    for (kind, output) in kinds {
        let scratch = Scratch::new();
        scratch.ok(&["init", "My First", "--kind", kind]);
        scratch.ok(&["check", "--deny-warnings", "--project", "My First"]);
        scratch.ok(&["export", "--project", "My First"]);
        assert!(scratch.exists(&format!("My First/{output}")), "{kind}");

        let before = scratch.write("game/application.blk", "mine").files("");
        scratch.fails(&["init", "game", "--kind", kind]).says(&["application.blk"]);
        scratch.fails(&["init", "My First", "--kind", kind]);
        assert_eq!(scratch.files(""), before);
    }
}

#[test]
fn the_example_character_builds_in_a_new_project() {
    let scratch = Scratch::new();
    scratch.ok(&["init", "g"]);
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/scout.glb");
    let run = scratch.ok(&["import", example, "--into", "g/assets"]).says(&["3 LODs of 960, 480, 240 triangles"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    scratch.ok(&["blk", "fmt", "--check", "g"]);
    scratch.ok(&["check", "--deny-warnings", "--project", "g"]);
    let built = scratch.ok(&["export", "--json", "--project", "g"]).with_status("built");
    for asset in ["scout", "scout_skeleton", "scout_walk", "scout_wave", "scout_body_d", "scout_body_n"] {
        assert!(built.iter().any(|name| name == asset), "{asset} is not in {built:?}");
    }
}

#[test]
fn init_never_overwrites() {
    for taken in ["application.blk", "Application.BLK", "Assets/.folder.blk", "shaders"] {
        let scratch = Scratch::new();
        let before = scratch.write(taken, "mine").files("");
        scratch.fails(&["init"]);
        assert_eq!(scratch.files(""), before);
    }
    let scratch = Scratch::new();
    scratch.write("Assets/notes.txt", "mine").ok(&["init"]);
    assert!(scratch.exists("Assets/.folder.blk"));
}

#[test]
fn init_keeps_what_is_built_out_of_git_unless_there_is_an_ignore_file() {
    for kind in ["dagor", "luavox", "dcl"] {
        let scratch = Scratch::new();
        scratch.ok(&["init", "--kind", kind]);
        let sources = scratch.files("");
        scratch.ok(&["export"]);
        let ignored = scratch.text(".gitignore");
        for file in scratch.files("").into_keys() {
            let is_ignored = ignored.lines().any(|folder| format!("/{file}").starts_with(folder));
            assert_ne!(is_ignored, sources.contains_key(&file), "{kind}: {file}");
        }
        scratch.write("own/.gitignore", "mine").ok(&["init", "own", "--kind", kind]);
        assert_eq!(scratch.text("own/.gitignore"), "mine");
    }
}

#[test]
fn a_new_project_takes_images_by_each_of_their_extensions() {
    let scratch = Scratch::new();
    scratch.ok(&["init"]);
    for extension in ["tif", "tiff", "tga", "png", "jpg", "jpeg"] {
        scratch.ok(&["explain", &format!("assets/door_n.{extension}")]).says(&["RAG0"]);
        scratch.ok(&["explain", &format!("assets/door_d.{extension}")]).says(&["DXT1|DXT5"]);
    }
}

/// Every command and subcommand, as the help lists them.
fn commands(scratch: &Scratch, above: &[&str]) -> Vec<(String, String)> {
    let help = scratch.ok(&[above, &["--help"]].concat()).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let inner = names.filter(|name| !["", "help"].contains(name));
    let mut all: Vec<_> = inner.flat_map(|name| commands(scratch, &[above, &[name]].concat())).collect();
    all.push(([&["blkbuild"], above].concat().join(" "), help));
    all
}

#[test]
fn every_command_has_an_example_and_a_man_page() {
    let scratch = Scratch::new();
    scratch.ok(&["man", "--output", "man"]);
    let commands = commands(&scratch, &[]);
    assert!(commands.iter().any(|(command, _)| command == "blkbuild blk fmt"));
    for (command, help) in commands {
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&command), "`{command} --help` has no example");
        assert!(scratch.exists(&format!("man/{}.1", command.replace(' ', "-"))), "{command}");
    }
    scratch.ok(&["man"]).says(&[".TH blkbuild 1", "blkbuild\\-export(1)"]);
}

#[test]
fn completions_know_the_options() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        scratch.ok(&["completions", shell]).says(&["deny-warnings"]);
    }
    scratch.run(&["completions", "dos"]).expect_code(2);
}
