//! Reads FBX and OBJ files, with `ufbx`. That library is given bytes, and never opens a file by itself.

mod animations;
mod materials;
mod meshes;
mod mtl;
mod obj;
mod statements;

use glam::{DAffine3, DQuat, DVec3};
use rustc_hash::FxHashMap;

use self::meshes::Meshes;
use self::mtl::Library;
use self::obj::SmoothingGroups;
use super::input::Input;
use super::limits;
use super::scene::{Placement, Pose, Scene};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::{memory, text};

pub fn read_fbx(bytes: &[u8], input: &Input<'_>) -> Result<Scene> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::AdjustTransforms,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        ..usual_options()
    };
    let source =
        ufbx::load_memory(without_byte_order_mark(bytes), options).map_err(|error| unreadable("FBX", &error))?;
    ensure!(!source.metadata.ascii || closes_every_block(bytes), "it is cut off: a `{{` is never closed");
    convert(&source, input, None)
}

/// The library takes the end of a text file for the end of all open blocks.
fn closes_every_block(text: &[u8]) -> bool {
    let mut depth = 0_i64;
    let mut skipped_until = None;
    for &byte in text {
        match (skipped_until, byte) {
            (Some(end), _) if byte == end => skipped_until = None,
            (None, b'"') => skipped_until = Some(b'"'),
            (None, b';') => skipped_until = Some(b'\n'),
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            _ => {}
        }
    }
    depth <= 0
}

/// What is read from an OBJ file without the library.
struct ObjParts {
    smoothing: SmoothingGroups,
    library: Library,
}

pub fn read_obj(bytes: &[u8], input: &Input<'_>) -> Result<Scene> {
    let file = statements::text_of(bytes)?;
    let rewritten = obj::rewrite(&file);
    let library = mtl::read(&rewritten.libraries, &rewritten.material_names, input)?;
    let with_line = |error: Diagnostic| obj::first_fault(&file, input.path).unwrap_or(error);

    let obj_mtl_data = text::to_bytes(&library.text).into_owned().into();
    let options = ufbx::LoadOpts { file_format: ufbx::FileFormat::Obj, obj_mtl_data, ..usual_options() };
    let source = ufbx::load_memory(&text::to_bytes(&rewritten.text), options)
        .map_err(|error| with_line(unreadable("OBJ", &error)))?;
    drop(rewritten);
    let parts = ObjParts { smoothing: SmoothingGroups::read(&file, &source), library };
    let mut scene = convert(&source, input, Some(&parts)).map_err(with_line)?;
    for node in &mut scene.nodes {
        node.name = node.name.replace(obj::HASH_STAND_IN, "#");
    }
    Ok(scene)
}

/// The library would take it for part of the first word, and so lose the first line.
fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)
}

fn usual_options<'a>() -> ufbx::LoadOpts<'a> {
    let memory_limit = memory::usable().map_or(0, |usable| (usable / 2) as usize);
    let allocator = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        load_external_files: false,
        // By default a bad index would be taken for the last good one.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        node_depth_limit: limits::DEPTH as u32 + 1,
        ..Default::default()
    }
}

fn unreadable(format: &str, error: &ufbx::Error) -> Diagnostic {
    let message = match error.type_ {
        ufbx::ErrorType::NodeDepthLimit => format!("its nodes nest deeper than the limit of {}", limits::DEPTH),
        ufbx::ErrorType::MemoryLimit | ufbx::ErrorType::OutOfMemory => "it needs more memory than there is".to_owned(),
        _ => format!("it is cut off, damaged, or no {format} file ({})", error.description.to_lowercase()),
    };
    Diagnostic::error(message).with_help("export it again")
}

/// By a node's number in the file, its index in the scene.
type Places = FxHashMap<u32, usize>;

fn convert(source: &ufbx::Scene, input: &Input<'_>, obj: Option<&ObjParts>) -> Result<Scene> {
    for warning in &source.metadata.warnings {
        use ufbx::WarningType::{BadBase64Content, MissingGeometryData, TruncatedArray, UnknownObjDirective};
        if matches!(warning.type_, BadBase64Content | MissingGeometryData | TruncatedArray | UnknownObjDirective) {
            input.warnings.add("a part of the file is not understood", warning.description.to_lowercase());
        }
    }
    let mut scene = Scene::default();
    let mut places = Places::default();
    if is_root_needed(source) {
        add_subtree(&source.root_node, None, None, &mut scene, &mut places)?;
    } else {
        for node in &source.root_node.children {
            add_subtree(node, None, None, &mut scene, &mut places)?;
        }
    }

    let triangles = source.nodes.iter().filter_map(|node| node.mesh.as_ref()).map(|mesh| mesh.num_triangles).sum();
    limits::check(triangles, limits::TRIANGLES, "triangles, with every use of a mesh counted")?;
    let mut meshes = Meshes::new(input, &places, obj);
    for index in 0..scene.nodes.len() {
        let node = &source.nodes[scene.nodes[index].number];
        meshes.add(node, index, &mut scene).map_err(|error| error.about(scene.nodes[index].subject()))?;
        use ufbx::ElementType::{LineCurve, NurbsCurve, NurbsSurface, NurbsTrimSurface};
        if matches!(node.attrib_type, LineCurve | NurbsCurve | NurbsSurface | NurbsTrimSurface) {
            input.warnings.add("curves and NURBS surfaces are dropped", scene.nodes[index].subject());
        }
    }
    scene.clips = animations::read(source, input, &places)?;
    Ok(scene)
}

/// The library puts a root above the file's own nodes.
fn is_root_needed(source: &ufbx::Scene) -> bool {
    let root = &source.root_node;
    let is_bone = source.skin_clusters.iter().flat_map(|cluster| &cluster.bone_node).any(|bone| bone.is_root);
    is_bone || root.mesh.is_some() || pose(root.local_transform).to_matrix() != DAffine3::IDENTITY
}

fn add_subtree(
    node: &ufbx::Node,
    parent: Option<usize>,
    level: Option<usize>,
    scene: &mut Scene,
    places: &mut Places,
) -> Result<()> {
    let number = node.element.typed_id;
    let placement = Placement::Pose(pose(node.local_transform));
    let index = scene.add_node(&name_of(node), number as usize, parent, placement, level)?;
    places.insert(number, index);
    // The children of a LOD group are its levels, in order. Together they would lie one inside another.
    let is_lod_group = node.attrib_type == ufbx::ElementType::LodGroup && scene.nodes[index].level.is_none();
    let mut levels = 0..;
    for child in &node.children {
        let is_helper = child.is_geometry_transform_helper || child.is_scale_helper;
        let level = if is_lod_group && !is_helper { levels.next() } else { None };
        add_subtree(child, Some(index), level, scene, places)?;
    }
    Ok(())
}

/// The library adds nameless nodes for what a plain tree of transforms cannot say.
fn name_of(node: &ufbx::Node) -> String {
    match &node.parent {
        Some(parent) if node.is_geometry_transform_helper => format!("{}_geometry", name_of(parent)),
        Some(parent) if node.is_scale_helper => format!("{}_scale", name_of(parent)),
        _ => node.element.name.to_string(),
    }
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn pose(transform: ufbx::Transform) -> Pose {
    let ufbx::Quat { x, y, z, w } = transform.rotation;
    Pose {
        translation: vector(transform.translation),
        rotation: DQuat::from_xyzw(x, y, z, w),
        scale: vector(transform.scale),
    }
}

fn affine(matrix: &ufbx::Matrix) -> DAffine3 {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *matrix;
    DAffine3::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23])
}
