//! Reads the elements of an accessor, wherever and however they are stored.

use super::buffers::Buffers;
use super::document::{self, Sparse, SparsePart};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::import::limits;

/// As many as the largest element has, which is a matrix of floats.
const ZEROS: [u8; 64] = [0; 64];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("there is no component type {code}"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// What stands for 1 in a normalised accessor.
    fn greatest(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => 1.0,
        }
    }

    /// The number at the start of `bytes`. A double holds any of them exactly.
    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

/// An accessor whose every element is known to lie within its buffer.
pub struct Accessor<'a> {
    pub count: usize,
    component: Component,
    is_normalised: bool,
    element_size: usize,
    /// With a stride of 0 and [`ZEROS`] if it has no buffer view.
    bytes: &'a [u8],
    stride: usize,
    /// The elements that a sparse accessor replaces, each with its index, in rising order.
    replacements: Vec<(usize, &'a [u8])>,
}

impl<'a> Accessor<'a> {
    /// `shapes` are those that its use allows, such as `VEC3`.
    pub fn open(buffers: &'a Buffers<'_>, index: usize, shapes: &[&str]) -> Result<Self> {
        let described = buffers.document.accessors.get(index)?;
        Self::new(buffers, described, shapes).map_err(|error| error.about(format_args!("accessor {index}")))
    }

    fn new(buffers: &'a Buffers<'_>, described: &document::Accessor, shapes: &[&str]) -> Result<Self> {
        let width = match described.shape.as_str() {
            shape if !shapes.contains(&shape) => bail!("its type is `{shape}`, and not {}", shapes.join(" or ")),
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 1,
        };
        limits::check(described.count, limits::ACCESSOR_ELEMENTS, "elements")?;
        let component = Component::from_code(described.component_type)?;
        let mut accessor = Self {
            count: described.count,
            component,
            is_normalised: described.normalized && component != Component::F32,
            element_size: width * component.size(),
            bytes: &ZEROS,
            stride: 0,
            replacements: Vec::new(),
        };
        if let Some(view) = described.buffer_view {
            let size = accessor.element_size;
            // Some exporters write 0 for elements that lie back to back.
            let stride = buffers.document.views.get(view)?.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
            ensure!(stride >= size, "its elements have {size} bytes, but lie only {stride} apart");
            let length =
                accessor.count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            accessor.bytes = part_of(buffers.view(view)?, described.byte_offset, length)?;
            accessor.stride = stride;
        }
        if let Some(sparse) = &described.sparse {
            accessor.read_replacements(buffers, sparse)?;
        }
        Ok(accessor)
    }

    fn read_replacements(&mut self, buffers: &'a Buffers<'_>, sparse: &Sparse) -> Result<()> {
        let elements = |part: &SparsePart, size: usize| -> Result<_> {
            let bytes = part_of(buffers.view(part.buffer_view)?, part.byte_offset, sparse.count.saturating_mul(size))?;
            Ok(bytes.chunks_exact(size))
        };
        let index_type = Component::from_code(sparse.indices.component_type)?;
        let indices = elements(&sparse.indices, index_type.size())?.map(|bytes| index_type.read(bytes) as usize);
        self.replacements = indices.zip(elements(&sparse.values, self.element_size)?).collect();
        self.replacements.sort_by_key(|(index, _)| *index);
        if let Some(&(last, _)) = self.replacements.last() {
            ensure!(last < self.count, "it replaces element {last}, but has only {}", self.count);
        }
        Ok(())
    }

    /// Whether the file stores none of its elements, so that all are zero.
    pub fn is_blank(&self) -> bool {
        self.stride == 0 && self.replacements.is_empty()
    }

    /// The first `N` components of an element. It must have as many, and `index` must be below the count.
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let element = match self.replacements.binary_search_by_key(&index, |(replaced, _)| *replaced) {
            Ok(position) => self.replacements[position].1,
            Err(_) => &self.bytes[index * self.stride..][..self.element_size],
        };
        std::array::from_fn(|number| {
            let value = self.component.read(&element[number * self.component.size()..]);
            if self.is_normalised { (value / self.component.greatest()).max(-1.0) } else { value }
        })
    }

    pub fn has_unsigned_integers(&self) -> bool {
        matches!(self.component, Component::U8 | Component::U16 | Component::U32) && !self.is_normalised
    }
}

fn part_of(view: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    view.get(offset..offset.saturating_add(length)).ok_or_else(|| {
        Diagnostic::error(format!("it needs {length} bytes from offset {offset}, but its view has {}", view.len()))
    })
}
