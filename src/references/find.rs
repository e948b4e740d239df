//! What one asset uses, found without building it.

use indexmap::IndexSet;

use super::Node;
use crate::classes::editor_classes::{self, COMPOSIT, Mention};
use crate::classes::{self, Context, Exporter, Question, World};
use crate::diagnostic::Result;
use crate::plan::Resolved;
use crate::scan::AssetId;

/// Most of a land class is for the level editor, and its exporter reads only the rest.
const LAND: &str = "land";

pub fn used_by(world: &World<'_>, id: AssetId) -> Result<IndexSet<Node>> {
    let asset = world.asset(id);
    let context = Context::new(world, id);
    let exporter = classes::exporter(world.plan.project.preset, &asset.class);
    let mut used = IndexSet::new();
    if let Some(exporter) = exporter {
        check_scenes_exist(world, id, exporter, &context)?;
        for reference in exporter.references(&context)? {
            used.extend(reference.name.map(|name| node(world, &name, reference.class)));
        }
        exporter.look_up_other_assets(&context)?;
    }
    if asset.class.eq_ignore_ascii_case(COMPOSIT) {
        for written in editor_classes::composit_nodes(&asset.props).iter().filter_map(|param| param.value.as_str()) {
            let mut found = named(world, written);
            // A node places no texture.
            if found.len() > 1 {
                found.retain(|node| !node.class(world.plan).eq_ignore_ascii_case("tex"));
            }
            if found.is_empty() {
                let (name, class) = written.split_once(':').unwrap_or((written, ""));
                found.push(Node::Missing { name: name.into(), class: class.into() });
            }
            used.extend(found);
        }
    } else if exporter.is_none() || asset.class.eq_ignore_ascii_case(LAND) {
        for (name, class) in editor_classes::prefab_materials(&context, &asset.class)? {
            used.insert(node(world, &name, &class.unwrap_or_default()));
        }
        used.extend(editor_classes::texts_of(&asset.props).into_iter().flat_map(|text| named(world, text)));
    }
    // Whatever the exporter looked up on the way, such as a proxymat.
    let reads = context.finish().reads.unwrap_or_default();
    let lookups = reads.iter().filter(|read| read.query.subject.is_some() && read.query.question == Question::Name);
    used.extend(lookups.filter_map(|read| world.subject(id, &read.query)).map(Node::Own));
    used.shift_remove(&Node::Own(id));
    Ok(used)
}

/// A model names no textures for a scene that it lacks, and they would pass for unused.
fn check_scenes_exist(world: &World<'_>, id: AssetId, exporter: &dyn Exporter, context: &Context<'_>) -> Result<()> {
    if exporter.reads_source() {
        return Ok(());
    }
    for name in exporter.source_files(context)? {
        let path = world.file_path(id, &name);
        if crate::text::strip_suffix_folded(&name, ".dag").is_some() && !path.exists() {
            return Err(classes::missing_file(&path, &world.plan.project.folder));
        }
    }
    Ok(())
}

fn node(world: &World<'_>, name: &str, class: &str) -> Node {
    match world.plan.resolve(name, class) {
        Resolved::Own(id) | Resolved::NotExported(id) => Node::Own(id),
        Resolved::Mounted(asset) => Node::Mounted { name: asset.name.clone(), class: asset.class.into() },
        Resolved::Missing => Node::Missing { name: name.into(), class: class.into() },
    }
}

/// The assets that a text in a file of the editors stands for.
fn named(world: &World<'_>, written: &str) -> Vec<Node> {
    let existing = |(name, class): Mention| {
        let classes = class.as_deref().map_or_else(|| world.classes_of(&name), |class| vec![class]);
        let nodes = classes.into_iter().map(|class| node(world, &name, class));
        nodes.filter(|node| !matches!(node, Node::Missing { .. })).collect::<Vec<_>>()
    };
    editor_classes::readings(written).into_iter().map(existing).find(|nodes| !nodes.is_empty()).unwrap_or_default()
}
