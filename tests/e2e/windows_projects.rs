//! Projects as they are saved on Windows build to the same bytes as clean ones.

use std::collections::BTreeMap;

use crate::fixture::{CONVERT, Scratch, application, picture, rule};

type Files = BTreeMap<String, Vec<u8>>;
type Save = fn(&str) -> Vec<u8>;

const BOM: &[u8] = b"\xEF\xBB\xBF";
const COMMENTS_IN_1251: &[u8] = b"// \xD1\xF2\xE5\xED\xE0 \xFF\r\n/* \xEA\xF0\xFB\xF8\xE0\xFF*/\r\n";

/// Every kind of path that a project can name: a base, includes, sources, the shaders and the outputs.
fn clean_project() -> Scratch {
    let scratch = Scratch::new();
    let index = r#"destGrpHdrCache{ gameRelatedPath:t="."; PC:t="game/res/grp_hdr.vromfs.bin"; }"#;
    let models = r#"rendInst{ descListOutPath:t="riDesc"; separateModelMatToDescBin:b=yes; }"#;
    scratch.write("application.blk", application(index, models));
    scratch.write("shaders/game.shaders.blk", include_bytes!("../../examples/game/shaders/game.shaders.blk"));
    scratch.write("common/rules.blk", rule("png", "tex", "include \"parts/keys.blk\""));
    scratch.write("common/parts/keys.blk", CONVERT);
    scratch.write("assets/.folder.blk", "include \"#/common/rules.blk\"\nexport{ ddsxTexPack:t=\"world/town\"; }\n");
    scratch.write("assets/wall_d.png", picture(1)).write("assets/roof_d.png", picture(2));
    scratch.write("assets/wall_n.png", picture(5));
    scratch.write("assets/sign.tex.blk", "name:t=\"../art/sign.png\"\ninclude ../common/parts/keys.blk\n");
    scratch.write("art/sign.png", picture(3));
    scratch.write("assets/well.rendInst.blk", "lod{ range:r=50; }\n");
    scratch.write("assets/well.lod00.dag", include_bytes!("../../examples/game/assets/town/props/well.lod00.dag"));
    scratch.write("assets/dlc/.folder.blk", "export{ package:t=\"extra\"; }\n").write("assets/dlc/ice.png", picture(4));
    scratch
}

fn built(scratch: &Scratch, output: &str) -> Files {
    scratch.ok(&["export"]);
    let files = scratch.files(output);
    assert!(!files.is_empty());
    files
}

fn rewritten(scratch: &Scratch, change: impl Fn(String, Vec<u8>) -> (String, Vec<u8>)) -> Scratch {
    let copy = Scratch::new();
    for (name, bytes) in scratch.files("").into_iter().map(|(name, bytes)| change(name, bytes)) {
        copy.write(&name, bytes);
    }
    copy
}

/// A copy in which each file whose name has this ending is saved another way.
fn resaved(scratch: &Scratch, ending: &str, save: impl Fn(&str) -> Vec<u8>) -> Scratch {
    rewritten(scratch, |name, bytes| match name.ends_with(ending) {
        true => (name, save(str::from_utf8(&bytes).unwrap())),
        false => (name, bytes),
    })
}

fn with_bom_and_crlf(text: &str) -> Vec<u8> {
    [BOM, text.replace('\n', "\r\n").as_bytes()].concat()
}

fn replaced(text: &str, pairs: &[(&str, &str)]) -> String {
    pairs.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

#[test]
fn blk_files_may_be_saved_in_any_windows_form() {
    let clean = clean_project();
    let expected = built(&clean.copy(), "game");
    let forms: [(&str, Save); 4] = [
        ("a BOM and CRLF", with_bom_and_crlf),
        ("Windows-1251", |text| [COMMENTS_IN_1251, text.as_bytes(), b" // \xFF"].concat()),
        ("backslashes", |text| replaced(text, &[("//", "\0"), ("/", "\\"), ("\0", "//")]).into()),
        ("paths in another case", |text| {
            let folders = [("\"assets\"", "\"ASSETS\""), ("shaders/game", "Shaders/Game"), ("common/", "Common/")];
            replaced(&replaced(text, &folders), &[("keys.blk", "KEYS.BLK"), ("art/sign.png", "Art/Sign.PNG")]).into()
        }),
    ];
    for (form, save) in forms {
        assert!(built(&resaved(&clean, ".blk", save), "game") == expected, "{form}");
    }
}

#[test]
fn files_may_be_named_in_another_case() {
    let clean = clean_project();
    let changes = [
        ("application.blk", "Application.BLK"),
        (".folder.blk", ".Folder.BLK"),
        (".tex.blk", ".TEX.Blk"),
        ("rendInst.blk", "rendinst.BLK"),
        ("well.lod00.dag", "Well.LOD00.DAG"),
        (".png", ".PNG"),
        ("assets/", "Assets/"),
        ("common/", "COMMON/"),
        ("shaders/game.shaders", "Shaders/Game.Shaders"),
    ];
    let renamed = rewritten(&clean, |name, bytes| (replaced(&name, &changes), bytes));
    assert!(built(&renamed, "game") == built(&clean, "game"));
}

#[test]
fn outputs_that_differ_in_case_share_their_folders() {
    let clean = clean_project();
    let changes = [("game/res/grp_hdr", "GAME/Res/grp_hdr"), ("game/content", "Game/content")];
    let (mixed, begun) = (resaved(&clean, ".blk", |text| replaced(text, &changes).into()), clean.copy());
    let expected = built(&clean, "game");
    assert!(built(&mixed, "game") == expected);
    std::fs::create_dir(begun.path("Game")).unwrap();
    assert!(built(&begun, "Game") == expected);
}

#[test]
fn folders_and_files_may_have_spaces_and_any_letters() {
    let clean = clean_project();
    let on_disk = [("art/sign", "Мои рисунки/Вывеска №1"), ("rules.blk", "общие правила.blk")];
    let as_written = [("art/sign", "мои Рисунки\\вывеска №1"), ("rules.blk", "Общие Правила.blk")];
    let moved = rewritten(&resaved(&clean, ".blk", |text| replaced(text, &as_written).into()), |name, bytes| {
        (format!("Моя игра (2)/{}", replaced(&name, &on_disk)), bytes)
    });
    moved.ok(&["export", "--project", "Моя игра (2)"]);
    assert!(moved.files("Моя игра (2)/game") == built(&clean, "game"));
}

/// An archive made on Windows can unpack to names in Windows-1251. Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let (wall, roof) = (&b"\xF1\xF2\xE5\xED\xE0"[..], &b"\xEA\xF0\xFB\xF8\xE0"[..]);
    let scratch = Scratch::project(&format!("{}export{{ ddsxTexPack:t=\"*name_src\"; }}", rule("png", "tex", CONVERT)));
    let path = |parts: &[&[u8]]| scratch.path("").join(std::ffi::OsStr::from_bytes(&parts.concat()));
    for name in [wall, roof] {
        std::fs::create_dir(path(&[b"assets/", name])).unwrap();
        std::fs::write(path(&[b"assets/", name, b"/", name, b".png"]), picture(name[0].into())).unwrap();
    }
    scratch.ok(&["export"]);
    for name in [wall, roof] {
        let pack = std::fs::read(path(&[b"game/res/", name, b".dxp.bin"])).unwrap();
        assert!(pack.windows(name.len()).any(|window| window == name));
    }

    std::fs::remove_dir_all(path(&[b"assets/", roof])).unwrap();
    let naming = |name: &[u8]| [b"convert:b=yes; name:t=\"", name, b"\\", name, b".PNG\""].concat();
    scratch.write("assets/b.tex.blk", naming(wall)).ok(&["export"]);
    assert!(!path(&[b"game/res/", roof, b".dxp.bin"]).exists());
    scratch.write("assets/b.tex.blk", naming(roof)).fails(&["export"]).says(&["does not exist"]);
}

#[test]
fn json_files_may_have_a_bom_and_crlf() {
    let clean = Scratch::example("luavox");
    assert!(built(&resaved(&clean, ".json", with_bom_and_crlf), "build") == built(&clean, "build"));

    let scene = Scratch::new();
    scene.write("main.composite", include_bytes!("../../tools/fuzz/seeds/gallery.composite"));
    let compiled = [resaved(&scene, ".composite", with_bom_and_crlf), scene].map(|scratch| {
        scratch.ok(&["scene", "compile", "main.composite", "-o", "main.crdt"]);
        scratch.read("main.crdt")
    });
    assert!(compiled[0] == compiled[1]);
}

#[test]
fn an_ignore_file_may_have_any_line_ends() {
    for content in ["\u{FEFF}drafts\r\nnotes\r\n", "drafts\rnotes\r"] {
        let scene = Scratch::example("decentraland");
        scene.write(".dclignore", content).write("drafts/secret.txt", "").write("notes/secret.txt", "");
        let listed = scene.write("shown.txt", "").ok(&["list"]).says(&["shown.txt"]);
        assert!(!listed.stdout.contains("secret"), "{content:?}");
    }
}

#[test]
fn utf16_is_refused_by_name() {
    let (game, mods) = (clean_project(), Scratch::example("luavox"));
    let blk_files = ["application.blk", "dlc/.folder.blk", "keys.blk", "sign.tex.blk", "game.shaders.blk"];
    let json_files = ["winter/mod.json", "lamp.json", "cube.json"];
    for (project, name) in blk_files.map(|name| (&game, name)).into_iter().chain(json_files.map(|name| (&mods, name))) {
        for (mark, order) in [("\u{FEFF}", u16::to_le_bytes as fn(u16) -> [u8; 2]), ("", u16::to_be_bytes)] {
            let save = |text: &str| format!("{mark}{text}").encode_utf16().flat_map(order).collect();
            resaved(project, name, save).fails(&["export", "--draft"]).says(&["UTF-16", name]);
        }
    }
}
