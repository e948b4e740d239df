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
