//! Shows the copies.
