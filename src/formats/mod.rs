//! Bytes in and out of the file formats. No policy lives here.

pub mod a2d;
pub mod collision;
pub mod dag;
pub mod dds;
pub mod ddsx;
pub mod decentraland;
pub mod density_map;
pub mod dxp;
pub mod effect_classes;
pub mod frozen_blk;
pub mod gltf;
pub mod grp;
pub mod ies;
pub mod json;
pub mod model;
pub mod pack_head;
pub mod pack_list;
pub mod packing;
pub mod plain_text;
pub mod resource;
pub mod saved_json;
pub mod shaders;
pub mod vromfs;
