//! `watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::fixture::{CONVERT, Scratch, picture, rule};

/// Only so that a fault cannot hang the tests.
const GIVE_UP: Duration = Duration::from_secs(120);

struct Watch(Child, Receiver<String>);

impl Watch {
    fn start(scratch: &Scratch) -> Self {
        Self::with(scratch, &[])
    }

    fn with(scratch: &Scratch, options: &[&str]) -> Self {
        let mut command = scratch.command(&["watch", "--json"]);
        let mut child = command.args(options).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (lines, (sender, receiver)) = (BufReader::new(child.stdout.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, receiver)
    }

    /// Waits for a build whose outcome holds this text.
    #[track_caller]
    fn until(&self, text: &str) {
        while !self.1.recv_timeout(GIVE_UP).expect(text).contains(text) {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn saves_of_sources_rules_and_includes_are_built() {
    let scratch = Scratch::two_packs();
    let watch = Watch::start(&scratch);
    watch.until("\"succeeded\":true");
    scratch.write("assets/one/a.png", &picture(7)[..50]);
    watch.until("\"succeeded\":false");
    scratch.write("assets/one/a.png", picture(7));
    watch.until("a.png changed");
    scratch.write("assets/.folder.blk", rule("png", "tex", "include \"../elsewhere/keys.blk\""));
    watch.until("keys.blk");
    scratch.write("elsewhere/keys.blk", format!("{CONVERT}; gamma:r=1"));
    watch.until("gamma unset -> 1");
    scratch.write("elsewhere/keys.blk", format!("{CONVERT}; gamma:r=2"));
    watch.until("gamma 1 -> 2");
    scratch.write("assets/three/new.png", picture(8));
    watch.until("\"name\":\"new\"");
    let clean = scratch.sources_only();
    clean.ok(&["export"]);
    assert_eq!(scratch.files("game"), clean.files("game"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_it_cleanly() {
    let scratch = Scratch::two_packs();
    let mut watch = Watch::start(&scratch);
    watch.until("\"succeeded\":true");
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", watch.0.id())]).status().unwrap();
    assert_eq!(watch.0.wait().unwrap().code(), Some(0));
}

#[cfg(unix)]
#[test]
fn a_missing_include_and_the_target_of_a_link_are_waited_for() {
    let scratch = Scratch::two_packs();
    scratch.write("art/real.png", picture(5)).write("shared/other.blk", "");
    std::os::unix::fs::symlink(scratch.path("art/real.png"), scratch.path("assets/one/linked.png")).unwrap();
    scratch.write("assets/one/.folder.blk", "include \"../../shared/keys.blk\"");
    let watch = Watch::start(&scratch);
    watch.until("keys.blk");
    scratch.write("shared/keys.blk", "");
    watch.until("\"succeeded\":true");
    scratch.write("art/real.png", picture(6));
    watch.until("linked.png changed");
}

/// Each change must lead to a build whose outcome holds its text.
fn changes_outside_and_inside_are_seen(options: &[&str]) {
    let scratch = Scratch::two_packs();
    scratch.write("assets/far.tex.blk", format!("{CONVERT}; name:t=\"../art/town/far.png\""));
    scratch.write("Art/Town/Far.png", picture(4));
    let watch = Watch::with(&scratch, options);
    watch.until("\"succeeded\":true");
    scratch.write("Art/Town/Far.png", picture(5));
    watch.until("far.png changed");
    for (seed, name) in [(6, "first"), (7, "second")] {
        std::fs::rename(scratch.path("assets/two"), scratch.path(name)).unwrap();
        scratch.write(&format!("assets/two/deep/{name}.png"), picture(seed));
        watch.until(&format!("\"name\":\"{name}\""));
    }
    scratch.write("assets/two/deep/second.png", picture(8));
    watch.until("second.png changed");
    std::fs::rename(scratch.path("assets"), scratch.path("away")).unwrap();
    watch.until("the folder assets does not exist");
    std::fs::rename(scratch.path("away"), scratch.path("assets")).unwrap();
    watch.until("\"succeeded\":true");
}

#[test]
fn changes_are_seen_by_their_events() {
    changes_outside_and_inside_are_seen(&[]);
}

#[test]
fn changes_are_seen_by_polling() {
    changes_outside_and_inside_are_seen(&["--poll", "0.1"]);
}

#[test]
fn a_new_mod_and_a_mended_project_are_seen() {
    let mods = Scratch::example("luavox");
    let watch = Watch::start(mods.write("mods/new/assets/new/sound/step.ogg", "OggS"));
    watch.until("\"succeeded\":true");
    mods.write("mods/new/mod.json", r#"{"id": "new", "version": [1, 0, 0, 0]}"#);
    watch.until("new:step.ogg");

    let game = Scratch::two_packs();
    let project = game.read("application.blk");
    let watch = Watch::start(game.write("application.blk", "include \"settings/game.blk\""));
    watch.until("settings/game.blk");
    game.write("settings/game.blk", project);
    watch.until("\"succeeded\":true");
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_folders_that_are_read_get_a_watch() {
    let scene = Scratch::example("decentraland");
    for number in 0..100 {
        scene.write(&format!("node_modules/p{number}/index.js"), "").write(&format!(".git/objects/{number}/x"), "");
    }
    for (options, expected) in [(&[][..], 1..20), (&["--poll"], 0..1)] {
        let scene = scene.copy();
        let watch = Watch::with(&scene, options);
        watch.until("\"succeeded\":true");
        let descriptors = std::fs::read_dir(format!("/proc/{}/fdinfo", watch.0.id())).unwrap();
        let texts = descriptors.filter_map(|entry| std::fs::read_to_string(entry.ok()?.path()).ok());
        let count: usize = texts.map(|text| text.matches("inotify wd:").count()).sum();
        assert!(expected.contains(&count), "{count}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_watched() {
    let scratch = Scratch::two_packs();
    std::os::unix::fs::symlink(scratch.write("disk/far.png", picture(4)).path("disk"), scratch.path("assets/linked"))
        .unwrap();
    let watch = Watch::start(&scratch);
    watch.until("\"name\":\"far\"");
    scratch.write("disk/new.png", picture(5));
    watch.until("\"name\":\"new\"");
}

#[test]
fn class_scripts_are_watched_as_they_change_and_appear() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    let script = scratch.text("effects/drift.gen.nut");
    let watch = Watch::start(&scratch);
    watch.until("\"succeeded\":true");
    scratch.write("effects/drift.gen.nut", script.replace("0.25", "0.5"));
    watch.until("the script of Drift changed");
    scratch.write("effects/new.gen.nut", "oops()");
    watch.until("cannot call `oops`");
}
