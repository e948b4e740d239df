//! What blkbuild keeps between runs: built assets by content, and the hashes of files.

mod file_hashes;
mod lock;
mod marker_lock;
mod sealed;
mod shared;
mod stamp;
mod store;
mod writers;

pub use file_hashes::FileHashes;
pub use lock::Lock;
pub use sealed::{load_record, save_record};
pub use shared::Shared;
pub use store::{EntryFile, Shelf, Store};
