//! Fills a shader's channels from the corners of a mesh.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, Vec4};

use super::mesh::{corner_positions, corner_values};
use super::occlusion::Light;
use super::seams::Seams;
use super::tangents::{self, Frame};
use super::weights::{Influences, SLOTS_PER_CHANNEL, SkinData};
use crate::classes::dagor::geometry::Bounds;
use crate::diagnostic::{Result, bail};
use crate::formats::dag::{self, Mesh};
use crate::formats::model::put_element;
use crate::formats::shaders::{Channel, Modifier, Usage};

const LEAF_OFFSET: u16 = 0;
pub const TANGENT: u16 = 50;
pub const BITANGENT: u16 = 51;
const COLOUR_WITH_ALPHA: u16 = 53;
const SIDE: u16 = 55;
pub const VERTEX_UV: u16 = 56;
pub const EDGE_UVS: u16 = 57;
/// On a rigid.
pub const OCCLUSION: RangeInclusive<u16> = 100..=102;
/// On a skin.
const FLAT_TANGENT: u16 = 100;
/// The UV set whose u is the alpha of the vertex colour.
const ALPHA_UV_SET: usize = 7;
/// The fourth number of a normal, except in a rigid.
const NO_RIGID: u16 = 128;
/// What a source has where it has nothing.
const DEFAULT: Vec4 = Vec4::W;

/// A finished mesh, with all else that its vertices are made of.
#[derive(Default)]
pub struct Surface<'a> {
    pub mesh: Mesh,
    pub frames: Option<dag::Channel<Frame>>,
    pub seams: Option<Seams>,
    pub occlusion: Option<dag::Channel<Light>>,
    /// In a billboard: for each vertex, its place from the leaf's centre, and its wind group.
    pub leaf_offsets: Option<Vec<Vec4>>,
    /// Whether each face stands for one point.
    pub is_cloud: bool,
    /// `None` in a rendInst.
    pub dynamic: Option<Dynamic<'a>>,
}

pub struct Dynamic<'a> {
    pub first_back_face: usize,
    pub packing_box: Bounds,
    pub role: Role<'a>,
}

pub enum Role<'a> {
    /// With its position in its LOD.
    Rigid(usize),
    Skin(&'a SkinData),
}

/// The numbers at a corner (0 to 2) of a face.
type Source<'a> = Box<dyn Fn(usize, usize) -> Vec4 + Sync + 'a>;

/// Writes one channel of a vertex.
pub struct Encoder<'a> {
    pub channel: Channel,
    source: Source<'a>,
    raw_w: Option<u16>,
}

impl Encoder<'_> {
    /// Returns whether the numbers fit the type.
    pub fn put(&self, out: &mut Vec<u8>, face: usize, corner: usize) -> bool {
        let value = (self.source)(face, corner);
        let value = match self.channel.modifier {
            Modifier::None => value,
            Modifier::BoundingPack if !self.channel.element.is_signed() => value,
            Modifier::SignedPack | Modifier::BoundingPack => value * 2.0 - 1.0,
            Modifier::UnsignedPack => (value + 1.0) / 2.0,
            Modifier::Mul1k => value * 1024.0,
            Modifier::Mul2k => value * 2048.0,
            Modifier::Mul4k => value * 4096.0,
            Modifier::Mul8k => value * 8192.0,
            Modifier::Mul16k => value * 16384.0,
            Modifier::Mul32767 => value.clamp(Vec4::NEG_ONE, Vec4::ONE) * 32767.0,
        };
        put_element(out, self.channel.element, value.to_array(), self.raw_w)
    }
}

fn at<T: Copy>(channel: &dag::Channel<T>, face: usize, corner: usize) -> T {
    channel.values[channel.faces[face][corner] as usize]
}

/// A source for a channel of the mesh, which may lack it.
fn mapped<'a, T: Copy + Sync>(channel: Option<&'a dag::Channel<T>>, convert: fn(T) -> Vec4) -> Source<'a> {
    Box::new(move |face, corner| channel.map_or(DEFAULT, |channel| convert(at(channel, face, corner))))
}

impl Surface<'_> {
    pub fn encoder(&self, channel: Channel) -> Result<Encoder<'_>> {
        let raw_w = (channel.source == Usage::Normal).then_some(match self.dynamic {
            Some(Dynamic { role: Role::Rigid(position), .. }) => position as u16,
            _ => NO_RIGID,
        });
        let source = self.source(channel).map_err(|error| error.about(format_args!("channel `{channel}`")))?;
        Ok(Encoder { channel, source, raw_w })
    }

    pub fn uv_set(&self, channel: &Channel) -> Option<&dag::Channel<Vec2>> {
        self.mesh.uv_sets.get(usize::from(channel.source_index))?.as_ref().filter(|_| channel.source == Usage::Uv)
    }

    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.faces[face].corners[corner] as usize
    }

    fn source(&self, channel: Channel) -> Result<Source<'_>> {
        let position = |face, corner| self.mesh.positions[self.vertex(face, corner)];
        if channel.modifier == Modifier::BoundingPack {
            let (Usage::Position, Some(dynamic)) = (channel.source, &self.dynamic) else {
                bail!("only the positions of a dynModel can be packed into a box");
            };
            let Bounds { min, max } = dynamic.packing_box;
            let size = (max - min).max(Vec3::splat(f32::MIN_POSITIVE));
            return Ok(Box::new(move |face, corner| ((position(face, corner) - min) / size).extend(1.0)));
        }
        Ok(match (channel.source, channel.source_index) {
            (Usage::Position, 0) => Box::new(move |face, corner| position(face, corner).extend(1.0)),
            (Usage::Normal, _) => mapped(self.mesh.normals.as_ref(), |normal| normal.extend(1.0)),
            (Usage::Colour, 0) => mapped(self.mesh.colours.as_ref(), |colour| colour.extend(0.0)),
            (Usage::Uv, _) if self.is_cloud => mapped(self.uv_set(&channel), packed_colour),
            (Usage::Uv, _) => mapped(self.uv_set(&channel), |uv| Vec4::new(uv.x, uv.y, 0.0, 1.0)),
            (Usage::Extra, index) => self.extra(index)?,
            _ => bail!("a mesh has no such source"),
        })
    }

    fn extra(&self, index: u16) -> Result<Source<'_>> {
        if let (LEAF_OFFSET, Some(offsets)) = (index, &self.leaf_offsets) {
            return Ok(Box::new(|face, corner| offsets[self.vertex(face, corner)]));
        }
        if let Some(occlusion) = self.occlusion.as_ref().filter(|_| OCCLUSION.contains(&index)) {
            return Ok(match index - OCCLUSION.start() {
                0 => mapped(Some(occlusion), |light| Vec4::from_slice(&light)),
                1 => mapped(Some(occlusion), |light| Vec4::from_slice(&light[4..])),
                _ => mapped(Some(occlusion), |light| DEFAULT.with_x(light[8])),
            });
        }
        Ok(match (index, &self.dynamic) {
            (TANGENT | BITANGENT, _) if self.frames.is_none() => bail!("tangents need UV set 0, which the mesh lacks"),
            (TANGENT, _) => mapped(self.frames.as_ref(), |frame| frame.tangent.extend(frame.sign)),
            (BITANGENT, _) => mapped(self.frames.as_ref(), |frame| frame.bitangent.extend(1.0)),
            (COLOUR_WITH_ALPHA, _) => {
                let Some(colours) = &self.mesh.colours else { bail!("it needs vertex colours, which the mesh lacks") };
                let alpha = self.mesh.uv_sets[ALPHA_UV_SET].as_ref();
                Box::new(move |face, corner| {
                    at(colours, face, corner).extend(alpha.map_or(1.0, |set| at(set, face, corner).x))
                })
            }
            (SIDE, Some(dynamic)) => {
                Box::new(|face, _| DEFAULT.with_x(if face < dynamic.first_back_face { 1.0 } else { -1.0 }))
            }
            (VERTEX_UV | EDGE_UVS, None) => {
                let (Some(seams), Some(uv_set)) = (&self.seams, &self.mesh.uv_sets[0]) else {
                    bail!(
                        "seam UVs need UV set 0, and shaders that read both `extra[{VERTEX_UV}]` and `extra[{EDGE_UVS}]`"
                    );
                };
                let read = if index == VERTEX_UV { Seams::vertex_uv } else { Seams::edge_uvs };
                Box::new(move |face, corner| read(seams, &uv_set.values, face, corner))
            }
            (FLAT_TANGENT, Some(Dynamic { role: Role::Skin(_), .. })) => {
                let Some(uv_set) = &self.mesh.uv_sets[0] else { bail!("tangents need UV set 0, which the mesh lacks") };
                Box::new(|face, _| {
                    tangents::flat(corner_positions(&self.mesh, face), corner_values(uv_set, face)).extend(1.0)
                })
            }
            _ if OCCLUSION.contains(&index) => bail!("only a rigid of a dynModel has baked occlusion"),
            (0..=3, Some(Dynamic { role: Role::Skin(skin), .. })) => self.of_skin(skin, index.into())?,
            (LEAF_OFFSET, _) => bail!("only a skin has bones, and only a node with `billboard:b=yes` has leaves"),
            (1..=3, _) => bail!("only a skin has bones and weights"),
            _ => bail!("this mesh has no such source"),
        })
    }

    /// Even indices hold bone numbers, and odd ones their weights.
    fn of_skin<'a>(&'a self, skin: &'a SkinData, index: usize) -> Result<Source<'a>> {
        let slots = index / 2 * SLOTS_PER_CHANNEL..(index / 2 + 1) * SLOTS_PER_CHANNEL;
        if slots.end > skin.slots {
            bail!("it needs 8 bones for each vertex: set `setBonePerVertex:i=8`");
        }
        let four = move |numbers: &[f32]| Vec4::from_slice(&numbers[slots.start..]);
        let influences = |face, corner| -> &Influences { &skin.vertices[self.vertex(face, corner)] };
        if index.is_multiple_of(2) {
            let unit = if skin.has_wide_numbers { 1.0 } else { 255.0 };
            return Ok(Box::new(move |face, corner| four(&influences(face, corner).bones.map(f32::from)) / unit));
        }
        let holds_cut = skin.is_cut && slots.end == skin.slots;
        let colours = self.mesh.colours.as_ref().filter(|_| holds_cut);
        Ok(Box::new(move |face, corner| {
            let weights = four(&influences(face, corner).weights.map(f32::from));
            colours.map_or(weights, |colours| weights.with_w(cut_code(at(colours, face, corner)))) / 255.0
        }))
    }
}

/// In a point cloud, a value of a UV set is no number but the bytes blue, green, red and alpha.
fn packed_colour(value: Vec2) -> Vec4 {
    let [blue, green, red, alpha] = value.x.to_le_bytes();
    Vec4::from([red, green, blue, alpha].map(f32::from)) / 255.0
}

/// One bit for each colour component, in place of the last weight, which the shader can work out.
fn cut_code(colour: Vec3) -> f32 {
    Vec3::select(colour.cmpgt(Vec3::ZERO), Vec3::new(128.0, 64.0, 32.0), Vec3::ZERO).element_sum()
}
