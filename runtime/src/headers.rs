//! The headers that a C compiler supplies, rather than the C library.

macro_rules! headers {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../include/", $name)))),*]
    };
}

/// The name and the text of each header.
pub const HEADERS: &[(&str, &str)] = headers![
    "float.h",
    "iso646.h",
    "limits.h",
    "stdalign.h",
    "stdarg.h",
    "stdatomic.h",
    "stdbool.h",
    "stdckdint.h",
    "stddef.h",
    "stdnoreturn.h",
    "tgmath.h"
];
