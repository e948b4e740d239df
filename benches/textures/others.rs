//! Other people's encoders, to compare with.

use blkbuild::bench::Image;
use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};
use ctt_bc7enc_rdo::bindings::bc7e_compress_block_params;
use half::f16;
use intel_tex_2::{RSurface, RgbaSurface, bc1, bc4, bc6h, bc7};

const BC_SIDE: usize = 4;
const ASTC_BLOCK_BYTES: usize = 16;

fn surface<'a>(image: &Image, data: &'a [u8]) -> RgbaSurface<'a> {
    RgbaSurface {
        data,
        width: image.width as u32,
        height: image.height as u32,
        stride: (data.len() / image.height) as u32,
    }
}

pub fn intel_bc1(image: &Image) -> Vec<u8> {
    bc1::compress_blocks(&surface(image, image.texels.as_flattened()))
}

pub fn intel_bc4(image: &Image) -> Vec<u8> {
    let alphas = image.map(|texel| texel[3]);
    let width = image.width as u32;
    bc4::compress_blocks(&RSurface { data: &alphas.texels, width, height: image.height as u32, stride: width })
}

pub fn intel_bc6h(image: &Image, settings: &bc6h::EncodeSettings) -> Vec<u8> {
    let halves = crate::encoders::as_floats(image).map(|texel| texel.map(|value| f16::from_f32(value).to_bits()));
    bc6h::compress_blocks(settings, &surface(image, bytemuck::cast_slice(&halves.texels)))
}

pub fn intel_bc7(image: &Image, settings: &bc7::EncodeSettings) -> Vec<u8> {
    bc7::compress_blocks(settings, &surface(image, image.texels.as_flattened()))
}

pub fn texpresso_bc1(image: &Image) -> Vec<u8> {
    let format = texpresso::Format::Bc1;
    let params = texpresso::Params { weights: texpresso::COLOUR_WEIGHTS_UNIFORM, ..Default::default() };
    let mut bytes = vec![0; format.compressed_size(image.width, image.height)];
    format.compress(image.texels.as_flattened(), image.width, image.height, params, &mut bytes);
    bytes
}

pub fn bc7e(image: &Image, params: &bc7e_compress_block_params) -> Vec<u8> {
    let mut texels = Vec::with_capacity(image.texels.len());
    for band in image.texels.chunks(image.width * BC_SIDE) {
        for left in (0..image.width).step_by(BC_SIDE) {
            let block = band.chunks(image.width).flat_map(|row| &row[left..left + BC_SIDE]);
            texels.extend(block.map(|&texel| u32::from_le_bytes(texel)));
        }
    }
    let blocks = ctt_bc7enc_rdo::compress_blocks_alloc(texels.len() / BC_SIDE.pow(2), &texels, params);
    bytemuck::cast_slice(&blocks).to_vec()
}

/// The context is set up once, outside the timed part.
pub fn astcenc(side: u8, preset: Preset) -> impl FnMut(&Image) -> Vec<u8> {
    let flags = Flags::SELF_DECOMPRESS_ONLY | Flags::USE_DECODE_UNORM8;
    let config = config_init(Profile::Ldr, side.into(), side.into(), 1, preset, flags).expect("the size is valid");
    let mut context = Context::new(&config).expect("the settings are astcenc's own");
    move |image| {
        let mut texels = image.texels.clone();
        let mut slice = texels.as_mut_ptr().cast();
        let mut described = astcenc_image {
            dim_x: image.width as u32,
            dim_y: image.height as u32,
            dim_z: 1,
            data_type: astcenc_type_ASTCENC_TYPE_U8,
            data: &raw mut slice,
        };
        let blocks = image.width.div_ceil(side.into()) * image.height.div_ceil(side.into());
        let mut bytes = vec![0; blocks * ASTC_BLOCK_BYTES];
        context.compress(&mut described, Swizzle::IDENTITY, &mut bytes).expect("there is room for every block");
        bytes
    }
}
