//! Turns `stubTexTag` into the number of the placeholder that the game shows while a texture loads.

use rustc_hash::FxHashMap;

use crate::blk::{self, Block};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Project;
use crate::scan::Scan;
use crate::text::Speller;

const TAG: &str = "stubTexTag";

pub fn assign(project: &Project, scan: &mut Scan) {
    let textures = scan.assets.iter().filter(|(_, asset)| asset.is_texture() && asset.props.str(TAG).is_some());
    let tagged: Vec<_> = textures.map(|(id, _)| id).collect();
    if tagged.is_empty() {
        return;
    }
    let settings = match streaming_settings(project, &mut scan.diagnostics) {
        Ok(settings) => settings,
        Err(error) => return scan.diagnostics.push(error),
    };
    let stubs: Vec<&Block> = settings.blocks_named("stubTex").filter(|stub| stub.str("tag").is_some()).collect();
    scan.diagnostics.extend(shared_numbers(&stubs));
    // The first stub of a tag counts.
    let by_tag: FxHashMap<_, _> = stubs.iter().rev().filter_map(|stub| Some((stub.str("tag")?, stub))).collect();
    let mut speller = Speller::new(stubs.iter().filter_map(|stub| stub.str("tag")).collect());
    for id in tagged {
        let asset = &scan.assets[id];
        let (tag, at) = (asset.props.str(TAG).unwrap_or_default(), asset.props.location_of(TAG));
        let stub = by_tag.get(tag);
        let subject = || format!("`{}` ({})", asset.name, scan.shown_source(asset));
        let error = match stub.map(|stub| (stub.int("idx").unwrap_or(0), stub)) {
            Some((number @ 1.., stub)) => {
                scan.assets.props_mut(id).set_at("stubTexIdx", number, stub.location_of("idx"));
                continue;
            }
            Some((_, stub)) => {
                Diagnostic::error(format!("{} has the stub tag `{tag}`, whose `idx` is below 1", subject()))
                    .with_related("defined here", stub.at)
            }
            None => Diagnostic::error(format!("{} has the unknown stub tag `{tag}`", subject())).with_help(
                match speller.nearest(tag) {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => {
                        "tags are the `stubTex{}` blocks of the file that `game{ texStreamingFile:t }` names".into()
                    }
                },
            ),
        };
        scan.diagnostics.push(error.at(at));
    }
}

fn shared_numbers(stubs: &[&Block]) -> Vec<Diagnostic> {
    let mut first_places = FxHashMap::default();
    let mut errors = Vec::new();
    for stub in stubs {
        let Some(number) = stub.int("idx") else { continue };
        if let Some(&first) = first_places.get(&number).filter(|_| stub.bool("alias") != Some(true)) {
            let error = Diagnostic::error(format!("two stub tags have `idx` {number}")).at(stub.at);
            errors.push(error.with_related("the first", first).with_help("give the later one `alias:b=yes`"));
        }
        first_places.entry(number).or_insert(stub.at);
    }
    errors
}

fn streaming_settings(project: &Project, complaints: &mut Vec<Diagnostic>) -> Result<Block> {
    let game = project.settings.child("game");
    let Some(written) = game.str("texStreamingFile") else { return Ok(Block::default()) };
    let at = game.location_of("texStreamingFile");
    let path = project.path(written).and_then(|path| project.find(&path)).map_err(|error| error.at(at))?;
    let path =
        path.ok_or_else(|| Diagnostic::error(format!("the streaming settings `{written}` do not exist")).at(at))?;
    let root = blk::load(&path, &project.roots, complaints)?.root;
    let Some(name) = game.str("texStreamingBlock").filter(|name| !name.is_empty()) else { return Ok(root) };
    let missing =
        || Diagnostic::error(format!("`{written}` has no block `{name}`")).at(game.location_of("texStreamingBlock"));
    root.block(name).cloned().ok_or_else(missing)
}
