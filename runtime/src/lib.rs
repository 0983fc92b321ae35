//! The headers and the C sources that Jib builds into programs.

mod headers;
mod pieces;

pub use headers::HEADERS;
pub use pieces::{PIECES, Piece};
