//! Empty: only the archives that the build scripts make are used.
