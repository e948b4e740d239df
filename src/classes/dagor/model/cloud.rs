//! Point clouds: meshes without faces, whose shader makes a square of each vertex.

use super::binder::{Binding, Group};
use super::vertex::Surface;
use crate::diagnostic::{Result, ensure};
use crate::formats::dag::{self, Face};
use crate::formats::shaders::Usage;

/// Part of the name of a shader that draws points.
pub const SHADER: &str = "plod";
/// So many fit 16-bit indices.
pub const POINTS_PER_PART: usize = 1 << 14;

/// Gives each point a face of its own, so that its vertex is made like any other.
pub fn prepare(surface: &mut Surface<'_>, slot: u16, (material, variant): Binding) -> Result<Group> {
    let mesh = &mut surface.mesh;
    let count = mesh.positions.len();
    for channel in variant.channels.iter() {
        let found = match channel.source {
            Usage::Position => count,
            Usage::Normal => index_by_point(mesh.normals.as_mut()),
            Usage::Colour => index_by_point(mesh.colours.as_mut()),
            Usage::Uv => {
                index_by_point(mesh.uv_sets.get_mut(usize::from(channel.source_index)).and_then(Option::as_mut))
            }
            Usage::Lightmap | Usage::Extra => 0,
        };
        ensure!(found == count, "the cloud has {count} points, but {found} values for the channel `{channel}`");
    }
    let face = |point| Face { corners: [point; 3], smoothing_groups: 0, material_slot: slot, flags: 0 };
    mesh.faces = (0..count as u32).map(face).collect();
    surface.is_cloud = true;
    Ok(Group { material, variant, faces: (0..count).collect() })
}

/// Returns the number of values.
fn index_by_point<T>(channel: Option<&mut dag::Channel<T>>) -> usize {
    let Some(channel) = channel else { return 0 };
    channel.faces = (0..channel.values.len() as u32).map(|point| [point; 3]).collect();
    channel.values.len()
}

/// Two triangles for each point. They lie outside the part's vertices: the shader divides by 4.
pub fn indices(point_count: usize) -> Vec<u16> {
    (0..point_count as u16).flat_map(|point| [0, 1, 2, 2, 1, 3].map(|corner| 4 * point + corner)).collect()
}
