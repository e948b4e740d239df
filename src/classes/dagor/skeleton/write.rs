//! A skeleton as the game loads it.

use glam::Affine3;

use super::{NAME, Skeleton};
use crate::bytes::Put;
use crate::classes::Context;
use crate::classes::dagor::packing::Packing;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::packing::Search;
use crate::formats::resource::{Codec, PutResource, SKELETON_NODE_SIZE};
use crate::text;

/// The first word holds the size of the data below this bit, and the count of unimportant nodes from it on.
const SIZE_BITS: u32 = 20;
const MAX_UNIMPORTANT: usize = (1 << (u32::BITS - SIZE_BITS)) - 1;
/// A development build of the game stops at a matrix beyond this.
const MAX_COORDINATE: f32 = 4e6;
const PACKED_FLAG: u32 = 1 << 31;
const NO_PARENT: usize = u32::MAX as usize;
const PACKING: Packing = Packing { class: NAME, search: Search::Level(18), least_size: 513 };

pub fn to_bytes(context: &Context<'_>, skeleton: &Skeleton) -> Result<Vec<u8>> {
    let (data, count) = (records_and_names(skeleton), skeleton.nodes.len());
    if data.len() >= 1 << SIZE_BITS {
        let message = format!("its {count} nodes take {} bytes, and a skeleton must stay under 1 MiB", data.len());
        return Err(Diagnostic::error(message).with_help("remove nodes, or let `reduceNodes` do it"));
    }
    let unimportant = count - skeleton.important_count;
    ensure!(
        unimportant <= MAX_UNIMPORTANT,
        "it has {unimportant} unimportant nodes, and the limit is {MAX_UNIMPORTANT}"
    );

    if let Some(node) = skeleton.nodes.iter().find(|node| !is_in_range(&node.local) || !is_in_range(&node.world)) {
        let message = format!("node `{}` has a matrix that is no number, or beyond ±{MAX_COORDINATE}", node.name);
        return Err(
            Diagnostic::error(message).with_help("correct its place and scale, and those of the nodes above it")
        );
    }

    let mut bytes = Vec::new();
    bytes.put_u32((data.len() | unimportant << SIZE_BITS) as u32);
    if let Some(packed) = PACKING.pack(context, &data)? {
        bytes.put_u32(count as u32 | PACKED_FLAG);
        bytes.put_block(Codec::Zstd, &packed)?;
    } else {
        bytes.put_u32(count as u32);
        bytes.extend(data);
    }
    Ok(bytes)
}

fn is_in_range(matrix: &Affine3) -> bool {
    matrix.to_cols_array().iter().all(|number| number.abs() <= MAX_COORDINATE)
}

fn records_and_names(skeleton: &Skeleton) -> Vec<u8> {
    let nodes = &skeleton.nodes;
    // The names lie in breadth-first order, wherever the unimportant nodes have moved.
    let (mut order, mut names, mut name_offsets) = (vec![0], Vec::new(), vec![0; nodes.len()]);
    for position in 0..nodes.len() {
        let number = order[position];
        name_offsets[number] = SKELETON_NODE_SIZE * nodes.len() + names.len();
        names.extend_from_slice(&text::to_bytes(&nodes[number].name));
        names.push(0);
        order.extend(nodes[number].children.clone());
    }

    let mut data = Vec::new();
    for (node, name_offset) in nodes.iter().zip(name_offsets) {
        put_matrix(&mut data, &node.local);
        put_matrix(&mut data, &node.world);
        data.put_table(SKELETON_NODE_SIZE * node.children.start, node.children.len());
        data.put_pointer(node.parent.map_or(NO_PARENT, |parent| SKELETON_NODE_SIZE * parent));
        data.put_pointer(name_offset);
    }
    data.extend(names);
    data.pad_to(4);
    data
}

fn put_matrix(data: &mut Vec<u8>, matrix: &Affine3) {
    for ([x, y, z], w) in matrix.to_cols_array_2d().into_iter().zip([0.0, 0.0, 0.0, 1.0]) {
        data.put_f32s(&[x, y, z, w]);
    }
}
