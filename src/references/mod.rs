//! Which assets use which, and the memory that they take in the game.

mod find;
pub mod memory;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::blk::Name;
use crate::classes::World;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::scan::AssetId;

/// Assets of any other class are placed by levels or loaded by game code, neither of which blkbuild sees.
const NEEDING_A_USER: [&str; 3] = ["tex", "skeleton", "a2d"];

/// Something that a reference can name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Own(AssetId),
    Mounted {
        name: Name,
        class: Name,
    },
    /// The class is empty if the reference gives none.
    Missing {
        name: Name,
        class: Name,
    },
}

impl Node {
    pub fn name<'a>(&'a self, plan: &'a Plan<'_>) -> &'a str {
        match self {
            Self::Own(id) => &plan.scan.assets[*id].name,
            Self::Mounted { name, .. } | Self::Missing { name, .. } => name,
        }
    }

    pub fn class<'a>(&'a self, plan: &'a Plan<'_>) -> &'a str {
        match self {
            Self::Own(id) => &plan.scan.assets[*id].class,
            Self::Mounted { class, .. } | Self::Missing { class, .. } => class,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Direction {
    Uses,
    UsedBy,
}

/// Each asset that is reached, the nearest first, with the one before it on the way unless that is the start.
pub type Reached = IndexMap<Node, Option<Node>>;

/// A texture counts as the user of its `$hq` and `$tq` parts.
pub struct Graph {
    uses: FxHashMap<Node, Vec<Node>>,
    users: FxHashMap<Node, Vec<Node>>,
    /// One for each asset whose references cannot be read, and are therefore not here.
    pub errors: Vec<Diagnostic>,
}

impl Graph {
    pub fn of(plan: &Plan<'_>) -> Self {
        let world = World::unhashed(plan, true);
        let ids: Vec<_> = plan.scan.assets.ids().collect();
        let found: Vec<_> = ids.par_iter().map(|&id| find::used_by(&world, id)).collect();
        let mut graph = Self { uses: FxHashMap::default(), users: FxHashMap::default(), errors: Vec::new() };
        for (id, used) in ids.into_iter().zip(found) {
            let asset = world.asset(id);
            let used = used.unwrap_or_else(|error| {
                let subject = format!("cannot tell what the {} `{}` uses", asset.class, asset.name);
                graph.errors.push(error.about(subject).at(asset.defined_at()));
                IndexSet::new()
            });
            // A part uses what its texture does, and only the texture is named as the user.
            match whole_texture(plan, id) {
                Some(whole) => graph.link(whole, Node::Own(id)),
                None => used.into_iter().for_each(|node| graph.link(id, node)),
            }
        }
        graph
    }

    fn link(&mut self, user: AssetId, used: Node) {
        let users = self.users.entry(used.clone()).or_default();
        if users.last() != Some(&Node::Own(user)) {
            users.push(Node::Own(user));
            self.uses.entry(Node::Own(user)).or_default().push(used);
        }
    }

    pub fn direct(&self, node: &Node, direction: Direction) -> &[Node] {
        let edges = match direction {
            Direction::Uses => &self.uses,
            Direction::UsedBy => &self.users,
        };
        edges.get(node).map_or(&[], Vec::as_slice)
    }

    /// Also through others.
    pub fn all(&self, start: &Node, direction: Direction) -> Reached {
        let mut reached: Reached = self.direct(start, direction).iter().map(|node| (node.clone(), None)).collect();
        let mut next = 0;
        while let Some((through, _)) = reached.get_index(next) {
            let through = through.clone();
            for node in self.direct(&through, direction).iter().filter(|&node| node != start) {
                reached.entry(node.clone()).or_insert_with(|| Some(through.clone()));
            }
            next += 1;
        }
        reached
    }

    /// Whether this is a texture, a skeleton or a clip that nothing refers to. A part follows its texture.
    pub fn is_unused(&self, plan: &Plan<'_>, id: AssetId) -> bool {
        let class = &plan.scan.assets[id].class;
        let whole = whole_texture(plan, id).unwrap_or(id);
        NEEDING_A_USER.iter().any(|each| each.eq_ignore_ascii_case(class))
            && self.direct(&Node::Own(whole), Direction::UsedBy).is_empty()
    }
}

/// The texture of which this asset is a part, such as `wall` for `wall$hq`.
fn whole_texture(plan: &Plan<'_>, id: AssetId) -> Option<AssetId> {
    let asset = &plan.scan.assets[id];
    let is_part = asset.is_texture() && asset.name.contains('$');
    plan.scan.assets.find(asset.base_name(), &asset.class).filter(|_| is_part)
}
