//! Which bones each vertex of a skin keeps, and with what weights.

use crate::formats::dag::{Face, Skin};

pub const SLOTS_PER_CHANNEL: usize = 4;
pub const MAX_SLOTS: usize = 8;

#[derive(Clone, Copy)]
pub struct Influences {
    pub bones: [u16; MAX_SLOTS],
    /// With 255 for 1.
    pub weights: [u8; MAX_SLOTS],
    /// How many bones have a weight in the scene.
    pub count: u8,
}

/// What a skin adds to its vertices.
pub struct SkinData {
    pub vertices: Vec<Influences>,
    /// 4 or 8.
    pub slots: usize,
    /// Whether every face counts as using all slots.
    pub fills_slots: bool,
    pub has_wide_numbers: bool,
    /// Whether the last weight gives way to the vertex colour.
    pub is_cut: bool,
}

impl SkinData {
    /// At least 1, because a vertex without weights still follows a bone.
    pub fn bone_count(&self, face: &Face) -> u8 {
        let counts = face.corners.iter().map(|&vertex| self.vertices[vertex as usize].count);
        if self.fills_slots { self.slots as u8 } else { counts.fold(1, u8::max) }
    }
}

/// Keeps at most `limit` bones for each vertex. `bones` pairs the numbers to store with positions in the skin's list,
/// in rising order of the former.
pub fn influences(skin: &Skin, bones: &[(u16, usize)], limit: usize) -> Vec<Influences> {
    let (mut heaviest, mut previous_bone) = (Vec::new(), 0);
    let of_vertex = |vertex: usize| {
        let weights = bones.iter().map(|&(number, own)| (number, skin.weights[own * skin.vertex_count + vertex]));
        heaviest.clear();
        heaviest.extend(weights.filter(|&(_, weight)| weight > 0.0));
        heaviest.sort_by(|left, right| right.1.total_cmp(&left.1));
        heaviest.truncate(limit);
        let count = heaviest.len() as u8;
        if heaviest.is_empty() {
            heaviest.push((previous_bone, 1.0));
        }
        previous_bone = heaviest[0].0;
        let bones = std::array::from_fn(|slot| heaviest[slot.min(heaviest.len() - 1)].0);
        Influences { bones, weights: weight_bytes(&heaviest), count }
    };
    (0..skin.vertex_count).map(of_vertex).collect()
}

/// Running sums are rounded, so that the errors within a channel do not add up.
fn weight_bytes(kept: &[(u16, f32)]) -> [u8; MAX_SLOTS] {
    let scale = kept.iter().map(|&(_, weight)| weight).sum::<f32>().recip();
    let mut bytes = [0; MAX_SLOTS];
    for (bytes, kept) in bytes.chunks_mut(SLOTS_PER_CHANNEL).zip(kept.chunks(SLOTS_PER_CHANNEL)) {
        let (mut sum, mut spent) = (0.0, 0);
        for (byte, &(_, weight)) in bytes.iter_mut().zip(kept) {
            sum += weight * scale;
            *byte = ((sum * 255.0).round() as u8).saturating_sub(spent);
            spent += *byte;
        }
    }
    bytes
}
