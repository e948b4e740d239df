//! Bytes in and out of the file formats. No policy lives here.

pub mod dag;
pub mod dds;
pub mod ddsx;
pub mod dxp;
pub mod grp;
pub mod pack_head;
pub mod pack_list;
pub mod packing;
pub mod resource;
pub mod vromfs;
