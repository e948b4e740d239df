//! The `impostorData` class: the measurements of all baked impostors.

use indexmap::IndexMap;

use crate::blk::{self, Block, Roots};
use crate::classes::keys::{Child, Keys, keys};
use crate::classes::{Artifact, Class, Context, Exporter};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::frozen_blk;
use crate::formats::resource::{Codec, PutResource};
use crate::text;

pub static CLASS: Class = Class {
    id: Some(0x2AD4_57F0),
    other_keys: &[&IMPOSTOR_KEYS],
    ..Class::built_by("impostorData", &ImpostorDataExporter)
};

keys! {
    /// In each block of the source file.
    static IMPOSTOR_KEYS = Keys::titled("impostorData");
    /// Required. Its parameters are stored under the name of the block around it
    CONTENT: Child = "content", None;
}

struct ImpostorDataExporter;

impl Exporter for ImpostorDataExporter {
    fn version(&self) -> u32 {
        1
    }

    fn depends_on_name(&self) -> bool {
        false
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        let mut impostors: IndexMap<blk::Name, Block> = IndexMap::new();
        for impostor in read_impostors(context)? {
            let missing = || Diagnostic::error(format!("`{}{{}}` has no `content{{}}`", impostor.name)).at(impostor.at);
            let params = &CONTENT.find(&impostor).ok_or_else(missing)?.params;
            impostors
                .entry(impostor.name.clone())
                .or_insert_with(|| Block::named(impostor.name.clone()))
                .params
                .extend_from_slice(params);
        }
        let (mut frozen, mut bytes) = (Vec::new(), Vec::new());
        frozen_blk::put(&mut frozen, &Block { blocks: impostors.into_values().collect(), ..Block::default() })?;
        bytes.put_block(Codec::None, &frozen)?;
        Ok(Artifact::resource(&CLASS, bytes))
    }
}

fn read_impostors(context: &Context<'_>) -> Result<Vec<Block>> {
    let source = context.source()?;
    // The scan has read a file that is an asset by its name, with its includes.
    let is_own_file = text::strip_suffix_folded(&context.source_name(), ".impostorData.blk").is_some();
    let own = context.settings();
    if is_own_file && own.at.is_some_and(|at| at.file.path() == source.path) {
        return Ok(own.blocks.clone());
    }
    // No record would be kept of an included file, so a change to it would go unnoticed.
    let is_include = |line: &[u8]| {
        line.trim_ascii_start()
            .strip_prefix(b"include")
            .is_some_and(|rest| matches!(rest, [b' ' | b'\t' | b'"' | b'\'', ..]))
    };
    if source.bytes.split(|byte| b"\n;{}".contains(byte)).any(is_include) {
        return Err(Diagnostic::unsupported("impostor data with `include` in a source file")
            .in_file(&source.path)
            .with_help("name the file NAME.impostorData.blk, which makes it an asset of its own"));
    }
    let mut complaints = Vec::new();
    let document = blk::load_bytes(&source.bytes, &source.path, &Roots::default(), &mut complaints)?;
    complaints.into_iter().for_each(|complaint| context.report(complaint));
    Ok(document.root.blocks)
}
