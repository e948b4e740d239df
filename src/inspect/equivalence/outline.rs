//! The content of the plainer resources as a tree, with packing, offsets and pools taken out, so that trees can be compared.

use glam::{Affine3, Mat3, Vec3};

use crate::blk::{Block, Value};
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail, ensure};
use crate::formats::resource::{self, SKELETON_NODE_SIZE, read_block, read_pointer, read_reals, read_str, text_at};
use crate::formats::{density_map, frozen_blk, packing};

const SKELETON_SIZE_BITS: u32 = 20;
const SKELETON_IS_PACKED: u32 = 1 << 31;

/// The fields of a record in the order in which they are stored.
type Layout = &'static [Field];

#[derive(Clone, Copy)]
enum Field {
    Int,
    /// Two numbers of 16 bits.
    Shorts,
    Reals(usize),
    Vector,
    Matrix,
    Text,
    /// A count, and then that many times this many whole numbers.
    Ints(usize),
}

use Field::{Int, Ints, Matrix, Reals, Shorts, Text, Vector};

/// By their numbers, from 1.
const ACTIONS: [Layout; 12] = [
    &[Int, Int],
    &[Int, Vector, Text],
    &[Int, Vector, Text],
    &[Int, Int, Reals(1)],
    &[Int, Int, Reals(2)],
    &[Int, Int, Vector, Reals(9), Text],
    &[Text, Vector, Vector, Reals(2), Ints(1), Ints(3)],
    &[Text, Vector, Vector, Vector, Reals(2), Ints(1), Ints(3)],
    &[Int, Int, Vector, Vector, Text, Reals(1)],
    &[Int, Int, Reals(1), Vector, Reals(1), Text],
    &[Int, Int, Vector, Reals(9), Text],
    &[Int, Int, Reals(1), Vector, Reals(1), Text],
];

/// The parts of a body, and the joints.
const PHYSICS: [(&str, Layout); 11] = [
    ("Alia", &[Text]),
    ("Mat ", &[Text]),
    ("Htm ", &[Text, Matrix]),
    ("Cbox", &[Matrix, Vector, Text]),
    ("Csph", &[Vector, Reals(1), Text]),
    ("Ccap", &[Vector, Vector, Reals(1), Text]),
    ("RJba", &[Int, Int, Matrix, Vector, Vector, Reals(3), Text]),
    ("RJhi", &[Int, Int, Vector, Vector, Vector, Vector, Reals(3), Text]),
    ("Jrev", &[Int, Int, Vector, Vector, Reals(7), Shorts, Reals(1), Text]),
    ("Jsph", &[Int, Int, Vector, Vector, Vector, Reals(13), Shorts, Text]),
    ("Nt1c", &[Text, Text, Reals(1)]),
];

/// `None` for a class whose bytes leave a builder no choice.
pub fn of(class: &str, bytes: &[u8]) -> Result<Option<Block>> {
    let reader = &mut Reader::new(bytes);
    let tree = match class {
        "skeleton" => skeleton(reader),
        "physObj" => physics_object(reader),
        "fastPhys" => fast_physics(reader),
        "mat" => record("material", reader, &[Text, Text, Int, Reals(17)]),
        "vehicleDesc" => record("vehicle", reader, &[Int, Matrix, Reals(15), Int, Reals(15), Int]),
        "animChar" => character(reader),
        "animTree" => animation_tree(reader),
        "land" => land(reader),
        "impostorData" => frozen_blk::read(&mut Reader::new(&read_block(reader)?)),
        _ => return Ok(None),
    };
    tree.map(Some)
}

fn record(name: &str, reader: &mut Reader<'_>, layout: Layout) -> Result<Block> {
    let mut block = Block::named(name);
    for (number, field) in layout.iter().enumerate() {
        let key = format!("field {}", number + 1);
        let count = match *field {
            Reals(count) => count,
            Ints(each) => each * reader.u32()? as usize,
            _ => 1,
        };
        for _ in 0..count {
            let value = match field {
                Int | Shorts | Ints(_) => Value::Int(reader.i32()?),
                Reals(_) => Value::Real(reader.f32()?),
                Vector => Value::Point3(read_reals(reader)?),
                Matrix => Value::Matrix(Box::new(read_reals(reader)?)),
                Text => read_str(reader)?.as_str().into(),
            };
            block.push(key.as_str(), value);
        }
    }
    Ok(block)
}

fn skeleton(reader: &mut Reader<'_>) -> Result<Block> {
    let [word, count] = resource::read_words(reader)?;
    let size = word & ((1 << SKELETON_SIZE_BITS) - 1);
    let data = if count & SKELETON_IS_PACKED == 0 { reader.take(size as usize)?.into() } else { read_block(reader)? };
    let mut root = Block::default();
    root.push("unimportant nodes", (word >> SKELETON_SIZE_BITS) as i32);
    let records = Reader::new(&data).items((count & !SKELETON_IS_PACKED) as usize, SKELETON_NODE_SIZE)?;
    for mut record in records.chunks(SKELETON_NODE_SIZE).map(Reader::new) {
        let mut node = Block::default();
        for key in ["local matrix", "world matrix"] {
            let matrix = Affine3::from_mat4(glam::Mat4::from_cols_array(&read_reals(&mut record)?));
            node.push(key, Value::Matrix(Box::new(matrix.to_cols_array())));
        }
        let (first_child, child_count) = resource::read_table(&mut record)?;
        node.push("children", child_count as i32);
        node.push("first child", if child_count == 0 { 0 } else { (first_child / SKELETON_NODE_SIZE) as i32 });
        node.push("parent", (read_pointer(&mut record)? as i32).div_euclid(SKELETON_NODE_SIZE as i32));
        node.name = text_at(&data, read_pointer(&mut record)?)?.into();
        root.blocks.push(node);
    }
    Ok(root)
}

fn tag(reader: &mut Reader<'_>) -> Result<String> {
    Ok(reader.take(4)?.escape_ascii().to_string())
}

fn physics_record(name: &str, reader: &mut Reader<'_>) -> Result<Block> {
    let layout = PHYSICS.iter().find(|(tag, _)| *tag == name).map_or(&[][..], |(_, layout)| layout);
    let mut block = record(name, reader, layout)?;
    // Lists of names or of numbers, and any record that is not known.
    block.push("rest", reader.rest().escape_ascii().to_string());
    Ok(block)
}

fn physics_object(reader: &mut Reader<'_>) -> Result<Block> {
    let mut root = Block::default();
    root.push("mark", tag(reader)?);
    let content = read_block(reader)?;
    let mut chunks = Reader::new(&content);
    while !chunks.rest().is_empty() {
        let chunk = read_block(&mut chunks)?;
        let reader = &mut Reader::new(&chunk);
        let name = tag(reader)?;
        root.blocks.push(if name == "body" { body(reader)? } else { physics_record(&name, reader)? });
    }
    Ok(root)
}

/// In the model's space, since the order and the signs of a body's principal axes are free.
fn body(reader: &mut Reader<'_>) -> Result<Block> {
    let mut body = Block::named(format!("body {}", read_str(reader)?));
    let frame = Affine3::from_cols_array(&read_reals(reader)?);
    body.push("centre of mass", Value::Point3(frame.translation.into()));
    body.push("is mirrored", frame.matrix3.determinant() < 0.0);
    body.push("mass", reader.f32()?);
    let moments = Vec3::from(read_reals(reader)?);
    let largest = moments.abs().max_element().max(f32::MIN_POSITIVE);
    body.push("logarithm of the largest moment", libm::logf(largest));
    let inertia = frame.matrix3 * Mat3::from_diagonal(moments / largest) * frame.matrix3.transpose();
    for row in inertia.to_cols_array_2d() {
        body.push("inertia", Value::Point3(row));
    }
    while !reader.rest().is_empty() {
        let chunk = read_block(reader)?;
        let reader = &mut Reader::new(&chunk);
        let mut part = physics_record(&tag(reader)?, reader)?;
        let is_round = part.name == "Csph" || part.name == "Ccap";
        for (position, param) in part.params.iter_mut().enumerate() {
            match &mut param.value {
                Value::Matrix(matrix) => **matrix = (frame * Affine3::from_cols_array(matrix)).to_cols_array(),
                Value::Point3(centre) if is_round && position == 0 => {
                    *centre = frame.transform_point3((*centre).into()).into()
                }
                Value::Point3(axis) if is_round => *axis = frame.transform_vector3((*axis).into()).into(),
                _ => {}
            }
        }
        body.blocks.push(part);
    }
    Ok(body)
}

fn fast_physics(reader: &mut Reader<'_>) -> Result<Block> {
    let content = read_block(reader)?;
    let reader = &mut Reader::new(&content);
    let mut root = Block::default();
    root.push("mark", tag(reader)?);
    for _ in 0..reader.u32()? {
        root.push("point", Value::Point3(read_reals(reader)?));
    }
    for phase in ["start", "update"] {
        for number in 1..=reader.u32()? {
            let kind = reader.u32()?;
            let Some(layout) = ACTIONS.get((kind as usize).wrapping_sub(1)) else {
                bail!("it has an action of kind {kind}")
            };
            root.blocks.push(record(&format!("action {number} of the {phase}, of kind {kind}"), reader, layout)?);
        }
    }
    Ok(root)
}

fn character(reader: &mut Reader<'_>) -> Result<Block> {
    let mut root = Block::default();
    let mark = tag(reader)?;
    if mark.starts_with('C') {
        root.blocks.push(Block { name: "properties".into(), ..frozen_blk::read(reader)? });
    }
    if mark.ends_with('2') {
        root.blocks.push(record("retargeting", reader, &[Reals(5), Text])?);
    }
    root.push("mark", mark);
    root.blocks.push(record("centre and distances", reader, &[Text, Reals(3)])?);
    Ok(root)
}

fn animation_tree(reader: &mut Reader<'_>) -> Result<Block> {
    let mut root = Block::default();
    root.push("mark", tag(reader)?);
    root.blocks.push(Block { name: "tree".into(), ..frozen_blk::read(reader)? });
    root.push("state graph", read_str(reader)?);
    root.push("has the end mark of PC", reader.rest().starts_with(&[0xFF; 4]));
    Ok(root)
}

fn land(reader: &mut Reader<'_>) -> Result<Block> {
    let (codec, packed) = resource::read_stored_block(reader)?;
    ensure!(codec < 2, "it is packed with Oodle, which is proprietary and cannot be read");
    let content = if codec == 0 { packing::unpack_lzma_stream(packed)? } else { packing::unpack_zstd_frame(packed)? };
    let reader = &mut Reader::new(&content);
    let mut root = frozen_blk::read(reader)?;
    for _ in 0..reader.u32()? {
        let name = format!("hash of the density map `{}`", read_str(reader)?);
        root.push(name, density_map::hash(reader)?.to_hex().as_str());
    }
    Ok(root)
}
