//! The time of translation, from the C library, which knows the local zone.

use std::ffi::CStr;

/// `timestamp` in UTC, or else the local time now.
pub(super) fn calendar_time(timestamp: Option<i64>) -> libc::tm {
    // SAFETY: all zeros is a valid `tm`, and the calls touch only what they are given.
    unsafe {
        let mut time = std::mem::zeroed();
        match timestamp {
            Some(seconds) => libc::gmtime_r(&seconds, &mut time),
            None => libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut time),
        };
        time
    }
}

/// `strftime`, in the "C" locale that a Rust program never leaves.
pub(super) fn format(time: &libc::tm, format: &CStr) -> String {
    let mut text = [0u8; 64];
    // SAFETY: the size is that of the buffer.
    let length =
        unsafe { libc::strftime(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), time) };
    String::from_utf8_lossy(&text[..length]).into_owned()
}
