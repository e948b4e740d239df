//! ASTC through Arm's astcenc.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Error, Flags, Preset, Profile, Swizzle, config_init};
use rustc_hash::FxHashMap;

use super::distinct::Distinct;
use super::{Band, Effort};
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Image, Rgba8};

const BLOCK_BYTES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    EncodeDraft,
    Encode,
    Decode,
}

pub fn encode(side: u8, effort: Effort, band: Band<'_, Rgba8>, output: &mut [u8]) -> Result<()> {
    let job = if effort == Effort::Draft { Job::EncodeDraft } else { Job::Encode };
    let size = usize::from(side).pow(2);
    let mut distinct = Distinct::of(&column_of_blocks(band, side.into()), size, u64::MAX);
    let mut encoded = vec![[0; BLOCK_BYTES]; distinct.texels.len() / size];
    let mut slice = distinct.texels.as_mut_ptr().cast();
    let mut image = describe(side.into(), encoded.len() * usize::from(side), &mut slice);
    with_context(side, job, |context| context.compress(&mut image, Swizzle::IDENTITY, encoded.as_flattened_mut()))?;
    output.copy_from_slice(distinct.repeated(&encoded).as_flattened());
    Ok(())
}

/// An image that is one block wide. Blocks at the edges are filled as astcenc would, with the last texel.
fn column_of_blocks(band: Band<'_, Rgba8>, side: usize) -> Vec<Rgba8> {
    let mut texels = Vec::with_capacity(band.width.next_multiple_of(side) * band.height.next_multiple_of(side));
    for top in (0..band.height).step_by(side) {
        for left in (0..band.width).step_by(side) {
            for y in top..top + side {
                let row = &band.texels[y.min(band.height - 1) * band.width..];
                texels.extend((left..left + side).map(|x| row[x.min(band.width - 1)]));
            }
        }
    }
    texels
}

pub fn decode(side: u8, bytes: &[u8], output: &mut Image) -> Result<()> {
    let mut slice = output.texels.as_mut_ptr().cast();
    let mut image = describe(output.width, output.height, &mut slice);
    with_context(side, Job::Decode, |context| context.decompress(bytes, &mut image, Swizzle::IDENTITY))
}

fn describe(width: usize, height: usize, slice: &mut *mut std::ffi::c_void) -> astcenc_image {
    let data_type = astcenc_type_ASTCENC_TYPE_U8;
    astcenc_image { dim_x: width as u32, dim_y: height as u32, dim_z: 1, data_type, data: slice }
}

/// A context takes milliseconds to set up, so each thread keeps those it has used.
fn with_context(side: u8, job: Job, work: impl FnOnce(&mut Context) -> Result<(), Error>) -> Result<()> {
    thread_local! {
        static CONTEXTS: RefCell<FxHashMap<(u8, Job), Context>> = RefCell::default();
    }
    let done = CONTEXTS.with_borrow_mut(|contexts| match contexts.entry((side, job)) {
        Entry::Occupied(known) => work(known.into_mut()),
        Entry::Vacant(free) => work(free.insert(new_context(side.into(), job)?)),
    });
    done.map_err(|error| Diagnostic::error(error.to_string()))
}

fn new_context(side: u32, job: Job) -> Result<Context, Error> {
    let (preset, flags) = match job {
        Job::EncodeDraft => (Preset::Fastest, Flags::SELF_DECOMPRESS_ONLY),
        Job::Encode => (Preset::Medium, Flags::SELF_DECOMPRESS_ONLY),
        Job::Decode => (Preset::Medium, Flags::DECOMPRESS_ONLY),
    };
    let mut config = config_init(Profile::Ldr, side, side, 1, preset, flags | Flags::USE_DECODE_UNORM8)?;
    if job == Job::Encode {
        // A fourth partition and a third refinement gain about 0.02 dB. Fewer partitions, or fewer candidates for
        // them, would save more time, but lose from 0.2 to over 2 dB on some images.
        config.tune_partition_count_limit = 3;
        config.tune_refinement_limit = 2;
    }
    Context::new(&config)
}
