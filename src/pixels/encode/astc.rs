//! ASTC through Arm's astcenc.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Error, Flags, Preset, Profile, Swizzle, config_init};
use rustc_hash::FxHashMap;

use super::{Band, Effort};
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Image, Rgba8};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    EncodeDraft,
    Encode,
    Decode,
}

pub fn encode(side: u8, effort: Effort, band: Band<'_, Rgba8>, output: &mut [u8]) -> Result<()> {
    let job = if effort == Effort::Draft { Job::EncodeDraft } else { Job::Encode };
    // The library's image type is mutable for both directions, but compression only reads it.
    let mut slice = band.texels.as_ptr().cast_mut().cast();
    let mut image = describe(band.width, band.height, &mut slice);
    with_context(side, job, |context| context.compress(&mut image, Swizzle::IDENTITY, output))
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
    Context::new(&config_init(Profile::Ldr, side, side, 1, preset, flags | Flags::USE_DECODE_UNORM8)?)
}
