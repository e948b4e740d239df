//! Bytes in and out of the file formats. No policy lives here.

pub mod dds;
pub mod ddsx;
pub mod dxp;
pub mod packing;
