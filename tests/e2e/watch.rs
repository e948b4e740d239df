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
        let mut child =
            scratch.command(&["watch", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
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
