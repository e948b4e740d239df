//! Writes an `.a2d` file that has a key for each frame.

use glam::{Quat, Vec3};

use super::source::{KINDS, MARK, ROTATION_KEYS, VECTOR_KEYS, VERSION};
use super::{Kind, TICKS_PER_FRAME};
use crate::bytes::Put;

/// Nothing reads it, and the 3ds Max exporter writes it.
const HEADER_SIZE: u32 = 36;

/// A node's value at each frame from the first. A constant needs only one.
pub struct SampledNode {
    pub name: String,
    pub positions: Vec<Vec3>,
    pub rotations: Vec<Quat>,
    pub scales: Vec<Vec3>,
}

#[derive(Default)]
struct Pools {
    names: Vec<u8>,
    times: Vec<i32>,
    keys: Vec<u8>,
}

/// The file, with the labels `start` and `end`.
pub fn write_sampled(nodes: &[SampledNode], last_frame: usize) -> Vec<u8> {
    let mut pools = Pools::default();
    let labels = [(pools.add_name("start"), 0), (pools.add_name("end"), time_of(last_frame))];
    let names: Vec<u32> = nodes.iter().map(|node| pools.add_name(&node.name)).collect();
    pools.names.pad_to(4);

    let mut groups = Vec::new();
    pools.start_group(&mut groups, VECTOR_KEYS, 2);
    put_channel(&mut groups, Kind::Position, &names, nodes.iter().map(|node| pools.add_vectors(&node.positions)));
    put_channel(&mut groups, Kind::Scale, &names, nodes.iter().map(|node| pools.add_vectors(&node.scales)));
    pools.start_group(&mut groups, ROTATION_KEYS, 1);
    put_channel(&mut groups, Kind::Rotation, &names, nodes.iter().map(|node| pools.add_rotations(&node.rotations)));
    let group_count = 2;

    let mut out = MARK.to_vec();
    for word in [VERSION, HEADER_SIZE, 0] {
        out.put_u32(word);
    }
    for count in [pools.names.len(), pools.times.len(), pools.keys.len(), labels.len(), group_count] {
        out.put_u32(count as u32);
    }
    out.extend(pools.names);
    for time in pools.times {
        out.put_i32(time);
    }
    out.extend(pools.keys);
    for (name, time) in labels {
        out.put_u32(name);
        out.put_i32(time);
    }
    out.extend(groups);
    out
}

fn time_of(frame: usize) -> i32 {
    (frame as i64 * TICKS_PER_FRAME) as i32
}

fn put_channel(out: &mut Vec<u8>, kind: Kind, names: &[u32], key_counts: impl Iterator<Item = usize>) {
    let (code, _) = KINDS.into_iter().find(|row| row.1 == kind).expect("every kind has a code");
    out.put_u32(code);
    out.put_u32(names.len() as u32);
    for count in key_counts {
        out.put_u32(count as u32);
    }
    for &name in names {
        out.put_u32(name);
    }
    let weights = vec![1.0; names.len()];
    out.put_f32s(&weights);
}

impl Pools {
    /// Gives its offset.
    fn add_name(&mut self, name: &str) -> u32 {
        let offset = self.names.len();
        self.names.extend(name.as_bytes());
        self.names.push(0);
        offset as u32
    }

    fn start_group(&self, out: &mut Vec<u8>, key_type: u32, channel_count: u32) {
        for word in [key_type, self.keys.len() as u32, self.times.len() as u32, channel_count] {
            out.put_u32(word);
        }
    }

    /// Joins the values with straight lines, and gives the number of keys.
    fn add_vectors(&mut self, values: &[Vec3]) -> usize {
        for (frame, &value) in values.iter().enumerate() {
            let next = values.get(frame + 1).copied().unwrap_or(value);
            self.times.push(time_of(frame));
            for coefficient in [value, next - value, Vec3::ZERO, Vec3::ZERO] {
                self.keys.put_f32s(&coefficient.to_array());
            }
        }
        values.len()
    }

    /// Joins the values with the shortest arcs, and gives the number of keys.
    fn add_rotations(&mut self, values: &[Quat]) -> usize {
        let Some(&(mut value)) = values.first() else { return 0 };
        for frame in 0..values.len() {
            let next = values.get(frame + 1).copied().unwrap_or(value);
            let next = if next.dot(value) < 0.0 { -next } else { next };
            self.times.push(time_of(frame));
            let unused = [0.0; 4];
            for part in [unused, value.to_array(), value.to_array(), next.to_array()] {
                self.keys.put_f32s(&part);
            }
            value = next;
        }
        values.len()
    }
}
