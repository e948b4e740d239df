//! A rigid body and the pieces that give it shape and mass.

use glam::{Affine3, Vec3};

use super::keys::{self, Solid};
use super::mass::{self, Mass};
use super::put_tagged;
use crate::blk::Block;
use crate::bytes::Put;
use crate::classes::dagor::geometry::{Bounds, axis_lengths, with_unit_axes};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::dag::{Mesh, Node};
use crate::formats::resource::PutResource;

pub struct Piece<'a> {
    node: &'a Node,
    script: &'a Block,
    shape: Option<Solid>,
    mass: Option<Mass>,
    /// Of its box, in model space.
    centre: Vec3,
    size: Vec3,
    radius: f32,
}

impl<'a> Piece<'a> {
    pub fn new(node: &'a Node, mesh: &Mesh, script: &'a Block) -> Result<Self> {
        let word = keys::SHAPE.key.get(script).or(keys::FALLBACK_SHAPE.get(script)).unwrap_or_default();
        let shape = if keys::IS_COLLIDABLE.get(script) { keys::SHAPE.meaning(word)? } else { None };
        let mass_type = keys::MASS_TYPE.get(script)?;
        let is_sound = node.world.is_finite() && mesh.positions.iter().all(|position| position.is_finite());
        ensure!(is_sound, "it has a coordinate that is not a number");

        let (bounds, scale) = (Bounds::of(mesh.positions.iter().copied()), axis_lengths(&node.world.matrix3));
        let (centre, size) = (node.world.transform_point3(bounds.centre()), bounds.size() * scale);
        let radius = bounds.size().element_sum() / 6.0 * (scale.element_sum() / 3.0);
        let mass = mass_type.filter(|_| !bounds.is_empty()).and_then(|solid| match solid {
            Solid::Box => Some(Mass::of_box(centre.as_dvec3(), size.as_dvec3(), &node.world)),
            Solid::Sphere => Some(Mass::of_sphere(centre.as_dvec3(), radius.into())),
            _ => (!mesh.faces.is_empty()).then(|| Mass::of_mesh(centre.as_dvec3(), mesh, &node.world)),
        });
        let mass = mass.map(|solid| weighed(solid, script));
        Ok(Self { node, script, shape: shape.filter(|_| !bounds.is_empty()), mass, centre, size, radius })
    }

    fn is_helper(&self) -> bool {
        keys::IS_HELPER.get(self.script) && !self.node.name.is_empty()
    }

    fn put_shape(&self, data: &mut Vec<u8>, shape: Solid, to_body: &Affine3) -> Result<()> {
        let mut place = with_unit_axes(&(*to_body * self.node.world));
        place.translation = to_body.transform_point3(self.centre);
        let tag = match shape {
            Solid::Box => b"Cbox",
            Solid::Sphere => b"Csph",
            _ => b"Ccap",
        };
        put_tagged(data, tag, |data| {
            match shape {
                Solid::Box => {
                    if place.matrix3.determinant() < 0.0 {
                        place.matrix3.z_axis *= -1.0;
                    }
                    data.put_matrix(&place);
                    data.put_vector(self.size);
                }
                Solid::Sphere => data.put_f32s(&place.translation.extend(self.radius).to_array()),
                _ => {
                    let longest = self.size.max_position();
                    data.put_vector(place.translation);
                    data.put_vector(place.matrix3.col(longest) * self.size[longest] / 2.0);
                    data.put_f32((self.size.element_sum() - self.size[longest]) / 4.0);
                }
            }
            data.put_str(keys::MATERIAL.get(self.script).unwrap_or_default());
        })
    }
}

/// Gives a solid of density 1 the density or the mass that its script asks for.
fn weighed(mut solid: Mass, script: &Block) -> Mass {
    let density = keys::DENSITY.get(script);
    if keys::PREFER_MASS.get(script).unwrap_or(density.is_none_or(|density| density < 0.0)) {
        solid.amount = keys::MASS.get(script).into();
    } else {
        solid.amount *= f64::from(density.unwrap_or(0.0));
    }
    solid
}

pub struct Body<'a> {
    pub name: &'a str,
    pub script: &'a Block,
    pub pieces: Vec<Piece<'a>>,
}

impl<'a> Body<'a> {
    pub fn new(node_name: &'a str, script: Option<&'a Block>) -> Self {
        let script = script.unwrap_or(Block::empty());
        Self { name: keys::BODY_NAME.get(script).unwrap_or(node_name), script, pieces: Vec::new() }
    }

    pub fn put(&self, data: &mut Vec<u8>, default_material: &str, all_helpers: bool) -> Result<()> {
        let (frame, mass, moments) =
            mass::combine(&self.pieces.iter().filter_map(|piece| piece.mass).collect::<Vec<_>>());
        if !(mass >= 0.0 && moments.cmpge(Vec3::ZERO).all()) {
            let message =
                format!("body `{}` has a negative mass or moment of inertia, which the game rejects", self.name);
            return Err(Diagnostic::error(message)
                .with_help("correct `mass` and `density`; a mesh with `massType:t=\"mesh\"` must be closed"));
        }
        let (to_body, mut parts) = (frame.inverse(), Vec::new());
        put_tagged(&mut parts, b"Alia", |data| data.put_str(keys::ALIAS.get(self.script)))?;
        put_tagged(&mut parts, b"Mat ", |data| {
            data.put_str(keys::MATERIAL.get(self.script).unwrap_or(default_material))
        })?;
        for helper in
            self.pieces.iter().filter(|piece| piece.is_helper()).take(if all_helpers { usize::MAX } else { 1 })
        {
            put_tagged(&mut parts, b"Htm ", |data| {
                data.put_str(&helper.node.name);
                data.put_matrix(&with_unit_axes(&(to_body * helper.node.world)));
            })?;
        }
        for shape in [Solid::Box, Solid::Sphere, Solid::Capsule] {
            let mut pieces = self.pieces.iter().filter(|piece| piece.shape == Some(shape));
            pieces.try_for_each(|piece| piece.put_shape(&mut parts, shape, &to_body))?;
        }
        put_tagged(data, b"body", |data| {
            data.put_str(self.name);
            data.put_matrix(&frame);
            data.put_f32(mass);
            data.put_vector(moments);
            data.extend(parts);
        })
    }
}
