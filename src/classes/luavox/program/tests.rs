use super::*;
use crate::pixels::Image;

fn parsed(text: &str) -> Program {
    Program::parse(text, &mut Vec::new()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// `t` is half-clear blue, and any other texture has the rows 1 2 3 and 4 5 6 in its red.
fn painted(text: &str) -> Image {
    let load = |name: &str| match name {
        "t" => Ok(Image::from_fn(1, 1, |_, _| [0, 0, 0xFF, 0x80])),
        _ => Ok(Image::from_fn(3, 2, |x, y| [(1 + x + 3 * y) as u8, 0, 0, 0xFF])),
    };
    parsed(text).paint(&load).unwrap()
}

#[test]
fn each_operation_gives_the_colour_that_the_engine_gives() {
    let cases = [
        ("opacity(128)", 0xC8643240),
        ("opacity(384)", 0xC8643240),
        ("opacity", 0xC8643280),
        ("opacity(0, a=128)", 0xC8643240),
        ("remove_alpha", 0xC86432FF),
        ("noalpha()", 0xC86432FF),
        ("make_alpha(\"#C86432\")", 0xC8643200),
        ("make_alpha(\"#C86433\")", 0xC8643280),
        ("invert", 0x379BCD80),
        ("invert(channels=ga)", 0xC89B327F),
        ("brighten", 0xDA977680),
        ("contrast(40, 10)", 0xEC631F80),
        ("contrast(0, -10)", 0xBE5A2880),
        ("contrast(0, 500)", 0xFFE3B180),
        ("multiply(\"#808080\")", 0x64321980),
        ("screen(#808080)", 0xE4B29980),
        ("colorize(\"#0000FF\", 64)", 0x954A6580),
        ("colorize(color=#0000FF)", 0x0000FF80),
        ("mask(t)", 0xC8643240),
        ("overlay(t)", 0x4120BABF),
        ("overlay(tex=\"t\")", 0x4120BABF),
        ("overlay(tex 2x2 \"#0000FF\" |> opacity(128))", 0x4120BABF),
        ("opacity(0) |> overlay(tex t |> opacity(0))", 0),
        ("lowpart(200, tex t)", 0x4120BABF),
        ("lowpart(99, t)", 0xC8643280),
    ];
    for (steps, colour) in cases {
        assert_eq!(painted(&format!("1x1 \"#C8643280\" |> {steps}")).texels, [u32::to_be_bytes(colour)], "{steps}");
    }
}

#[test]
fn geometry_moves_texels_as_documented() {
    let cases = [
        ("transform", "123 456"),
        ("transform(9)", "41 52 63"),
        ("transform(2)", "654 321"),
        ("transform(3)", "36 25 14"),
        ("transform(4)", "321 654"),
        ("transform(5)", "63 52 41"),
        ("transform(7) |> transform(2)", "63 52 41"),
        ("transform(6)", "456 123"),
        ("transform(7)", "14 25 36"),
        ("resize(h=3, w=5)", "11223 11223 44556"),
        ("resize(2, 1)", "12"),
        ("lowpart(50, tex 1x1 #090000)", "123 999"),
    ];
    for (steps, rows) in cases {
        let image = painted(&format!("digits |> {steps}"));
        let row = |y| image.row(y).iter().map(|texel| texel[0].to_string()).collect::<String>();
        assert_eq!((0..image.height).map(row).collect::<Vec<_>>().join(" "), rows, "{steps}");
    }
}

#[test]
fn documented_spellings_become_the_engines() {
    let cases = [
        ("core:node/a.png", r#"tex "core:node/a.png""#),
        ("texture.png # note", r#"tex "texture.png""#),
        ("tex xenon // note\n|> brighten #decade", r#"tex "xenon" |> brighten()"#),
        ("16x16.png", r#"tex "16x16.png""#),
        (r#"tex"a\"b""#, r#"tex "a\"b""#),
        ("32 X 8 #FF00FF", r##"tex 32x8 "#FF00FFFF""##),
        ("anim(sheet, 16, 8, 4, 2, 1, v)", r#"tex anim("sheet", 16, 8, 4, 2, 1, axis="y")"#),
        ("a |> anim(w=4, h=2, count=3, axis=x)", r#"tex anim("a", 4, 2, 3, 0, 0, axis="x")"#),
        ("anim(tex=a) |> contrast(-10)", r#"tex anim("a", 0, 0, 0, 0, 0) |> contrast(4294967286, 0)"#),
        ("a |> invert(ar) |> mask(tex b |> noalpha)", r#"tex "a" |> invert("ra") |> mask(tex "b" |> remove_alpha())"#),
    ];
    for (written, spelled) in cases {
        assert_eq!(parsed(written).to_string(), spelled);
        assert_eq!(parsed(spelled), parsed(written));
    }
}

#[test]
fn faults_are_named() {
    let nested = |depth: usize| format!("a{}{}", " |> mask(tex a".repeat(depth), ")".repeat(depth));
    let cases = [
        ("", "ends too soon"),
        ("a |> brighten junk |> invert", "`junk |> invert`, at its character 15"),
        ("a |> resize(4", "ends too soon"),
        ("a |> blur", "no operation `blur`"),
        ("a |> resize(0, 4)", "0 is not between 1 and 65535"),
        ("a |> resize(65536, 4)", "65536 is not between"),
        ("a |> resize(4)", "argument `h`"),
        ("a |> opacity(half)", "a whole number"),
        ("a |> opacity(-1)", "0 or more"),
        ("a |> opacity(4294967296)", "32 bits"),
        ("a |> lowpart(0, b)", "from 1 to 100"),
        ("a |> multiply(\"#+12345\")", "no colour"),
        ("0x0 #000000", "0 is not between"),
        (&nested(65), "limit of 64 steps"),
        (&nested(100_000), "limit of 8192 bytes"),
        (&format!("a{}", "|>invert".repeat(65)), "limit of 64 steps"),
    ];
    for (text, message) in cases {
        let error = Program::parse(text, &mut Vec::new()).unwrap_err();
        assert!(error.message.contains(message), "{text}: {error}");
    }
    assert!(parsed(&nested(64)).is_static());
}
