//! Turns groups of faces into parts: distinct vertices and their indices, ordered for the GPU.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::binder::Group;
use super::lod::Lod;
use super::mesh::{self, corner_positions, corner_values};
use super::settings::Settings;
use super::tangents::{self, Frame};
use super::vertex::{BITANGENT, Encoder, Surface, TANGENT};
use super::{cloud, keys, order};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{self, Mesh};
use crate::formats::model::{MAX_PART_TRIANGLES, Part};
use crate::formats::shaders::{Channel, Modifier, Usage, Variant};

const MAX_UV: f32 = 10_000.0;
const SHORTEST_EDGE: f32 = 1.2e-7;
const MAX_DENSITY: f32 = 2000.0;
const CLOUD_DENSITY: f32 = 1.0;

/// Makes the parts of one LOD.
pub struct Builder<'a> {
    settings: &'a Settings<'a>,
    pub lod: &'a Lod,
    /// Whether each material of the scene has back faces.
    two_sided: Vec<bool>,
    /// In UV units for each unit of length.
    lowest_density: f32,
    pub packs_positions: bool,
}

fn channels(groups: &[Group]) -> impl Iterator<Item = &Channel> {
    groups.iter().flat_map(|group| group.variant.channels.iter())
}

fn is_extra(channel: &Channel, index: u16) -> bool {
    channel.source == Usage::Extra && channel.source_index == index
}

pub fn reads_extra(groups: &[Group], index: u16) -> bool {
    channels(groups).any(|channel| is_extra(channel, index))
}

pub fn has_frames(variant: &Variant) -> bool {
    variant.channels.iter().any(|channel| is_extra(channel, TANGENT) || is_extra(channel, BITANGENT))
}

pub fn needs_frames(groups: &[Group]) -> bool {
    groups.iter().any(|group| has_frames(&group.variant))
}

/// The mesh's tangents, if a shader asks for them.
pub fn frames_for(mesh: &Mesh, groups: &[Group]) -> Option<dag::Channel<Frame>> {
    if needs_frames(groups) { tangents::frames(mesh) } else { None }
}

impl<'a> Builder<'a> {
    pub fn new(settings: &'a Settings<'a>, lod: &'a Lod) -> Self {
        let two_sided =
            lod.materials.iter().map(|each| each.as_ref().is_some_and(|each| each.has_back_faces())).collect();
        Self { settings, lod, two_sided, lowest_density: f32::INFINITY, packs_positions: false }
    }

    /// Returns the number of the first back face.
    pub fn add_back_faces(&self, mesh: &mut Mesh) -> usize {
        mesh::add_back_faces(mesh, &self.two_sided)
    }

    /// What the game chooses a texture's mip by. 0 if no part has UVs.
    pub fn texture_scale(&self) -> f32 {
        (self.lowest_density * self.lowest_density).recip()
    }

    pub fn warn(&self, node: usize, warning: Diagnostic) {
        self.settings.context.warn(self.lod.locate(node, warning));
    }

    pub fn parts(&mut self, node: usize, mut surface: Surface<'_>, groups: &[Group]) -> Result<Vec<Part>> {
        if !surface.is_cloud {
            self.validate_uvs(node, &mut surface.mesh, groups)?;
        }
        self.packs_positions |= channels(groups).any(|channel| channel.modifier == Modifier::BoundingPack);
        let reorders = self.settings.inherited(keys::OPTIMISE_ORDER);
        let mut parts = Vec::new();
        for group in groups {
            let about = |diagnostic: Diagnostic| {
                let slot = surface.mesh.faces[group.faces[0]].material_slot;
                diagnostic.about(format_args!("material `{}`", self.lod.scene.materials[usize::from(slot)].name))
            };
            let encoders = group.variant.channels.iter().map(|&channel| surface.encoder(channel));
            let encoders = encoders.collect::<Result<Vec<_>>>().map_err(about)?;
            let built: Vec<_> = if surface.is_cloud {
                let build = |points| (cloud_part(group, &encoders, points), CLOUD_DENSITY);
                group.faces.par_chunks(cloud::POINTS_PER_PART).map(build).collect()
            } else {
                let build = |faces| (part(group, &encoders, faces, reorders), density(&surface, group, faces));
                group.faces.par_chunks(MAX_PART_TRIANGLES).map(build).collect()
            };
            let mut overflowing = IndexSet::new();
            for ((part, overflows), density) in built {
                parts.push(part);
                overflowing.extend(overflows);
                self.lowest_density = self.lowest_density.min(density);
            }
            for channel in overflowing {
                let overflow = about(Diagnostic::error(format!("values are out of range for the channel `{channel}`")));
                if channel.source == Usage::Position {
                    return Err(overflow.with_help("make the mesh smaller, or use a shader with wider positions"));
                }
                self.warn(node, overflow.with_help("they are clamped; make them smaller, or use another shader"));
            }
        }
        Ok(parts)
    }

    fn validate_uvs(&self, node: usize, mesh: &mut Mesh, groups: &[Group]) -> Result<()> {
        let rules = keys::VALIDATE_UVS.get(self.settings.common);
        if !keys::UVS_ARE_CHECKED.get(rules) {
            return Ok(());
        }
        let is_read =
            |set: usize| channels(groups).any(|each| each.source == Usage::Uv && usize::from(each.source_index) == set);
        let sets = mesh.uv_sets.iter_mut().enumerate().filter(|&(set, _)| is_read(set));
        let mut count = 0;
        for number in sets.flat_map(|(_, set)| set).flat_map(|set| &mut set.values).flat_map(|uv| uv.as_mut()) {
            if number.is_nan() || number.abs() > MAX_UV {
                *number = if number.is_finite() { number.clamp(0.0, 1.0) } else { 1.0 };
                count += 1;
            }
        }
        let problem = Diagnostic::error(format!("UV components that are no number or beyond ±{MAX_UV}: {count}"));
        match count {
            0 => {}
            _ if keys::UVS_ONLY_WARN.get(rules) => {
                self.warn(node, problem.with_help("they are clamped to 0..1; correct the mesh"))
            }
            _ => return Err(problem.with_help("correct the mesh, or set `validateUVs{ warnOnly:b=yes }`")),
        }
        Ok(())
    }
}

/// Joins the parts of each material as far as 16-bit indices allow.
pub fn joined(parts: Vec<Part>) -> Vec<Part> {
    let mut joined: Vec<Part> = Vec::new();
    let mut open_by_material = FxHashMap::default();
    for part in parts {
        if part.keeps_indices {
            joined.push(part);
            continue;
        }
        let has_room = |&open: &usize| joined[open].vertex_count() + part.vertex_count() <= usize::from(u16::MAX);
        let Some(open) = open_by_material.get(&part.material).copied().filter(has_room) else {
            open_by_material.insert(part.material, joined.len());
            joined.push(part);
            continue;
        };
        let first_vertex = joined[open].vertex_count() as u16;
        joined[open].indices.extend(part.indices.iter().map(|index| index + first_vertex));
        joined[open].vertices.extend(part.vertices);
    }
    joined
}

/// A part, and the channels whose values did not fit.
fn part(group: &Group, encoders: &[Encoder<'_>], faces: &[usize], reorders: bool) -> (Part, IndexSet<Channel>) {
    let stride = Channel::stride(&group.variant.channels);
    let (corners, overflows) = encode(encoders, stride, faces, 3);
    let mut distinct: IndexSet<&[u8], FxBuildHasher> = IndexSet::with_capacity_and_hasher(faces.len(), FxBuildHasher);
    let mut indices: Vec<u32> = corners.chunks(stride).map(|vertex| distinct.insert_full(vertex).0 as u32).collect();
    let mut vertices = Vec::from_iter(distinct).concat();
    if reorders {
        (vertices, indices) = order::reorder(vertices, stride, indices);
    }
    let part = Part {
        material: group.material,
        stage: group.variant.stage,
        channels: group.variant.channels.clone(),
        vertices,
        indices: indices.into_iter().map(|index| index as u16).collect(),
        keeps_indices: false,
    };
    (part, overflows)
}

/// Nothing is merged or reordered, since at a distance the game draws only the first points.
fn cloud_part(group: &Group, encoders: &[Encoder<'_>], points: &[usize]) -> (Part, IndexSet<Channel>) {
    let Variant { stage, channels } = group.variant.clone();
    let (vertices, overflows) = encode(encoders, Channel::stride(&channels), points, 1);
    let indices = cloud::indices(points.len());
    (Part { material: group.material, stage, channels, vertices, indices, keeps_indices: true }, overflows)
}

/// A vertex for each of the first corners of each face.
fn encode(
    encoders: &[Encoder<'_>],
    stride: usize,
    faces: &[usize],
    corner_count: usize,
) -> (Vec<u8>, IndexSet<Channel>) {
    let mut vertices = Vec::with_capacity(corner_count * faces.len() * stride);
    let mut overflows = IndexSet::new();
    for &face in faces {
        for corner in 0..corner_count {
            for encoder in encoders {
                if !encoder.put(&mut vertices, face, corner) {
                    overflows.insert(encoder.channel);
                }
            }
        }
    }
    (vertices, overflows)
}

/// The mean of UV length over edge length. Infinite if there is none.
fn density(surface: &Surface<'_>, group: &Group, faces: &[usize]) -> f32 {
    let (mut sum, mut count) = (0.0, 0_usize);
    for set in group.variant.channels.iter().filter_map(|channel| surface.uv_set(channel)) {
        for &face in faces {
            let (positions, uvs) = (corner_positions(&surface.mesh, face), corner_values(set, face));
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let length = positions[from].distance(positions[to]);
                let ratio = uvs[from].distance(uvs[to]) / length;
                if length >= SHORTEST_EDGE && ratio > 0.0 && ratio < MAX_DENSITY {
                    sum += f64::from(ratio);
                    count += 1;
                }
            }
        }
    }
    if count == 0 { f32::INFINITY } else { (sum / count as f64) as f32 }
}
