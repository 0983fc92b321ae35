//! The headers and the C sources that Jib builds into programs.
