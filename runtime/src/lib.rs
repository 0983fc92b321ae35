//! The headers and the C sources that Jib builds into programs.

mod headers;

pub use headers::HEADERS;
