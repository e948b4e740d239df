//! The files of each kind of new project. The one that marks a project comes last, so that a folder becomes one only
//! once it is whole.

macro_rules! from_example {
    ($path:literal) => {
        include_bytes!(concat!("../../../examples/", $path))
    };
}

/// A path with `/`, and the file's content.
pub type File = (String, Vec<u8>);

fn file(path: &str, content: &[u8]) -> File {
    (path.to_owned(), content.to_vec())
}

/// The only file that a folder may already have. It then stays as it is.
pub const GIT_IGNORE: &str = ".gitignore";

/// For a project with no application.blk.
fn git_ignore_of_defaults() -> File {
    file(GIT_IGNORE, b"/build/\n/.blkbuild/\n")
}

pub fn dagor() -> Vec<File> {
    vec![
        file(GIT_IGNORE, b"/build/\n"),
        file("assets/.folder.blk", include_bytes!("dagor/folder.blk")),
        file("assets/sample/roof_d.png", from_example!("game/assets/town/roof_d.png")),
        file("assets/sample/wall_d.tif", from_example!("game/assets/town/wall_d.tif")),
        file("assets/sample/wall_n.tif", from_example!("game/assets/town/wall_n.tif")),
        file("assets/sample/well.lod00.dag", from_example!("game/assets/town/props/well.lod00.dag")),
        file("assets/sample/well.lod01.dag", from_example!("game/assets/town/props/well.lod01.dag")),
        file("shaders/game.shaders.blk", from_example!("game/shaders/game.shaders.blk")),
        file("application.blk", include_bytes!("dagor/application.blk")),
    ]
}

/// `id` is that of the mod, and the domain of its assets.
pub fn luavox(id: &str) -> Vec<File> {
    let asset = |path: &str, content: &[u8]| file(&format!("assets/{id}/{path}"), content);
    vec![
        git_ignore_of_defaults(),
        asset("nodestate/stone.json", include_bytes!("luavox/nodestate.json")),
        asset("model/stone.json", include_bytes!("luavox/model.json")),
        asset("model/shape/cube.json", from_example!("luavox/mods/core/assets/core/model/shape/cube.json")),
        asset("texture/stone.png", from_example!("luavox/mods/core/assets/core/texture/stone.png")),
        file("mod.json", include_str!("luavox/mod.json").replace("MOD_ID", id).as_bytes()),
    ]
}

pub fn decentraland() -> Vec<File> {
    vec![
        file(".dclignore", include_bytes!("decentraland/dclignore")),
        git_ignore_of_defaults(),
        file("bin/index.js", from_example!("decentraland/bin/index.js")),
        file("main.scene.blk", include_bytes!("decentraland/main.scene.blk")),
        file("scene.json", include_bytes!("decentraland/scene.json")),
    ]
}
