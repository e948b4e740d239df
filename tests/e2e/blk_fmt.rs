//! `blk fmt`.

use proptest::prelude::*;

use crate::fixture::{Scratch, seeded};

#[test]
fn only_blanks_change() {
    let cases: [(&[u8], &[u8]); 7] = [
        (
            b"\n\na : i = 1 \nb\n{\n\n\tc:t='x  y';d{  }\n\n\n\te{f:b=no}\n\n}",
            b"a:i=1\nb{\n  c:t='x  y'; d{}\n\n  e{ f:b=no }\n}\n",
        ),
        (
            b"\xEF\xBB\xBF a:t=\"\xEC\xE8\"   // \xF0  \r\n\tb:i=2",
            b"\xEF\xBB\xBFa:t=\"\xEC\xE8\"   // \xF0\r\nb:i=2\r\n",
        ),
        (b"a // x\n{/* 1 /* 2 */\n   */ }\r", b"a // x\n{ /* 1 /* 2 */\n   */ }\r"),
        (b"a:i [] = [ 1 ;2; ]\nb:t[]=[\n'x'\n  ]\nc:i[]= []", b"a:i[]=[1; 2;]\nb:t[]=[\n  'x'\n]\nc:i[]=[]\n"),
        (b" a:t=\"\"\"\n  x \n\"\"\"\n include   \"gone.blk\"", b"a:t=\"\"\"\n  x \n\"\"\"\ninclude \"gone.blk\"\n"),
        (b" a:i= // x\n 1/*y*/2\n", b"a:i= // x\n1/*y*/2\n"),
        (b" \n", b""),
    ];
    let scratch = Scratch::new();
    for (before, after) in cases {
        scratch.write("a.blk", before).fails(&["blk", "fmt", "--check", "a.blk"]).says(&["a.blk"]);
        assert_eq!(scratch.read("a.blk"), before);
        scratch.ok(&["blk", "fmt", "a.blk"]);
        assert_eq!(scratch.read("a.blk").escape_ascii().to_string(), after.escape_ascii().to_string());
        scratch.ok(&["blk", "fmt", "--check", "a.blk"]);
    }
}

#[test]
fn a_folder_is_searched_and_bad_files_are_left_alone() {
    let bad: [&[u8]; 7] = [b" a{", b" }", b" a=1", b" a:r=x", b"\x01\0\x01\0\0\0\0\0", b"\xFF\xFEa\0", b" a:i=1\0 b"];
    let scratch = Scratch::new();
    bad.iter().enumerate().for_each(|(index, bytes)| _ = scratch.write(&format!("bad/{index}.blk"), bytes));
    scratch.write("in/.folder.BLK", " a{}").write("in/done.blk", "a{}\n").write("in/a.txt", " a{}");
    scratch.write("in/open.inc", "a{").write("in/z.blk", " include open.inc\n}").write(".git/a.blk", " a{}");
    let before = scratch.files("bad");
    let report = scratch.fails(&["blk", "fmt", "--json", "."]).says(&["binary", "UTF-16", "bad/2.blk:1"]).json();
    assert_eq!(report["changed"], serde_json::json!(["in/.folder.BLK", "in/z.blk"]));
    assert_eq!((&report["unchanged"], report["diagnostics"].as_array().unwrap().len()), (&1.into(), bad.len()));
    assert_eq!(scratch.files("bad"), before);
    scratch.fails(&["blk", "fmt", "gone.blk"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = Scratch::new();
    scratch.write("real.blk", " a{}").write("locked.blk", " a{}");
    for (name, mode) in [("real.blk", 0o640), ("locked.blk", 0o444)] {
        std::fs::set_permissions(scratch.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    symlink("real.blk", scratch.path("link.blk")).unwrap();
    scratch.fails(&["blk", "fmt", "link.blk", "locked.blk"]).says(&["read-only"]);
    assert_eq!([scratch.read("real.blk"), scratch.read("locked.blk")], [b"a{}\n", b" a{}"]);
    assert!(scratch.path("link.blk").is_symlink());
    assert_eq!(scratch.path("real.blk").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

/// Statements with every kind of blank between their parts.
fn text() -> impl Strategy<Value = String> {
    let statements = prop::sample::select(vec![
        "a_:_t_=^x y ;",
        "a_:_t_=^'~' //'",
        "a:t=^;",
        "a:t=^'''\n x\n'''_",
        "a:t=1 /* cut\n */",
        "n_:_i_[]_=^[_1 ;_'2'_3\n_]",
        "e:t[]=^[_;_;_]",
        "b_{_c:p2=1, 2 }",
        "'b c'_{_d{_}_}",
    ]);
    let blanks = ["", " ", "\t ", "/* /*{*/ */", "\x1A", "\n", "\r\n", "\r", "\n\n \n", "// } \n", " //\r\n"];
    let statement = (statements, prop::collection::vec(0..55_usize, 12)).prop_map(move |(shape, choices)| {
        let mut choices = choices.into_iter();
        let fill = |letter| match letter {
            '_' => blanks[choices.next().unwrap() % blanks.len()].to_owned(),
            '^' => blanks[choices.next().unwrap() % 5].to_owned(),
            other => other.to_string(),
        };
        format!("_{shape}").chars().map(fill).collect::<String>()
    });
    prop::collection::vec(statement, 40).prop_map(|statements| statements.concat())
}

proptest! {
    #![proptest_config(seeded(16))]
    #[test]
    fn formatting_keeps_the_tree_and_is_final(text in text()) {
        let scratch = Scratch::new();
        let before = scratch.write("a.blk", &text).ok(&["blk", "json", "a.blk"]).stdout;
        scratch.ok(&["blk", "fmt", "a.blk"]);
        scratch.ok(&["blk", "fmt", "--check", "a.blk"]);
        prop_assert_eq!(scratch.ok(&["blk", "json", "a.blk"]).stdout, before);
        let visible = |bytes: &[u8]| Vec::from_iter(bytes.iter().copied().filter(|&byte| byte > b' '));
        prop_assert_eq!(visible(&scratch.read("a.blk")), visible(text.as_bytes()));
    }
}
