//! Bytes in and out of the file formats. No policy lives here.
