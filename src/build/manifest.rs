//! Lays out a Decentraland scene: each file under its hash, the entity document, and last the manifest.

use indexmap::IndexMap;

use super::assemble::Member;
use super::stage::{AssembledFile, Segment};
use crate::classes::Form;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::decentraland::content_hash;
use crate::formats::decentraland::entity::Manifest;
use crate::project::{ENTITY_ID_FILE, MANIFEST_FILE};

const TIME_VARIABLE: &str = "SOURCE_DATE_EPOCH";

/// The entity's time, in milliseconds.
pub fn timestamp() -> Result<u64> {
    let Some(given) = std::env::var_os(TIME_VARIABLE).filter(|given| !given.is_empty()) else { return Ok(0) };
    given.to_str().and_then(|seconds| seconds.trim().parse::<u64>().ok()?.checked_mul(1000)).ok_or_else(|| {
        Diagnostic::error(format!("{TIME_VARIABLE} is `{}`", given.display()))
            .with_help("set it to a whole number of seconds since 1970, or unset it")
    })
}

/// What names other files comes after them, so that a reader never finds a name without its file.
pub fn files(members: &[Member<'_>], timestamp: u64) -> Result<Vec<AssembledFile>> {
    let mut manifest = Manifest::default();
    let mut files = IndexMap::new();
    let mut scene = None;
    for &(name, result) in members {
        let Form::Content { hash, description, keeps_name } = &result.head.form else { continue };
        manifest.add(name, hash)?;
        let payload = || Segment::Cached(result.key, 0..result.size);
        files.entry(hash.clone()).or_insert_with(payload);
        if *keeps_name {
            ensure!(
                !name.starts_with('.') && !name.contains(['/', '\\', ':']),
                "`{name}` cannot be the name of a file"
            );
            files.insert(name.to_owned(), payload());
        }
        scene = scene.or(description.as_ref());
    }
    let scene = scene.ok_or_else(|| {
        Diagnostic::error("the entity needs scene.json, which is not exported")
            .with_help("`blkbuild explain scene.json` says why")
    })?;
    let entity = manifest.entity(scene, timestamp);
    let id = content_hash(entity.as_bytes());
    let texts = [
        (id.as_str(), entity),
        (ENTITY_ID_FILE, format!("{id}\n")),
        (MANIFEST_FILE, format!("{:#}\n", manifest.to_json())),
    ];
    files.extend(texts.map(|(name, text)| (name.to_owned(), Segment::Bytes(text.into_bytes()))));
    Ok(files.into_iter().map(|(name, segment)| AssembledFile { name, segments: vec![segment] }).collect())
}
