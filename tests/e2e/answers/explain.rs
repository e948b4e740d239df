//! `explain` of a folder or a pack, and of a texture's final form.

use super::{names, set, village};
use crate::fixture::{Scratch, png};

#[test]
fn a_folder_shows_its_rules_and_where_its_assets_go() {
    let scratch = village();
    scratch.write("assets/town/notes.txt", "");
    insta::assert_snapshot!(scratch.ok(&["explain", "assets/town/"]).stdout, @r#"
    folder assets/town has 2 textures and 2 texture parts
      2 textures and 2 texture parts  assets/.folder.blk:1  ^(.*)\.png$

    2 textures (such as roof): to game/res/town.dxp.bin
      assets/town/ has no ddsxTexPack, so it takes the default "*parent"  application.blk:10
      assets/ has ddsxTexPack "*name_src"                                 assets/.folder.blk:9
      neither it nor a folder above names a package

    2 texture parts (such as roof$hq): to game/res/town-hq.dxp.bin
      its own ddsxTexPack is "town-hq"                                    assets/.tex-hq-split.blk
      assets/town/ has no ddsxTexPack, so it takes the default "*parent"  application.blk:10
      assets/ has ddsxTexPack "*name_src"                                 assets/.folder.blk:9
      "town-hq" takes the place of that name
      neither it nor a folder above names a package

    No rule takes 1 file
      assets/town/notes.txt
    "#);
    scratch.write("assets/signs/.folder.blk", "scan_assets:b=no");
    scratch.ok(&["explain", "assets/signs"]).says(&["no asset", "scan_assets:b=no", "assets/signs/.folder.blk:1"]);
    scratch.ok(&["explain", "shaders"]).says(&["not below any base folder"]);
}

#[test]
fn a_pack_is_found_by_its_name_or_its_path_whether_or_not_it_is_built() {
    let scratch = village();
    for _ in 0..2 {
        for subject in ["props", "props.grp", "game/res/props.grp"] {
            let found = &scratch.ok(&["explain", subject, "--json"]).json()[0];
            assert_eq!(
                (&found["pack"], names(&found["assets"])),
                (&"game/res/props.grp".into(), set("house:rendInst barn:rendInst"))
            );
        }
        scratch.ok(&["export"]);
    }
    scratch.fails(&["explain", "porps.grp"]).says(&["did you mean `props.grp`?"]);
}

#[test]
fn a_texture_is_foretold_as_it_is_built() {
    let cases = [
        ("fmt:t=\"DXT1|DXT5\"", 9, "the image has an alpha channel"),
        ("fmt:t=DXT1", 255, "rounded to powers of two"),
        ("fmt:t=BC7; maxTexSz:i=16", 255, "maxTexSz allows no side above 16"),
        ("hqMip:i=1", 255, "hqMip drops 1 level"),
        ("fmt:t=DXT5; splitAtOverride:b=yes; splitAt:i=16", 9, "its $hq part holds the 2 levels above 16"),
    ];
    let scratch = Scratch::project("");
    scratch
        .write("assets/.tex-hq-split.blk", "splitAtSize:i=1024")
        .write("assets/.tex-tq-split.blk", "maxTexDataSize:i=256");
    for (number, (settings, alpha, _)) in cases.iter().enumerate() {
        scratch.write(&format!("assets/t{number}.png"), png(60, 24, |x, y| [x as u8, y as u8, 0, *alpha]));
        scratch.write(
            &format!("assets/t{number}.tex.blk"),
            format!("name:t=\"t{number}.png\"; convert:b=yes; {settings}"),
        );
    }
    scratch.ok(&["export"]);
    for (number, (.., reason)) in cases.iter().enumerate() {
        let name = format!("t{number}");
        scratch.ok(&["explain", &name]).says(&["the source is 60x24", reason]);
        for asset in scratch.ok(&["explain", &name, "--json"]).json()[0]["assets"].as_array().unwrap() {
            let listing = scratch.ok(&["pack", "list", asset["output"].as_str().unwrap(), "--json"]).json();
            let built =
                listing["entries"].as_array().unwrap().iter().find(|entry| entry["name"] == asset["name"]).unwrap();
            let keys: &[&str] =
                if built["levels"] == 0 { &["levels"] } else { &["width", "height", "format", "levels"] };
            for key in keys {
                assert_eq!(asset["texture"][key], built[key], "{key} of {}", asset["name"]);
            }
        }
    }
}
