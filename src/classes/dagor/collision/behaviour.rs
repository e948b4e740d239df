//! The behaviour bits of a node, from its script and from the asset's lists of parts.

use rustc_hash::FxHashSet;

use super::keys;
use super::node::Node;
use crate::blk::Block;
use crate::classes::dagor::geometry::BoxTree;
use crate::classes::dagor::numbered_name::NumberedName;
use crate::classes::keys::{Child, Defaulted, Optional};

pub const TRACEABLE: u16 = 1;
pub const COLLIDABLE: u16 = 2;
pub const SOLID: u16 = 4;
const ALLOWS_HOLES: u16 = 8;
const NEEDS_DAMAGE: u16 = 0x10;
const TRANSPARENT: u16 = 0x100;
const TOLERATES_CONTACT: u16 = 0x4000;
/// What a node has if nothing says otherwise.
pub const PLAIN: u16 = TRACEABLE | COLLIDABLE;
/// What the game gives the nodes of a resource that stores no behaviours.
pub const UNSTORED: u16 = PLAIN | ALLOWS_HOLES | NEEDS_DAMAGE;

/// The bits that only a script sets.
const SCRIPTED: [(u16, Defaulted<bool>); 4] = [
    (TRACEABLE, keys::IS_TRACEABLE),
    (COLLIDABLE, keys::IS_COLLIDABLE),
    (SOLID, keys::IS_SOLID),
    (TRANSPARENT, keys::IS_TRANSPARENT),
];

/// Each bit with the script key that overrides its list, the list, and whether a yes or a listing is what sets it.
const LISTED: [(u16, Option<Optional<bool>>, Child, bool); 7] = [
    (ALLOWS_HOLES, Some(keys::NO_HOLES), keys::NO_HOLES_LIST, false),
    (NEEDS_DAMAGE, Some(keys::NEEDS_DAMAGE), keys::NEEDS_DAMAGE_LIST, true),
    (0x20, Some(keys::NEEDS_CUT), keys::NEEDS_CUT_LIST, true),
    (0x40, Some(keys::NO_EDGE_HOLES), keys::NO_EDGE_HOLES_LIST, true),
    (0x80, Some(keys::NO_BULLETS), keys::NO_BULLETS_LIST, false),
    (TOLERATES_CONTACT, None, keys::NO_CONTACT_LIST, false),
    (0x8000, None, keys::NO_SPLASHES_LIST, false),
];

struct List<'a> {
    names: FxHashSet<&'a str>,
    patterns: Vec<NumberedName<'a>>,
}

impl<'a> List<'a> {
    fn new(block: &'a Block) -> Self {
        let names = || keys::PART.all(block).map(|(name, _)| name);
        let patterns = names().filter_map(|name| NumberedName::parse(name).ok()?);
        Self { names: names().collect(), patterns: patterns.collect() }
    }

    fn has(&self, name: &str) -> bool {
        self.names.contains(name) || self.patterns.iter().any(|pattern| pattern.number_in(name).is_some())
    }
}

pub struct Lists<'a> {
    /// `None` if the asset has no child block at all, which leaves the bits clear.
    by_bit: Option<[List<'a>; LISTED.len()]>,
    in_contact: List<'a>,
}

impl<'a> Lists<'a> {
    pub fn new(settings: &'a Block) -> Self {
        Self {
            by_bit: (!settings.blocks.is_empty()).then(|| LISTED.map(|(_, _, list, _)| List::new(list.get(settings)))),
            in_contact: List::new(keys::IN_CONTACT_LIST.get(settings)),
        }
    }

    pub fn behaviour(&self, name: &str, script: &Block) -> u16 {
        let scripted = SCRIPTED.iter().filter(|(_, key)| key.get(script));
        let listed = LISTED.iter().enumerate().filter(|&(index, &(_, key, _, sets))| {
            let in_list = || self.by_bit.as_ref().map(|lists| lists[index].has(name));
            key.and_then(|key| key.get(script)).or_else(in_list) == Some(sets)
        });
        scripted.map(|row| row.0).chain(listed.map(|(_, row)| row.0)).fold(0, |bits, bit| bits | bit)
    }

    /// Forbids holes in the listed nodes that touch a part which tolerates no contact.
    pub fn apply_contacts(&self, nodes: &mut [Node]) {
        let excluded = BoxTree::new(nodes.iter().filter(|node| !node.has(TOLERATES_CONTACT)).map(|node| node.bounds));
        for node in nodes.iter_mut().filter(|node| self.in_contact.has(&node.name)) {
            let own = node.bounds;
            if excluded.any(|bounds| bounds.touches(own)).is_some() {
                node.behaviour &= !ALLOWS_HOLES;
            }
        }
    }
}
