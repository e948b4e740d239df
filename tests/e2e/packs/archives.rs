//! Archives in the form that the engine's packer writes, and the index archive of an export.

use md5::{Digest, Md5};

use super::{check_damage, names, words};
use crate::fixture::{Scratch, application, picture, rule};

/// With an extended header, a zlib body and a digest. The files stay in the order given.
fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let count = files.len();
    let (mut pointers, mut spans, mut heap) = (Vec::new(), Vec::new(), Vec::new());
    for (name, content) in files {
        let start = 32 + 24 * count + heap.len();
        pointers.extend([start, 0]);
        spans.extend([start + name.len() + 1, content.len(), 0, 0]);
        heap.extend(format!("{name}\0{content}").bytes());
    }
    let body = [words(&[32, count, 0, 0, 32 + 8 * count, count, 0, 0]), words(&pointers), words(&spans), heap].concat();
    let mut packed = Vec::new();
    std::io::copy(&mut flate2::read::ZlibEncoder::new(&body[..], Default::default()), &mut packed).unwrap();
    let header = words(&[body.len(), 1 << 31 | packed.len(), 8, 1]);
    [&b"VRFx\0\0PC"[..], &header, &packed, &Md5::digest(&body)].concat()
}

#[test]
fn no_name_leaves_the_folder_or_overwrites_another_file() {
    let files = [("../up", "1"), ("/root", "2"), ("A.txt", "3"), ("a.txt", "4"), ("d", "5"), ("d\\e", "6")];
    let scratch = Scratch::new();
    scratch.write("in/a.bin", archive(&files)).ok(&["pack", "extract", "in/a.bin", "-o", "top/out"]);
    let found: Vec<_> =
        scratch.files("top").into_iter().map(|(name, bytes)| format!("{name}={}", bytes[0] as char)).collect();
    assert_eq!(found, ["out/A.txt=3", "out/__/up=1", "out/a~2.txt=4", "out/d/e=6", "out/d~2=5", "out/root=2"]);

    let again = ["pack", "extract", "in/a.bin", "/root", "-o", "top/out", "--force"];
    scratch.write("top/out/root", "mine").fails(&again[..6]).says(&["already exists", "--force"]);
    assert_eq!(scratch.read("top/out/root"), b"mine");
    scratch.ok(&again);
    assert_eq!(scratch.read("top/out/root"), b"2");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_not_followed() {
    let scratch = Scratch::new();
    scratch.write("a.bin", archive(&[("ui/icon", "1")])).write("out/kept", "").write("elsewhere/kept", "");
    std::os::unix::fs::symlink(scratch.path("elsewhere"), scratch.path("out/ui")).unwrap();
    scratch.fails(&["pack", "extract", "a.bin", "-o", "out", "--force"]).says(&["out/ui", "is a link"]);
    assert!(!scratch.exists("elsewhere/icon"));
}

#[test]
fn names_cannot_steer_the_terminal() {
    let run = Scratch::new().write("a.bin", archive(&[("a\x1b[2Jb", "")])).ok(&["pack", "list", "a.bin"]);
    assert!(run.stdout.contains("[2Jb") && !run.stdout.contains('\x1b'), "{}", run.stdout);
}

#[test]
fn archives_are_compared_by_content() {
    let scratch = Scratch::new();
    scratch.write("old", archive(&[("a", "1"), ("b", "2"), ("c", "3")]));
    scratch.write("new", archive(&[("b", "2"), ("c", "4"), ("d", "5")]));
    let diff = scratch.ok(&["pack", "diff", "old", "new", "--json"]).json();
    assert_eq!(["added", "removed", "changed"].map(|key| names(&diff[key])), [["d"], ["a"], ["c"]]);
    scratch.fails(&["pack", "diff", "old", "new", "--exit-code"]).says(&["1 added, 1 removed, 1 changed, 1 unchanged"]);
    scratch.ok(&["pack", "diff", "old", "old", "--exit-code"]);
}

#[test]
fn damage_is_found() {
    let mut file = archive(&[("a", "1"), ("b", "2")]);
    check_damage(&file);
    *file.last_mut().unwrap() ^= 1;
    let scratch = Scratch::new();
    scratch.write("digest", file).write("order", archive(&[("b", "2"), ("a", "1")]));
    scratch.fails(&["pack", "verify", "digest", "order"]).says(&["MD5", "file `a`: the names are not in rising order"]);
}

#[test]
fn a_header_copy_must_be_that_of_its_pack() {
    let scratch = Scratch::project(&rule("png", "tex", "convert:b=yes"));
    let index = "destGrpHdrCache{ PC:t=\"game/res/grp_hdr.vromfs.bin\"; gameRelatedPath:t=\"res\"; }";
    scratch.write("application.blk", application(index, "")).write("assets/a.png", picture(1)).ok(&["export"]);
    assert_eq!(scratch.ok(&["pack", "verify", "game"]).stderr, "");
    let stale = scratch.read("game/res/grp_hdr.vromfs.bin");
    scratch.write("assets/b.png", picture(2)).ok(&["export"]);
    scratch.write("game/res/grp_hdr.vromfs.bin", stale).fails(&["pack", "verify", "game"]).says(&["out of date"]);
}
