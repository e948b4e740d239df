//! A scene or a mod publishes only what is meant.

use std::collections::BTreeMap;
use std::fs::{self, File};

use crate::fixture::{Run, Scratch};

const MOD_SOUNDS: &str = "mods/core/assets/core/sound";

/// A scene and a folder of mods, each with a folder in which every file is published.
fn projects() -> [(Scratch, &'static str); 2] {
    [(Scratch::example("decentraland"), "sounds"), (Scratch::example("luavox"), MOD_SOUNDS)]
}

fn published(scratch: &Scratch) -> BTreeMap<String, Vec<u8>> {
    scratch.ok(&["export"]);
    scratch.files("build")
}

/// The export fails and names the file, and `explain` gives the same reason.
#[track_caller]
fn assert_barred(scratch: &Scratch, name: &str, reason: &str) {
    let before = scratch.files("build");
    scratch.fails(&["export"]).says(&[name, reason]);
    assert!(scratch.files("build") == before);
    let explained = scratch.fails(&["explain", name]).stdout;
    assert!(explained.contains(reason) && !explained.contains("goes to"), "{explained}");
}

#[test]
fn reports_logs_and_caches_of_earlier_runs_are_left_out() {
    for (scratch, folder) in projects() {
        let clean = published(&scratch);
        let [json, html, cache] = ["a.json", "b.html", "shared"].map(|name| format!("{folder}/{name}"));
        fs::create_dir_all(scratch.path(folder)).unwrap();
        let log = scratch.ok(&["export", "--rebuild", "--report", &json, "--report", &html, "--cache", &cache]).stdout;
        let wide_log: Vec<u8> = format!("\u{FEFF}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let printed =
            [&["check", "--format", "sarif"][..], &["check", "--json"], &["check"]].map(|words| scratch.ok(words));
        scratch.write(&format!("{folder}/log.txt"), &log).write(&format!("{folder}/wide.txt"), wide_log);
        for (number, run) in printed.iter().enumerate() {
            scratch.write(&format!("{folder}/printed{number}"), &run.stdout);
        }
        assert!(published(&scratch) == clean);
        let entry = format!("{cache}/{}", scratch.files(&cache).into_keys().next().unwrap());
        scratch.ok(&["explain", &json]).says(&["one of blkbuild's reports"]);
        scratch.ok(&["explain", &entry]).says(&["part of blkbuild's cache"]);
    }
}

#[test]
fn the_files_that_a_run_prints_to_are_left_out() {
    for (scratch, folder) in projects() {
        let clean = published(&scratch);
        let [out, errors] = ["out", "errors"].map(|name| {
            let name = format!("{folder}/{name}");
            File::options().append(true).open(scratch.write(&name, "the night's job starts\n").path(&name)).unwrap()
        });
        Run::of(scratch.command(&["export"]).stdout(out).stderr(errors)).expect_code(0);
        assert!(scratch.files("build") == clean);
    }
}

#[test]
fn the_output_is_left_out_in_any_case() {
    let scene = Scratch::example("decentraland");
    scene.write("Build/own.txt", "meant").ok(&["export"]);
    let first = scene.files("Build");
    assert!(first.contains_key("dcl/manifest.json") && first.values().filter(|bytes| *bytes == b"meant").count() == 2);
    scene.ok(&["export"]);
    assert!(scene.files("Build") == first);
    scene.ok(&["explain", "Build/dcl/manifest.json"]).says(&["a folder that blkbuild writes to"]);
}

#[test]
fn version_control_is_left_out() {
    let repositories = [
        ".git/config",
        ".hg/hgrc",
        ".bzr/branch",
        "_darcs/prefs",
        "cvs/Root",
        "$tf/state",
        "_FOSSIL_",
        "RCS/step.ogg,v",
        "bare.git/HEAD",
        "bare.git/objects/1",
        "bare.git/refs/2",
    ];
    for (scratch, folder) in projects() {
        let clean = published(&scratch);
        for name in repositories {
            scratch.write(&format!("{folder}/{name}"), "token");
        }
        assert!(published(&scratch) == clean);
        scratch.ok(&["explain", &format!("{folder}/bare.git/refs/2")]).says(&["version control"]);
    }
}

/// Put together here, so that no scanner of secrets takes this file for one.
fn label(kind: &str) -> String {
    format!("-----BEGIN {kind} KEY-----")
}

#[test]
fn a_private_key_is_refused_whatever_its_name() {
    let (body, hex) = ("Made0Up1".repeat(8), "0badc0de".repeat(8));
    let pem = format!("{}\r\n{body}\r\n", label("OPENSSH PRIVATE"));
    let keys: [(&str, Vec<u8>); 11] = [
        ("notes.txt", pem.clone().into()),
        ("wide.txt", format!("\u{FEFF}{pem}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        (
            "long.js",
            format!("{}key = '{}\\n' +\n '{body}'", "// filler\n".repeat(300_000), label("RSA PRIVATE")).into(),
        ),
        ("locked", format!("{}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES,00\n\n{body}\n", label("EC PRIVATE")).into()),
        ("jwk", format!(r#"{{"kty": "EC", "d": "{body}"}}"#).into()),
        ("deploy.sh", format!("export DCL_PRIVATE_KEY=0x{hex}\n").into()),
        ("UTC--2024", br#"{"crypto": {"kdf": "scrypt", "kdfparams": {}}}"#.into()),
        ("der.bin", b"\x30\x82\x04\xBD\x02\x01\x00\x30\x0D".into()),
        ("pkcs12.bin", b"\x30\x82\x09\x00\x02\x01\x03\x30\x82".into()),
        ("java.bin", b"\xFE\xED\xFE\xED\0\0\0\x02".into()),
        ("release.Keystore", b"opaque".into()),
    ];
    for (scratch, folder) in projects() {
        scratch.ok(&["export"]);
        for (name, bytes) in &keys {
            let name = format!("{folder}/{name}");
            assert_barred(scratch.write(&name, bytes), &name, "it holds a private key");
            scratch.remove(&name);
        }
    }
}

#[test]
fn public_keys_and_code_that_parses_keys_are_published() {
    let body = "Made0Up1".repeat(8);
    let private = label("PRIVATE");
    let harmless = [
        format!("{}\n{body}\n", label("PUBLIC")),
        format!("if (pem.startsWith('{private}')) {{ return `{private}\\n${{body}}`; }} const table = '{body}';"),
        format!(r#"{{"kty": "EC", "x": "{body}"}}"#),
        "blkbuild made this scene".to_owned(),
        r#"{"version": 1, "succeeded": true}"#.to_owned(),
    ];
    for (scratch, folder) in projects() {
        for (number, text) in harmless.iter().enumerate() {
            scratch.write(&format!("{folder}/{number}.txt"), text);
        }
        let output = published(&scratch);
        assert!(harmless.iter().all(|text| output.values().any(|bytes| bytes == text.as_bytes())));
    }
}

#[test]
fn a_key_that_the_project_keeps_out_is_no_error() {
    let [(scene, _), (mods, _)] = projects();
    let clean = [published(&scene), published(&mods)];
    scene.write("drafts/deploy.p12", "");
    mods.write(&format!("{MOD_SOUNDS}/deploy.p12"), "");
    mods.write(".folder.blk", r#"virtual_res_blk{ find:t="^(.*)\.p12$"; className:t="source"; }"#);
    assert!([published(&scene), published(&mods)] == clean);
}

#[test]
fn a_named_source_may_not_lie_outside() {
    let mods = Scratch::example("luavox");
    let name = format!("{MOD_SOUNDS}/step.sound.blk");
    mods.write("salaries.txt", "private").write(&name, "name:t=\"../../../../../salaries.txt\"");
    assert_barred(&mods, &name, "it leads outside");
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    fn link(scratch: &Scratch, name: &str, target: std::path::PathBuf) {
        symlink(target, scratch.write(name, "").remove(name).path(name)).unwrap();
    }

    #[test]
    fn a_link_may_not_lead_outside() {
        let outside = Scratch::new();
        outside.write("salaries.txt", "private");
        for (scratch, folder) in projects() {
            let name = format!("{folder}/link");
            link(&scratch, &name, outside.path("salaries.txt"));
            assert_barred(&scratch, &name, "it leads outside");
            link(scratch.remove(&name), &name, outside.path(""));
            scratch.fails(&["export"]).says(&[&name, "it leads outside"]);
            assert!(scratch.fails(&["explain", &format!("{name}/salaries.txt")]).stdout.contains("it leads outside"));
        }
        let (scene, mods) = (Scratch::example("decentraland"), Scratch::example("luavox"));
        link(&scene, "main.crdt", outside.path("salaries.txt"));
        scene.fails(&["export"]).says(&["main.crdt", "it leads outside"]);
        fs::remove_dir_all(mods.path("mods/winter/assets")).unwrap();
        link(&mods, "mods/winter/assets", outside.path(""));
        mods.fails(&["export"]).says(&["mods/winter/assets", "it leads outside"]);
    }

    #[test]
    fn a_link_may_not_lead_to_what_is_ignored() {
        let scene = Scratch::example("decentraland");
        scene.write(".env", "private").write("src/game.ts", "private").write("CVS/Root", "private").ok(&["export"]);
        for target in [".env", "drafts/ideas.txt", "src/game.ts", "CVS/Root", "build/dcl/manifest.json"] {
            link(&scene, "notes.txt", scene.path(target));
            assert_barred(&scene, "notes.txt", "something that is ignored");
            scene.remove("notes.txt");
        }
        link(&scene, "more", scene.path("drafts"));
        scene.fails(&["export"]).says(&["--> more", "something that is ignored"]);
    }

    #[test]
    fn a_link_inside_is_followed_to_what_is_not_ignored() {
        let scene = Scratch::example("decentraland");
        scene.write(".dclignore", "/art/secret.txt").write("art/secret.txt", "private").write("art/open.txt", "public");
        link(&scene, "alias", scene.path("art"));
        let listed = scene.ok(&["list"]).says(&["alias/open.txt"]);
        assert!(!listed.stdout.contains("secret"));
    }

    #[test]
    fn the_output_may_be_a_link_to_another_disk() {
        for (scratch, _) in projects() {
            let (clean, disk) = (published(&scratch.copy()), Scratch::new());
            link(&scratch, "build", disk.path(""));
            scratch.ok(&["export"]);
            assert!(published(&scratch) == clean);
        }
    }
}
