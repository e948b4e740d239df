//! `main.crdt`: messages back to back, each of which puts, appends or deletes something. All is little-endian.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, bail, ensure};

const PUT: u32 = 1;
const DELETE_COMPONENT: u32 = 2;
const DELETE_ENTITY: u32 = 3;
const APPEND: u32 = 4;
const NETWORK_FORMS: std::ops::RangeInclusive<u32> = 5..=7;
/// The length and the type.
const HEAD_SIZE: usize = 8;
/// All of a put but its data.
pub const PUT_SIZE: usize = 24;

/// A component's id, then an entity.
pub type Key = (u32, u32);

#[derive(Debug, PartialEq, Eq)]
pub enum Held<'a> {
    Value(&'a [u8]),
    /// In the order of the file.
    Appended(Vec<&'a [u8]>),
}

/// The greater of two writes wins: by timestamp, then data before a deletion, then by length, then by bytes.
type Write<'a> = (u32, Option<(usize, &'a [u8])>);

#[derive(Default)]
struct Log<'a> {
    writes: BTreeMap<Key, Write<'a>>,
    appended: BTreeMap<Key, Vec<&'a [u8]>>,
    deleted_entities: FxHashSet<u32>,
}

/// Appends one message, with the timestamp 0.
pub fn put(file: &mut Vec<u8>, (component, entity): Key, data: &[u8]) {
    for number in [(PUT_SIZE + data.len()) as u32, PUT, entity, component, 0, data.len() as u32] {
        file.put_u32(number);
    }
    file.extend_from_slice(data);
}

/// What is left when every message has been applied.
pub fn final_state(file: &[u8]) -> Result<BTreeMap<Key, Held<'_>>> {
    let (mut reader, mut log) = (Reader::new(file), Log::default());
    while !reader.rest().is_empty() {
        let start = reader.position();
        log.apply(&mut reader).map_err(|error| error.about(format_args!("the message at byte {start}")))?;
    }
    let values = log.writes.into_iter().filter_map(|(key, (_, data))| Some((key, Held::Value(data?.1))));
    let appended = log.appended.into_iter().map(|(key, values)| (key, Held::Appended(values)));
    Ok(values.chain(appended).filter(|((_, entity), _)| !log.deleted_entities.contains(entity)).collect())
}

impl<'a> Log<'a> {
    fn apply(&mut self, file: &mut Reader<'a>) -> Result<()> {
        let (length, kind) = (file.u32()? as usize, file.u32()?);
        ensure!(
            !NETWORK_FORMS.contains(&kind),
            "its type {kind} is only sent between players, and blkbuild does not read it"
        );
        ensure!((PUT..=APPEND).contains(&kind), "its type is {kind}, but a CRDT file holds the types 1 to 4");
        let Some(body_size) = length.checked_sub(HEAD_SIZE) else { bail!("its length is only {length}") };
        let mut body = Reader::new(file.take(body_size)?);
        let entity = body.u32()?;
        if kind == DELETE_ENTITY {
            self.deleted_entities.insert(entity);
        } else {
            let (key, timestamp) = ((body.u32()?, entity), body.u32()?);
            let data = (kind != DELETE_COMPONENT).then(|| body.u32().and_then(|size| body.take(size as usize)));
            match data.transpose()? {
                Some(data) if kind == APPEND => self.appended.entry(key).or_default().push(data),
                data => {
                    let best = self.writes.entry(key).or_default();
                    *best = (*best).max((timestamp, data.map(|data| (data.len(), data))));
                }
            }
        }
        ensure!(
            body.rest().is_empty(),
            "its length is {length}, but its content takes {}",
            HEAD_SIZE + body.position()
        );
        Ok(())
    }
}
