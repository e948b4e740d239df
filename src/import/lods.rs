//! Makes LODs by simplifying LOD 0, and chooses their ranges.

use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use rustc_hash::FxHashSet;

use super::coverage::lost_triangles;
use super::mesh::{Triangle, has_area};
use super::model::{Attachment, Model};
use super::scene::Scene;

/// LOD n may be off by n times this share of the diagonal.
const ERROR_PER_LOD: f32 = 0.01;
/// A LOD that keeps more of the one before is not worth its memory.
const MOST_KEPT: f64 = 0.8;
/// Up to this share of the diagonal, a LOD is so near LOD 0 that further work can start from it, in half the time.
const NEGLIGIBLE_ERROR: f32 = 0.001;
/// How often a mesh is simplified anew, each time with more of what was lost locked in place.
pub const MOST_RETRIES: usize = 4;
/// In a mesh of up to this many triangles every locked vertex counts, so some further retries lock only a few.
const SMALL_MESH: usize = 50_000;
const SPARING_RETRIES: usize = 6;
/// What is this many tolerances from a LOD has vanished from it, and has not just moved.
const VANISHED: f32 = 5.0;
const NORMAL_WEIGHT: f32 = 0.05;
const BONE_WEIGHT: f32 = 0.2;
/// In radians, how far each joint is taken to turn in a clip.
const USUAL_TURN: f32 = 0.5;

/// In diagonals, each of which counts as a metre at least.
const RANGE_PER_LOD: f64 = 10.0;
const LAST_RANGE: f64 = 300.0;

/// The coarsest LOD that can stand in for LOD 0.
#[derive(Clone, Copy, Default)]
pub struct StandIn {
    pub lod: usize,
    /// In metres, as `meshopt` estimates it.
    error: f32,
}

/// Adds LODs until there are `count`, or simplifying no longer pays. A file's own LODs stay as they are.
pub fn generate(model: &mut Model, scene: &Scene, count: usize) -> StandIn {
    let mut stand_in = StandIn::default();
    if model.lods.len() > 1 || count == 1 {
        return stand_in;
    }
    let mut simplifier = Simplifier::new(model, scene);
    for number in 1..count {
        let before = model.lods[number - 1].len();
        let tolerance = number as f32 * ERROR_PER_LOD * model.diagonal;
        let (triangles, error) = simplifier.make_lod(model, stand_in, before / 2, tolerance);
        if triangles.is_empty() || triangles.len() as f64 > MOST_KEPT * before as f64 {
            break;
        }
        model.lods.push(triangles);
        if error <= NEGLIGIBLE_ERROR * model.diagonal {
            stand_in = StandIn { lod: number, error };
        }
    }
    stand_in
}

/// Whether a simplified triangle lies within one piece, and has an area there.
fn is_drawn(model: &Model, triangle: Triangle) -> bool {
    let piece = &model.pieces[model.piece_of(triangle[0])];
    if !triangle.iter().all(|&corner| piece.range.contains(&(corner as usize))) {
        return false;
    }
    match piece.attachment {
        Attachment::Frozen => has_area(&model.at_rest, triangle),
        _ => has_area(&piece.stored, triangle.map(|corner| corner - piece.range.start as u32)),
    }
}

/// The distance in metres at which each LOD ends.
pub fn ranges(model: &Model) -> Vec<f64> {
    let diagonal = f64::from(model.diagonal).max(1.0);
    let mut ranges: Vec<f64> = (1..model.lods.len()).map(|number| RANGE_PER_LOD * number as f64 * diagonal).collect();
    ranges.push(LAST_RANGE * diagonal);
    ranges
}

pub fn adapter(positions: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<[f32; 3]>(), 0).expect("the sizes agree")
}

pub fn lock_corners(flags: &mut [SimplifyVertex], triangles: &[Triangle]) {
    for &corner in triangles.as_flattened() {
        flags[corner as usize] = SimplifyVertex::Lock;
    }
}

/// All pieces are simplified at once, so that triangles are taken from wherever they are missed least.
struct Simplifier {
    positions: Vec<[f32; 3]>,
    /// For each vertex, one number for each of `attribute_weights`.
    attributes: Vec<f32>,
    attribute_weights: Vec<f32>,
    flags: Vec<SimplifyVertex>,
}

impl Simplifier {
    fn new(model: &Model, scene: &Scene) -> Self {
        let has_skin = model.pieces.iter().any(|piece| matches!(piece.attachment, Attachment::Skin { .. }));
        let mut attribute_weights = vec![NORMAL_WEIGHT; 3];
        if has_skin {
            attribute_weights.extend([BONE_WEIGHT; 3]);
            attribute_weights.extend([USUAL_TURN; 3]);
        }
        let mut attributes = Vec::with_capacity(model.at_rest.len() * attribute_weights.len());
        for piece in &model.pieces {
            let bends = bends(&piece.attachment, scene);
            for vertex in &model.at_rest[piece.range.clone()] {
                attributes.extend(vertex.normal.to_array());
                if has_skin {
                    let bend = &bends[vertex.weight_set as usize];
                    let shift = bend.axis.cross(vertex.position) - bend.moment;
                    attributes.extend(bend.axis.to_array());
                    attributes.extend((shift / model.diagonal.max(f32::MIN_POSITIVE)).to_array());
                }
            }
        }
        let positions: Vec<_> = model.at_rest.iter().map(|vertex| vertex.position.to_array()).collect();
        let flags = vertex_flags(model, scene, &positions);
        Self { positions, attributes, attribute_weights, flags }
    }

    /// No point of LOD 0 is farther than `tolerance` from the result. Also gives the estimated error.
    fn make_lod(
        &mut self,
        model: &Model,
        mut source: StandIn,
        wanted_count: usize,
        tolerance: f32,
    ) -> (Vec<Triangle>, f32) {
        let sparing_retries = if model.lods[0].len() <= SMALL_MESH { SPARING_RETRIES } else { 0 };
        let mut retries = 0;
        loop {
            let (mut triangles, error) = self.simplify(&model.lods[source.lod], wanted_count, tolerance - source.error);
            triangles.retain(|&triangle| is_drawn(model, triangle));
            let lost = lost_triangles(&self.positions, &model.lods[0], &triangles, tolerance);
            if retries < sparing_retries {
                self.lock_sparingly(&lost, &triangles, tolerance);
            } else {
                lock_corners(&mut self.flags, &lost);
            }
            if lost.is_empty() || retries == sparing_retries + MOST_RETRIES {
                triangles.extend(lost);
                return (triangles, source.error + error);
            }
            // Only LOD 0 is sure to have what was lost.
            source = StandIn::default();
            retries += 1;
        }
    }

    /// Locks all of what has vanished, and elsewhere one corner for each few triangles.
    fn lock_sparingly(&mut self, lost: &[Triangle], simplified: &[Triangle], tolerance: f32) {
        if lost.is_empty() {
            return;
        }
        lock_corners(&mut self.flags, &lost_triangles(&self.positions, lost, simplified, VANISHED * tolerance));

        let place_of = |corner: &u32| self.positions[*corner as usize].map(f32::to_bits);
        let places_of =
            |triangles: &[Triangle]| triangles.as_flattened().iter().map(place_of).collect::<FxHashSet<_>>();
        let points: Vec<Triangle> = lost.as_flattened().iter().map(|&corner| [corner; 3]).collect();
        let far = places_of(&lost_triangles(&self.positions, &points, simplified, tolerance));
        let kept = places_of(simplified);
        let mut newly_locked = FxHashSet::default();
        for triangle in lost {
            if triangle.iter().any(|corner| newly_locked.contains(&place_of(corner))) {
                continue;
            }
            let far_corner = triangle.iter().find(|corner| far.contains(&place_of(corner)));
            match far_corner.or(triangle.iter().find(|corner| !kept.contains(&place_of(corner)))) {
                Some(corner) => {
                    newly_locked.insert(place_of(corner));
                    self.flags[*corner as usize] = SimplifyVertex::Lock;
                }
                None => lock_corners(&mut self.flags, &[*triangle]),
            }
        }
    }

    /// Also gives the estimated error, in metres.
    fn simplify(&self, triangles: &[Triangle], wanted_count: usize, allowed_error: f32) -> (Vec<Triangle>, f32) {
        let mut error = 0.0;
        let corners = meshopt::simplify_with_attributes_and_locks(
            triangles.as_flattened(),
            &adapter(&self.positions),
            &self.attributes,
            &self.attribute_weights,
            size_of_val(self.attribute_weights.as_slice()),
            &self.flags,
            3 * wanted_count,
            allowed_error,
            SimplifyOptions::Permissive | SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse,
            Some(&mut error),
        );
        (corners.as_chunks().0.to_vec(), error)
    }
}

/// What becomes of the vertices of one weight set if each joint turns about an axis of its own. The simplifier
/// counts the error in that too, so a limb that is straight at rest keeps the vertices at which it bends.
#[derive(Default)]
struct Bend {
    /// The weighted sum of the axes. It changes wherever the weights do.
    axis: Vec3,
    /// A small turn shifts the point `p` along `axis x p - moment`. That curves even where the weights change evenly.
    moment: Vec3,
}

/// One for each weight set.
fn bends(attachment: &Attachment, scene: &Scene) -> Vec<Bend> {
    let Attachment::Skin { bones, weight_sets } = attachment else { return vec![Bend::default()] };
    let axis_of = |node: usize| {
        let hash = blake3::hash(&(node as u64).to_le_bytes());
        Vec3::from([0, 1, 2].map(|part| f32::from(hash.as_bytes()[part]) - 127.5)).normalize()
    };
    let axes: Vec<Vec3> = bones.iter().map(|bone| axis_of(bone.node)).collect();
    let mut bends = Vec::new();
    for set in weight_sets {
        let mut bend = Bend::default();
        for influence in set {
            let axis = axes[influence.joint] * influence.weight;
            let joint_place = scene.nodes[bones[influence.joint].node].world.translation.as_vec3();
            bend.axis += axis;
            bend.moment += axis.cross(joint_place);
        }
        bends.push(bend);
    }
    bends
}

/// Protects the seams between pieces, materials and weights, and those of UVs where there is an image to show them.
fn vertex_flags(model: &Model, scene: &Scene, positions: &[[f32; 3]]) -> Vec<SimplifyVertex> {
    let first_at_place = meshopt::generate_position_remap(&adapter(positions));
    let mut flags = vec![SimplifyVertex::None; positions.len()];
    for piece in &model.pieces {
        let is_rigid = matches!(piece.attachment, Attachment::Rigid | Attachment::MirroredRigid);
        if is_rigid && scene.nodes[piece.node].is_scaled_away() {
            flags[piece.range.clone()].fill(SimplifyVertex::Lock);
            continue;
        }
        for index in piece.range.clone() {
            let other_index = first_at_place[index] as usize;
            let (vertex, other) = (&model.at_rest[index], &model.at_rest[other_index]);
            let is_seam = !piece.range.contains(&other_index)
                || vertex.material != other.material
                || vertex.weight_set != other.weight_set
                || (vertex.uv != other.uv && scene.materials[vertex.material as usize].has_image());
            if is_seam {
                flags[index] = SimplifyVertex::Protect;
            }
        }
    }
    flags
}
