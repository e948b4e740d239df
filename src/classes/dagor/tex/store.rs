//! A record's header and payload, and the choice of its packing.

use super::keys;
use super::plan::Plan;
use super::settings::Settings;
use crate::bytes::Put;
use crate::classes::Context;
use crate::classes::dagor::packing::project;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::{HEADER_SIZE, Header, Kind, Packing, flag};
use crate::formats::packing::{self, Search};

/// Records up to this size, header included, are stored raw.
const MOST_RAW: usize = 512;
/// Records up to this size take zlib in place of LZMA.
const MOST_ZLIB: usize = 16_384;
/// Packing is kept if it saves a tenth, or more than this.
const WORTHWHILE_SAVING: usize = 16_384;
const PACKED_ALIGNMENT: usize = 8;
const ZLIB_LEVEL: i32 = 9;
const DRAFT_SEARCH: Search = Search::Level(1);

/// A record before packing. The default is the empty record.
#[derive(Default)]
pub struct Record {
    pub header: Header,
    pub payload: Vec<u8>,
}

/// All of the header but its sizes in bytes and the order of levels.
pub fn header(settings: &Settings, plan: &Plan) -> Header {
    let mut header = Header::of_shape(plan.shape, plan.levels);
    let flags = [
        (plan.shape.kind != Kind::Cube, settings.sampler.address_flags()),
        (settings.gamma == 1.0 || !plan.shape.format.has_srgb_form(), flag::LINEAR),
        (plan.is_difference_base, flag::DIFFERENCE_BASE),
        (plan.is_difference, flag::DIFFERENCE),
        (settings.is_high_part, flag::HQ_PART),
    ];
    header.flags |= flags.iter().filter(|flag| flag.0).fold(plan.mips_flag, |flags, flag| flags | flag.1);
    header.hq_levels = plan.hq_levels as u8;
    let [high, medium, low] = settings.sampler.first_levels;
    let gone = if plan.recipe.is_some() { high } else { plan.dropped };
    let skipped = |first: usize| first.saturating_sub(gone).min(header.skip_at_lowest.into()) as u8;
    (header.skip_at_medium, header.skip_at_low) = (skipped(medium), skipped(low));
    header
}

/// Gamma, Kaiser alpha and Kaiser stretch, for the game's mip generator.
pub fn mip_parameters(settings: &Settings) -> [f32; 3] {
    [settings.gamma, settings.kaiser_alpha, settings.kaiser_stretch]
}

impl Record {
    /// The high part of a texture that needs none.
    pub fn empty_part(kind: Kind) -> Self {
        let flags = match kind {
            Kind::Flat => 0,
            Kind::Cube => flag::CUBE,
            Kind::Volume(_) => flag::VOLUME,
        };
        Self { header: Header { flags, ..Header::default() }, payload: Vec::new() }
    }

    /// `levels` are those stored, largest first.
    pub fn of_levels(mut header: Header, settings: &Settings, mut levels: Vec<Vec<u8>>) -> Self {
        if levels.len() > 1 && keys::SMALLEST_FIRST.get(settings.props) {
            header.flags |= flag::SMALLEST_FIRST;
            levels.reverse();
        }
        let mut payload = if levels.len() == 1 { levels.remove(0) } else { levels.concat() };
        payload.put_f32s(&mip_parameters(settings)[..header.mip_parameter_count()]);
        Self { header, payload }
    }

    /// The finished header, and the payload as it lies in the pack.
    pub fn pack(self, context: &Context<'_>) -> Result<(Header, Vec<u8>)> {
        let header = Header { unpacked_size: self.payload.len() as u32, ..self.header };
        let whole = HEADER_SIZE + self.payload.len();
        if whole > MOST_RAW {
            let (packing, mut packed) = pack_as_asked(context, &self.header, &self.payload)?;
            packed.pad_to(PACKED_ALIGNMENT);
            let packed_whole = HEADER_SIZE + packed.len();
            if packed_whole < whole * 9 / 10 || packed_whole + WORTHWHILE_SAVING < whole {
                packed.shrink_to_fit();
                return Ok((Header { packing, packed_size: packed.len() as u32, ..header }, packed));
            }
        }
        Ok((header, self.payload))
    }
}

fn pack_as_asked(context: &Context<'_>, header: &Header, payload: &[u8]) -> Result<(Packing, Vec<u8>)> {
    let window_log =
        || project::ZSTD_WINDOW.of_project(context, project::PATH).filter(|&log| log > 0).map(|log| log as u32);
    if context.draft() {
        return Ok((Packing::Zstd, packing::pack_zstd(payload, DRAFT_SEARCH, window_log())?));
    }
    if project::ALLOW_OODLE.of_project(context, project::PATH) {
        let message =
            "allowOODLE is on, but Oodle is proprietary, so textures take the project's next choice of packing";
        context.warn(Diagnostic::warning(message).with_help("the game loads them all the same"));
    }
    Ok(if project::PREFER_ZSTD.of_project(context, project::PATH) {
        let search = match project::ZSTD_LEVEL.of_project(context, project::PATH) {
            Some(level) => Search::Level(level),
            None if header.block_shift > 0 => Search::Records,
            None => Search::Texels,
        };
        (Packing::Zstd, packing::pack_zstd(payload, search, window_log())?)
    } else if HEADER_SIZE + payload.len() > MOST_ZLIB
        && !keys::FORCE_ZLIB.get(context.settings())
        && !project::PREFER_ZLIB.of_project(context, project::PATH)
    {
        let packed = match header.block_shift {
            0 => packing::pack_lzma_texels(payload)?,
            shift => packing::pack_lzma_blocks(payload, 1 << shift),
        };
        (Packing::Lzma, packed)
    } else {
        (Packing::Zlib, packing::pack_zlib(payload, ZLIB_LEVEL)?)
    })
}
