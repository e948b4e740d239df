//! `blk json` and `blk convert`.

use serde_json::json;

use crate::fixture::Scratch;

const EVERY_TYPE: &str = r#"s:t="a~"b"; i:i=-7; r:r=0.1; b:b=yes; l:i64=5000000000; c:c=1,2,3,4
p2:p2=1,2; p3:p3=1,2,3.14159274; p4:p4=1,2,3,4; i2:ip2=1,2; i3:ip3=1,2,3; i4:ip4=1,2,3,4
m:m=[[1,0,0] [0,1,0] [0,0,1] [4,5,6]]
child{ "odd name":t="x"; inner{} }
"#;

#[test]
fn every_form_holds_the_same_tree() {
    let scratch = Scratch::new();
    let tree = scratch.write("a.blk", EVERY_TYPE).ok(&["blk", "json", "a.blk"]).json();
    assert_eq!(tree["params"][0], json!(["s", "t", "a\"b"]));
    assert_eq!(tree["params"][4], json!(["l", "i64", 5_000_000_000_i64]));
    for form in ["text", "binary", "binary-zstd", "binary-shared"] {
        scratch.ok(&["blk", "convert", "--to", form, "a.blk", "b.blk"]);
        assert_eq!(scratch.ok(&["blk", "json", "b.blk"]).json(), tree, "{form}");
    }
}

#[test]
fn includes_and_commands_are_applied() {
    let scratch = Scratch::new();
    scratch.write("parts/base.blk", "a:i=1; b:i=2; old{}");
    scratch.write("top.blk", "include \"parts/base.blk\"\n\"@override:a\":i=3\n\"@delete:old\"{}");
    let expected = json!({"params": [["a", "i", 3], ["b", "i", 2]], "blocks": []});
    assert_eq!(scratch.ok(&["blk", "json", "top.blk"]).json(), expected);
}

#[test]
fn an_error_quotes_its_line_with_a_caret() {
    let scratch = Scratch::new();
    let run = scratch.write("a.blk", "fine:i=1\n\tsize:p2=1;\n").fails(&["blk", "json", "a.blk"]).says(&["a.blk:2:10"]);
    assert!(run.stderr.contains("   2 |  size:p2=1;\n     |          ^"), "{}", run.stderr);
    assert_eq!(run.stdout, "");
}

#[test]
fn a_file_that_does_not_load_leaves_the_old_output() {
    let scratch = Scratch::new();
    scratch
        .write("a.blk", "open{")
        .write("b.blk", "old")
        .fails(&["blk", "convert", "--to", "binary", "a.blk", "b.blk"]);
    assert_eq!(scratch.read("b.blk"), b"old");
}
