//! The bytes of a document's buffers and buffer views.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::compression;
use super::document::{Buffer, Document};
use super::uri::Uri;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::import::input::{Input, Kind};
use crate::text;

pub struct Buffers<'a> {
    pub document: &'a Document,
    /// Empty for a buffer that has no data.
    contents: Vec<Cow<'a, [u8]>>,
    /// For each view, its bytes once they are decompressed.
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    /// `blob` is the binary chunk of a GLB.
    pub fn load(document: &'a Document, blob: Option<&'a [u8]>, input: &Input<'_>) -> Result<Self> {
        let mut contents = Vec::new();
        for (index, buffer) in document.buffers.items.iter().enumerate() {
            let content = load_buffer(buffer, blob.filter(|_| index == 0), input);
            contents.push(content.map_err(|error| error.about(format_args!("buffer {index}")))?);
        }
        Ok(Self { document, contents, decompressed: vec![OnceCell::new(); document.views.items.len()] })
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = self.document.views.get(index)?;
        let about_view = |error: Diagnostic| error.about(format_args!("buffer view {index}"));
        let Some(packing) = &view.extensions.compression else {
            return self.range(view.buffer, view.byte_offset, view.byte_length).map_err(about_view);
        };
        if let Some(bytes) = self.decompressed[index].get() {
            return Ok(bytes);
        }
        let packed = self.range(packing.buffer, packing.byte_offset, packing.byte_length).map_err(about_view)?;
        let bytes = compression::decompress(packed, packing).map_err(about_view)?;
        Ok(self.decompressed[index].get_or_init(|| bytes))
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        self.document.buffers.get(buffer)?;
        let content = &self.contents[buffer];
        let range = content.get(offset..offset.saturating_add(length));
        range.ok_or_else(|| {
            Diagnostic::error(format!("it reaches past the end of buffer {buffer}, which has {} bytes", content.len()))
        })
    }
}

fn load_buffer<'a>(buffer: &Buffer, blob: Option<&'a [u8]>, input: &Input<'_>) -> Result<Cow<'a, [u8]>> {
    let content = match (&buffer.uri, blob) {
        _ if buffer.extensions.compression.fallback => return Ok(Cow::default()),
        (None, None) => return Ok(Cow::default()),
        (None, Some(blob)) => Cow::Borrowed(blob),
        (Some(uri), _) => Cow::Owned(Uri::resolve(uri, input)?.read(input, Kind::Buffer)?),
    };
    let file = buffer.uri.as_deref().filter(|uri| text::strip_prefix_folded(uri, "data:").is_none());
    let subject = file
        .map_or("it".to_owned(), |uri| format!("`{}`", percent_encoding::percent_decode_str(uri).decode_utf8_lossy()));
    let (found, stated) = (content.len(), buffer.byte_length);
    ensure!(found >= stated, "{subject} is cut off: it has {found} bytes, and should have {stated}");
    Ok(content)
}
